//! The names that most programs need.

pub use crate::{BetaBinomial, Count, Interval};
