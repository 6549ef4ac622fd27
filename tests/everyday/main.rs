//! AUC, rank correlation, effect sizes, distances, Welch's F and regression.
//!
//! The studies print what they measure. `RESHUFFLE_SETS` sets their number of data sets.

#[path = "../common/mod.rs"]
mod common;
#[allow(dead_code, reason = "this binary uses a part")]
#[path = "../kernels/laws.rs"]
mod laws;
#[allow(dead_code, reason = "this binary uses a part")]
#[path = "../decisions/support.rs"]
mod support;

mod answers;
mod edges;
mod paths;
mod regression;
mod studies;
