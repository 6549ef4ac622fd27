//! Each fast path against the plain path or an exact distribution.
//!
//! Sizes lie on both sides of those at which the kernels change method. Each statistical check
//! raises a false alarm for about one seed in 10^8, and all together for one in 10^3 or fewer.

mod bootstrap_laws;
mod design;
mod jackknife;
pub mod laws;
mod null_laws;
mod plain_bootstrap;
mod plain_nulls;
mod same_resample;
mod shared_clusters;
mod stratified_t;
mod threads;
