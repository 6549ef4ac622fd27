//! The posterior of a rate: its parameters, moments, density and tails.

use std::fmt;

use super::{numeric::beta::Beta, numeric::rate::Rate};
use crate::data::count::Count;
use crate::{error::Error, print::Rounded};

/// What to believe about a rate: a Beta prior, updated by binomial counts.
///
/// This is the posterior of the *rate*, a Beta distribution on [0, 1]. The distribution of a
/// future *count*, which textbooks call beta-binomial, is [`Predictive`](crate::Predictive).
///
/// ```
/// # use reshuffle::prelude::*;
/// let a = BetaBinomial::uniform().update(Count::new(12, 49)?);
/// assert_eq!(
///     a.to_string(),
///     "Beta(13, 38) after 12 of 49: mean 0.2549, 95% interval 0.1463 to 0.3817",
/// );
///
/// let b = BetaBinomial::uniform().update(Count::new(20, 50)?);
/// assert!(b.probability_greater_than(&a) > 0.9);
/// assert!(b.expected_loss(&a) < 0.01);
/// # Ok::<(), reshuffle::Error>(())
/// ```
///
/// # Limits
///
/// Nothing is simulated, and cost barely depends on the counts. A prior's shapes may be from
/// 10<sup>-100</sup> to 10<sup>15</sup>. While [`alpha`](Self::alpha) and [`beta`](Self::beta) are
/// in that range, densities, tails and quantiles have a relative error under 10<sup>-9</sup>, and
/// comparisons an absolute error under 10<sup>-8</sup>. Further updates are accepted, but `f64`
/// then rounds the shapes and accuracy fades.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct BetaBinomial {
    pub(crate) prior_alpha: f64,
    pub(crate) prior_beta: f64,
    // Whole numbers, so that sums do not depend on their order, and too wide to overflow.
    pub(crate) successes: u128,
    pub(crate) failures: u128,
}

impl BetaBinomial {
    /// The prior Beta(`alpha`, `beta`), worth `alpha` successes and `beta` failures.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfRange`] unless both shapes are from 10<sup>-100</sup> to 10<sup>15</sup>.
    pub fn new(alpha: f64, beta: f64) -> Result<Self, Error> {
        let shape = |name, value| {
            Error::require((1e-100..=1e15).contains(&value), name, value, "from 1e-100 to 1e15")
        };
        Ok(Self::prior(shape("the prior's alpha", alpha)?, shape("the prior's beta", beta)?))
    }

    /// The prior Beta(1, 1): every rate is equally likely.
    pub const fn uniform() -> Self {
        Self::prior(1.0, 1.0)
    }

    /// Jeffreys' prior Beta(½, ½), whose credible intervals are also good confidence intervals.
    pub const fn jeffreys() -> Self {
        Self::prior(0.5, 0.5)
    }

    /// The prior with this `mean` that weighs as much as `strength` trials.
    ///
    /// ```
    /// # use reshuffle::prelude::*;
    /// let prior = BetaBinomial::from_mean_and_strength(0.25, 40.0)?;
    /// assert_eq!(prior, BetaBinomial::new(10.0, 30.0)?);
    /// # Ok::<(), reshuffle::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::OutOfRange`] unless `mean` is strictly between 0 and 1, `strength` is positive,
    /// and [`new`](Self::new) accepts the shapes they give.
    pub fn from_mean_and_strength(mean: f64, strength: f64) -> Result<Self, Error> {
        let inside = mean > 0.0 && mean < 1.0;
        Error::require(inside, "the prior's mean", mean, "strictly between 0 and 1")?;
        let positive = strength > 0.0 && strength.is_finite();
        Error::require(positive, "the prior's strength", strength, "positive and finite")?;
        Self::new(mean * strength, (1.0 - mean) * strength)
    }

    const fn prior(prior_alpha: f64, prior_beta: f64) -> Self {
        BetaBinomial { prior_alpha, prior_beta, successes: 0, failures: 0 }
    }

    /// The posterior after also seeing `count`. Updating in steps, in any order, gives the same
    /// bits as updating once with the total.
    #[must_use = "this returns the posterior and leaves the original as it was"]
    pub fn update(&self, count: Count) -> Self {
        BetaBinomial {
            successes: self.successes.saturating_add(count.successes.into()),
            failures: self.failures.saturating_add((count.trials - count.successes).into()),
            ..*self
        }
    }

    /// The posterior after each of `counts` in turn. Each count holds only its own step's trials.
    ///
    /// ```
    /// # use reshuffle::prelude::*;
    /// let days = [Count::new(1, 2)?, Count::new(0, 4)?];
    /// let means: Vec<f64> = BetaBinomial::uniform().update_each(days).map(|p| p.mean()).collect();
    /// assert_eq!(means, [0.5, 0.25]);
    /// # Ok::<(), reshuffle::Error>(())
    /// ```
    pub fn update_each<I>(&self, counts: I) -> impl Iterator<Item = Self> + use<I>
    where
        I: IntoIterator<Item = Count>,
    {
        counts.into_iter().scan(*self, |posterior, count| {
            *posterior = posterior.update(count);
            Some(*posterior)
        })
    }

    /// The first shape: the prior's plus all successes.
    pub fn alpha(&self) -> f64 {
        self.prior_alpha + self.successes as f64
    }

    /// The second shape: the prior's plus all failures.
    pub fn beta(&self) -> f64 {
        self.prior_beta + self.failures as f64
    }

    /// The mean rate, which is also the probability that the next trial succeeds.
    pub fn mean(&self) -> f64 {
        self.distribution().mean()
    }

    /// The variance of the rate.
    pub fn variance(&self) -> f64 {
        self.distribution().variance()
    }

    /// The most likely rate: 0 or 1 if the density only falls or only rises, and `None` if it is
    /// flat or U-shaped.
    pub fn mode(&self) -> Option<f64> {
        let (rise, fall) = (self.alpha() - 1.0, self.beta() - 1.0);
        if rise > 0.0 && fall > 0.0 {
            Some(rise / (rise + fall))
        } else if rise.max(fall) < 0.0 || rise == fall {
            None
        } else {
            Some(if rise < fall { 0.0 } else { 1.0 })
        }
    }

    /// The density at `rate`.
    ///
    /// It is 0 outside [0, 1], and infinite at 0 if `alpha < 1` and at 1 if `beta < 1`. As with
    /// the methods of `f64`, a NaN argument gives NaN; nothing else does.
    pub fn pdf(&self, rate: f64) -> f64 {
        self.ln_pdf(rate).exp()
    }

    /// The natural logarithm of [`pdf`](Self::pdf), which stays finite where that underflows.
    pub fn ln_pdf(&self, rate: f64) -> f64 {
        let outside = rate.clamp(0.0, 1.0) != rate;
        self.at(rate, |beta, rate| if outside { f64::NEG_INFINITY } else { beta.ln_pdf(rate) })
    }

    /// The probability that the true rate is at most `rate`.
    ///
    /// It is 0 up to 0, 1 from 1 on, and NaN only for a NaN argument.
    pub fn cdf(&self, rate: f64) -> f64 {
        self.at(rate, Beta::below)
    }

    /// The probability that the true rate exceeds `rate`. Unlike `1 - cdf`, it keeps its digits
    /// far into the tail.
    ///
    /// It is 1 up to 0, 0 from 1 on, and NaN only for a NaN argument.
    pub fn sf(&self, rate: f64) -> f64 {
        self.at(rate, Beta::above)
    }

    /// The rate with probability `p` below it: the inverse of [`cdf`](Self::cdf). A rate too near
    /// 0 or 1 for `f64` comes out as 0 or 1.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfRange`] unless `p` is from 0 to 1.
    pub fn quantile(&self, p: f64) -> Result<f64, Error> {
        Ok(self.distribution().quantile(Error::require_probability("the probability", p)?).x)
    }

    pub(super) fn distribution(&self) -> Beta {
        Beta::new(self.alpha(), self.beta())
    }

    fn at(&self, rate: f64, f: impl Fn(Beta, Rate) -> f64) -> f64 {
        if rate.is_nan() { rate } else { f(self.distribution(), Rate::new(rate)) }
    }
}

/// The shapes, the data, the mean and the equal-tailed 95% interval. A precision, as in `{:.2}`,
/// fixes the decimals of the rates.
impl fmt::Display for BetaBinomial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Beta({}, {})", Shape(self.alpha()), Shape(self.beta()))?;
        match self.successes.saturating_add(self.failures) {
            0 => f.write_str(" prior")?,
            trials => write!(f, " after {} of {trials}", self.successes)?,
        }
        let interval = self.equal_tailed(0.95);
        let half_width = (interval.high() - interval.low()) / 2.0;
        let uncertainty = half_width.max(self.variance().sqrt());
        write!(f, ": mean {}, ", Rounded::new(self.mean(), uncertainty, f.precision()))?;
        interval.fmt(f)
    }
}

/// A shape without the noise that `mean * strength` leaves in its last digits.
struct Shape(f64);

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = Rounded::new(self.0, self.0.min(1.0), None).to_string();
        let shape: f64 = digits.parse().map_err(|_| fmt::Error)?;
        if (1e-4..1e15).contains(&shape) { write!(f, "{shape}") } else { write!(f, "{shape:e}") }
    }
}
