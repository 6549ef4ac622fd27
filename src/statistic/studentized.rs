//! Estimates in units of their standard error.

use crate::estimator::traits::{Estimator, estimate_by_plan};
use crate::plan::builder::{Plan, Request};
use crate::plan::{columns::Source, recipe::OutputPlan};
use crate::{alternative::Alternative, error::Error};

/// An estimate divided by its standard error.
///
/// `Studentized(Difference(Mean))` is Welch's t. Under [`Permutation`](crate::Permutation) it tests
/// for equal means even when the spreads differ, which a plain difference does not. Its default
/// tail is `FartherFrom(0.0)`.
///
/// In a [`Bootstrap`](crate::Bootstrap) the result is about the inner estimate, and its interval is
/// the textbook studentized (bootstrap-t) one. The default interval needs no such wrapper.
///
/// It takes [`Mean`](crate::Mean), [`from_means`](crate::from_means) (by the delta method), and
/// [`Of`](crate::Of), [`Difference`](crate::Difference), [`Lift`](crate::Lift) or
/// [`Ratio`](crate::Ratio) of those, on two samples or on pairs. A ratio is measured from 1.
/// Of [`FStatistic`](crate::FStatistic) it is Welch's F, with the upper tail. For
/// anything else supply the standard error with [`WithStandardError`].
///
/// ```
/// # use reshuffle::prelude::*;
/// let repair_hours = [1.2, 1.5, 1.7, 2.1, 2.6, 3.4, 4.8, 9.1];
/// let boot = Bootstrap::new(&repair_hours).run(Studentized(Mean))?;
/// assert!((boot.estimate() - 3.3).abs() < 1e-12);
/// assert!(boot.interval(0.95)?.high() > 8.0);
/// # Ok::<(), reshuffle::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Studentized<E>(pub E);

/// A standard error. It has its own type so that a variance cannot be passed by mistake.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct StandardError(pub(crate) f64);

impl StandardError {
    /// From the standard error itself. A negative one is undefined.
    pub fn new(standard_error: f64) -> Self {
        StandardError(if standard_error < 0.0 { f64::NAN } else { standard_error.abs() })
    }

    /// From the variance of the estimate (not that of the data).
    pub fn from_variance(variance: f64) -> Self {
        StandardError::new(variance.sqrt())
    }
}

/// An estimator with your own standard error, ready to be [`Studentized`].
///
/// ```
/// use reshuffle::{StandardError, WithStandardError, prelude::*};
///
/// // Poisson counts: the variance of their mean is the mean over n.
/// let poisson = |x: &[u32]| StandardError::from_variance(Mean.estimate(x) / x.len() as f64);
/// let calls = [3u32, 7, 4, 6, 2, 5, 9, 4, 5, 3];
/// let boot = Bootstrap::new(&calls).run(Studentized(WithStandardError(Mean, poisson)))?;
/// assert!(boot.interval(0.95)?.contains(4.8));
/// # Ok::<(), reshuffle::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct WithStandardError<E, F>(pub E, pub F);

/// Marks a function of means, or an estimator whose plan supplies a standard error on request.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no built-in standard error on `{D}`",
    note = "supply one: `Studentized(WithStandardError(estimator, |data: &_| StandardError::new(..)))`"
)]
pub trait HasStandardError<D: ?Sized>: Estimator<D, Output = f64> {
    /// The default tail once it is studentized.
    const TAIL: Alternative = Alternative::FartherFrom(0.0);
}

/// Marks a function of means. Only then is it known how the halves of pairs move together.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no built-in standard error on pairs",
    note = "supply one for the whole comparison: `Studentized(WithStandardError(Difference(..), |pairs: &_| ..))`"
)]
pub trait OfMeans<D: ?Sized>: HasStandardError<D> {}

impl<D: ?Sized, E, F> Estimator<D> for WithStandardError<E, F>
where
    E: Estimator<D, Output = f64>,
    F: Fn(&D) -> StandardError + Sync,
{
    type Output = f64;

    fn estimate(&self, data: &D) -> f64 {
        self.0.estimate(data)
    }

    fn check(&self, data: &D) -> Result<(), Error> {
        self.0.check(data)
    }

    fn plan<'e>(&'e self, data: &D, plan: &mut Plan<'e, D>) {
        self.0.plan(data, plan);
        if plan.request.wants_standard_error {
            let error = plan.add_routine(1, |data, out| out.push(self.1(data).0)).pop();
            let output = plan.last_output();
            (output.value, output.standard_error) = (output.statistic(), error);
        }
    }
}

impl<D: ?Sized, E, F> HasStandardError<D> for WithStandardError<E, F> where
    Self: Estimator<D, Output = f64>
{
}

impl<D: ?Sized, E: HasStandardError<D>> Estimator<D> for Studentized<E> {
    type Output = f64;

    fn estimate(&self, data: &D) -> f64 {
        estimate_by_plan(self, data)
    }

    fn check(&self, data: &D) -> Result<(), Error> {
        self.0.check(data)?;
        let plan = Plan::new(Request::default(), &|plan| self.plan(data, plan));
        let mut errors = plan.recipe.measures.iter().filter(|measure| measure.summary.is_error());
        errors.try_for_each(|error| {
            Error::require_rows(error.sample, (&plan, data).rows(error.sample), 2)
        })
    }

    fn alternative(&self) -> Alternative {
        E::TAIL
    }

    fn plan<'e>(&'e self, data: &D, plan: &mut Plan<'e, D>) {
        let was_wanted = std::mem::replace(&mut plan.request.wants_standard_error, true);
        self.0.plan(data, plan);
        plan.request.wants_standard_error = was_wanted;
        let mut output = plan.last_output().clone();
        if output.standard_error.is_none() && !output.is_welch {
            output.value = plan.pair_up(output.value);
            output.standard_error = Some(plan.recipe.standard_error(&output.value));
        }
        *plan.last_output() =
            OutputPlan { tail: self.alternative(), may_be_infinite: true, ..output };
    }
}
