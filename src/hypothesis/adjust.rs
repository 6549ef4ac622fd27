//! P-values adjusted for testing several things at once.

use super::{distribution::Origin, result::TestResult};
use crate::numeric::moments::{mean, std_dev};
use crate::rounding::tolerance::typical_values;
use crate::{alternative::Alternative, error::Error};

/// The positions of the p-values, smallest first.
fn ascending(p_values: &[f64]) -> Result<Vec<usize>, Error> {
    for &p_value in p_values {
        Error::require_probability("a p-value", p_value)?;
    }
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&i, &j| p_values[i].total_cmp(&p_values[j]));
    Ok(order)
}

/// Raises each p-value to those before it in `order`.
fn step_down(mut p_values: Vec<f64>, order: &[usize]) -> Vec<f64> {
    let mut highest = 0.0;
    for &i in order {
        highest = p_values[i].clamp(highest, 1.0);
        p_values[i] = highest;
    }
    p_values
}

/// Holm's adjusted p-values, in the order given.
///
/// Rejecting those under a level keeps the chance of *any* false rejection under that level,
/// however the tests depend on each other.
///
/// ```
/// assert_eq!(reshuffle::holm(&[0.125, 0.01, 0.25])?, [0.25, 0.03, 0.25]);
/// # Ok::<(), reshuffle::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::OutOfRange`] for a p-value that is not from 0 to 1.
pub fn holm(p_values: &[f64]) -> Result<Vec<f64>, Error> {
    let (order, mut scaled) = (ascending(p_values)?, p_values.to_vec());
    order.iter().enumerate().for_each(|(rank, &i)| scaled[i] *= (order.len() - rank) as f64);
    Ok(step_down(scaled, &order))
}

/// Benjamini and Hochberg's adjusted p-values, in the order given.
///
/// Rejecting those under a level keeps the expected *share* of false rejections under that level,
/// for tests that are independent or positively dependent.
///
/// # Errors
///
/// [`Error::OutOfRange`] for a p-value that is not from 0 to 1.
pub fn benjamini_hochberg(p_values: &[f64]) -> Result<Vec<f64>, Error> {
    let (order, mut adjusted, mut lowest) = (ascending(p_values)?, p_values.to_vec(), 1.0f64);
    for (rank, &i) in order.iter().enumerate().rev() {
        lowest = lowest.min(order.len() as f64 / (rank + 1) as f64 * p_values[i]);
        adjusted[i] = lowest;
    }
    Ok(adjusted)
}

/// Westfall and Young's step-down max-T p-values, for the results of one run of several statistics.
///
/// Like [`holm`] it bounds the chance of any false rejection, but it learns from the shared
/// resamples how the statistics are correlated, and so usually rejects more. Statistics are first put on one
/// scale by their null's mean and standard deviation, unless they are
/// [`Studentized`](crate::Studentized) on independent rows. No adjusted p-value is under its test's own.
///
/// ```
/// # use reshuffle::prelude::*;
/// let a: Vec<[f64; 2]> = (0..12).map(|i| [f64::from(i) + 9.0, f64::from(i * 5 % 12)]).collect();
/// let b: Vec<[f64; 2]> = (0..12).map(|i| [f64::from(i), f64::from(i * 7 % 12)]).collect();
/// let metrics = [0, 1].map(|k| Studentized(Difference(Of(Mean, move |row: &[f64; 2]| row[k]))));
/// let tests = HypothesisTest::new(&TwoSample::new(&a, &b), Permutation).run(metrics)?;
/// let adjusted = reshuffle::max_t(&tests)?;
/// assert!(adjusted[0] < 0.01 && adjusted[1] > 0.9);
/// # Ok::<(), reshuffle::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::ResamplesNotShared`] unless all results come from one run that listed or simulated its
/// outcomes and dropped none.
pub fn max_t(tests: &[TestResult]) -> Result<Vec<f64>, Error> {
    let Some(shared) = tests.first().map(|test| &test.distribution) else { return Ok(Vec::new()) };
    let is_shared = |test: &TestResult| {
        let own = &test.distribution;
        (own.run, own.values.len(), own.dropped) == (shared.run, shared.values.len(), 0)
            && own.origin != Origin::Computed
    };
    if !tests.iter().all(is_shared) {
        return Err(Error::ResamplesNotShared);
    }
    let scales: Vec<Scale> = tests.iter().map(Scale::of).collect();
    let observed = |i: usize| scales[i].score(tests[i].extreme.observed);
    let mut order: Vec<usize> = (0..tests.len()).collect();
    order.sort_by(|&i, &j| observed(j).total_cmp(&observed(i)));

    let mut adjusted = vec![0.0; tests.len()];
    let mut maxima = vec![f64::NEG_INFINITY; shared.values.len()];
    for &i in order.iter().rev() {
        maxima
            .iter_mut()
            .zip(tests[i].null_values())
            .for_each(|(max, &value)| *max = max.max(scales[i].score(value)));
        let least = observed(i) - 2.0 * tests[i].extreme.tolerance / scales[i].unit;
        adjusted[i] = shared.tail(&maxima, |max| max >= least).max(tests[i].p_value());
    }
    Ok(step_down(adjusted, &order))
}

/// Turns a test's values into scores that are larger the more extreme they are.
struct Scale {
    alternative: Alternative,
    centre: f64,
    unit: f64,
}

impl Scale {
    fn of(test: &TestResult) -> Scale {
        let (mut centre, mut unit) = (0.0, 1.0);
        if !test.is_studentized {
            // The observed value joins a simulated null, so that it is treated like any other.
            let observed = [test.extreme.observed].into_iter().filter(|_| !test.is_exact());
            let mut values: Vec<f64> = test.null_values().iter().copied().chain(observed).collect();
            if let Some(weights) = &test.distribution.weights {
                values = typical_values(&values, Some(weights));
            }
            values.retain(|value| value.is_finite());
            let sd = std_dev(&values);
            if sd > test.extreme.tolerance {
                (centre, unit) = (mean(&values), sd);
            } else {
                unit = f64::MAX;
            }
        }
        Scale { alternative: test.extreme.alternative, centre, unit }
    }

    fn score(&self, value: f64) -> f64 {
        let distance = match self.alternative {
            Alternative::Greater => value - self.centre,
            Alternative::Less => self.centre - value,
            Alternative::TwoSided => (value - self.centre).abs(),
            Alternative::FartherFrom(centre) => (value - centre).abs(),
        };
        distance / self.unit
    }
}
