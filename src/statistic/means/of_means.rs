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
use crate::plan::builder::Plan;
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
    OfTotals(from_means(terms, move |means: [f64; TERMS]| {
        finish(array::from_fn(|k| means[k] / means[K]))
    }))
}

/// The statistic that [`of_means`] makes.
#[derive(Debug, Clone, Copy)]
pub struct OfTotals<F, G>(FromMeans<F, G>);

impl<T, F, G> Estimator<[T]> for OfTotals<F, G>
where
    FromMeans<F, G>: Estimator<[T]>,
{
    type Output = <FromMeans<F, G> as Estimator<[T]>>::Output;

    fn estimate(&self, rows: &[T]) -> Self::Output {
        self.0.estimate(rows)
    }

    fn check(&self, rows: &[T]) -> Result<(), Error> {
        self.0.check(rows)
    }

    fn plan<'e>(&'e self, rows: &[T], plan: &mut Plan<'e, [T]>) {
        let first = plan.recipe.outputs.len();
        self.0.plan(rows, plan);
        plan.recipe.outputs[first..].iter_mut().for_each(|output| output.is_of_totals = true);
    }
}

impl<T, F, G> HasStandardError<[T]> for OfTotals<F, G> where Self: Estimator<[T], Output = f64> {}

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
            OfTotals(from_means(terms as _, (|[sum, rows]: [f64; 2]| sum / rows) as _))
        });
        &MEAN
    }
}
