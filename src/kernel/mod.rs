//! The fast paths. They join a plan to a design, and know the types of neither.
//!
//! Most of them never build a resample. They draw a *weight* for each unit (how often it was
//! picked, or whether it fell in a group) and take weighted sums of the plan's terms. Each samples
//! the same distribution as the plain path, and adds in a fixed order on any instruction set.

pub(crate) mod bootstrap;
pub(crate) mod permutation;
pub(crate) mod sampler;
pub(crate) mod terms;
pub(crate) mod weighted;
