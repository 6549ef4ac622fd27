//! The bootstrap driver and its result.

pub(crate) mod builder;
pub(crate) mod decide;
pub(crate) mod influence;
pub(crate) mod interval;
mod jackknife;
pub(crate) mod path;
pub(crate) mod replicates;
mod resampled;
mod run;
mod scheme;
pub(crate) mod setup;
