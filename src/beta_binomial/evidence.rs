//! How well a prior predicted the data.

use super::{numeric::beta::Beta, numeric::rate::Rate, posterior::BetaBinomial};
use crate::data::count::Count;
use crate::error::Error;

impl BetaBinomial {
    /// The natural logarithm of the probability of `count` under this belief: the marginal
    /// likelihood, binomial coefficient included. Call it on the prior, before updating.
    pub fn ln_evidence(&self, count: Count) -> f64 {
        // Bayes' rule holds at any rate. At the posterior's peak no large terms cancel.
        let (prior, posterior) = (self.distribution(), self.update(count).distribution());
        let rate = Rate::from_log_odds(posterior.log_odds_mode());
        let ln_ratio = prior.ln_log_odds_density(rate) - posterior.ln_log_odds_density(rate);
        (ln_likelihood(count, rate) + ln_ratio).min(0.0)
    }

    /// How many times likelier `count` is under this belief than at the fixed `rate`. Above 1 the
    /// data speak against the fixed rate. Call it on the prior, before updating.
    ///
    /// Overwhelming evidence overflows to infinity; see
    /// [`ln_bayes_factor`](Self::ln_bayes_factor).
    ///
    /// ```
    /// # use reshuffle::prelude::*;
    /// let factor = BetaBinomial::uniform().bayes_factor(Count::new(140, 250)?, 0.5)?;
    /// assert_eq!(format!("{factor:.2}"), "0.48"); // mildly in favour of a fair coin
    /// # Ok::<(), reshuffle::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::OutOfRange`] unless `rate` is from 0 to 1.
    pub fn bayes_factor(&self, count: Count, rate: f64) -> Result<f64, Error> {
        self.ln_bayes_factor(count, rate).map(f64::exp)
    }

    /// The natural logarithm of [`bayes_factor`](Self::bayes_factor). It is infinite only if
    /// `count` is impossible at `rate`.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfRange`] unless `rate` is from 0 to 1.
    pub fn ln_bayes_factor(&self, count: Count, rate: f64) -> Result<f64, Error> {
        let rate = Rate::new(Error::require_probability("the fixed rate", rate)?);
        Ok(self.ln_evidence(count) - ln_likelihood(count, rate))
    }
}

/// The binomial probability of `count`, which is a Beta density over the number of outcomes.
fn ln_likelihood(count: Count, rate: Rate) -> f64 {
    let (successes, trials) = (count.successes as f64, count.trials as f64);
    Beta::new(successes + 1.0, trials - successes + 1.0).ln_pdf(rate) - trials.ln_1p()
}
