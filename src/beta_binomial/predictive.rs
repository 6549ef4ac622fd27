//! The number of successes to expect in further trials.

use super::{compare::probability_greater, numeric::beta::Beta, posterior::BetaBinomial};
use crate::data::count::Count;
use crate::{error::Error, interval::Interval};

/// Tails this close, relatively, are taken to be equal on paper.
const TIE: f64 = 1e-11;

/// The distribution of the *count* of successes in further trials: the beta-binomial distribution.
///
/// It comes from a [`BetaBinomial`], which is the posterior of the *rate*, and is wider than a
/// binomial because that rate is uncertain. No cost grows faster than the logarithm of the trials.
///
/// ```
/// # use reshuffle::prelude::*;
/// let next = BetaBinomial::uniform().update(Count::new(12, 49)?).predictive(102)?;
/// assert_eq!(next.mean().round(), 26.0);
/// assert!(next.interval(0.95)?.contains(35.0));
/// assert!(next.sf(50) < 0.01);
/// # Ok::<(), reshuffle::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Predictive {
    pub(crate) posterior: BetaBinomial,
    pub(crate) trials: u64,
}

impl BetaBinomial {
    /// The distribution of the number of successes in `trials` further trials.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfRange`] past 10<sup>15</sup> trials.
    pub fn predictive(&self, trials: u64) -> Result<Predictive, Error> {
        Ok(Predictive { posterior: *self, trials: Count::new(0, trials)?.trials })
    }
}

impl Predictive {
    /// The expected number of successes.
    pub fn mean(&self) -> f64 {
        self.trials as f64 * self.posterior.mean()
    }

    /// The variance of the number of successes.
    pub fn variance(&self) -> f64 {
        let trials = self.trials as f64;
        let strength = self.posterior.alpha() + self.posterior.beta();
        trials * (strength + trials) * self.posterior.variance()
    }

    /// The probability of exactly `successes`; 0 if that is more than the trials.
    pub fn pmf(&self, successes: u64) -> f64 {
        Count::new(successes, self.trials).map_or(0.0, |c| self.posterior.ln_evidence(c).exp())
    }

    /// The probability of at most `successes`. It costs one
    /// [`probability_greater_than`](BetaBinomial::probability_greater_than).
    pub fn cdf(&self, successes: u64) -> f64 {
        let rate = self.posterior.distribution();
        self.threshold(successes).map_or(1.0, |threshold| probability_greater(threshold, rate))
    }

    /// The probability of more than `successes`. Unlike `1 - cdf`, it keeps its digits far into
    /// the tail.
    pub fn sf(&self, successes: u64) -> f64 {
        let rate = self.posterior.distribution();
        self.threshold(successes).map_or(0.0, |threshold| probability_greater(rate, threshold))
    }

    /// The central range of counts, ends included, with probability at least `level`. Each end is
    /// the smallest count at which the cdf reaches that end's quantile. It costs two binary
    /// searches of the cdf.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidLevel`] unless `level` is strictly between 0 and 1.
    pub fn interval(&self, level: f64) -> Result<Interval, Error> {
        let tail = (1.0 - Error::require_level(level)?) / 2.0;
        let low = self.first_count(0, |count| self.cdf(count) >= tail * (1.0 - TIE));
        let high = self.first_count(low, |count| self.sf(count) <= tail * (1.0 + TIE));
        Ok(Interval::exact(low as f64, high as f64, level))
    }

    /// The distribution of the rate above which there are more than `successes`. A trial succeeds
    /// if its uniform draw is under the rate, so this is an order statistic of those draws.
    fn threshold(&self, successes: u64) -> Option<Beta> {
        (successes < self.trials)
            .then(|| Beta::new(successes as f64 + 1.0, (self.trials - successes) as f64))
    }

    fn first_count(&self, mut low: u64, reached: impl Fn(u64) -> bool) -> u64 {
        let mut high = self.trials;
        while low < high {
            let middle = low.midpoint(high);
            if reached(middle) { high = middle } else { low = middle + 1 }
        }
        low
    }
}
