//! The stored formats. Each is a type of its own, converted to and from a result.
//!
//! A released format never changes. To store more, add a version beside it.

mod buckets;
mod number;
mod replicates;
mod replicates_v1;
mod small;
mod tally;
mod test_result;
mod versions;
