//! The standard error of a function of means, by the delta method.

use super::formula::{FEW_ROUNDINGS, Formula, Rounding};
use super::summary::{Spread, Summary};
use super::{recipe::Recipe, values::Series};
use crate::numeric::lanes::{zip, zip_into};
use crate::numeric::moments::safe_scale;

impl<'e> Recipe<'e> {
    /// The standard error of `value`, whose measures must all be means. Samples are independent.
    pub fn standard_error(&mut self, value: &Formula<'e>) -> Formula<'e> {
        let (value, numbers) = value.on_own_measures();
        let means = Vec::from_iter(numbers.iter().map(|&number| {
            (self.measures[number].sample, self.measures[number].summary.columns()[0])
        }));
        let count = means.len();
        let pairs = (0..count).flat_map(|j| (0..j).map(move |k| (j, k)));
        let pairs: Vec<_> = pairs.filter(|&(j, k)| means[j].0 == means[k].0).collect();

        // The arguments are the means' errors, the pairs' correlations, and the means.
        let errors =
            means.iter().map(|&(sample, x)| (sample, Summary::Spread(x, Spread::ErrorOfMean)));
        let correlations = pairs
            .iter()
            .map(|&(j, k)| (means[j].0, Summary::CorrelationOfMeans(means[j].1, means[k].1)));
        let mut arguments: Vec<_> = errors
            .chain(correlations)
            .map(|(sample, summary)| self.measure(sample, summary))
            .collect();
        let signs = value.signed_measures();
        if signs.is_none() {
            arguments.extend(numbers.into_iter().map(Formula::Measure));
        }
        let rounding = Rounding::relative(if signs.is_some() { FEW_ROUNDINGS } else { 1e-9 });
        Formula::on_columns(arguments, rounding, move |columns, out| {
            let (errors, rest) = columns.split_at(count);
            let (correlations, means) = rest.split_at(pairs.len());
            let effect = |k: usize| match &signs {
                Some(signs) => {
                    let slope: f64 = signs.iter().filter(|s| s.0 == k).map(|s| s.1).sum();
                    zip([errors[k]], move |[error]| slope * error)
                }
                None => effect_of_error(&value, means, k, errors[k]),
            };
            combine(&Vec::from_iter((0..count).map(effect)), &pairs, correlations, out);
        })
    }
}

/// How far `value` moves when mean `k` moves by its standard error, from a central difference.
fn effect_of_error(value: &Formula, means: &[&[f64]], k: usize, errors: &[f64]) -> Vec<f64> {
    let [(above, high), (below, low)] = [1.0, -1.0].map(|side| {
        let step = |mean: f64, error: f64| (error / 8192.0).max(mean.abs() * 1e-9);
        let moved = zip([means[k], errors], |[mean, error]| mean + side * step(mean, error));
        let mut point: Vec<_> = means.iter().map(|&mean| Series::borrowed(mean)).collect();
        point[k] = Series::borrowed(&moved);
        let mut values = vec![0.0; moved.len()];
        Formula::write_all(std::slice::from_ref(value), &point, &mut [&mut values]);
        (moved, values)
    });
    zip([errors, &above, &below, &high, &low], |[error, above, below, high, low]| {
        if error == 0.0 { 0.0 } else { (high - low) * (error / (above - below)) }
    })
}

/// The standard deviation of a sum of errors with these sizes, of which `pairs` correlate.
fn combine(
    effects: &[Vec<f64>],
    pairs: &[(usize, usize)],
    correlations: &[&[f64]],
    out: &mut [f64],
) {
    let zeros = vec![0.0; out.len()];
    let sizes =
        effects.iter().fold(zeros.clone(), |sum, e| zip([&sum, e], |[sum, e]| sum + e.abs()));
    // A power of two keeps the squares within the range of `f64`, and rounds nothing.
    let scales = zip([&sizes], |[size]| safe_scale(size));
    let effects: Vec<_> =
        effects.iter().map(|e| zip([e, &scales], |[e, scale]| e * scale)).collect();
    let mut variances = effects.iter().fold(zeros, |sum, e| zip([&sum, e], |[sum, e]| sum + e * e));
    for (&(j, k), correlations) in pairs.iter().zip(correlations) {
        // A constant column has no effect, and no correlation either.
        variances = zip([&variances, &effects[j], &effects[k], correlations], |[sum, a, b, r]| {
            if a == 0.0 || b == 0.0 { sum } else { sum + 2.0 * a * b * r }
        });
    }
    // Effects that cancel on paper, as in a ratio that is the same in every row, leave rounding.
    zip_into([&variances, &sizes, &scales], out, |[variance, size, scale]| {
        if variance < 1e-12 * (size * scale).powi(2) { 0.0 } else { variance.sqrt() / scale }
    });
}
