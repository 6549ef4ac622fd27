//! The tests of the public API. They form one binary, so that the drivers are compiled once.

mod answers;
mod bayes;
mod calibration;
mod common;
mod decisions;
mod everyday;
mod guarantees;
mod kernels;
mod logs;
mod plot;
mod rules;
#[cfg(feature = "serde")]
mod stored;
mod tallies;
