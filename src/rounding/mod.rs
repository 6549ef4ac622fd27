//! What counts as a tie, judged from the rounding error of the data.

pub(crate) mod observed;
pub(crate) mod precision;
pub(crate) mod profile;
pub(crate) mod profiled;
pub(crate) mod tolerance;
