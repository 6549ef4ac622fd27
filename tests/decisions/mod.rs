//! Margins, simultaneous intervals, early looks and study sizes.
//!
//! The studies print what they measure. `RESHUFFLE_SETS` sets their number of data sets.

mod anytime;
mod interim;
mod margins;
mod size;
pub mod support;
mod together;
