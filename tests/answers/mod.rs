//! Answers known from exact arithmetic, certified data, SciPy, R and arch.

mod call_sites;
mod json;
mod known_faults;
mod other_tools;
mod real_data;
mod related_faults;
