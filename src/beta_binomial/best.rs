//! Which of several rates is the greatest.

use super::posterior::BetaBinomial;
use super::{numeric::beta::Beta, numeric::quadrature::Quadrature, numeric::rate::Rate};
use crate::error::Error;

/// The probability left out at each end of the greatest rate's distribution.
const NEGLIGIBLE: f64 = 1e-15;

impl BetaBinomial {
    /// Each arm's probability of having the greatest rate, in the order given.
    ///
    /// The arms are independent. The probabilities sum to 1; their error is absolute, so one under
    /// 10<sup>-12</sup> means only "negligible". The cost is a few hundred evaluations of the cdf
    /// for each arm.
    ///
    /// ```
    /// # use reshuffle::prelude::*;
    /// let prior = BetaBinomial::uniform();
    /// let arms = [prior, prior, prior.update(Count::new(1, 1)?)];
    /// let best = BetaBinomial::probability_best(&arms)?;
    /// assert_eq!(format!("{best:.3?}"), "[0.250, 0.250, 0.500]");
    /// # Ok::<(), reshuffle::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::OutOfRange`] if there are no arms.
    pub fn probability_best(arms: &[Self]) -> Result<Vec<f64>, Error> {
        Error::require(!arms.is_empty(), "the number of arms", 0.0, "at least 1")?;
        let arms: Vec<Beta> = arms.iter().map(Self::distribution).collect();
        let quadrature = Quadrature::new(|t| winning_densities(&arms, t).sum(), &knots(&arms));
        let mut chances = vec![0.0; arms.len()];
        for (t, weight) in quadrature.points() {
            for (chance, density) in chances.iter_mut().zip(winning_densities(&arms, t)) {
                *chance += weight * density;
            }
        }
        let total: f64 = chances.iter().sum();
        Ok(chances.iter().map(|chance| chance / total).collect())
    }
}

/// For each arm, the density of its log-odds being `t` while all the others are lower.
fn winning_densities(arms: &[Beta], t: f64) -> impl Iterator<Item = f64> {
    let rate = Rate::from_log_odds(t);
    let below: Vec<f64> = arms.iter().map(|arm| arm.below(rate)).collect();
    let all_below: f64 = below.iter().product();
    arms.iter().zip(below).map(move |(arm, below)| {
        if all_below > 0.0 { arm.log_odds_density(rate) * (all_below / below) } else { 0.0 }
    })
}

/// Spans the greatest rate's range in steps that shrink near each arm's peak.
fn knots(arms: &[Beta]) -> Vec<f64> {
    let greatest = |end: fn(Beta, f64) -> Rate| {
        arms.iter().map(|&arm| end(arm, NEGLIGIBLE).log_odds()).fold(f64::MIN, f64::max)
    };
    let (low, high) = (greatest(Beta::quantile), greatest(Beta::upper_quantile));
    let step = |t: f64| {
        let room =
            |arm: &Beta| (3.0 * arm.log_odds_detail()).max((t - arm.log_odds_mode()).abs() / 2.0);
        arms.iter().map(room).fold(f64::MAX, f64::min)
    };
    std::iter::successors(Some(low), |&t| (t < high).then(|| (t + step(t)).next_up())).collect()
}
