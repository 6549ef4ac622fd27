//! A confidence sequence for one rate.
//!
//! At the true rate, the prior's density over the posterior's is a martingale that starts at 1. By
//! Ville's inequality it ever reaches 1 / α with probability at most α. The rates at which it is
//! still lower are those whose likelihood is above α times the marginal likelihood.

use super::{numeric::beta::Beta, numeric::rate::Rate, posterior::BetaBinomial};
use crate::{error::Error, interval::Interval};

impl BetaBinomial {
    /// An interval that you may look at after every trial, for ever. With probability at least
    /// `level`, *all* of them hold the true rate. It is exact, and needs no planned size.
    ///
    /// It holds the rates at which the posterior's density is at least 1 - `level` times the
    /// prior's. The trials must be independent with one rate, and the prior chosen before them. Any
    /// prior is valid, and one near the truth gives a narrower interval. With no data it is 0 to 1.
    /// [The manual](crate::manual::decisions) compares it with other intervals.
    ///
    /// ```
    /// # use reshuffle::prelude::*;
    /// let posterior = BetaBinomial::uniform().update(Count::new(0, 99)?);
    /// let rate = posterior.anytime_interval(0.95)?;
    /// assert_eq!(format!("{rate:.3}"), "95% interval 0.000 to 0.074");
    /// # Ok::<(), reshuffle::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::InvalidLevel`] unless `level` is strictly between 0 and 1.
    pub fn anytime_interval(&self, level: f64) -> Result<Interval, Error> {
        Error::require_level(level)?;
        let (successes, failures) = (self.successes as f64, self.failures as f64);
        if successes + failures == 0.0 {
            return Ok(Interval::exact(0.0, 1.0, level));
        }
        // This density is the likelihood, up to a factor that cancels.
        let likelihood = Beta::new(successes + 1.0, failures + 1.0);
        // Bayes' rule gives the marginal at any rate. At the posterior's peak no large terms cancel.
        let (prior, posterior) =
            (Beta::new(self.prior_alpha, self.prior_beta), self.distribution());
        let peak = Rate::from_log_odds(posterior.log_odds_mode());
        let ln_ratio = prior.ln_log_odds_density(peak) - posterior.ln_log_odds_density(peak);
        let least = likelihood.ln_pdf(peak) + ln_ratio + (-level).ln_1p();

        let is_inside = |rate| likelihood.ln_pdf(Rate::new(rate)) >= least;
        let likeliest = successes / (successes + failures);
        let [low, high] = [0.0, 1.0].map(|edge| first_outside(likeliest, edge, is_inside));
        Ok(Interval::exact(low, high, level))
    }
}

/// The first rate on the way from `start` that is not inside, or else `edge`. Bisecting the bits
/// takes at most 62 steps at any magnitude, and rounds outward.
fn first_outside(start: f64, edge: f64, is_inside: impl Fn(f64) -> bool) -> f64 {
    let (mut inside, mut outside) = (start.to_bits(), edge.to_bits());
    while inside.abs_diff(outside) > 1 {
        let middle = inside.midpoint(outside);
        *(if is_inside(f64::from_bits(middle)) { &mut inside } else { &mut outside }) = middle;
    }
    f64::from_bits(outside)
}
