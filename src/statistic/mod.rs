//! The built-in statistics, and the combinators that make new ones from them.

pub(crate) mod anova;
pub(crate) mod compare;
pub(crate) mod counts;
pub(crate) mod from_means;
pub(crate) mod moments;
mod numbers;
pub(crate) mod of;
pub(crate) mod order;
pub(crate) mod ranks;
mod several;
pub(crate) mod studentized;
