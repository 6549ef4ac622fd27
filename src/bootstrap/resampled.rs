//! One formula's replicates, on their way from the sampler into a result.

use super::influence::BcaTerms;
use super::interval::named::{Pivots, Replicated};
use crate::numeric::lanes::{any, are_finite, zip};
use crate::plan::recipe::studentize;

/// One formula's estimate and replicates.
pub(super) struct Resampled {
    pub estimate: f64,
    pub values: Vec<f64>,
    pub tolerance: f64,
}

impl Resampled {
    /// The replicates' distances from the estimate in their standard errors. A replicate that has
    /// no such distance becomes undefined.
    pub fn pivots(&mut self, errors: Resampled, expand: bool) -> Pivots {
        let Resampled { estimate, tolerance, .. } = *self;
        let values = zip([&self.values, &errors.values], move |[value, error]| {
            let change = value - estimate;
            let change = if error == 0.0 && change.abs() <= tolerance { 0.0 } else { change };
            if error.is_finite() && value.is_finite() {
                studentize(change, error)
            } else {
                f64::NAN
            }
        });
        let mut pivots = Pivots { standard_error: errors.estimate, values, expand };
        if any(&pivots.values, |t| t.is_nan()) {
            self.values = zip(
                [&self.values, &pivots.values],
                |[value, t]| if t.is_nan() { t } else { value },
            );
            pivots.values.retain(|t| !t.is_nan());
        }
        pivots
    }

    /// Removes the values that are NaN or infinite, and counts them.
    pub fn into_replicated(self, bca: BcaTerms) -> Replicated {
        let Resampled { estimate, mut values, tolerance } = self;
        let all = values.len();
        if !are_finite(&values) {
            values.retain(|value| value.is_finite());
        }
        Replicated { estimate, dropped: all - values.len(), values, tolerance, bca }
    }

    /// `None` if all replicates keep the estimate's sign, since no interval can then hold 0.
    pub fn into_denominator(self, bca: BcaTerms) -> Option<Replicated> {
        any(&self.values, |value| value * self.estimate.signum() <= self.tolerance).then_some(())?;
        Some(self.into_replicated(bca)).filter(|own| own.values.len() >= 2)
    }
}
