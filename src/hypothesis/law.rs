//! Null distributions whose tails are computed, not counted.

use crate::exact::sum_law::SumLaw;
use crate::numeric::special::{beta_cdf, beta_sf};
use crate::random::pmf::Pmf;

pub(crate) enum Law {
    Binomial {
        successes: u64,
        trials: u64,
        rate: f64,
    },
    /// The statistic moves by `slope` for each unit that the sum does.
    Sum {
        law: SumLaw,
        slope: f64,
    },
}

/// P(X >= k) and P(X < k), for a whole number k.
fn binomial_split(trials: u64, rate: f64, k: f64) -> [f64; 2] {
    let n = trials as f64;
    if k <= 0.0 {
        [1.0, 0.0]
    } else if k > n {
        [0.0, 1.0]
    } else {
        [beta_cdf(k, n - k + 1.0, rate), beta_sf(k, n - k + 1.0, rate)]
    }
}

/// How far a threshold may be from the whole number that it is on paper.
fn slack(trials: u64) -> f64 {
    (8.0 * f64::EPSILON * trials as f64).min(0.25)
}

impl Law {
    /// The probability that the statistic is at least the observed one plus `distance`.
    pub fn at_least(&self, distance: f64) -> f64 {
        match *self {
            Law::Binomial { successes, trials, rate } => {
                binomial_split(trials, rate, successes as f64 + (distance - slack(trials)).ceil())
                    [0]
            }
            Law::Sum { ref law, slope } => law.at_least(distance / slope),
        }
    }

    /// The probability that the statistic is at most the observed one plus `distance`.
    pub fn at_most(&self, distance: f64) -> f64 {
        match *self {
            Law::Binomial { successes, trials, rate } => binomial_split(
                trials,
                rate,
                successes as f64 + (distance + slack(trials)).floor() + 1.0,
            )[1],
            Law::Sum { ref law, slope } => law.at_most(distance / slope),
        }
    }

    /// The law's values and probabilities, in equal bins if they are many.
    pub fn outline(&self, observed: f64) -> (Vec<f64>, Vec<f64>) {
        match *self {
            Law::Sum { ref law, slope } => {
                law.outline().iter().map(|(d, mass)| (observed + d * slope, mass)).unzip()
            }
            Law::Binomial { trials, rate, .. } => match Pmf::narrow_binomial(trials, rate) {
                Some(pmf) => pmf.outcomes().map(|(k, mass)| (k as f64, mass)).unzip(),
                None => {
                    let width = ((trials as f64 * rate * (1.0 - rate)).sqrt() / 10.0).round();
                    let edge = |bin: i32| (trials as f64 * rate).round() + f64::from(bin) * width;
                    let below: Vec<f64> =
                        (-70..=70).map(|bin| binomial_split(trials, rate, edge(bin))[1]).collect();
                    let masses = below.windows(2).map(|pair| (pair[1] - pair[0]).max(0.0));
                    (-70..).map(|bin| edge(bin) + (width - 1.0) / 2.0).zip(masses).unzip()
                }
            },
        }
    }
}
