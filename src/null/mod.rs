//! Null models: what data would look like if there were no effect.

pub(crate) mod flips;
pub(crate) mod independence;
pub(crate) mod model;
pub(crate) mod permutation;
pub(crate) mod rates;
pub(crate) mod simulation;
