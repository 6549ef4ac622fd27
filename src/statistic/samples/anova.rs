//! Differences among several means.

use crate::data::{groups::Groups, real::Real};
use crate::estimator::traits::Estimator;
use crate::numeric::moments::{mean_from, std_dev_of};
use crate::numeric::tiles::numbers;
use crate::plan::formula::{Formula, Rounding};
use crate::plan::summary::{Spread, Summary};
use crate::plan::{builder::Plan, recipe::studentize};
use crate::statistic::numbers::{column_of_samples, require_samples};
use crate::statistic::{of::Of, studentized::HasStandardError};
use crate::{alternative::Alternative, error::Error};

/// The F statistic of one-way analysis of variance, on [`Groups`]. Its tail is the upper one.
///
/// It assumes equal spreads. [`Studentized(FStatistic)`](crate::Studentized) is Welch's F, which
/// tests for equal means whatever the spreads. For records, write `Of(FStatistic, ..)`.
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

/// The squares between groups in N data sets. Each group gives its sizes and its means.
#[inline(always)]
fn between<const N: usize>(
    groups: impl Iterator<Item = [[f64; N]; 2]> + Clone,
    rows: f64,
    scale: f64,
) -> [f64; N] {
    let (mut totals, mut squares, unit) = ([0.0; N], [0.0; N], 1.0 / scale);
    for [sizes, means] in groups.clone() {
        (0..N).for_each(|i| totals[i] += sizes[i] * means[i]);
    }
    let grand = totals.map(|total| total / rows);
    for [sizes, means] in groups {
        (0..N).for_each(|i| squares[i] += sizes[i] * ((means[i] - grand[i]) * unit).powi(2));
    }
    squares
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
            between: between(groups.iter().map(|&[n, mean, _]| [[n], [mean]]), rows, scale)[0],
            within,
            scale,
            groups: groups.len() as f64,
            rows,
        }
    }

    fn of<T, X: Real>(groups: &Groups<T>, pick: impl Fn(&T) -> X) -> Self {
        let column = |rows| numbers(rows, |row| pick(row).real());
        let origin = groups.iter().next().map_or(0.0, |first| mean_from(&column(first), 0.0));
        let summary = |rows| {
            [
                column(rows).len as f64,
                mean_from(&column(rows), 0.0) - origin,
                std_dev_of(&column(rows)),
            ]
        };
        Squares::new(Vec::from_iter(groups.iter().map(summary)).as_flattened())
    }

    /// The ratios of N permutations, from `start` on. The columns hold each group's size and mean.
    #[inline(always)]
    fn permuted<const N: usize>(self, columns: &[&[f64]], start: usize) -> [f64; N] {
        let read =
            |column: &[f64]| *column[start..].first_chunk().expect("the columns are long enough");
        let groups = columns.as_chunks().0.iter().map(|[sizes, means]| [read(sizes), read(means)]);
        between(groups, self.rows, self.scale).map(|between| {
            Squares { between, within: (self.between + self.within - between).max(0.0), ..self }
                .ratio()
        })
    }

    fn write_permuted(self, columns: &[&[f64]], out: &mut [f64]) {
        let (eights, rest) = out.as_chunks_mut::<8>();
        (0..).zip(&mut *eights).for_each(|(i, out)| *out = self.permuted(columns, 8 * i));
        (8 * eights.len()..).zip(rest).for_each(|(i, out)| [*out] = self.permuted(columns, i));
    }

    fn ratio(&self) -> f64 {
        studentize(self.between * (self.rows - self.groups), self.within * (self.groups - 1.0))
    }
}

/// Welch's F, from each group's size, its mean, and the standard error of that mean.
fn welch(summaries: &[f64]) -> f64 {
    let (groups, _) = summaries.as_chunks::<3>();
    let (count, largest) =
        (groups.len() as f64, groups.iter().fold(0.0, |most: f64, g| most.max(g[2])));
    if largest == 0.0 {
        return if groups.iter().all(|group| group[1] == groups[0][1]) {
            0.0
        } else {
            f64::INFINITY
        };
    }
    // A group with no spread has a known mean, which the limit of a huge weight gives.
    let weight = |group: &[f64; 3]| (largest / group[2]).min(1e7).powi(2);
    let total: f64 = groups.iter().map(weight).sum();
    let grand = groups.iter().map(|group| weight(group) / total * group[1]).sum::<f64>();
    let between: f64 = groups.iter().map(|g| weight(g) * ((g[1] - grand) / largest).powi(2)).sum();
    let doubt: f64 = groups.iter().map(|g| (1.0 - weight(g) / total).powi(2) / (g[0] - 1.0)).sum();
    between / (count - 1.0) / (1.0 + 2.0 * (count - 2.0) / (count * count - 1.0) * doubt)
}

fn check_groups<T, X: Real>(groups: &Groups<T>, pick: impl Fn(&T) -> X) -> Result<(), Error> {
    Error::require(groups.len() >= 2, "the number of groups", groups.len() as f64, "at least 2")?;
    require_samples(groups.iter(), pick)?;
    Error::require_rows(0, groups.iter().map(<[T]>::len).max().unwrap_or(0), 2)
}

fn plan_groups<'e, T, X: Real>(
    groups: &Groups<T>,
    plan: &mut Plan<'e, Groups<T>>,
    pick: impl Fn(&T) -> X + Sync + 'e,
) {
    let is_welch = plan.request.wants_standard_error;
    // Permuting keeps the total of the squares, so means suffice unless subtraction loses digits.
    let observed = (plan.request.is_permuted && !is_welch).then(|| Squares::of(groups, &pick));
    let observed = observed.filter(|all| all.within > 1e-3 * (all.between + all.within));
    let x = column_of_samples(plan, groups.len(), pick);

    let spread = Summary::Spread(x, if is_welch { Spread::ErrorOfMean } else { Spread::StdDev });
    let (origin, mut arguments) = (plan.recipe.measure(0, Summary::Mean(x)), Vec::new());
    for group in 0..groups.len() {
        let mut measure = |summary| plan.recipe.measure(group, summary);
        arguments.extend([measure(Summary::Size), measure(Summary::Mean(x)) - origin.clone()]);
        arguments.extend(observed.is_none().then(|| measure(spread)));
    }
    let rounding = Rounding::relative(if observed.is_some() || is_welch { 1e-11 } else { 1e-14 });
    let of_summaries = move |columns: &[&[f64]], out: &mut [f64]| {
        let mut all = vec![0.0; columns.len()];
        for (replicate, out) in out.iter_mut().enumerate() {
            all.iter_mut().zip(columns).for_each(|(own, column)| *own = column[replicate]);
            *out = if is_welch { welch(&all) } else { Squares::new(&all).ratio() };
        }
    };
    let output = plan.add_output(match observed {
        Some(observed) => Formula::on_columns(arguments, rounding, move |columns, out| {
            observed.write_permuted(columns, out)
        }),
        None => Formula::on_columns(arguments, rounding, of_summaries),
    });
    (output.tail, output.may_be_infinite, output.least) = (Alternative::Greater, true, 0.0);
    output.is_welch = is_welch;
}

macro_rules! f_statistic {
    ([$($generics:tt)*] $name:ty, |$this:ident| $pick:expr) => {
        impl<$($generics)*> Estimator<Groups<T>> for $name {
            type Output = f64;

            fn estimate(&self, groups: &Groups<T>) -> f64 {
                let $this = self;
                Squares::of(groups, $pick).ratio()
            }

            fn check(&self, groups: &Groups<T>) -> Result<(), Error> {
                let $this = self;
                check_groups(groups, $pick)
            }

            fn alternative(&self) -> Alternative {
                Alternative::Greater
            }

            fn plan<'e>(&'e self, groups: &Groups<T>, plan: &mut Plan<'e, Groups<T>>) {
                let $this = self;
                plan_groups(groups, plan, $pick);
            }
        }

        impl<$($generics)*> HasStandardError<Groups<T>> for $name {
            const TAIL: Alternative = Alternative::Greater;
        }
    };
}
f_statistic!([T: Real] FStatistic, |_f| |&x: &T| x);
f_statistic!([T, X: Real, F: Fn(&T) -> X + Sync] Of<FStatistic, F>, |of| &of.1);
