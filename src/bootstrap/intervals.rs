//! Confidence intervals from replicates.

use super::replicates::{Companion, Replicates};
use crate::kernel::direct::{Position, sorted_ranks};
use crate::kernel::lanes::sum_by;
use crate::special::{normal_cdf, normal_pdf, normal_quantile, t_quantile};
use crate::{Error, Interval};

/// When k of many units alone move an estimate, the acceleration is about 1 / (6√k).
/// Above this, k is under 5.
const FEW_UNITS_DECIDE: f64 = 0.075;

/// A way to turn replicates into a confidence interval.
///
/// All but the default cover too seldom in small samples.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[non_exhaustive]
pub enum Method {
    /// Quantiles of the replicates.
    Percentile,
    /// The percentile interval, reflected about the estimate.
    Basic,
    /// The estimate minus its bias, give or take z standard errors, as in R's `boot`.
    Normal,
    /// Quantiles corrected for bias and skew (Efron's BCa), as in SciPy.
    Bca,
    /// BCa, widened for small samples as Hesterberg proposed: z becomes √(n/(n-1)) t(n-1), where n
    /// counts the rows, clusters or blocks. Several samples or strata combine as in Welch's test,
    /// and clusters of unequal size m count as (Σm<sup>1.5</sup>)² / Σm³ equal ones, at least 2.
    #[default]
    ExpandedBca,
}

/// A value and its Monte Carlo error.
#[derive(Clone, Copy)]
struct End {
    value: f64,
    error: f64,
}

/// A level at which to read the replicates, and the variance of that level in one resample.
#[derive(Clone, Copy)]
struct Level {
    probability: f64,
    variance: f64,
}

impl Level {
    fn fixed(probability: f64) -> Self {
        Level { probability, variance: probability * (1.0 - probability) }
    }

    /// The quantile. Its error is half the distance between those one standard deviation off.
    fn read(self, values: &mut [f64]) -> End {
        let sd = (self.variance / values.len() as f64).sqrt();
        let at = [-sd, 0.0, sd]
            .map(|shift| Position::new(values.len(), (self.probability + shift).clamp(0.0, 1.0)));
        // An extreme replicate is about as uncertain as its distance from the next.
        let first = at[0].rank.min(values.len() - 2);
        let window = sorted_ranks(values, first, at[2].next_rank().max(first + 1));
        let [low, value, high] = at.map(|position| position.read(|rank| window[rank - first]));
        let error = if window.len() == 2 { window[1] - window[0] } else { high / 2.0 - low / 2.0 };
        End { value, error }
    }
}

impl Replicates {
    /// The default interval: [`Method::ExpandedBca`], or bootstrap-t for a
    /// [`Studentized`](crate::Studentized) statistic. It takes time in proportion to the resamples.
    ///
    /// # Errors
    ///
    /// - [`Error::InvalidLevel`], and [`Error::TooFewResamples`] if
    ///   (resamples + 1)(1 - level) is under 2.
    /// - [`Error::NoVariation`] and [`Error::InfiniteEndpoint`].
    /// - Where the interval is known not to hold its level: [`Error::TooFewUnits`],
    ///   [`Error::StratumOfOne`], [`Error::TooManyStrata`], [`Error::EstimateOutsideReplicates`]
    ///   and, for built-in statistics, [`Error::QuantileTooExtreme`], [`Error::ConstantSample`],
    ///   [`Error::DriftingSeries`] and [`Error::DenominatorNearZero`].
    pub fn interval(&self, level: f64) -> Result<Interval, Error> {
        let Companion::Studentized { standard_error, pivots, expand } = &self.companion else {
            return self.interval_with(level, Method::default());
        };
        self.check(level, Method::default())?;
        let tail = if *expand { normal_cdf(self.expanded_z(level)) } else { (1.0 - level) / 2.0 };
        let ends = read_ends(pivots, [1.0 - tail, tail].map(Level::fixed));
        let end = |t: End| End {
            value: self.estimate - t.value * standard_error,
            error: t.error * standard_error,
        };
        finish(ends.map(end), level)
    }

    /// The interval by a named method.
    ///
    /// # Errors
    ///
    /// As for [`interval`](Replicates::interval), except that only [`Method::ExpandedBca`] refuses
    /// where it cannot hold its level. The textbook methods answer.
    pub fn interval_with(&self, level: f64, method: Method) -> Result<Interval, Error> {
        self.check(level, method)?;
        finish(self.ends(level, method), level)
    }

    fn check(&self, level: f64, method: Method) -> Result<(), Error> {
        Error::require_level(level)?;
        let (resamples, needed) =
            (self.values.len(), (2.0 / (1.0 - level) * (1.0 - 1e-9) - 1.0).ceil() as u64);
        if (resamples as u64) < needed {
            return Err(Error::TooFewResamples { resamples, level, needed });
        }
        let first = self.values[0];
        if !self.may_be_constant
            && self.values.iter().all(|value| (value - first).abs() <= self.tolerance)
        {
            let is_estimate = (first - self.estimate).abs() <= self.tolerance;
            return Err(Error::NoVariation {
                value: if is_estimate { self.estimate } else { first },
            });
        }
        if method != Method::ExpandedBca {
            return Ok(());
        }
        if let Some(refusal) = self.refusal {
            return Err(refusal.error());
        }
        if let Companion::Denominator(denominator) = &self.companion {
            let [low, high] = denominator.ends(level, method);
            if low.value <= denominator.tolerance && high.value >= -denominator.tolerance {
                return Err(Error::DenominatorNearZero);
            }
        }
        if !self.surrounds_estimate() {
            return Err(Error::EstimateOutsideReplicates { estimate: self.estimate });
        }
        Ok(())
    }

    /// Replicates may end at the estimate, as those of a tied median do. But if a few units
    /// also decide it, it is an extreme of the data, and the truth lies beyond.
    fn surrounds_estimate(&self) -> bool {
        let must_pass = !self.may_be_constant && self.shape.acceleration.abs() > FEW_UNITS_DECIDE;
        [1.0, -1.0].into_iter().all(|side| {
            self.values.iter().map(|value| (value - self.estimate) * side).any(|distance| {
                if must_pass { distance > self.tolerance } else { distance >= -self.tolerance }
            })
        })
    }

    /// The normal score of the lower tail, widened for a small sample.
    fn expanded_z(&self, level: f64) -> f64 {
        self.shape.shortfall.sqrt() * t_quantile(self.shape.degrees_of_freedom, (1.0 - level) / 2.0)
    }

    fn ends(&self, level: f64, method: Method) -> [End; 2] {
        let tail = (1.0 - level) / 2.0;
        match method {
            Method::Percentile => read_ends(&self.values, [tail, 1.0 - tail].map(Level::fixed)),
            Method::Basic => {
                let [low, high] = self.ends(level, Method::Percentile);
                [high, low]
                    .map(|end| End { value: self.estimate + (self.estimate - end.value), ..end })
            }
            Method::Normal => self.normal_ends(normal_quantile(tail)),
            Method::Bca => self.bca_ends(normal_quantile(tail)),
            Method::ExpandedBca => self.bca_ends(self.expanded_z(level)),
        }
    }

    fn normal_ends(&self, z: f64) -> [End; 2] {
        let (bias, sd, count) = (self.bias(), self.standard_error(), self.values.len() as f64);
        [z, -z].map(|z| {
            // What each replicate adds to the end, through the mean and the standard deviation.
            let [squares] = sum_by(&self.values, |value| {
                let score = if sd > 0.0 { (value - self.estimate - bias) / sd } else { 0.0 };
                [(z * (score * score - 1.0) / 2.0 - score).powi(2)]
            });
            End { value: self.estimate - bias + z * sd, error: sd * squares.sqrt() / count }
        })
    }

    fn bca_ends(&self, z: f64) -> [End; 2] {
        let count = self.values.len() as f64;
        let (low, high) = (self.estimate - self.tolerance, self.estimate + self.tolerance);
        let [under, not_over] =
            sum_by(&self.values, |&value| [f64::from(value < low), f64::from(value <= high)]);
        let below = ((under + not_over) / 2.0).clamp(0.5, count - 0.5) / count;
        let z0 = normal_quantile(below);
        let level = |z: f64| {
            let stretch = 1.0 - self.shape.acceleration * (z0 + z);
            if stretch <= 0.0 {
                return Level::fixed(if z0 + z < 0.0 { 0.0 } else { 1.0 });
            }
            let adjusted = z0 + (z0 + z) / stretch;
            let mut level = Level::fixed(normal_cdf(adjusted));
            // The share below the estimate is simulated too, and moves the level with it.
            let slope = normal_pdf(adjusted) / normal_pdf(z0) * (1.0 + stretch.powi(-2));
            let covariance = level.probability.min(below) - level.probability * below;
            let variance =
                level.variance + slope * (slope * below * (1.0 - below) - 2.0 * covariance);
            level.variance = variance.max(0.0);
            level
        };
        read_ends(&self.values, [z, -z].map(level))
    }
}

fn read_ends(values: &[f64], levels: [Level; 2]) -> [End; 2] {
    let mut values = values.to_vec();
    levels.map(|level| level.read(&mut values))
}

fn finish([low, high]: [End; 2], level: f64) -> Result<Interval, Error> {
    if !(low.value.is_finite() && high.value.is_finite()) {
        return Err(Error::InfiniteEndpoint);
    }
    // Infinite replicates, or distances that overflow, leave an error unbounded.
    let errors = [low, high].map(|end| if end.error.is_nan() { f64::INFINITY } else { end.error });
    Ok(Interval::simulated(low.value.min(high.value), high.value, level, errors))
}
