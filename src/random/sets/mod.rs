//! Random sets of units, with or without repeats, for fewer random bits than their indices take.

pub(crate) mod corrections;
pub(crate) mod multinomial;
pub(crate) mod scatter;
pub(crate) mod short_lists;
pub(crate) mod short_subsets;
