//! The fast paths. They join a statistic's plan to a draw, and know the types of neither.
//!
//! Most of them never build a resample. They draw a *weight* for each unit (how often it was
//! picked, or whether it fell in a group) and take weighted sums of the plan's terms. Each samples
//! the same distribution as the plain path, and adds in a fixed order on any instruction set.

mod blocks;
mod byte_law;
mod cluster_error;
mod counts;
mod dealer;
pub(crate) mod direct;
mod exact;
pub(crate) mod lanes;
mod leave_out;
mod masks;
mod observed;
mod order;
mod pairing;
pub(crate) mod picks;
mod pool;
mod profile;
mod ranked;
mod rearrange;
mod resample;
mod rows;
mod runs;
mod sampler;
mod select;
pub(crate) mod shuffle;
mod sparse;
mod strata;
mod sums;
mod table;
mod terms;
#[cfg(test)]
mod tests;
mod ties;
mod words;

pub(crate) use leave_out::LeftOut;
pub(crate) use observed::Observed;
pub(crate) use pairing::Pairing;
pub(crate) use profile::Profile;
pub(crate) use rearrange::Rearranged;
pub(crate) use resample::Resampler;
