//! The numerical layer under the posterior: the Beta distribution, roots and integrals.
//!
//! It works in log-odds, where every Beta density is smooth, bounded and log-concave.

mod beta;
mod quadrature;
mod quantile;
mod rate;
mod root;

pub(super) use beta::Beta;
pub(super) use quadrature::{Quadrature, integrate_log_concave, log_concave_knots};
pub(super) use rate::Rate;
pub(super) use root::{Probe, find_root};
