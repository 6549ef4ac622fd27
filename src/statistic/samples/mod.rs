//! Statistics of several samples taken together.

pub(crate) mod anova;
pub(crate) mod two;
