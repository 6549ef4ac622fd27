//! Statistics of [`Buckets`](crate::Buckets).
//!
//! A mean for each row of the log is the mean of the buckets' sums over the mean of their row
//! counts. So each statistic here is a [`from_means`] with the row count as one more term.

use std::array;
use std::sync::LazyLock;

use super::from_means::{FromMeans, from_means};
use crate::data::buckets::log::Totals;
use crate::error::Error;
use crate::estimator::{output::Output, traits::Estimator};
use crate::plan::{builder::Plan, formula::Formula, summary::Summary};
use crate::statistic::{moments::Averaged, studentized::HasStandardError};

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
) -> OfTotals<impl Fn(&Totals<K>) -> [f64; TERMS] + Copy, impl Fn([f64; TERMS]) -> O + Copy>
where
    Totals<K>: HasTerms<TERMS>,
{
    let finish = move |means: [f64; TERMS]| finish(array::from_fn(|k| means[k] / means[K]));
    OfTotals(from_means(terms, finish), finish)
}

/// The statistic that [`of_means`] makes.
#[derive(Debug, Clone, Copy)]
pub struct OfTotals<F, G>(FromMeans<F, G>, G);

impl<O, F, G, const K: usize, const TERMS: usize> Estimator<[Totals<K>]> for OfTotals<F, G>
where
    O: Output,
    F: Fn(&Totals<K>) -> [f64; TERMS] + Sync,
    G: Fn([f64; TERMS]) -> O + Sync,
{
    type Output = O;

    fn estimate(&self, rows: &[Totals<K>]) -> O {
        self.0.estimate(rows)
    }

    fn check(&self, rows: &[Totals<K>]) -> Result<(), Error> {
        self.0.check(rows)
    }

    fn plan<'e>(&'e self, rows: &[Totals<K>], plan: &mut Plan<'e, [Totals<K>]>) {
        let (first, offsets) = (plan.recipe.outputs.len(), offsets(rows));
        let needs_error = plan.request.is_permuted || plan.request.wants_standard_error;
        match O::WIDTH.filter(|_| needs_error && offsets != [0.0; K]) {
            None => self.0.plan(rows, plan),
            Some(width) => {
                let means: [Formula; TERMS] = array::from_fn(|k| {
                    let offset = offsets.get(k).copied().unwrap_or(0.0);
                    let column = plan.column(move |totals: &Totals<K>| {
                        totals.sums.get(k).map_or(totals.rows, |sum| sum - offset * totals.rows)
                    });
                    plan.recipe.measure(0, Summary::Mean(column))
                });
                for output in 0..width {
                    let value = Formula::apply(means.clone(), move |means| {
                        (self.1)(with_offsets(means, offsets)).values()[output]
                    });
                    plan.add_output(value).is_custom = true;
                }
            }
        }
        plan.recipe.outputs[first..].iter_mut().for_each(|output| output.is_of_totals = true);
    }
}

impl<T, F, G> HasStandardError<[T]> for OfTotals<F, G> where Self: Estimator<[T], Output = f64> {}

/// The mean of each column whose buckets all lie within 10% of it, and 0 for the others.
///
/// Such sums are nearly in proportion to the row counts, and a standard error would be lost when
/// the two cancel. That happens with timestamps, and with any column of a large enough log.
fn offsets<const K: usize>(buckets: &[Totals<K>]) -> [f64; K] {
    let rows: f64 = buckets.iter().map(|own| own.rows).sum();
    array::from_fn(|k| {
        let mean: f64 = buckets.iter().map(|own| own.sums[k] / rows).sum();
        let is_near = |own: &Totals<K>| (own.sums[k] / own.rows - mean).abs() < 0.1 * mean.abs();
        if buckets.iter().all(is_near) { mean } else { 0.0 }
    })
}

/// Turns the means of sums less their offsets into the terms of one average row.
fn with_offsets<const K: usize, const TERMS: usize>(
    means: [f64; TERMS],
    offsets: [f64; K],
) -> [f64; TERMS] {
    array::from_fn(|k| {
        let Some(offset) = offsets.get(k) else { return 1.0 };
        // The other arm may hold only zeros, and they must stay 0.
        let mean = offset + means[k] / means[K];
        if mean.abs() < 1e-14 * offset.abs() { 0.0 } else { mean }
    })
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

type MeanOfTotals = OfTotals<fn(&Totals<1>) -> [f64; 2], fn([f64; 2]) -> f64>;

impl Averaged for Totals<1> {
    type Mean = MeanOfTotals;

    fn mean() -> &'static MeanOfTotals {
        static MEAN: LazyLock<MeanOfTotals> = LazyLock::new(|| {
            let finish: fn([f64; 2]) -> f64 = |[sum, rows]| sum / rows;
            OfTotals(from_means(terms as _, finish), finish)
        });
        &MEAN
    }
}
