//! Experiments on simulated data whose truth is known. The tests and the bench share them.

pub mod designs;
pub mod hard;
pub mod nulls;
pub mod population;
pub mod search;
pub mod trials;
