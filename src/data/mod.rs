//! What the drivers take as data.

pub(crate) mod buckets;
pub(crate) mod count;
pub(crate) mod counts;
pub(crate) mod groups;
pub(crate) mod kinds;
pub(crate) mod real;
pub(crate) mod tally;
pub(crate) mod two_sample;
