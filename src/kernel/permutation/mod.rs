//! Kernels that rearrange the observed rows. `choose` picks one.

pub(crate) mod choose;
mod dealer;
pub(crate) mod exact;
mod groups;
mod masks;
mod pairing;
mod quantiles;
pub(crate) mod rearranged;
mod sparse;
mod strata;
pub(crate) mod unit_errors;
