//! Inference by simulation.

mod data;
mod error;
mod interval;
pub mod prelude;
mod print;
mod special;

pub use data::Count;
pub use error::Error;
pub use interval::Interval;
