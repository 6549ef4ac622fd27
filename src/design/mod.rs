//! How the data was collected, and so how it may be resampled or rearranged.

pub(crate) mod blocks;
pub(crate) mod keys;
pub(crate) mod rearrangement;
pub(crate) mod resampled_rows;
pub(crate) mod units;
