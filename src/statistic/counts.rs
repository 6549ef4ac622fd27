//! Statistics of counts.

use crate::data::count::Count;
use crate::estimator::traits::{Estimator, TestStatistic};
use crate::null::rates::{CategoryRates, Whole};
use crate::plan::{builder::Plan, recipe::ColumnPlan, summary::Summary};
use crate::{alternative::Alternative, error::Error};

/// The number of successes in a [`Count`].
///
/// Under [`SuccessRate`](crate::SuccessRate) this is the binomial test, exact for any number of
/// trials.
#[derive(Debug, Clone, Copy)]
pub struct Successes;

impl Estimator<Count> for Successes {
    type Output = f64;

    fn estimate(&self, count: &Count) -> f64 {
        count.successes as f64
    }

    /// The count is read as a sample of one row.
    fn plan<'e>(&'e self, _: &Count, plan: &mut Plan<'e, Count>) {
        plan.has_samples(1, |_, _| 1);
        let read = |count: &Count, _, _, out: &mut [f64]| out.fill(count.successes as f64);
        let column = plan.add_column(ColumnPlan::of::<u64>(), Box::new(read));
        let value = plan.recipe.measure(0, Summary::Mean(column));
        plan.add_output(value);
    }
}

/// Pearson's chi-squared distance of category counts from the given rates. Its tail is the upper
/// one. See [`CategoryRates`] for an example.
#[derive(Debug, Clone, Copy)]
pub struct ChiSquared<'a>(pub &'a CategoryRates);

impl<T: Whole> TestStatistic<[T]> for ChiSquared<'_> {
    type Output = f64;

    fn evaluate(&self, counts: &[T]) -> f64 {
        let total: f64 = counts.iter().map(|count| count.real()).sum();
        let distance = |(&count, rate): (&T, &f64)| {
            let expected = total * rate;
            (count.real() - expected).powi(2) / expected
        };
        counts.iter().zip(self.0.rates()).map(distance).sum()
    }

    fn validate(&self, counts: &[T]) -> Result<(), Error> {
        self.0.total(counts).map(drop)
    }

    fn tail(&self) -> Alternative {
        Alternative::Greater
    }
}
