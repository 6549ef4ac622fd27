//! The numerical layer under the posterior: the Beta distribution, roots and integrals.
//!
//! It works in log-odds, where every Beta density is smooth, bounded and log-concave.

pub(super) mod beta;
pub(super) mod quadrature;
mod quantile;
pub(super) mod rate;
pub(super) mod root;
