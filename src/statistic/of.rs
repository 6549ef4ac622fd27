//! A statistic of one field of a record.

use std::sync::Arc;

use super::studentized::{HasStandardError, OfMeans};
use crate::estimator::traits::Estimator;
use crate::numeric::scratch::with_buffer;
use crate::plan::{builder::Plan, recipe::OutputPlan};
use crate::{alternative::Alternative, error::Error};

/// A statistic of something taken from each row.
///
/// The closure's argument needs its type. It may return a number, a pair for
/// [`Correlation`](crate::Correlation), or anything else that the inner statistic takes as a row.
///
/// ```
/// # use reshuffle::prelude::*;
/// #[derive(Clone)]
/// struct Order { items: u32, total: f64 }
///
/// let orders: Vec<_> = (1..=9).map(|i| Order { items: i, total: f64::from(i * i) }).collect();
/// let boot = Bootstrap::new(&orders).run(Of(Median, |o: &Order| o.total / f64::from(o.items)))?;
/// assert_eq!(boot.estimate(), 5.0);
/// # Ok::<(), reshuffle::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Of<E, F>(pub E, pub F);

/// Calls `work` on `pick` of each row.
pub(crate) fn on_picked<T, U: 'static, R>(
    rows: &[T],
    pick: impl Fn(&T) -> U,
    work: impl FnOnce(&[U]) -> R,
) -> R {
    with_buffer(|picked| {
        picked.extend(rows.iter().map(pick));
        work(picked)
    })
}

/// Adds to `plan` what `inner` needs of `pick` of each row, and returns the outputs of `inner`.
pub(crate) fn plan_picked<'e, T, U: 'static>(
    plan: &mut Plan<'e, [T]>,
    inner: &'e impl Estimator<[U]>,
    pick: impl Fn(&T) -> U + Copy + Send + Sync + 'e,
) -> Vec<OutputPlan<'e>> {
    plan.has_samples(1, |rows, _| rows.len());
    let inner = Plan::new(plan.request, &|plan| inner.plan(&[], plan));
    plan.adopt(
        inner,
        Arc::new(move |all: &[T], _, rows, work: &mut dyn FnMut(&[U])| {
            on_picked(&all[rows], pick, work)
        }),
    )
    .remove(0)
}

impl<T, U: 'static, E: Estimator<[U]>, F: Fn(&T) -> U + Sync> Estimator<[T]> for Of<E, F> {
    type Output = E::Output;

    fn estimate(&self, rows: &[T]) -> E::Output {
        on_picked(rows, &self.1, |picked| self.0.estimate(picked))
    }

    fn check(&self, rows: &[T]) -> Result<(), Error> {
        on_picked(rows, &self.1, |picked| self.0.check(picked))
    }

    fn alternative(&self) -> Alternative {
        self.0.alternative()
    }

    fn plan<'e>(&'e self, _: &[T], plan: &mut Plan<'e, [T]>) {
        let outputs = plan_picked(plan, &self.0, &self.1);
        plan.recipe.outputs.extend(outputs);
    }
}

impl<T, U: 'static, E: HasStandardError<[U]>, F: Fn(&T) -> U + Sync> HasStandardError<[T]>
    for Of<E, F>
{
}
impl<T, U: 'static, E: OfMeans<[U]>, F: Fn(&T) -> U + Sync> OfMeans<[T]> for Of<E, F> {}
