//! The names that most programs need.

pub use crate::{Count, Interval};
