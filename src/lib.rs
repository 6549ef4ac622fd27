//! Inference by simulation.

mod beta_binomial;
mod data;
mod error;
mod exact;
mod interval;
pub mod prelude;
mod print;
mod special;

pub use beta_binomial::{BetaBinomial, DensityPoint, Predictive};
pub use data::Count;
pub use error::Error;
pub use interval::Interval;
