//! Functions of means.

use std::array;

use super::reader;
use super::studentized::{HasStandardError, StandardError};
use crate::data::{Real, require_finite, require_resolved};
use crate::estimator::Output;
use crate::kernel::direct;
use crate::plan::{Formula, Plan, Seal, Slot, Summary};
use crate::{Error, Estimator};

/// A statistic that is a function of means: a rate, a weighted mean, an F1 score, a slope.
///
/// `terms` takes some numbers from each row, and `finish` combines their means into one value or
/// an array of them. Unlike a closure over all the rows, this runs on the fast paths.
///
/// ```
/// # use reshuffle::prelude::*;
/// #[derive(Clone)]
/// struct Page { clicks: u32, views: u32 }
///
/// let pages: Vec<_> = (1..=20).map(|i| Page { clicks: i, views: 4 * i + i % 2 * 8 }).collect();
/// let rate = from_means(|p: &Page| [p.clicks, p.views], |[clicks, views]| clicks / views);
/// assert_eq!(Bootstrap::new(&pages).run(rate)?.estimate(), 210.0 / 920.0);
/// # Ok::<(), reshuffle::Error>(())
/// ```
pub fn from_means<T, X, O, F, G, const K: usize>(terms: F, finish: G) -> FromMeans<F, G>
where
    X: Real,
    O: Output,
    F: Fn(&T) -> [X; K] + Sync,
    G: Fn([f64; K]) -> O + Sync,
{
    FromMeans { terms, finish }
}

/// The statistic that [`from_means`] makes.
#[derive(Debug, Clone, Copy)]
pub struct FromMeans<F, G> {
    terms: F,
    finish: G,
}

impl<T, X, O, F, G, const K: usize> Estimator<[T]> for FromMeans<F, G>
where
    X: Real,
    O: Output,
    F: Fn(&T) -> [X; K] + Sync,
    G: Fn([f64; K]) -> O + Sync,
{
    type Output = O;

    fn estimate(&self, rows: &[T]) -> O {
        (self.finish)(direct::means(rows, |row| (self.terms)(row).map(X::real)))
    }

    fn check(&self, rows: &[T]) -> Result<(), Error> {
        Error::require_rows(0, rows.len(), 1)?;
        require_finite(rows, |row| {
            (self.terms)(row).map(X::real).into_iter().find(|x| !x.is_finite()).unwrap_or(0.0)
        })?;
        (0..K).try_for_each(|k| require_resolved(rows, |row| (self.terms)(row)[k]))
    }

    fn plan<'e>(&'e self, rows: &'e [T], _: Seal) -> Plan<'e, [T]> {
        let Some(width @ 1..) = O::WIDTH else { return Plan::opaque(self.alternative()) };
        let mut plan = Plan::new(vec![rows.len()]);
        let means: [Formula; K] = array::from_fn(|k| {
            let column = plan.column(X::EPSILON, reader(move |row| (self.terms)(row)[k].real()));
            plan.leaf(0, Summary::Mean(column))
        });
        let formulas = match width {
            1 => vec![Formula::apply(means, |means| (self.finish)(means).values()[0])],
            _ => Formula::apply_many(means.into(), width, |means, out| {
                out.copy_from_slice((self.finish)(array::from_fn(|k| means[k])).values());
            }),
        };
        formulas.into_iter().fold(plan, |plan, formula| plan.with(Slot::new(Some(formula))))
    }
}

/// The delta method's standard error of `f` at `means`, with slopes from central differences.
fn delta_error<const K: usize>(
    f: impl Fn([f64; K]) -> f64,
    means: [f64; K],
    std_devs: [f64; K],
    correlation: impl Fn(usize, usize) -> f64,
    rows: f64,
) -> f64 {
    // How far f moves when one mean moves by its standard error.
    let effects: [f64; K] = array::from_fn(|k| {
        let error = std_devs[k] / rows.sqrt();
        if error == 0.0 {
            return 0.0;
        }
        let step = (error / 8192.0).max(means[k].abs() * 1e-9);
        let (mut above, mut below) = (means, means);
        above[k] += step;
        below[k] -= step;
        (f(above) - f(below)) * (error / (above[k] - below[k]))
    });
    let scale: f64 = effects.iter().map(|effect| effect.abs()).sum();
    if scale == 0.0 {
        return 0.0;
    }
    let effects = effects.map(|effect| effect / scale);
    let mut variance = 0.0;
    for j in (0..K).filter(|&j| effects[j] != 0.0) {
        variance += effects[j] * effects[j];
        for k in (0..j).filter(|&k| effects[k] != 0.0) {
            variance += 2.0 * effects[j] * effects[k] * correlation(j, k);
        }
    }
    // Effects that cancel on paper, as in a ratio that is the same in every row, leave rounding.
    if variance < 1e-12 { 0.0 } else { scale * variance.sqrt() }
}

impl<T, X, F, G, const K: usize> HasStandardError<[T]> for FromMeans<F, G>
where
    X: Real,
    F: Fn(&T) -> [X; K] + Sync,
    G: Fn([f64; K]) -> f64 + Sync,
{
    fn standard_error(&self, rows: &[T]) -> StandardError {
        let terms = |row: &T| (self.terms)(row).map(X::real);
        let std_devs = array::from_fn(|k| direct::std_dev(rows, |row| terms(row)[k]));
        let correlation = |j, k| direct::correlation(rows, |row| [terms(row)[j], terms(row)[k]]);
        let means = direct::means(rows, terms);
        StandardError::new(delta_error(
            &self.finish,
            means,
            std_devs,
            correlation,
            rows.len() as f64,
        ))
    }

    fn check_with_error(&self, rows: &[T]) -> Result<(), Error> {
        Error::require_rows(0, rows.len(), 2).and_then(|()| self.check(rows))
    }

    fn plan_with_error<'e>(&'e self, rows: &'e [T]) -> Plan<'e, [T]> {
        let mut plan = self.plan(rows, Seal);
        let pairs = (0..K).flat_map(|j| (0..j).map(move |k| Summary::Correlation(j, k)));
        let mut leaves: Vec<_> = (0..K).map(|k| plan.leaf(0, Summary::Mean(k))).collect();
        leaves
            .extend((0..K).map(Summary::StdDev).chain(pairs).map(|spread| plan.error_leaf(spread)));
        leaves.push(plan.leaf(0, Summary::Size));
        let error = Formula::apply_roughly(leaves, 1e-9, |leaves| {
            let correlation = |j: usize, k: usize| leaves[2 * K + j * (j - 1) / 2 + k];
            let [means, std_devs] = [0, K].map(|first| array::from_fn(|k| leaves[first + k]));
            delta_error(&self.finish, means, std_devs, correlation, leaves[leaves.len() - 1])
        });
        plan.recipe.slots[0].companion = Some(error);
        plan
    }
}
