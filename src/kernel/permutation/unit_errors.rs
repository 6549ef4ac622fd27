//! Standard errors that follow the clusters and strata of a test.
//!
//! They need sums over units of products of unit totals. Each such product is put on one row of its
//! unit, which makes it a column like any other. The plan's errors are then rewritten as formulas of
//! the means of those columns, so no kernel needs to know of them.
//!
//! With strata, each row is first measured from the mean of its stratum. No rearrangement changes
//! that mean, so the test stays exact, and its statistic centres on 0.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use crate::design::rearrangement::{Partition, Rearrangement};
use crate::design::units::Units;
use crate::numeric::lanes::{zip, zip_into};
use crate::numeric::moments::{correlation_from, mean, mean_from};
use crate::numeric::tiles::numbers;
use crate::plan::columns::{Columns, Pool, Source};
use crate::plan::formula::{Formula, Rounding};
use crate::plan::recipe::{ColumnPlan, Recipe};
use crate::plan::summary::{Measure, Spread, Summary};
use crate::rounding::profile::Profile;

/// The observed data, with some columns that were worked out from it.
pub(crate) struct WithColumns<'a> {
    pool: Pool<'a>,
    /// The columns that are added or replaced. Each runs over the rows of the pool.
    own: HashMap<usize, Vec<f64>>,
}

impl Source for WithColumns<'_> {
    fn rows(&self, sample: usize) -> usize {
        self.pool.source.rows(sample)
    }

    fn read(&self, column: usize, sample: usize, start: usize, out: &mut [f64]) {
        match self.own.get(&column) {
            Some(own) => own[self.pool.rows_of(sample)].read(0, start, out),
            None => self.pool.source.read(column, sample, start, out),
        }
    }

    fn call(&self, routine: usize, sample: usize, out: &mut Vec<f64>) {
        self.pool.source.call(routine, sample, out);
    }
}

/// What is totalled within a unit: a centred column, or 1 for each row.
type Factor = Option<usize>;

struct Rewriter<'a, 'e> {
    data: WithColumns<'a>,
    recipe: Recipe<'e>,
    /// The unit of each row. A pool of flips holds every unit twice over.
    unit_of: Vec<usize>,
    /// One row of each unit.
    row_of: Vec<usize>,
    /// For each sample, what a unit's square counts for in its variance. Empty without strata.
    weights: Vec<Vec<f64>>,
    /// The column of each product, for one sample if they weigh it differently.
    products: HashMap<([Factor; 2], usize), usize>,
    /// The column of each factor's totals.
    totals: HashMap<Factor, usize>,
}

/// `recipe` with its errors taken from the design's units, and the data that it then reads.
/// `None` if it has no errors, or the rows are independent.
pub(crate) fn with_unit_errors<'a, 'e>(
    recipe: &Recipe<'e>,
    pool: Pool<'a>,
    design: &Rearrangement,
) -> Option<(Recipe<'e>, WithColumns<'a>)> {
    let errors = recipe.measures.iter().filter(|measure| measure.summary.is_error());
    let columns = BTreeSet::from_iter(errors.flat_map(|measure| measure.summary.columns()));
    let units = design.keyed_units().filter(|_| !columns.is_empty())?;
    let (mut own, mut weights) = (HashMap::new(), Vec::new());
    match design {
        Rearrangement::Partition(partition) if units.strata.len() > 1 => {
            own.extend(
                columns
                    .iter()
                    .map(|&x| (x, from_stratum_means(pool.to_vec(x, pool.rows()), units))),
            );
            weights.extend((0..partition.groups).map(|group| variance_weights(partition, group)));
        }
        Rearrangement::Partition(_) | Rearrangement::Flips(_) if units.is_clustered => {}
        _ => return None,
    }
    let unit = |row: usize| units.of_row(row % units.rows) + row / units.rows * units.count();
    let unit_of: Vec<usize> = pool.rows().map(unit).collect();
    let mut row_of = vec![0; unit_of.len() / units.rows * units.count()];
    unit_of.iter().enumerate().for_each(|(row, &unit)| row_of[unit] = row);
    let (data, (products, totals)) = (WithColumns { pool, own }, Default::default());
    let mut rewriter =
        Rewriter { data, recipe: recipe.clone(), unit_of, row_of, weights, products, totals };
    let formulas: Vec<_> =
        (0..recipe.measures.len()).map(|number| rewriter.rewrite(number)).collect();
    let outputs = recipe.outputs.iter().map(|output| output.substitute(&|m| formulas[m].clone()));
    Some((Recipe { outputs: outputs.collect(), ..rewriter.recipe }, rewriter.data))
}

/// Moves the rows of each stratum so that its mean is that of all rows.
fn from_stratum_means(mut values: Vec<f64>, units: &Units) -> Vec<f64> {
    let stratum = |row| units.strata.partition_point(|stratum| stratum.end <= units.of_row(row));
    let (overall, mut strata) = (mean(&values), vec![Vec::new(); units.strata.len()]);
    values.iter().enumerate().for_each(|(row, &value)| strata[stratum(row)].push(value));
    let shifts: Vec<f64> =
        strata.iter().map(|own| mean_from(&numbers(own, |&x| x), overall)).collect();
    values.iter_mut().enumerate().for_each(|(row, value)| *value -= shifts[stratum(row)]);
    values
}

/// A unit moves its group's mean, less the strata's, in proportion to the share of its stratum that
/// is outside the group. Each stratum's mean also uses up one degree of freedom.
fn variance_weights(partition: &Partition, group: usize) -> Vec<f64> {
    let all = partition.units.count() as f64;
    let outside = all - partition.strata().map(|(_, shares)| shares[group] as f64).sum::<f64>();
    let of_stratum = |(units, shares): (Range<usize>, &[usize])| {
        let n = units.len() as f64;
        let pull = (n - shares[group] as f64) / n / (outside / all);
        std::iter::repeat_n(pull * pull * n / (n - 1.0).max(1.0) * (all - 1.0) / all, units.len())
    };
    partition.strata().flat_map(of_stratum).collect()
}

impl<'e> Rewriter<'_, 'e> {
    fn rewrite(&mut self, number: usize) -> Formula<'e> {
        let Measure { sample, summary } = self.recipe.measures[number];
        let (arguments, rounding, scale) = match summary {
            Summary::Spread(x, Spread::ErrorOfMean) => {
                let profile = self.profile(x);
                let rounding = Rounding { relative: 1e-11, absolute: 2.0 * profile.rounding() };
                (vec![self.covariance(sample, x, x)], rounding, profile.scale)
            }
            Summary::CorrelationOfMeans(x, y) => {
                let parts = [(x, x), (y, y), (x, y)].map(|(x, y)| self.covariance(sample, x, y));
                (parts.into(), Rounding { relative: 0.0, absolute: 1e-9 }, 1.0)
            }
            _ => return Formula::Measure(number),
        };
        // Nothing reads the old measure any more, so it becomes the cheapest there is.
        self.recipe.measures[number].summary = Summary::Size;
        Formula::on_columns(arguments, rounding, move |parts, out| match *parts {
            [xx, yy, xy] => {
                zip_into([xx, yy, xy], out, |[xx, yy, xy]| correlation_from(xx, yy, xy))
            }
            _ => zip_into([parts[0]], out, |[variance]| variance.sqrt() / scale),
        })
    }

    fn pool(&self) -> Pool<'_> {
        Pool::new(&self.data, self.recipe.columns.len(), 0..self.data.pool.samples.len())
    }

    fn profile(&self, x: usize) -> Profile {
        Profile::new(&self.pool(), x, self.unit_of.len(), self.recipe.columns[x].epsilon)
    }

    /// The covariance of a sample's means of two centred columns.
    fn covariance(&mut self, sample: usize, x: usize, y: usize) -> Formula<'e> {
        let (a, b) = (Some(x), Some(y));
        let columns =
            [[a, b], [a, None], [b, None], [None, None]].map(|pair| self.product(pair, sample));
        let pooled: f64 = self.data.own[&columns[0]].iter().sum();
        let [units, xs, ys] = [None, a, b].map(|factor| self.total(factor));
        let means =
            [columns[0], columns[1], columns[2], columns[3], units, xs, ys].map(Summary::Mean);
        let arguments: [_; 8] = std::array::from_fn(|k| {
            self.recipe.measure(sample, means.get(k).copied().unwrap_or(Summary::Size))
        });
        Formula::apply(arguments, move |[xy, xn, yn, nn, units, mean_x, mean_y, n]| {
            let residuals = xy - mean_y * xn - mean_x * yn + mean_x * mean_y * nn;
            let is_rounding = x == y && residuals <= 256.0 * f64::EPSILON * pooled / n;
            if is_rounding { 0.0 } else { residuals * units / (units * n - 1.0) }
        })
    }

    fn unit_totals(&self, factor: Factor) -> Vec<f64> {
        let mut totals = vec![0.0; self.row_of.len()];
        let column =
            factor.map(|x| (self.profile(x), self.pool().to_vec(x, 0..self.unit_of.len())));
        for (row, &unit) in self.unit_of.iter().enumerate() {
            totals[unit] += column.as_ref().map_or(1.0, |(profile, x)| profile.centred(x[row]));
        }
        totals
    }

    /// The column of each unit's total of a centred column, or of 1 for each unit.
    fn total(&mut self, factor: Factor) -> usize {
        if !self.totals.contains_key(&factor) {
            let ones = || vec![1.0; self.row_of.len()];
            let column = self.add_column(factor.map_or_else(ones, |_| self.unit_totals(factor)));
            self.totals.insert(factor, column);
        }
        self.totals[&factor]
    }

    fn product(&mut self, factors: [Factor; 2], sample: usize) -> usize {
        let key = (factors, sample.min(self.weights.len()));
        if !self.products.contains_key(&key) {
            let [a, b] = factors.map(|factor| self.unit_totals(factor));
            let column = self.add_column(match self.weights.get(sample) {
                Some(weights) => zip([&a, &b, weights], |[a, b, weight]| a * b * weight),
                None => zip([&a, &b], |[a, b]| a * b),
            });
            self.products.insert(key, column);
        }
        self.products[&key]
    }

    /// A column that holds each unit's value on one of its rows, and 0 on the others.
    fn add_column(&mut self, by_unit: Vec<f64>) -> usize {
        let (mut column, number) = (vec![0.0; self.unit_of.len()], self.recipe.columns.len());
        self.row_of.iter().zip(by_unit).for_each(|(&row, value)| column[row] = value);
        self.data.own.insert(number, column);
        self.recipe.columns.push(ColumnPlan::of::<f64>());
        number
    }
}
