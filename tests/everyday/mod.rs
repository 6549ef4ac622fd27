//! AUC, rank correlation, effect sizes, distances, Welch's F and regression.
//!
//! The studies print what they measure. `RESHUFFLE_SETS` sets their number of data sets.

mod answers;
mod edges;
mod paths;
mod regression;
mod studies;
