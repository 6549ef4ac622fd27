//! Intervals cover, and tests reject, as often as they say.
//!
//! Every run is seeded, and the data comes from a generator apart from the one under test.
//! `cargo test --test suite calibration:: -- --nocapture` prints the measured figures.

mod coverage;
mod floors;
mod hard_cases;
mod levels;
mod refusals;
#[allow(dead_code, reason = "the bench runs more of the study")]
mod study;
