//! The hypothesis-test driver and its result.

pub(crate) mod adjust;
pub(crate) mod builder;
pub(crate) mod distribution;
mod find;
mod histogram;
mod law;
mod plain;
pub(crate) mod result;
mod run;
mod setup;
mod sources;
