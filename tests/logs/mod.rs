//! `Buckets` keep exact totals in any order, refuse bad input, and answer as the users would.
//!
//! The long studies are in `benches/logs.rs`, and `.ci/spark` checks the SQL engines.

mod answers;
mod bad_input;
mod offsets;
#[cfg(feature = "serde")]
mod stored;
mod study;
mod totals;

use reshuffle::prelude::*;

type Outcome = Result<(), reshuffle::Error>;

fn filled<const K: usize>(rows: &[(u64, [f64; K])]) -> Buckets<K> {
    let mut buckets = Buckets::new();
    rows.iter().for_each(|&(unit, values)| buckets.add(unit, values).unwrap());
    buckets
}
