//! The traits that a statistic implements.

use super::output::{Output, Values};
use crate::plan::builder::{Plan, Request};
use crate::{alternative::Alternative, error::Error};

/// A number, or several, computed from data of type `D`.
///
/// Implement [`estimate`](Estimator::estimate), and your type works in both drivers and inside
/// [`Difference`](crate::Difference), [`Of`](crate::Of) and tuples. Closures `Fn(&D) -> f64` are
/// estimators already.
///
/// ```
/// use reshuffle::prelude::*;
///
/// struct ShareAbove(f64);
///
/// impl Estimator<[f64]> for ShareAbove {
///     type Output = f64;
///
///     fn estimate(&self, data: &[f64]) -> f64 {
///         data.iter().filter(|&&x| x > self.0).count() as f64 / data.len() as f64
///     }
/// }
///
/// let waits = [3.0, 12.5, 7.1, 9.8, 15.2, 4.4, 11.0, 6.3];
/// assert_eq!(Bootstrap::new(&waits).run(ShareAbove(10.0))?.estimate(), 0.375);
/// # Ok::<(), reshuffle::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a statistic of `{D}`",
    note = "to compare two samples, wrap it: `Difference(Mean)`, `Ratio(Median)` or `Lift(Mean)`",
    note = "for rows that are records, pick a field: `Of(Mean, |row: &MyRow| row.field)`",
    note = "`Difference`, `Ratio` and `Lift` take `TwoSample::new(&a, &b)`, `a.versus(b)` of counts, or a slice of pairs",
    note = "`Studentized` takes `Mean` and `from_means`, inside `Of`, `Difference`, `Ratio` or `Lift`; else see `WithStandardError`",
    note = "`Auc` takes rows `(score, bool)`; `Correlation`, `Spearman` and `CramersV` take pairs; `CohensD` and `KolmogorovSmirnov` take two samples",
    note = "`Buckets` hold only totals, so they take `of_means` and, for one column, `Mean`",
    note = "pass a statistic by value, not by `&`; for a closure, call `run_fn` in place of `run`"
)]
pub trait Estimator<D: ?Sized>: Sync {
    /// `f64`, `[f64; N]` or `Vec<f64>`.
    type Output: Output;

    /// The value on `data`, or NaN where there is none. It must depend on `data` alone.
    fn estimate(&self, data: &D) -> Self::Output;

    /// Called once, on the observed data, before anything else.
    ///
    /// # Errors
    ///
    /// Whatever makes the data or the estimator's settings unfit. By default, nothing does.
    fn check(&self, _data: &D) -> Result<(), Error> {
        Ok(())
    }

    /// The tail that a test uses unless told otherwise. By default, two-sided.
    fn alternative(&self) -> Alternative {
        Alternative::TwoSided
    }

    #[doc(hidden)]
    fn plan<'e>(&'e self, _data: &D, plan: &mut Plan<'e, D>) {
        plan_opaque(plan, self.alternative(), |data| self.estimate(data));
    }
}

/// Adds the outputs of a statistic that only its own code can compute.
pub(crate) fn plan_opaque<'e, D: ?Sized, O: Output>(
    plan: &mut Plan<'e, D>,
    tail: Alternative,
    evaluate: impl Fn(&D) -> O + Sync + 'e,
) {
    let width = O::WIDTH.unwrap_or(plan.request.width);
    let routine = move |data: &D, out: &mut Vec<f64>| match evaluate(data).values() {
        &[value] => out.push(value),
        values => out.extend_from_slice(values),
    };
    for value in plan.add_routine(width, routine) {
        plan.add_output(value).tail = tail;
    }
}

/// The value of a statistic that states its logic only in its plan.
pub(crate) fn estimate_by_plan<D: ?Sized>(estimator: &impl Estimator<D>, data: &D) -> f64 {
    let plan = Plan::new(Request::default(), &|plan| estimator.plan(data, plan));
    plan.recipe.value_of(plan.recipe.outputs[0].statistic(), &(&plan, data))
}

/// Hides the type of a statistic, so that the drivers are compiled once for each type of data.
pub(crate) trait Planner<D: ?Sized>: Sync {
    fn check_data(&self, data: &D) -> Result<(), Error>;

    /// The number of the statistic's values.
    fn width(&self, data: &D) -> usize;

    fn write<'e>(&'e self, data: &D, plan: &mut Plan<'e, D>);
}

impl<D: ?Sized, S: TestStatistic<D>> Planner<D> for S {
    fn check_data(&self, data: &D) -> Result<(), Error> {
        self.validate(data)
    }

    fn width(&self, data: &D) -> usize {
        S::Output::WIDTH.unwrap_or_else(|| self.evaluate(data).values().len())
    }

    fn write<'e>(&'e self, data: &D, plan: &mut Plan<'e, D>) {
        self.test_plan(data, plan);
    }
}

/// The plan of `statistic`, once it has passed its check.
pub(crate) fn checked_plan<'e, D: ?Sized>(
    statistic: &'e dyn Planner<D>,
    data: &D,
    is_permuted: bool,
) -> Result<Plan<'e, D>, Error> {
    statistic.check_data(data)?;
    let plan = |width| {
        let request = Request { width, is_permuted, wants_standard_error: false };
        Plan::new(request, &|plan| statistic.write(data, plan))
    };
    // Only the user's code has to be run to learn its width.
    let guessed = plan(1);
    let width = if guessed.calls_user_code() { statistic.width(data) } else { 1 };
    Ok(if width == 1 { guessed } else { plan(width) })
}

#[diagnostic::do_not_recommend]
impl<D: ?Sized, O: Output, F: Fn(&D) -> O + Sync> Estimator<D> for F {
    type Output = O;

    #[inline]
    fn estimate(&self, data: &D) -> O {
        self(data)
    }
}

/// A measure of how far data of type `D` is from a null hypothesis.
///
/// Every [`Estimator`] is one. Implement this trait itself for a statistic that estimates nothing,
/// so that the compiler keeps it out of the bootstrap. A type that is generic over its data must
/// implement `Estimator` instead.
///
/// ```
/// use reshuffle::prelude::*;
///
/// /// Pairs in which `a` is the larger: Mann and Whitney's U.
/// struct Wins;
///
/// impl TestStatistic<TwoSample<f64>> for Wins {
///     type Output = f64;
///
///     fn evaluate(&self, ab: &TwoSample<f64>) -> f64 {
///         ab.a().iter().map(|a| ab.b().iter().filter(|b| a > b).count()).sum::<usize>() as f64
///     }
/// }
///
/// let ab = TwoSample::new(&[7.0, 8.0, 9.0], &[1.0, 2.0, 3.0]);
/// assert_eq!(HypothesisTest::new(&ab, Permutation).run(Wins)?.p_value(), 0.1);
/// # Ok::<(), reshuffle::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a statistic of `{D}`",
    note = "to compare two samples, wrap it: `Difference(Mean)`, `Ratio(Median)` or `Lift(Mean)`",
    note = "for rows that are records, pick a field: `Of(Mean, |row: &MyRow| row.field)`",
    note = "`Difference`, `Ratio` and `Lift` take `TwoSample::new(&a, &b)`, `a.versus(b)` of counts, or a slice of pairs",
    note = "`Studentized` takes `Mean` and `from_means`, inside `Of`, `Difference`, `Ratio` or `Lift`; else see `WithStandardError`",
    note = "`Auc` takes rows `(score, bool)`; `Correlation`, `Spearman` and `CramersV` take pairs; `CohensD` and `KolmogorovSmirnov` take two samples",
    note = "`Buckets` hold only totals, so they take `of_means` and, for one column, `Mean`",
    note = "pass a statistic by value, not by `&`; for a closure, call `run_fn` in place of `run`"
)]
pub trait TestStatistic<D: ?Sized>: Sync {
    /// `f64`, `[f64; N]` or `Vec<f64>`.
    type Output: Output;

    /// The value on `data`, or NaN where there is none. It must depend on `data` alone.
    fn evaluate(&self, data: &D) -> Self::Output;

    /// Called once, on the observed data, before anything else.
    ///
    /// # Errors
    ///
    /// Whatever makes the data or the statistic's settings unfit. By default, nothing does.
    fn validate(&self, _data: &D) -> Result<(), Error> {
        Ok(())
    }

    /// The tail that a test uses unless told otherwise. By default, two-sided.
    fn tail(&self) -> Alternative {
        Alternative::TwoSided
    }

    #[doc(hidden)]
    fn test_plan<'e>(&'e self, _data: &D, plan: &mut Plan<'e, D>) {
        plan_opaque(plan, self.tail(), |data| self.evaluate(data));
    }
}

#[diagnostic::do_not_recommend]
impl<D: ?Sized, E: Estimator<D>> TestStatistic<D> for E {
    type Output = E::Output;

    #[inline]
    fn evaluate(&self, data: &D) -> E::Output {
        self.estimate(data)
    }

    fn validate(&self, data: &D) -> Result<(), Error> {
        self.check(data)
    }

    fn tail(&self) -> Alternative {
        self.alternative()
    }

    fn test_plan<'e>(&'e self, data: &D, plan: &mut Plan<'e, D>) {
        self.plan(data, plan);
    }
}
