//! Bayesian inference for a rate.

mod anytime;
mod best;
mod compare;
mod contrast;
mod credible;
pub(crate) mod curve;
mod evidence;
mod numeric;
pub(crate) mod posterior;
pub(crate) mod predictive;
pub(crate) mod sample;
