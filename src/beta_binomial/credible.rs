//! Credible intervals for one rate.

use super::numeric::root::{Probe, find_root};
use super::{numeric::beta::Beta, numeric::rate::Rate, posterior::BetaBinomial};
use crate::{error::Error, interval::Interval};

/// The logarithm of the least probability that a highest-density interval leaves below it.
const LN_LEAST_TAIL: f64 = -700.0;

/// How closely the search pins down that probability, relatively.
const TAIL_TOLERANCE: f64 = 1e-11;

impl BetaBinomial {
    /// The interval that holds the rate with probability `level` and leaves equal tails on both
    /// sides. It takes a few microseconds.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidLevel`] unless `level` is strictly between 0 and 1.
    pub fn credible_interval(&self, level: f64) -> Result<Interval, Error> {
        Ok(self.equal_tailed(Error::require_level(level)?))
    }

    /// The highest-density interval: the shortest that holds the rate with probability `level`.
    ///
    /// It reaches 0 or 1 when the mode is there. Under a flat density all intervals tie, and this
    /// gives the central one. It costs about five equal-tailed intervals.
    ///
    /// ```
    /// # use reshuffle::prelude::*;
    /// let posterior = BetaBinomial::uniform().update(Count::new(0, 24)?);
    /// assert_eq!(format!("{:.3}", posterior.hdi(0.95)?), "95% interval 0.000 to 0.113");
    /// # Ok::<(), reshuffle::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::InvalidLevel`] unless `level` is strictly between 0 and 1, and [`Error::UShaped`]
    /// if both shapes are under 1.
    pub fn hdi(&self, level: f64) -> Result<Interval, Error> {
        Error::require_level(level)?;
        let beta = self.distribution();
        if beta.a.max(beta.b) < 1.0 {
            return Err(Error::UShaped { alpha: beta.a, beta: beta.b });
        }
        Ok(if beta.a == beta.b {
            self.equal_tailed(level)
        } else if beta.a < beta.b {
            between(densest(beta, level), level)
        } else {
            between(densest(beta.mirror(), level).map(Rate::mirror), level)
        })
    }

    pub(super) fn equal_tailed(&self, level: f64) -> Interval {
        let (beta, tail) = (self.distribution(), (1.0 - level) / 2.0);
        between([beta.quantile(tail), beta.upper_quantile(tail)], level)
    }
}

fn between([one, other]: [Rate; 2], level: f64) -> Interval {
    Interval::exact(one.x.min(other.x), one.x.max(other.x), level)
}

/// The ends of the highest-density interval for a < b, where its lower tail is the smaller.
/// Newton's method on the logarithm of that tail makes the density equal at both ends.
fn densest(beta: Beta, level: f64) -> [Rate; 2] {
    let outside = 1.0 - level;
    let leaving = |tail: f64| {
        let low = beta.quantile(tail);
        let from_below = tail + level < 0.5;
        [
            low,
            if from_below {
                beta.quantile(tail + level)
            } else {
                beta.upper_quantile(outside - tail)
            },
        ]
    };
    if beta.a <= 1.0 {
        return leaving(0.0);
    }
    // The derivative of the log density with respect to the probability below.
    let steepness = |end: Rate| (beta.slope(end) - (end.y - end.x)) / beta.log_odds_density(end);
    let equal_tails = (outside / 2.0).ln();
    let mut ends = [Rate::new(0.0); 2];
    find_root(equal_tails, [LN_LEAST_TAIL - 1.0, equal_tails], |ln_tail| {
        let tail = ln_tail.exp();
        ends = leaving(tail);
        let value = beta.ln_pdf(ends[0]) - beta.ln_pdf(ends[1]);
        let step = -value / (tail * (steepness(ends[0]) - steepness(ends[1])));
        // Rounding in the ends and in their densities hides a smaller mismatch.
        let noise = f64::EPSILON * (16.0 + beta.slope(ends[0]).abs());
        if ln_tail <= LN_LEAST_TAIL && value > 0.0 {
            ends[0] = Rate::new(0.0);
            Probe::Root
        } else if step.abs() < TAIL_TOLERANCE || value.abs() < noise {
            Probe::Root
        } else {
            Probe::Miss { value, step: step.max(LN_LEAST_TAIL - 0.5 - ln_tail) }
        }
    });
    ends
}
