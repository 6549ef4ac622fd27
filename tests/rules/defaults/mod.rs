//! Ordinary inputs on which a textbook default would mislead.

mod guard;
mod intervals;
mod p_values;
mod shared_clusters;
