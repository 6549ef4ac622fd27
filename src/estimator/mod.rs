//! The two open traits for statistics.

pub(crate) mod output;
pub(crate) mod traits;
