//! Rows, or whole clusters, that a fair coin turns over.

use std::hint::select_unpredictable;

use rand::Rng;

use super::model::{NullModel, TakesClusters};
use crate::data::real::Signed;
use crate::design::{keys::Keys, rearrangement::Rearrangement, units::Units};
use crate::random::stream::Stream;
use crate::{error::Error, seal::Seal};

/// The null hypothesis that values are symmetric about 0. It gives each a random sign.
///
/// This is the paired test: pass the difference within each pair. To test another centre,
/// subtract it first.
///
/// ```
/// # use reshuffle::prelude::*;
/// let extra_sleep = [1.2, 2.4, 1.3, 1.3, 0.0, 1.0, 1.8, 0.8, 4.6, 1.4];
/// let test = HypothesisTest::new(&extra_sleep, SignFlip).run(Mean)?;
/// assert_eq!(test.p_value(), 4.0 / 1024.0);
/// # Ok::<(), reshuffle::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct SignFlip;

/// The null hypothesis that the halves of each pair `(a, b)` are interchangeable. It swaps them
/// at random.
///
/// The halves may be whole records, such as two models' outputs on one test case.
///
/// ```
/// # use reshuffle::prelude::*;
/// let before_and_after = [(9.1, 7.0), (6.4, 6.1), (8.8, 6.9), (7.5, 7.7), (9.9, 8.0), (8.1, 6.2)];
/// let test = HypothesisTest::new(&before_and_after, PairSwap).run(Difference(Median))?;
/// assert!(test.is_exact());
/// # Ok::<(), reshuffle::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct PairSwap;

/// Makes a null model of a way to turn a row over.
macro_rules! flipping_null {
    ($null:ty, $row:ty where T: $bound:path, $name:literal, $flip:expr, $check:expr) => {
        impl<T: $bound> NullModel<[$row]> for $null {
            fn simulate(&self, observed: &[$row], rng: &mut Stream, out: &mut Vec<$row>) {
                out.clear();
                for rows in observed.chunks(64) {
                    let coins = rng.next_u64();
                    let pick = |(i, row): (usize, &$row)| {
                        select_unpredictable(coins >> i & 1 == 1, $flip(row), row.clone())
                    };
                    out.extend(rows.iter().enumerate().map(pick));
                }
            }

            fn name(&self) -> String {
                $name.into()
            }

            fn check(&self, observed: &[$row]) -> Result<(), Error> {
                Error::require_rows(0, observed.len(), 1).and_then(|()| $check(observed))
            }

            fn rearrangement(
                &self,
                observed: &[$row],
                keys: &Keys,
            ) -> Result<Rearrangement, Error> {
                keys.units(0, observed.len()).map(Rearrangement::Flips)
            }

            fn arrange(
                &self,
                observed: &[$row],
                units: &Units,
                labels: &[u32],
                out: &mut Vec<$row>,
            ) {
                let pick = |(i, row): (usize, &$row)| {
                    select_unpredictable(labels[units.of_row(i)] == 1, $flip(row), row.clone())
                };
                out.clear();
                out.extend(observed.iter().enumerate().map(pick));
            }

            fn mirrored(&self, data: &[$row], _: Seal) -> Option<Vec<$row>> {
                Some(data.iter().map($flip).collect())
            }
        }

        impl TakesClusters for $null {}
    };
}
flipping_null!(SignFlip, T where T: Signed, "symmetric about 0", negated, require_negatives);
flipping_null!(PairSwap, (T, T) where T: Clone, "interchangeable within pairs", swapped, |_| Ok(()));

#[inline(always)]
fn negated<T: Signed>(row: &T) -> T {
    row.negated()
}

#[inline(always)]
fn swapped<T: Clone>((a, b): &(T, T)) -> (T, T) {
    (b.clone(), a.clone())
}

fn require_negatives<T: Signed>(rows: &[T]) -> Result<(), Error> {
    let Some(row) = rows.iter().find(|row| !row.has_negative()) else { return Ok(()) };
    let expected = "one whose type holds its negative";
    Err(Error::OutOfRange { name: "a value to flip", value: row.real(), expected })
}
