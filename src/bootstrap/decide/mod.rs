//! Decisions that rest on the default interval: margins, many intervals at once, and early looks.

mod far;
mod interim;
mod margin;
pub(crate) mod simultaneous;
