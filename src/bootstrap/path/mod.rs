//! The ways to replicates other than the kernels of sums.

pub(crate) mod plain;
pub(crate) mod pseudo_values;
mod refit;
pub(crate) mod thinning;
