//! Which of two rates is greater, and what a wrong choice costs.
//!
//! Each answer is an integral over log-odds of a product of log-concave factors. Only the smaller
//! of the two directions is integrated, so it keeps its digits, and the other follows from it.

use std::cmp::Ordering;

use super::posterior::BetaBinomial;
use super::{numeric::beta::Beta, numeric::quadrature::integrate_log_concave, numeric::rate::Rate};

impl BetaBinomial {
    /// The probability that this rate exceeds the `other`, independent one.
    ///
    /// The two directions sum to 1, and a tiny probability keeps its relative accuracy. It comes
    /// from numerical integration, in about a hundred evaluations of the cdf.
    ///
    /// ```
    /// # use reshuffle::prelude::*;
    /// let a = BetaBinomial::uniform().update(Count::new(4_100, 2_000_000)?);
    /// let b = BetaBinomial::uniform().update(Count::new(4_230, 2_000_000)?);
    /// assert_eq!(format!("{:.6}", b.probability_greater_than(&a)), "0.923034");
    /// # Ok::<(), reshuffle::Error>(())
    /// ```
    pub fn probability_greater_than(&self, other: &Self) -> f64 {
        probability_greater(self.distribution(), other.distribution())
    }

    /// The rate given up, on average, by choosing this arm over `other`: E[max(other - self, 0)].
    ///
    /// A common rule stops an experiment once this is smaller than anyone cares about. It costs
    /// about twice [`probability_greater_than`](Self::probability_greater_than).
    pub fn expected_loss(&self, other: &Self) -> f64 {
        let (chosen, other) = (self.distribution(), other.distribution());
        let shortfall = other.mean_minus(chosen);
        let (ahead, behind) = if shortfall > 0.0 { (other, chosen) } else { (chosen, other) };
        // The length of a gap is the integral of the chance that a rate falls in it.
        let upset = integrate_overlap(ahead, behind, |rate| {
            ahead.below(rate) * behind.above(rate) * rate.x * rate.y
        });
        (shortfall.max(0.0) + upset).min(1.0)
    }
}

pub(super) fn probability_greater(first: Beta, second: Beta) -> f64 {
    // The difference of log-odds is log-concave, so it exceeds its mean with probability under
    // 1 - 1/e: the arm with the lower mean never has the probability that is close to 1.
    let rank = |beta: Beta| [beta.log_odds_mean(), beta.a, beta.b];
    match rank(first).partial_cmp(&rank(second)) {
        Some(Ordering::Less) => probability_of_upset(first, second),
        Some(Ordering::Greater) => 1.0 - probability_of_upset(second, first),
        _ => 0.5,
    }
}

fn probability_of_upset(behind: Beta, ahead: Beta) -> f64 {
    // The narrower density confines the integrand.
    if behind.log_odds_spread() <= ahead.log_odds_spread() {
        integrate_overlap(behind, ahead, |rate| behind.log_odds_density(rate) * ahead.below(rate))
    } else {
        integrate_overlap(behind, ahead, |rate| ahead.log_odds_density(rate) * behind.above(rate))
    }
    .min(1.0)
}

/// Integrates over log-odds, outward from the peak of the product of the two densities.
fn integrate_overlap(first: Beta, second: Beta, f: impl Fn(Rate) -> f64) -> f64 {
    let product = Beta::new(first.a + second.a, first.b + second.b);
    let (centre, detail) = (product.log_odds_mode(), product.log_odds_detail());
    integrate_log_concave(|t| f(Rate::from_log_odds(t)), centre, detail)
}
