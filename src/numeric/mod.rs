//! Arithmetic that knows nothing of resampling.

pub(crate) mod column;
pub(crate) mod histogram;
pub(crate) mod lanes;
pub(crate) mod least_squares;
pub(crate) mod moments;
pub(crate) mod order;
pub(crate) mod scratch;
pub(crate) mod special;
pub(crate) mod tiles;
pub(crate) mod weighted;
