//! Kernels that draw with replacement. `choose` picks one for each sample.

mod blocks;
pub(crate) mod choose;
pub(crate) mod counts;
mod indices;
pub(crate) mod leave_out;
mod light_ties;
mod quantiles;
mod sample_kernel;
mod strata;
