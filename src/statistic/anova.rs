//! Differences among several means.

use super::moments::{Mean, StdDev};
use super::numbers::check_numbers;
use crate::data::{groups::Groups, real::Real};
use crate::estimator::traits::Estimator;
use crate::numeric::{lanes::map_into, scratch::with_buffer};
use crate::plan::formula::{Formula, Rounding};
use crate::plan::summary::{Spread, Summary};
use crate::plan::{builder::Plan, recipe::studentize};
use crate::{alternative::Alternative, error::Error};

/// The F statistic of one-way analysis of variance, on [`Groups`]. Its tail is the upper one.
///
/// On [`Groups::ranks`] a permutation test of it is the Kruskal-Wallis test.
///
/// ```
/// # use reshuffle::prelude::*;
/// let groups = Groups::new([[1, 2, 3], [4, 5, 6], [7, 8, 9]]);
/// let test = HypothesisTest::new(&groups, Permutation).run(FStatistic)?;
/// assert_eq!(test.p_value(), 6.0 / 1680.0);
/// # Ok::<(), reshuffle::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct FStatistic;

/// The sums of squares between and within groups, in units of `scale` squared.
#[derive(Clone, Copy)]
struct Squares {
    between: f64,
    within: f64,
    scale: f64,
    groups: f64,
    rows: f64,
}

/// From each group's size and mean, which come first in its summary. Means may share any offset.
#[inline]
fn between<const K: usize>(groups: &[[f64; K]], rows: f64, scale: f64) -> f64 {
    let grand = groups.iter().map(|group| group[0] * group[1]).sum::<f64>() / rows;
    let unit = 1.0 / scale;
    groups.iter().map(|group| group[0] * ((group[1] - grand) * unit).powi(2)).sum()
}

impl Squares {
    /// From the size, mean and standard deviation of each group.
    fn new(summaries: &[f64]) -> Self {
        let (groups, _) = summaries.as_chunks::<3>();
        // A group of one row has no standard deviation and adds no squares.
        let spread = |&[n, _, sd]: &[f64; 3]| if n > 1.0 { sd } else { 0.0 };
        let rows = groups.iter().map(|[n, ..]| n).sum();
        let scale = groups
            .iter()
            .map(|group| spread(group) + group[1].abs())
            .sum::<f64>()
            .max(f64::MIN_POSITIVE);
        let within = groups.iter().map(|g| (g[0] - 1.0) * (spread(g) / scale).powi(2)).sum();
        Squares {
            between: between(groups, rows, scale),
            within,
            scale,
            groups: groups.len() as f64,
            rows,
        }
    }

    fn of<T: Real>(groups: &Groups<T>) -> Self {
        let origin = groups.iter().next().map_or(0.0, |first| Mean.estimate(first));
        with_buffer(|summaries| {
            for rows in groups.iter() {
                summaries.extend([
                    rows.len() as f64,
                    Mean.estimate(rows) - origin,
                    StdDev.estimate(rows),
                ]);
            }
            Squares::new(summaries)
        })
    }

    /// The squares of the same rows in other groups, from the size and mean of each.
    fn permuted(self, summaries: &[f64]) -> Self {
        let between = between(summaries.as_chunks::<2>().0, self.rows, self.scale);
        Squares { between, within: (self.between + self.within - between).max(0.0), ..self }
    }

    fn ratio(&self) -> f64 {
        studentize(self.between * (self.rows - self.groups), self.within * (self.groups - 1.0))
    }
}

impl<T: Real> Estimator<Groups<T>> for FStatistic {
    type Output = f64;

    fn estimate(&self, groups: &Groups<T>) -> f64 {
        Squares::of(groups).ratio()
    }

    fn check(&self, groups: &Groups<T>) -> Result<(), Error> {
        let count = groups.iter().len();
        Error::require(count >= 2, "the number of groups", count as f64, "at least 2")?;
        for (sample, rows) in groups.iter().enumerate() {
            check_numbers(rows, 1).map_err(|error| error.in_sample(sample))?;
        }
        Error::require_rows(0, groups.iter().map(<[T]>::len).max().unwrap_or(0), 2)
    }

    fn alternative(&self) -> Alternative {
        Alternative::Greater
    }

    fn plan<'e>(&'e self, groups: &Groups<T>, plan: &mut Plan<'e, Groups<T>>) {
        plan.has_samples(groups.0.len(), |groups, sample| groups.0[sample].len());
        let read = |groups: &Groups<T>, sample: usize, start: usize, out: &mut [f64]| {
            map_into(&groups.0[sample][start..], out, |x: &T| x.real());
        };
        let x = plan.add_column(T::EPSILON, Box::new(read));
        // Permuting keeps the total of the squares, so means suffice unless subtraction loses digits.
        let observed = plan.request.is_permuted.then(|| Squares::of(groups));
        let observed = observed.filter(|all| all.within > 1e-3 * (all.between + all.within));

        let (origin, mut arguments) = (plan.recipe.measure(0, Summary::Mean(x)), Vec::new());
        for group in 0..groups.0.len() {
            let mut measure = |summary| plan.recipe.measure(group, summary);
            arguments.extend([measure(Summary::Size), measure(Summary::Mean(x)) - origin.clone()]);
            arguments
                .extend(observed.is_none().then(|| measure(Summary::Spread(x, Spread::StdDev))));
        }
        let rounding = Rounding::relative(if observed.is_some() { 1e-11 } else { 1e-14 });
        let mut value = Formula::apply_many(arguments, 1, rounding, move |all, out| {
            out[0] = observed
                .map_or_else(|| Squares::new(all), |observed| observed.permuted(all))
                .ratio();
        });
        let output = plan.add_output(value.remove(0));
        (output.tail, output.may_be_infinite) = (Alternative::Greater, true);
    }
}
