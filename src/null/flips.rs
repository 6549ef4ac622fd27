//! Rows, or whole clusters, that a fair coin turns over.

use std::borrow::Cow;

use rand::Rng;

use super::model::NullModel;
use crate::data::real::Signed;
use crate::design::{rearrangement::Rearrangement, units::Units};
use crate::numeric::scratch::with_buffer;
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

/// What it means to turn a row over.
pub trait Flip<T>: Sync {
    const NAME: &'static str;

    fn flipped(row: &T) -> T;

    fn check_rows(_rows: &[T]) -> Result<(), Error> {
        Ok(())
    }
}

impl<T: Signed> Flip<T> for SignFlip {
    const NAME: &'static str = "symmetric about 0";

    #[inline(always)]
    fn flipped(row: &T) -> T {
        row.negated()
    }

    fn check_rows(rows: &[T]) -> Result<(), Error> {
        match rows.iter().find(|x| x.real() < 0.0 && x.negated().real() < 0.0) {
            Some(x) => Error::require(
                false,
                "a value to flip",
                x.real(),
                "one whose type holds its negative",
            )
            .map(drop),
            None => Ok(()),
        }
    }
}

impl<T: Clone> Flip<(T, T)> for PairSwap {
    const NAME: &'static str = "interchangeable within pairs";

    #[inline(always)]
    fn flipped((a, b): &(T, T)) -> (T, T) {
        (b.clone(), a.clone())
    }
}

/// Fills `out` with the rows, flipped where the bit of their unit is set.
fn apply<T: Clone, F: Flip<T>>(rows: &[T], units: Option<&Units>, bits: &[u64], out: &mut Vec<T>) {
    let pick = |row: &T, bit: u64| {
        std::hint::select_unpredictable(bit & 1 == 1, F::flipped(row), row.clone())
    };
    out.clear();
    match units.and_then(|units| units.unit_of.as_ref()) {
        None => rows.chunks(64).zip(bits).for_each(|(rows, &word)| {
            out.extend(rows.iter().enumerate().map(|(i, row)| pick(row, word >> i)));
        }),
        Some(unit_of) => {
            let rows = rows.iter().zip(unit_of);
            out.extend(rows.map(|(row, unit)| pick(row, bits[*unit as usize / 64] >> (unit % 64))));
        }
    }
}

/// [`SignFlip`] or [`PairSwap`] with one coin for each cluster of one data set.
#[derive(Debug, Clone)]
pub struct WholeClusters<F>(pub(crate) F, pub(crate) Result<Units, Error>);

/// A null model that flips, and its clusters if it has any.
macro_rules! flipping_null {
    ([$($generics:tt)*] $null:ty, $flip:ty, $row:ty, |$this:ident| $units:expr) => {
        impl<$($generics)*> NullModel<[$row]> for $null {
            fn simulate(&self, observed: &[$row], rng: &mut Stream, out: &mut Vec<$row>) {
                let $this = self;
                let units = $units.ok().flatten();
                with_buffer(|bits| {
                    bits.resize_with(units.map_or(observed.len(), Units::count).div_ceil(64), || rng.next_u64());
                    apply::<_, $flip>(observed, units, bits, out);
                });
            }

            fn name(&self) -> String {
                let $this = self;
                let by_cluster = if matches!($units, Ok(None)) { "" } else { ", cluster by cluster" };
                format!("{}{by_cluster}", <$flip as Flip<$row>>::NAME)
            }

            fn check(&self, observed: &[$row]) -> Result<(), Error> {
                let $this = self;
                Error::require_rows(0, observed.len(), 1)?;
                $units.map_err(Error::clone)?;
                <$flip>::check_rows(observed)
            }

            fn outcome_count(&self, observed: &[$row]) -> Option<u64> {
                let $this = self;
                let coins = $units.ok()?.map_or(observed.len(), Units::count);
                Some(2u64.saturating_pow(coins.min(64) as u32))
            }

            fn enumerate(&self, observed: &[$row], visit: &mut dyn FnMut(&[$row], f64)) {
                let ($this, mut out) = (self, Vec::new());
                for bits in 0..self.outcome_count(observed).filter(|&count| count < u64::MAX).unwrap_or(0) {
                    apply::<_, $flip>(observed, $units.ok().flatten(), &[bits], &mut out);
                    visit(&out, 1.0);
                }
            }

            fn rearrangement(&self, observed: &[$row], _: Seal) -> Rearrangement<'_> {
                let $this = self;
                let units = $units.ok().flatten().map_or(Cow::Owned(Units::independent(observed.len())), Cow::Borrowed);
                Rearrangement::Flips(units)
            }

            fn all_flipped(&self, observed: &[$row], _: Seal) -> Option<Vec<$row>> {
                Some(observed.iter().map(<$flip>::flipped).collect())
            }
        }
    };
}

const BY_ROW: Result<Option<&Units>, &Error> = Ok(None);
flipping_null!([T: Signed] SignFlip, SignFlip, T, |_null| BY_ROW);
flipping_null!([T: Clone] PairSwap, PairSwap, (T, T), |_null| BY_ROW);
flipping_null!([T: Clone, F: Flip<T>] WholeClusters<F>, F, T, |null| null.1.as_ref().map(Some));
