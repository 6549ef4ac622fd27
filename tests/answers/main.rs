//! Answers known from exact arithmetic, certified data, SciPy, R and arch.

#[path = "../common/mod.rs"]
mod common;

mod json;
mod known_faults;
mod other_tools;
mod real_data;
mod related_faults;
