//! The digits that a variance loses when it is found from sums of squares.

use super::set::{Term, Terms};
use crate::plan::recipe::{OutputPlan, Recipe};
use crate::plan::summary::{Measure, Summary};
use crate::plan::{columns::Columns, values::Inexact};
use crate::rounding::observed::{FEW_ROWS, SUMMING, spread_error};
use crate::rounding::profile::extremes;

/// Sums of squares that cancel by more than this factor are left to the plain path.
const MAX_CANCELLATION: f64 = 1e6;

/// So are sums in which one row outweighs all the others by more than this factor.
const MAX_DWARFING: f64 = 1e8;

impl Terms<'_> {
    /// Adds the loss to the errors of the observed `measures`, and tells whether enough is left.
    pub fn add_cancellation(&self, measures: &mut [Inexact]) -> bool {
        let mut is_resolved = true;
        for &(number, Measure { sample, summary }) in &self.profiled.measures {
            let mut loss = |x| {
                let (sd, error, resolves) = self.cancellation(sample, x);
                is_resolved &= resolves;
                [sd, error]
            };
            measures[number].error += match summary {
                Summary::Spread(x, spread) => {
                    let [sd, error] = loss(x);
                    spread_error(spread, sd, error, self.pool.rows_of(sample).len() as f64)
                }
                Summary::Correlation(x, y) | Summary::CorrelationOfMeans(x, y) => {
                    [x, y].map(loss).iter().map(|[sd, error]| error / sd).sum()
                }
                _ => 0.0,
            };
        }
        is_resolved
    }

    /// Whether every sum keeps its digits when a far outlier is subtracted from it. A difference of
    /// means holds the outlier on one side or the other, and so has no use for those digits.
    pub fn survives_subtraction(&self, recipe: &Recipe) -> bool {
        let is_linear = |output: &OutputPlan| {
            output.standard_error.is_none() && output.value.signed_measures().is_some()
        };
        let (needs_sums, rows) =
            (!recipe.outputs.iter().all(is_linear), self.pool.rows().len() as f64);
        self.profiled.measures.iter().all(|(_, measure)| {
            let most = match measure.summary {
                Summary::Mean(_) if needs_sums => MAX_DWARFING * rows,
                Summary::Spread(..)
                | Summary::Correlation(..)
                | Summary::CorrelationOfMeans(..) => (MAX_DWARFING * rows).sqrt(),
                _ => return true,
            };
            measure
                .summary
                .columns()
                .into_iter()
                .all(|x| self.profile(x).reach_in_spreads() <= most)
        })
    }

    /// A sample's standard deviation of a column, the error that cancellation gives it, and
    /// whether that error is small enough.
    fn cancellation(&self, sample: usize, x: usize) -> (f64, f64, bool) {
        let (sums, rows) = (self.observed_sums(sample), self.pool.rows_of(sample));
        let (n, term) = (rows.len() as f64, self.number(Term::Product(x, x)));
        let pooled: f64 = self.totals.iter().map(|totals| totals[term]).sum();
        let raw = sums.row(term)[0].max(pooled * n / self.pool.rows().len() as f64);
        let squares = self.products(&sums, x, x)[0];
        let (mut finest, mut resolves) = (squares, true);
        if squares * MAX_CANCELLATION < raw {
            let [min, max] = extremes(self.pool, x, rows);
            finest = self.least_squares_beside(x, min).unwrap_or(0.0);
            resolves = min == max && (finest == 0.0 || finest * MAX_CANCELLATION >= raw);
        }
        let sd_of = |squares: f64| (squares / (n - 1.0)).sqrt() / self.profile(x).scale;
        let error = if finest > 0.0 { SUMMING * raw / finest * sd_of(finest) } else { 0.0 };
        (sd_of(squares), error, resolves)
    }

    /// The least sum of squares, about its mean, of a sample that is all `value` but for one row of
    /// the pool. A constant sample reads exactly, but these near misses may tie with it.
    fn least_squares_beside(&self, x: usize, value: f64) -> Option<f64> {
        (self.pool.rows().len() <= FEW_ROWS).then_some(())?;
        let profile = self.profile(x);
        let others = self.pool.to_vec(x, self.pool.rows()).into_iter();
        let gaps = others.map(|other| profile.centred(other) - profile.centred(value));
        gaps.map(|gap| gap * gap / 2.0).filter(|&squares| squares > 0.0).reduce(f64::min)
    }
}
