//! Statistics of [`Buckets`](crate::Buckets).
//!
//! A mean for each row of the log is the mean of the buckets' sums over the mean of their row
//! counts. So each statistic here is a [`from_means`] with the row count as one more term.

use std::array;
use std::sync::LazyLock;

use super::from_means::{FromMeans, from_means};
use super::moments::{Mean, MeanOfNumbers};
use super::studentized::{HasStandardError, StandardError};
use crate::data::Real;
use crate::data::buckets::Totals;
use crate::error::Error;
use crate::estimator::{Estimator, Output};
use crate::plan::{Plan, Seal};

/// A function of the means of the columns of a [`Buckets`](crate::Buckets), such as a rate.
///
/// Each mean is taken over the rows of the log. `finish` combines up to 32 of them into one value
/// or an array of values. It may borrow what it needs, but not own it.
///
/// ```
/// # use reshuffle::prelude::*;
/// let mut log = Buckets::<2>::new();
/// for user in 0..100 {
///     log.add(user, [user % 2, 4])?;
/// }
/// let rate = Bootstrap::new(&log).run(of_means(|[clicks, views]| clicks / views))?;
/// assert!((rate.estimate() - 0.125).abs() < 1e-15);
/// # Ok::<(), reshuffle::Error>(())
/// ```
pub fn of_means<O: Output, const K: usize, const TERMS: usize>(
    finish: impl Fn([f64; K]) -> O + Sync + Copy,
) -> FromMeans<impl Fn(&Totals<K>) -> [f64; TERMS] + Copy, impl Fn([f64; TERMS]) -> O + Copy>
where
    Totals<K>: HasTerms<TERMS>,
{
    from_means(terms, move |means: [f64; TERMS]| finish(array::from_fn(|k| means[k] / means[K])))
}

fn terms<const K: usize, const TERMS: usize>(totals: &Totals<K>) -> [f64; TERMS] {
    array::from_fn(|k| if k < K { totals.sums[k] } else { totals.rows })
}

/// Tells the compiler that `TERMS` is `K + 1`, which stable Rust cannot write in a type.
#[diagnostic::on_unimplemented(message = "`of_means` takes from 1 to 32 columns")]
pub trait HasTerms<const TERMS: usize> {}

macro_rules! has_terms {
    ($($k:literal)*) => {$(impl HasTerms<{ $k + 1 }> for Totals<$k> {})*};
}
has_terms!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32);

/// A row that [`Mean`] can average: a number, or a bucket of one column.
///
/// `Mean` has one `impl` for both. With two, `Mean.estimate(&vector)` would no longer compile,
/// because the compiler could not tell that a slice is wanted.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a number",
    note = "pick a number from each row with `Of`, as in `Of(Mean, |row: &MyRow| row.field)`",
    note = "for `Buckets` of several columns, write `of_means(|[first, _]| first)`"
)]
pub trait Averaged: Sized {
    type Mean: HasStandardError<[Self]> + 'static;

    fn mean() -> &'static Self::Mean;
}

impl<T: Real> Averaged for T {
    type Mean = MeanOfNumbers;

    #[inline]
    fn mean() -> &'static MeanOfNumbers {
        &MeanOfNumbers
    }
}

type MeanOfTotals = FromMeans<fn(&Totals<1>) -> [f64; 2], fn([f64; 2]) -> f64>;

impl Averaged for Totals<1> {
    type Mean = MeanOfTotals;

    fn mean() -> &'static MeanOfTotals {
        static MEAN: LazyLock<MeanOfTotals> =
            LazyLock::new(|| from_means(terms as _, (|[sum, rows]: [f64; 2]| sum / rows) as _));
        &MEAN
    }
}

impl<T: Averaged> Estimator<[T]> for Mean {
    type Output = f64;

    #[inline]
    fn estimate(&self, rows: &[T]) -> f64 {
        T::mean().estimate(rows)
    }

    fn check(&self, rows: &[T]) -> Result<(), Error> {
        T::mean().check(rows)
    }

    fn plan<'e>(&'e self, rows: &'e [T], seal: Seal) -> Plan<'e, [T]> {
        T::mean().plan(rows, seal)
    }
}

impl<T: Averaged> HasStandardError<[T]> for Mean {
    fn standard_error(&self, rows: &[T]) -> StandardError {
        T::mean().standard_error(rows)
    }

    fn check_with_error(&self, rows: &[T]) -> Result<(), Error> {
        T::mean().check_with_error(rows)
    }

    fn plan_with_error<'e>(&'e self, rows: &'e [T]) -> Plan<'e, [T]> {
        T::mean().plan_with_error(rows)
    }
}
