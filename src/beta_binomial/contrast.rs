//! Credible intervals for the difference and the lift between two rates.

use super::numeric::quadrature::{Quadrature, log_concave_knots};
use super::numeric::root::{Probe, find_root};
use super::{numeric::beta::Beta, numeric::rate::Rate, posterior::BetaBinomial};
use crate::numeric::special::normal_quantile;
use crate::{error::Error, interval::Interval};

/// How closely an end's tail probability is matched, as a normal score.
const SCORE_TOLERANCE: f64 = 1e-10;

impl BetaBinomial {
    /// The equal-tailed credible interval for this rate minus the `other`, independent one.
    ///
    /// It comes from numerical integration and takes about a millisecond, or up to a hundred times
    /// that for a shape far below ½.
    ///
    /// ```
    /// # use reshuffle::prelude::*;
    /// let a = BetaBinomial::uniform().update(Count::new(100, 1_000)?);
    /// let b = BetaBinomial::uniform().update(Count::new(150, 1_000)?);
    /// assert_eq!(format!("{:.2}", b.difference_interval(&a, 0.95)?), "95% interval 0.02 to 0.08");
    /// assert!(b.lift_interval(&a, 0.95)?.contains(0.5));
    /// # Ok::<(), reshuffle::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::InvalidLevel`] unless `level` is strictly between 0 and 1.
    pub fn difference_interval(&self, other: &Self, level: f64) -> Result<Interval, Error> {
        let [low, high] = Contrast::Difference.ends(self, other, level)?;
        Ok(Interval::exact(low, high, level))
    }

    /// The equal-tailed credible interval for the lift over the `other`, independent rate:
    /// `self / other - 1`, so 0.1 means 10% more.
    ///
    /// It costs as much as [`difference_interval`](Self::difference_interval).
    ///
    /// # Errors
    ///
    /// [`Error::InvalidLevel`] unless `level` is strictly between 0 and 1, and
    /// [`Error::UnboundedLift`] if an end is too large for `f64`.
    pub fn lift_interval(&self, other: &Self, level: f64) -> Result<Interval, Error> {
        let [low, high] = Contrast::LogRatio.ends(self, other, level)?.map(f64::exp_m1);
        if high.is_finite() {
            Ok(Interval::exact(low, high, level))
        } else {
            Err(Error::UnboundedLift)
        }
    }
}

/// A measure of how far one rate is above another. Swapping the rates negates it.
#[derive(Clone, Copy)]
enum Contrast {
    Difference,
    LogRatio,
}

impl Contrast {
    fn between(self, first: Rate, second: Rate) -> f64 {
        match self {
            Contrast::Difference => first.minus(second),
            Contrast::LogRatio => first.ln_x - second.ln_x,
        }
    }

    /// The rate that is `value` above `rate`.
    fn raise(self, rate: Rate, value: f64) -> Rate {
        match self {
            Contrast::Difference => rate.plus(value),
            Contrast::LogRatio => rate.times_exp(value),
        }
    }

    /// Roughly the variance that an arm adds to the contrast.
    fn variance(self, beta: Beta) -> f64 {
        match self {
            Contrast::Difference => beta.variance(),
            Contrast::LogRatio => beta.variance() / beta.mean().powi(2),
        }
    }

    fn ends(
        self,
        first: &BetaBinomial,
        second: &BetaBinomial,
        level: f64,
    ) -> Result<[f64; 2], Error> {
        let tail = (1.0 - Error::require_level(level)?) / 2.0;
        let (first, second) = (first.distribution(), second.distribution());
        let (low, high) = (self.quantile(first, second, tail), -self.quantile(second, first, tail));
        Ok([low.min(high), low.max(high)])
    }

    /// The secant method on the normal score of the lower tail, which is nearly linear.
    fn quantile(self, first: Beta, second: Beta, tail: f64) -> f64 {
        // A contrast under `bound(p)` needs one arm in its tail of p, and follows from both.
        let bound = |p: f64| self.between(first.quantile(p), second.upper_quantile(p));
        let [low, high] = [bound(tail / 2.0), bound(tail.sqrt())];
        let target = normal_quantile(tail);
        let miss = |value| normal_quantile(self.below(first, second, value, tail)) - target;
        let mut last = (low, miss(low));
        find_root(low.midpoint(high), [low, high], |point| {
            let value = miss(point);
            let step = -value * (point - last.0) / (value - last.1);
            last = (point, value);
            if value.abs() < SCORE_TOLERANCE { Probe::Root } else { Probe::Miss { value, step } }
        })
    }

    /// The probability of a contrast under `value`, accurate beside a probability of `size`.
    fn below(self, first: Beta, second: Beta, value: f64, size: f64) -> f64 {
        if self.variance(second) <= self.variance(first) {
            self.average(second, value, size, |rate| first.below(rate))
        } else {
            self.average(first, -value, size, |rate| second.above(rate))
        }
    }

    /// The mean of `tail` at `value` above a rate drawn from `narrow`.
    fn average(self, narrow: Beta, value: f64, size: f64, tail: impl Fn(Rate) -> f64) -> f64 {
        let density = |t| narrow.log_odds_density(Rate::from_log_odds(t));
        let mut knots =
            log_concave_knots(density, narrow.log_odds_mode(), narrow.log_odds_detail(), size);
        // The tail has a kink where the raised rate reaches 0 or 1.
        let range = knots[0]..knots[knots.len() - 1];
        let kinks = [0.0, 1.0].map(|end| self.raise(Rate::new(end), -value).log_odds());
        knots.extend(kinks.iter().filter(|kink| range.contains(kink)));
        knots.sort_by(f64::total_cmp);
        let integrand = |t| {
            let rate = Rate::from_log_odds(t);
            narrow.log_odds_density(rate) * tail(self.raise(rate, value))
        };
        Quadrature::new(integrand, &knots).value().min(1.0)
    }
}
