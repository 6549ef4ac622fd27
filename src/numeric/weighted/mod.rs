//! Statistics of rows that each have a weight, for eight sets of weights at once.
//!
//! The rows are prepared once, by sorting or centring them. Each set of weights then takes one lane
//! of a vector, so one pass over the rows serves eight replicates.

pub(crate) mod moments;
pub(crate) mod order;
pub(crate) mod ranks;
pub(crate) mod table;
pub(crate) mod weights;
