//! Statistics of two samples that are no comparison of one value from each.

use crate::data::{real::Real, two_sample::TwoSample};
use crate::estimator::traits::{Estimator, estimate_by_plan};
use crate::numeric::moments::safe_scale;
use crate::plan::recipe::{OutputPlan, Recipe, studentize};
use crate::plan::summary::{Scanned, Spread, Summary};
use crate::plan::{builder::Plan, formula::Formula};
use crate::statistic::numbers::{column_of_samples, require_samples};
use crate::statistic::of::Of;
use crate::{alternative::Alternative, error::Error};

/// Cohen's d of a [`TwoSample`]: the mean of `a` minus that of `b`, in pooled standard deviations.
///
/// For records, write `Of(CohensD, ..)`.
///
/// ```
/// # use reshuffle::prelude::*;
/// let ab = TwoSample::new(&[5.0, 7.0, 9.0], &[2.0, 4.0, 6.0]);
/// assert_eq!(CohensD.estimate(&ab), 1.5);
/// ```
#[derive(Debug, Clone, Copy)]
pub struct CohensD;

fn cohens_d<'e>(recipe: &mut Recipe<'e>, x: usize) -> OutputPlan<'e> {
    let summaries = [Summary::Mean(x), Summary::Size, Summary::Spread(x, Spread::StdDev)];
    let [[a, m, a_sd], [b, n, b_sd]] =
        [0, 1].map(|sample| summaries.map(|own| recipe.measure(sample, own)));
    let value = Formula::apply([a - b, m, n, a_sd, b_sd], |[gap, m, n, a_sd, b_sd]| {
        // A sample of one row has no standard deviation, and adds no squares.
        let part = |rows: f64, sd: f64| {
            if rows > 1.0 { sd * ((rows - 1.0) / (m + n - 2.0)).sqrt() } else { 0.0 }
        };
        let (own, other) = (part(m, a_sd), part(n, b_sd));
        let scale = safe_scale(own + other);
        studentize(gap * scale, ((own * scale).powi(2) + (other * scale).powi(2)).sqrt())
    });
    // A far row raises the spread along with the mean.
    OutputPlan { resists_outliers: true, ..OutputPlan::new(value) }
}

/// The widest gap between the distribution functions of a [`TwoSample`]. Its tail is the upper one.
///
/// Under [`Permutation`](crate::Permutation) it is the Kolmogorov-Smirnov test, and right with ties.
/// The default interval is refused where the gap cannot be told from 0. For records, write
/// `Of(KolmogorovSmirnov, ..)`.
///
/// ```
/// # use reshuffle::prelude::*;
/// let ab = TwoSample::new(&[1, 2, 3, 4], &[5, 6, 7, 8]);
/// assert_eq!(HypothesisTest::new(&ab, Permutation).run(KolmogorovSmirnov)?.p_value(), 2.0 / 70.0);
/// # Ok::<(), reshuffle::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct KolmogorovSmirnov;

fn widest_gap<'e>(recipe: &mut Recipe<'e>, x: usize) -> OutputPlan<'e> {
    OutputPlan::new(recipe.measure(0, Summary::Scanned(Scanned::KolmogorovSmirnov, x, x)))
}

macro_rules! of_two_samples {
    ($name:ident, $output:ident, $tail:ident) => {
        of_two_samples!([T: Real] $name, $output, $tail, |_own| |&x: &T| x);
        of_two_samples!([T, X: Real, F: Fn(&T) -> X + Sync] Of<$name, F>, $output, $tail, |of| &of.1);
    };
    ([$($generics:tt)*] $name:ty, $output:ident, $tail:ident, |$this:ident| $pick:expr) => {
        impl<$($generics)*> Estimator<TwoSample<T>> for $name {
            type Output = f64;

            fn estimate(&self, ab: &TwoSample<T>) -> f64 {
                estimate_by_plan(self, ab)
            }

            fn check(&self, ab: &TwoSample<T>) -> Result<(), Error> {
                let $this = self;
                require_samples(ab.iter(), $pick)
            }

            fn alternative(&self) -> Alternative {
                Alternative::$tail
            }

            fn plan<'e>(&'e self, _: &TwoSample<T>, plan: &mut Plan<'e, TwoSample<T>>) {
                let $this = self;
                let x = column_of_samples(plan, 2, $pick);
                let output = $output(&mut plan.recipe, x);
                plan.recipe.outputs.push(OutputPlan { tail: Alternative::$tail, ..output });
            }
        }
    };
}
of_two_samples!(CohensD, cohens_d, TwoSided);
of_two_samples!(KolmogorovSmirnov, widest_gap, Greater);
