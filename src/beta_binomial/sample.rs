//! Random draws of a rate and of a future count.

use rand::distr::{Distribution, Open01};
use rand::{Rng, RngExt};

use super::predictive::Predictive;
use super::{numeric::beta::Beta, numeric::rate::Rate, posterior::BetaBinomial};
use crate::random::counts::draw_binomial;

/// Past this size, rounding in rand_distr's Beta sampler starts to bias it.
const LARGEST_DIRECT: f64 = 1e9;

/// Under this shape, rand_distr's Beta sampler can overflow, and then rejects good draws.
const SMALLEST_DIRECT: f64 = 0.1;

/// Draws a rate.
///
/// ```
/// # use reshuffle::prelude::*;
/// use rand::RngExt;
///
/// let posterior = BetaBinomial::uniform().update(Count::new(12, 49)?);
/// let rate: f64 = Stream::new(7).sample(posterior);
/// assert!(0.0 < rate && rate < 1.0);
/// # Ok::<(), reshuffle::Error>(())
/// ```
impl Distribution<f64> for BetaBinomial {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        draw_rate(self.alpha(), self.beta(), rng).x
    }
}

/// Draws a number of successes.
impl Distribution<u64> for Predictive {
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> u64 {
        let rate = draw_rate(self.posterior.alpha(), self.posterior.beta(), rng);
        if rate.x <= rate.y {
            draw_binomial(rng, self.trials, rate.x)
        } else {
            self.trials - draw_binomial(rng, self.trials, rate.y)
        }
    }
}

fn draw_rate<R: Rng + ?Sized>(a: f64, b: f64, rng: &mut R) -> Rate {
    match rand_distr::Beta::new(a, b) {
        Ok(direct) if a.min(b) >= SMALLEST_DIRECT && a.max(b) <= LARGEST_DIRECT => {
            Rate::new(direct.sample(rng))
        }
        _ => Beta::new(a, b).quantile(rng.sample(Open01)),
    }
}
