//! Differences among several means.

use super::{Mean, StdDev, check_numbers};
use crate::data::{Groups, Real, Samples};
use crate::kernel::lanes;
use crate::plan::{Alternative, Formula, Plan, Seal, Slot, Summary, studentize};
use crate::scratch::with_buffer;
use crate::{Error, Estimator};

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

    fn ratio(&self) -> f64 {
        studentize(self.between * (self.rows - self.groups), self.within * (self.groups - 1.0))
    }
}

/// A plan for `ratio` of each group's size, its mean less the first group's, and the `extra` leaves.
fn plan_groups<'e, T: Real + 'e>(
    groups: &Groups<T>,
    extra: &[Summary],
    rounding: f64,
    ratio: impl Fn(&[f64]) -> f64 + Send + Sync + 'e,
) -> Plan<'e, Groups<T>> {
    let mut plan = Plan::new(groups.sizes());
    let read = |groups: &Groups<T>, sample: usize, start: usize, out: &mut [f64]| {
        lanes::map_into(&groups.0[sample][start..], out, |x: &T| x.real());
    };
    let x = plan.column(T::EPSILON, Box::new(read));
    let (origin, mut arguments) = (plan.leaf(0, Summary::Mean(x)), Vec::new());
    for group in 0..groups.iter().len() {
        arguments.push(plan.leaf(group, Summary::Size));
        arguments.push(Formula::minus(plan.leaf(group, Summary::Mean(x)), origin.clone()));
        arguments.extend(extra.iter().map(|&summary| plan.leaf(group, summary)));
    }
    let value = Some(Formula::apply_roughly(arguments, rounding, ratio));
    plan.with(Slot { tail: Alternative::Greater, may_be_infinite: true, ..Slot::new(value) })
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

    fn plan<'e>(&'e self, groups: &'e Groups<T>, _: Seal) -> Plan<'e, Groups<T>> {
        let mut plan =
            plan_groups(groups, &[Summary::StdDev(0)], 1e-14, |all| Squares::new(all).ratio());
        // Permuting keeps the total of the squares, so means suffice unless subtraction loses digits.
        let observed = Squares::of(groups);
        let total = observed.between + observed.within;
        if observed.within > 1e-3 * total {
            let from_means = plan_groups(groups, &[], 1e-11, move |all| {
                let between = between(all.as_chunks::<2>().0, observed.rows, observed.scale);
                Squares { between, within: (total - between).max(0.0), ..observed }.ratio()
            });
            plan.recipe.permuted = Some(Box::new(from_means.recipe));
        }
        plan
    }
}
