//! A statistic of one field of a record.

use super::studentized::{HasStandardError, StandardError};
use crate::plan::{Alternative, Part, Plan, Seal};
use crate::scratch::with_buffer;
use crate::{Error, Estimator};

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
pub(super) fn on_picked<T, U: 'static, R>(
    rows: &[T],
    pick: impl Fn(&T) -> U,
    work: impl FnOnce(&[U]) -> R,
) -> R {
    with_buffer(|picked| {
        picked.extend(rows.iter().map(pick));
        work(picked)
    })
}

/// Turns a plan for picked values into one for the rows they are picked from.
pub(super) fn plan_picked<'e, T: 'e, U: 'static>(
    plan: Plan<'e, [U]>,
    rows: usize,
    pick: impl Fn(&T) -> U + Copy + Sync + 'e,
) -> Plan<'e, [T]> {
    plan.over(vec![rows], |read| {
        Box::new(move |rows: &[T], _, start, out| {
            on_picked(&rows[start..][..out.len()], pick, |picked| read(picked, 0, 0, out));
        })
    })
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

    fn plan<'e>(&'e self, rows: &'e [T], seal: Seal) -> Plan<'e, [T]> {
        plan_picked(self.0.plan(&[], seal), rows.len(), &self.1)
    }

    fn push_parts(&self, rows: &[T], parts: &mut Vec<Part>, seal: Seal) {
        on_picked(rows, &self.1, |picked| self.0.push_parts(picked, parts, seal));
    }
}

impl<T, U: 'static, E, F> HasStandardError<[T]> for Of<E, F>
where
    E: HasStandardError<[U]>,
    F: Fn(&T) -> U + Sync,
{
    fn standard_error(&self, rows: &[T]) -> StandardError {
        on_picked(rows, &self.1, |picked| self.0.standard_error(picked))
    }

    fn check_with_error(&self, rows: &[T]) -> Result<(), Error> {
        on_picked(rows, &self.1, |picked| self.0.check_with_error(picked))
    }

    fn plan_with_error<'e>(&'e self, rows: &'e [T]) -> Plan<'e, [T]> {
        plan_picked(self.0.plan_with_error(&[]), rows.len(), &self.1)
    }
}
