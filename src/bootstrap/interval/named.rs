//! The ends of each named interval, from the replicates.

use super::method::Method;
use crate::bootstrap::influence::BcaTerms;
use crate::numeric::lanes::sum_by;
use crate::numeric::moments::{mean, std_dev};
use crate::numeric::order::{Position, count_below, sorted_ranks};
use crate::numeric::special::{normal_cdf, normal_pdf, normal_quantile, t_quantile};
use crate::{error::Error, interval::Interval};

/// A value and its Monte Carlo error.
#[derive(Clone, Copy)]
pub(crate) struct End {
    pub value: f64,
    pub error: f64,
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
    fn read(self, values: &[f64]) -> End {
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

/// One quantity's estimate and replicates.
#[derive(Clone, PartialEq)]
pub(crate) struct Replicated {
    pub estimate: f64,
    pub values: Vec<f64>,
    pub dropped: usize,
    /// Values this close are equal on paper.
    pub tolerance: f64,
    pub bca: BcaTerms,
}

/// What the bootstrap-t interval needs.
#[derive(Clone, PartialEq)]
pub(crate) struct Pivots {
    pub standard_error: f64,
    /// Each replicate's distance from the estimate, in its own standard errors.
    pub values: Vec<f64>,
    /// Whether to widen the interval for few units, as expanded BCa does.
    pub expand: bool,
}

impl Replicated {
    pub fn bias(&self) -> f64 {
        mean(&self.values) - self.estimate
    }

    pub fn studentized_ends(&self, tail: f64, pivots: &Pivots) -> [End; 2] {
        let tail = if pivots.expand { normal_cdf(self.expanded_z(tail)) } else { tail };
        let scale = pivots.standard_error;
        read_ends(&pivots.values, [1.0 - tail, tail].map(Level::fixed))
            .map(|t| End { value: self.estimate - t.value * scale, error: t.error * scale })
    }

    /// The normal score of the lower tail, widened for a small sample.
    pub fn expanded_z(&self, tail: f64) -> f64 {
        self.bca.shortfall.sqrt() * t_quantile(self.bca.degrees_of_freedom, tail)
    }

    pub fn ends(&self, tail: f64, method: Method) -> [End; 2] {
        match method {
            Method::Percentile => read_ends(&self.values, [tail, 1.0 - tail].map(Level::fixed)),
            Method::Basic => {
                let [low, high] = self.ends(tail, Method::Percentile);
                [high, low]
                    .map(|end| End { value: self.estimate + (self.estimate - end.value), ..end })
            }
            Method::Normal => self.normal_ends(normal_quantile(tail)),
            Method::Bca => self.bca_ends(normal_quantile(tail)),
            Method::ExpandedBca | Method::Automatic => self.bca_ends(self.expanded_z(tail)),
        }
    }

    fn normal_ends(&self, z: f64) -> [End; 2] {
        let (bias, sd, count) = (self.bias(), std_dev(&self.values), self.values.len() as f64);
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
        let below = count_below(&self.values, low, high).clamp(0.5, count - 0.5) / count;
        let z0 = normal_quantile(below);
        let level = |z: f64| {
            let stretch = 1.0 - self.bca.acceleration * (z0 + z);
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
    levels.map(|level| level.read(values))
}

pub(crate) fn finish([low, high]: [End; 2], level: f64) -> Result<Interval, Error> {
    if !(low.value.is_finite() && high.value.is_finite()) {
        return Err(Error::InfiniteEndpoint);
    }
    // Infinite replicates, or distances that overflow, leave an error unbounded.
    let errors = [low, high].map(|end| if end.error.is_nan() { f64::INFINITY } else { end.error });
    Ok(Interval::simulated(low.value.min(high.value), high.value, level, errors))
}
