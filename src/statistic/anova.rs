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

/// From the size, mean and standard deviation of each group. Means may share any offset.
fn f_ratio(summaries: &[f64]) -> f64 {
    let (groups, _) = summaries.as_chunks::<3>();
    // A group of one row has no standard deviation and adds no squares.
    let spread = |&[n, _, sd]: &[f64; 3]| if n > 1.0 { sd } else { 0.0 };
    let rows: f64 = groups.iter().map(|[n, ..]| n).sum();
    let grand = groups.iter().map(|[n, mean, _]| n * mean).sum::<f64>() / rows;
    let scale: f64 = groups.iter().map(|group| spread(group) + (group[1] - grand).abs()).sum();
    let unit = 1.0 / scale.max(f64::MIN_POSITIVE);
    let between: f64 = groups.iter().map(|[n, mean, _]| n * ((mean - grand) * unit).powi(2)).sum();
    let within: f64 = groups.iter().map(|g| (g[0] - 1.0) * (spread(g) * unit).powi(2)).sum();
    let count = groups.len() as f64;
    studentize(between * (rows - count), within * (count - 1.0))
}

impl<T: Real> Estimator<Groups<T>> for FStatistic {
    type Output = f64;

    fn estimate(&self, groups: &Groups<T>) -> f64 {
        let origin = groups.iter().next().map_or(0.0, |first| Mean.estimate(first));
        with_buffer(|summaries| {
            for rows in groups.iter() {
                summaries.extend([
                    rows.len() as f64,
                    Mean.estimate(rows) - origin,
                    StdDev.estimate(rows),
                ]);
            }
            f_ratio(summaries)
        })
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
        let mut plan = Plan::new(groups.sizes());
        let read = |groups: &Groups<T>, sample: usize, start: usize, out: &mut [f64]| {
            lanes::map_into(&groups.0[sample][start..], out, |x: &T| x.real());
        };
        let x = plan.column(T::EPSILON, Box::new(read));
        let origin = plan.leaf(0, Summary::Mean(x));
        let summaries = (0..groups.iter().len()).flat_map(|group| {
            let [size, mean, sd] =
                [Summary::Size, Summary::Mean(x), Summary::StdDev(x)].map(|s| plan.leaf(group, s));
            [size, Formula::minus(mean, origin.clone()), sd]
        });
        let ratio = Formula::apply_many(summaries.collect(), f_ratio).rounded_to(1e-14);
        plan.with(Slot {
            tail: Alternative::Greater,
            may_be_infinite: true,
            ..Slot::new(Some(ratio))
        })
    }
}
