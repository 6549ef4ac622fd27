//! A null distribution, and the part of it that is at least as extreme as the observed value.

use super::law::Law;
use crate::alternative::Alternative;
use crate::numeric::lanes::{any, sum_by};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Simulated,
    Enumerated,
    /// The values only outline a law from which the tails were computed.
    Computed,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Distribution {
    pub values: Vec<f64>,
    /// In proportion to the probabilities, unless those are equal.
    pub weights: Option<Vec<f64>>,
    pub origin: Origin,
    pub dropped: usize,
    /// Equal for results whose values come from the same outcomes.
    pub run: u64,
}

impl Distribution {
    pub fn without_undefined(
        mut values: Vec<f64>,
        mut weights: Option<Vec<f64>>,
        origin: Origin,
        run: u64,
    ) -> Self {
        let all = values.len();
        if let Some(weights) = &mut weights {
            let mut values = values.iter();
            weights.retain(|_| values.next().is_some_and(|value| !value.is_nan()));
        }
        if any(&values, |value| value.is_nan()) {
            values.retain(|value| !value.is_nan());
        }
        Distribution { dropped: all - values.len(), values, weights, origin, run }
    }

    /// The p-value for which `scores`, one for each outcome, are hits as `is_hit` says.
    pub fn tail(&self, scores: &[f64], is_hit: impl Fn(f64) -> bool) -> f64 {
        let (hits, all) = match &self.weights {
            None => (sum_by(scores, |&score| [f64::from(is_hit(score))])[0], scores.len() as f64),
            Some(weights) => {
                let hits = scores.iter().zip(weights).filter(|(score, _)| is_hit(**score));
                (hits.map(|(_, weight)| weight).sum(), weights.iter().sum())
            }
        };
        // The observed data is one more draw from the null.
        let observed = f64::from(self.origin == Origin::Simulated);
        (hits + observed) / (all + observed)
    }
}

/// What makes an outcome at least as extreme as the observed one.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Extreme {
    pub observed: f64,
    pub alternative: Alternative,
    /// Values this close are equal on paper.
    pub tolerance: f64,
}

impl Extreme {
    pub fn is_as_high(&self, value: f64) -> bool {
        value >= self.observed - self.tolerance
    }

    pub fn is_as_low(&self, value: f64) -> bool {
        value <= self.observed + self.tolerance
    }

    pub fn is_as_far(&self, centre: f64, value: f64) -> bool {
        let slack = self.tolerance + 2.0 * f64::EPSILON * centre.abs();
        (value - centre).abs() >= (self.observed - centre).abs() - slack
    }

    /// The p-value, computed from `law` if there is one and otherwise counted.
    pub fn p_value(&self, null: &Distribution, law: Option<&Law>) -> f64 {
        let side = |alternative| Extreme { alternative, ..*self }.p_value(null, law);
        let p_value = match (self.alternative, law) {
            (Alternative::TwoSided, _) => {
                2.0 * side(Alternative::Greater).min(side(Alternative::Less))
            }
            (Alternative::Greater, None) => null.tail(&null.values, |x| self.is_as_high(x)),
            (Alternative::Less, None) => null.tail(&null.values, |x| self.is_as_low(x)),
            (Alternative::FartherFrom(c), None) => {
                null.tail(&null.values, |x| self.is_as_far(c, x))
            }
            (Alternative::Greater, Some(law)) => law.at_least(0.0),
            (Alternative::Less, Some(law)) => law.at_most(0.0),
            (Alternative::FartherFrom(centre), Some(law)) => match 2.0 * (centre - self.observed) {
                0.0 => 1.0,
                to_mirror => law.at_least(to_mirror.max(0.0)) + law.at_most(to_mirror.min(0.0)),
            },
        };
        p_value.min(1.0)
    }
}
