//! The bootstrap driver and its result.

pub(crate) mod builder;
pub(crate) mod influence;
pub(crate) mod intervals;
mod jackknife;
pub(crate) mod method;
mod plain;
pub(crate) mod refusal;
pub(crate) mod replicates;
mod run;
mod scheme;
