//! Kernels that draw a weight for each row and leave the rows in place.
//!
//! They serve tallies, statistics that sort their rows, and `run_weighted`. The weights are the
//! counts that the rows would have in a real resample.

pub(crate) mod batches;
pub(crate) mod kinds;
pub(crate) mod rearranged;
pub(crate) mod resampled;
