//! How near two values of a statistic must be to count as equal on paper.

use crate::numeric::lanes::{any, sum_by};
use crate::numeric::order::quantile;

/// The share of the spread within which values of a closure tie.
const CLOSURE_SHARE: f64 = 1e-9;

/// `rounding` is the error that a built-in statistic traces from the data; a closure has none.
pub(crate) fn tie_tolerance(
    observed: f64,
    values: &[f64],
    weights: Option<&[f64]>,
    rounding: Option<f64>,
) -> f64 {
    let some = typical_values(values, weights);
    if some.is_empty() {
        return 0.0;
    }
    // Most often the values spread so widely that a count settles the matter, without quantiles.
    if let Some(error) = rounding {
        let beyond = |&x: &f64| {
            [f64::from(x < observed - 100.0 * error), f64::from(x > observed + 100.0 * error)]
        };
        if sum_by(&some, beyond).iter().all(|&count| count >= 0.01 * some.len() as f64 + 2.0) {
            return error;
        }
    }
    let [low, high] = [0.01, 0.99].map(|probability| quantile(&some, probability));
    let spread = (high - low).min(f64::MAX);
    match rounding {
        Some(error) if !error.is_finite() => 0.0,
        // A worst-case bound must not swallow a visible part of a distribution that it resolves.
        Some(error) if spread > 16.0 * error => error.min(spread / 200.0),
        Some(error) => error,
        None => {
            let last_digits = 8.0 * f64::EPSILON * quantile(&some, 0.5).abs();
            let finite = values.iter().copied().filter(|value| value.is_finite());
            let range = || {
                finite.clone().fold(f64::MIN, f64::max) - finite.clone().fold(f64::MAX, f64::min)
            };
            let spread = if spread > last_digits { spread } else { range().min(f64::MAX) };
            let by_spread = (CLOSURE_SHARE * spread).max(last_digits);
            // A few huge values must not make all the small ones tie, so the tolerance is also small
            // beside the observed value. That cannot hold for a sum that cancels to 0 on paper.
            let has_other_sign = || any(values, |value| value * observed.signum() <= 0.0);
            let may_be_zero = observed.abs() <= 0.1 * by_spread && has_other_sign();
            if may_be_zero || observed == 0.0 {
                by_spread
            } else {
                by_spread.min(1e-7 * observed.abs())
            }
        }
    }
}

/// A few hundred finite values, each with a chance in proportion to its weight.
pub(crate) fn typical_values(values: &[f64], weights: Option<&[f64]>) -> Vec<f64> {
    const COUNT: usize = 255;
    let mut some = Vec::with_capacity(2 * COUNT);
    match weights {
        None => some.extend(values.iter().step_by((values.len() / COUNT) | 1)),
        Some(weights) => {
            let (step, mut reached) = (weights.iter().sum::<f64>() / COUNT as f64, 0.5);
            for (&value, weight) in values.iter().zip(weights) {
                reached += weight / step;
                some.resize((reached as usize).min(COUNT), value);
            }
        }
    }
    some.retain(|value| value.is_finite());
    some
}
