//! `BetaBinomial` against theory and high-precision references.

mod comparison;
mod guarantees;
mod known_faults;
mod posterior;
mod predictive;
mod sampling;
mod support;
