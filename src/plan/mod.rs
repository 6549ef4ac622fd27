//! How a statistic describes itself to the drivers and the kernels.
//!
//! A plan reads *columns* of numbers from the rows, reduces them to *measures* (the mean of a
//! column in one sample, say), and combines measures by a *formula* for each output.

pub(crate) mod builder;
pub(crate) mod columns;
pub(crate) mod delta;
pub(crate) mod direct;
pub(crate) mod formula;
pub(crate) mod probes;
pub(crate) mod recipe;
pub(crate) mod scan;
pub(crate) mod summary;
pub(crate) mod values;
