//! The built-in statistics, and the combinators that make new ones from them.

pub(crate) mod association;
pub(crate) mod compare;
pub(crate) mod counts;
pub(crate) mod means;
pub(crate) mod moments;
pub(crate) mod numbers;
pub(crate) mod of;
pub(crate) mod order;
pub(crate) mod ranks;
pub(crate) mod samples;
mod several;
pub(crate) mod studentized;
