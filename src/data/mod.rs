//! What the drivers take as data.

pub(crate) mod count;
pub(crate) mod groups;
pub(crate) mod kinds;
pub(crate) mod real;
pub(crate) mod two_sample;
