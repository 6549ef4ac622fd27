//! Statistics of counts.

use crate::data::Count;
use crate::null::CategoryRates;
use crate::plan::{Alternative, Known, Plan, Seal};
use crate::{Error, Estimator, TestStatistic};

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

    fn plan<'e>(&'e self, _: &'e Count, _: Seal) -> Plan<'e, Count> {
        let mut plan = Plan::opaque(self.alternative());
        plan.recipe.known = Some(Known::Successes);
        plan
    }
}

/// Pearson's chi-squared distance of category counts from the given rates. Its tail is the upper
/// one. See [`CategoryRates`] for an example.
#[derive(Debug, Clone, Copy)]
pub struct ChiSquared<'a>(pub &'a CategoryRates);

impl TestStatistic<[u64]> for ChiSquared<'_> {
    type Output = f64;

    fn evaluate(&self, counts: &[u64]) -> f64 {
        let total: f64 = counts.iter().map(|&count| count as f64).sum();
        let distance = |(&count, rate): (&u64, &f64)| {
            let expected = total * rate;
            (count as f64 - expected).powi(2) / expected
        };
        counts.iter().zip(self.0.rates()).map(distance).sum()
    }

    fn validate(&self, counts: &[u64]) -> Result<(), Error> {
        self.0.total(counts).map(drop)
    }

    fn tail(&self) -> Alternative {
        Alternative::Greater
    }
}
