//! Functions of means.

use std::array;

use crate::data::real::Real;
use crate::error::Error;
use crate::estimator::output::Output;
use crate::estimator::traits::{Estimator, plan_opaque};
use crate::numeric::{lanes::each, moments::mean_from, tiles::numbers};
use crate::plan::{builder::Plan, formula::Formula, summary::Summary};
use crate::statistic::numbers::require_each_number;
use crate::statistic::studentized::{HasStandardError, OfMeans};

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
        (self.finish)(array::from_fn(|k| {
            mean_from(&numbers(rows, |row| (self.terms)(row)[k].real()), 0.0)
        }))
    }

    fn check(&self, rows: &[T]) -> Result<(), Error> {
        Error::require_rows(0, rows.len(), 1)?;
        require_each_number(rows, &self.terms)
    }

    fn plan<'e>(&'e self, _: &[T], plan: &mut Plan<'e, [T]>) {
        let (Some(width @ 1..), 1..) = (O::WIDTH, K) else {
            return plan_opaque(plan, self.alternative(), |rows| self.estimate(rows));
        };
        let means: [Formula; K] = array::from_fn(|k| {
            let column = plan.column(move |row| (self.terms)(row)[k]);
            plan.recipe.measure(0, Summary::Mean(column))
        });
        let values = match width {
            1 => vec![Formula::apply(means, |means| (self.finish)(means).values()[0])],
            _ => Formula::many_on_columns(means.into(), width, |columns, out| {
                finish_each(&self.finish, columns, out)
            }),
        };
        values.into_iter().for_each(|value| plan.add_output(value).is_custom = true);
    }
}

/// Writes each value of `finish` for all replicates, one value after another.
fn finish_each<O: Output, const K: usize>(
    finish: impl Fn([f64; K]) -> O,
    columns: &[&[f64]],
    out: &mut [f64],
) {
    let (len, columns) = (columns[0].len(), &columns[..K]);
    // Eight replicates at a time use the whole of each cache line that they touch.
    let (mut means, mut values) = (vec![[0.0; 8]; K], vec![[0.0; 8]; O::WIDTH.unwrap_or(0)]);
    for start in (0..len / 8 * 8).step_by(8) {
        for (means, column) in means.iter_mut().zip(columns) {
            means.copy_from_slice(&column[start..start + 8]);
        }
        finish_eight(&finish, &means, &mut values);
        for (values, out) in values.iter().zip(out.chunks_exact_mut(len)) {
            out[start..start + 8].copy_from_slice(values);
        }
    }
    for replicate in len / 8 * 8..len {
        let result = finish(array::from_fn(|k| columns[k][replicate]));
        out[replicate..]
            .iter_mut()
            .step_by(len)
            .zip(result.values())
            .for_each(|(out, &value)| *out = value);
    }
}

/// Kept apart so that the compiler knows that the slices do not overlap, and can use vectors.
#[inline(never)]
fn finish_eight<O: Output, const K: usize>(
    finish: &impl Fn([f64; K]) -> O,
    means: &[[f64; 8]],
    values: &mut [[f64; 8]],
) {
    let (means, values) = (&means[..K], &mut values[..O::WIDTH.unwrap_or(0)]);
    for lane in 0..8 {
        let result = finish(each(|k| means[k][lane]));
        values.iter_mut().zip(result.values()).for_each(|(values, &value)| values[lane] = value);
    }
}

impl<T, F, G> HasStandardError<[T]> for FromMeans<F, G> where Self: Estimator<[T], Output = f64> {}
impl<T, F, G> OfMeans<[T]> for FromMeans<F, G> where Self: Estimator<[T], Output = f64> {}
