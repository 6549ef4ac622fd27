//! Standard errors that count clusters, not rows, as independent.
//!
//! They need sums over clusters of products of cluster totals. Each such product is put on one row
//! of its cluster, which makes it a term like any other.

use std::collections::HashMap;

use super::lanes::zip;
use super::pool::Columns;
use super::sums::Sums;
use super::terms::{Term, Terms};
use crate::plan::Units;

/// What is totalled within a cluster: a centred column, or 1 for each row.
pub(super) type Factor = Option<usize>;

fn products_of(x: usize, y: usize) -> [Term; 5] {
    let pairs = [(Some(x), Some(y)), (Some(x), None), (Some(y), None), (None, None)];
    let [xy, xn, yn, nn] = pairs.map(|(a, b)| Term::ClusterProduct(a, b));
    [xy, xn, yn, nn, Term::Cluster]
}

impl Terms<'_> {
    /// Adds the terms of [`Self::cluster_products`]. A pool of flips holds the units twice over.
    pub(super) fn prepare_cluster_products(&mut self, units: &Units, x: usize, y: usize) {
        let rows = self.pool.rows();
        let cluster_of =
            |row: usize| units.of_row(row % units.rows) + row / units.rows * units.count();
        let clusters = rows.len() / units.rows * units.count();
        let mut row_of = vec![0; clusters];
        rows.clone().for_each(|row| row_of[cluster_of(row)] = row);
        let totals = |factor: Factor| {
            let values = factor.map(|x| self.to_vec(self.number(Term::Value(x)), rows.clone()));
            let mut totals = vec![0.0; clusters];
            rows.clone().for_each(|row| {
                totals[cluster_of(row)] += values.as_ref().map_or(1.0, |values| values[row])
            });
            (factor, totals)
        };
        let totals = HashMap::from([Some(x), Some(y), None].map(totals));
        for term in products_of(x, y) {
            let products = match term {
                Term::ClusterProduct(a, b) => zip([&totals[&a], &totals[&b]], |[a, b]| a * b),
                _ => vec![1.0; clusters],
            };
            let mut column = vec![0.0; rows.len()];
            row_of.iter().zip(products).for_each(|(&row, product)| column[row] = product);
            self.add_stored(term, column);
        }
    }

    /// What sums of products of independent rows would have to be, to give the covariance of the
    /// two means that the clusters' totals show.
    pub(super) fn cluster_products(&self, sums: &Sums, x: usize, y: usize) -> Vec<f64> {
        let terms = products_of(x, y).map(|term| self.number(term));
        let [xy, xn, yn, nn, clusters] = terms.map(|term| sums.row(term));
        let [xs, ys] = [x, y].map(|column| sums.row(self.number(Term::Value(column))));
        let floor = sums.subtracted_from.as_ref().map_or(0.0, |totals| totals[terms[0]]);
        zip(
            [xy, xn, yn, nn, clusters, xs, ys, sums.row(self.size_row())],
            |[xy, xn, yn, nn, clusters, sum_x, sum_y, n]| {
                let (mean_x, mean_y) = (sum_x / n, sum_y / n);
                let residuals = xy - mean_y * xn - mean_x * yn + mean_x * mean_y * nn;
                let is_rounding = x == y && residuals <= 256.0 * f64::EPSILON * xy.max(floor);
                if is_rounding {
                    0.0
                } else {
                    residuals * clusters / (clusters - 1.0) * (n - 1.0) / n
                }
            },
        )
    }
}
