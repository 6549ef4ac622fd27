//! Standard errors that count clusters, not rows, as independent.
//!
//! They need sums over clusters of products of cluster totals. Each such product is put on one row
//! of its cluster, which makes it a column like any other. The plan's errors are then rewritten as
//! formulas of the means of those columns, so no kernel needs to know of them.

use std::collections::HashMap;

use crate::design::units::Units;
use crate::numeric::lanes::{zip, zip_into};
use crate::numeric::moments::correlation_from;
use crate::plan::columns::{Columns, Pool, Source};
use crate::plan::formula::{Formula, Rounding};
use crate::plan::recipe::{ColumnPlan, Recipe};
use crate::plan::summary::{Measure, Spread, Summary};
use crate::rounding::profile::Profile;

/// The observed data, followed by columns that were worked out from it.
pub(crate) struct WithColumns<'a> {
    pool: Pool<'a>,
    /// Each runs over the rows of the pool.
    added: Vec<Vec<f64>>,
}

impl Source for WithColumns<'_> {
    fn rows(&self, sample: usize) -> usize {
        self.pool.source.rows(sample)
    }

    fn read(&self, column: usize, sample: usize, start: usize, out: &mut [f64]) {
        match column.checked_sub(self.pool.width()) {
            Some(added) => self.added[added][self.pool.rows_of(sample)].read(0, start, out),
            None => self.pool.source.read(column, sample, start, out),
        }
    }

    fn call(&self, routine: usize, sample: usize, out: &mut Vec<f64>) {
        self.pool.source.call(routine, sample, out);
    }
}

/// What is totalled within a cluster: a centred column, or 1 for each row.
type Factor = Option<usize>;

struct Rewriter<'a, 'e> {
    data: WithColumns<'a>,
    recipe: Recipe<'e>,
    /// The cluster of each row. A pool of flips holds every cluster twice over.
    cluster_of: Vec<usize>,
    /// One row of each cluster.
    row_of: Vec<usize>,
    products: HashMap<[Factor; 2], usize>,
}

/// `recipe` with its errors taken from the totals of `clusters`, and the data that it then reads.
pub(crate) fn with_cluster_errors<'a, 'e>(
    recipe: &Recipe<'e>,
    pool: Pool<'a>,
    clusters: &Units,
) -> (Recipe<'e>, WithColumns<'a>) {
    let cluster =
        |row: usize| clusters.of_row(row % clusters.rows) + row / clusters.rows * clusters.count();
    let cluster_of: Vec<usize> = pool.rows().map(cluster).collect();
    let mut row_of = vec![0; cluster_of.len() / clusters.rows * clusters.count()];
    cluster_of.iter().enumerate().for_each(|(row, &cluster)| row_of[cluster] = row);
    let (data, products) = (WithColumns { pool, added: Vec::new() }, HashMap::new());
    let mut rewriter = Rewriter { data, recipe: recipe.clone(), cluster_of, row_of, products };
    let formulas: Vec<_> =
        (0..recipe.measures.len()).map(|number| rewriter.rewrite(number)).collect();
    let outputs = recipe.outputs.iter().map(|output| output.substitute(&|m| formulas[m].clone()));
    (Recipe { outputs: outputs.collect(), ..rewriter.recipe }, rewriter.data)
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

    fn profile(&self, x: usize) -> Profile {
        Profile::new(&self.data.pool, x, self.cluster_of.len(), self.recipe.columns[x].epsilon)
    }

    /// The covariance of a sample's means of two centred columns.
    fn covariance(&mut self, sample: usize, x: usize, y: usize) -> Formula<'e> {
        let (a, b) = (Some(x), Some(y));
        let columns = [[a, b], [a, None], [b, None], [None, None]].map(|pair| self.product(pair));
        let pooled: f64 = self.data.added[columns[0] - self.data.pool.width()].iter().sum();
        let clusters = self.add_column(vec![1.0; self.row_of.len()]);
        let [xs, ys] = [a, b].map(|factor| self.add_column(self.totals(factor)));
        let means =
            [columns[0], columns[1], columns[2], columns[3], clusters, xs, ys].map(Summary::Mean);
        let arguments: [_; 8] = std::array::from_fn(|k| {
            self.recipe.measure(sample, means.get(k).copied().unwrap_or(Summary::Size))
        });
        Formula::apply(arguments, move |[xy, xn, yn, nn, clusters, mean_x, mean_y, n]| {
            let residuals = xy - mean_y * xn - mean_x * yn + mean_x * mean_y * nn;
            let is_rounding = x == y && residuals <= 256.0 * f64::EPSILON * pooled / n;
            if is_rounding { 0.0 } else { residuals * clusters / (clusters * n - 1.0) }
        })
    }

    fn totals(&self, factor: Factor) -> Vec<f64> {
        let mut totals = vec![0.0; self.row_of.len()];
        let column =
            factor.map(|x| (self.profile(x), self.data.pool.to_vec(x, self.data.pool.rows())));
        for (row, &cluster) in self.cluster_of.iter().enumerate() {
            totals[cluster] += column.as_ref().map_or(1.0, |(profile, x)| profile.centred(x[row]));
        }
        totals
    }

    fn product(&mut self, factors: [Factor; 2]) -> usize {
        if !self.products.contains_key(&factors) {
            let [a, b] = factors.map(|factor| self.totals(factor));
            let column = self.add_column(zip([&a, &b], |[a, b]| a * b));
            self.products.insert(factors, column);
        }
        self.products[&factors]
    }

    /// A column that holds each cluster's value on one of its rows, and 0 on the others.
    fn add_column(&mut self, by_cluster: Vec<f64>) -> usize {
        let mut column = vec![0.0; self.cluster_of.len()];
        self.row_of.iter().zip(by_cluster).for_each(|(&row, value)| column[row] = value);
        self.data.added.push(column);
        self.recipe.columns.push(ColumnPlan { epsilon: f64::EPSILON, half: None });
        self.recipe.columns.len() - 1
    }
}
