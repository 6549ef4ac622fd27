//! Fits a regression anew without one unit, where the formulas for its pull lose their digits.
//!
//! That happens to a unit that is alone in its level, for which the formulas still do, and to one
//! whose values dwarf the rest, as a code for missing data does.

use crate::numeric::{lanes::extremes_of, least_squares::Fit};

/// A unit dwarfs the rest if a predictor's range is this many times smaller without it.
const DWARFING: f64 = 100.0;

/// The number and value of each coefficient that the kept rows settle. There are none if the unit is
/// merely alone in its level. The response is the first column.
pub(super) fn refit(
    columns: &[Vec<f64>],
    counts: Option<&[f64]>,
    is_kept: &dyn Fn(usize) -> bool,
) -> Vec<(usize, f64)> {
    let rows = Vec::from_iter((0..columns[0].len()).filter(|&row| is_kept(row)));
    let kept = |all: &[f64]| Vec::from_iter(rows.iter().map(|&row| all[row]));
    let range = |values: &[f64]| {
        let [min, max] = extremes_of(values);
        max / 2.0 - min / 2.0
    };
    let shares = Vec::from_iter(columns.iter().map(|all| range(&kept(all)) / range(all)));
    let mut used = Vec::from_iter((1..columns.len()).filter(|&k| shares[k] > 0.0));
    let is_dwarfing = used.iter().any(|&k| shares[k] < 1.0 / DWARFING);
    while !rows.is_empty() && (is_dwarfing || used.len() + 1 == columns.len()) {
        let predictors = used.iter().map(|&k| kept(&columns[k])).collect();
        match Fit::new(predictors, kept(&columns[0]), counts.map(kept).as_deref()) {
            Ok(fit) => return [0].into_iter().chain(used).zip(fit.coefficients).collect(),
            Err(collinear) => used.remove(collinear),
        };
    }
    Vec::new()
}
