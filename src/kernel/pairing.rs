//! The correlation of shuffled pairs, in which only the sum of products changes.

use super::lanes::dot;
use super::observed::Observed;
use super::pool::Columns;
use super::shuffle::shuffle;
use super::terms::{Term, Terms};
use crate::plan::{Series, Summary};
use crate::rng::Stream;

pub(crate) struct Pairing<'a> {
    terms: Terms<'a>,
    columns: [Vec<f64>; 2],
    products: usize,
}

impl<'a> Pairing<'a> {
    /// `None` unless the plan is the correlation of two different columns.
    pub fn new(mut observed: Observed<'a>) -> Option<Self> {
        let terms = observed.samples.pop()?;
        let Summary::Correlation(x, y) = terms.leaves.first()?.1.summary else { return None };
        let columns =
            [x, y].map(|column| terms.to_vec(terms.number(Term::Value(column)), terms.pool.rows()));
        (x != y).then(|| Pairing { products: terms.number(Term::Product(x, y)), terms, columns })
    }

    pub fn draw(&self, rng: &mut Stream, len: usize) -> Vec<Series<'static>> {
        let [x, y] = &self.columns;
        let mut sums = self.terms.sums(len, x.len()).starting_at(&self.terms.totals[0]);
        let mut y = y.clone();
        for sum in &mut sums.row_mut(self.products)[..len] {
            shuffle(rng, &mut y);
            *sum = dot(x, &y);
        }
        let mut leaves = Series::blanks(1);
        self.terms.write_leaves(0, &sums, &mut leaves);
        leaves
    }
}
