//! Event logs, summarised in buckets of units.

pub(crate) mod hash;
pub(crate) mod log;
#[cfg(feature = "serde")]
mod parts;
pub(crate) mod sum;
