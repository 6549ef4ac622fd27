//! What the statistics of numeric rows share.

use crate::data::real::{Real, require_finite, require_resolved};
use crate::error::Error;
use crate::numeric::tiles::{Numbers, numbers};

pub(super) fn require_numbers<T, X: Real>(
    rows: &[T],
    value: impl Fn(&T) -> X,
) -> Result<(), Error> {
    require_finite(rows, |row| value(row).real())?;
    require_resolved(rows, value)
}

pub(super) fn check_numbers<T: Real>(rows: &[T], needed: usize) -> Result<(), Error> {
    Error::require_rows(0, rows.len(), needed)?;
    require_numbers(rows, |&x| x)
}

/// The rows themselves as numbers.
pub(super) fn as_numbers<T: Real>(rows: &[T]) -> Numbers<impl Fn(usize, &mut [f64])> {
    numbers(rows, |x| x.real())
}

/// Makes a type the estimator of one summary of numeric rows.
macro_rules! summary_statistic {
    ($name:ty, |$this:ident, $x:ident| $summary:expr, |$rows:ident| $check:expr) => {
        impl<T: Real> Estimator<[T]> for $name {
            type Output = f64;

            fn estimate(&self, rows: &[T]) -> f64 {
                let ($this, $x) = (self, 0);
                $summary.of(|_| as_numbers(rows), 0.0)
            }

            fn check(&self, $rows: &[T]) -> Result<(), Error> {
                let $this = self;
                $check
            }

            fn plan<'e>(&'e self, _: &[T], plan: &mut Plan<'e, [T]>) {
                let ($this, $x) = (self, plan.column(|&x| x));
                let value = plan.recipe.measure(0, $summary);
                plan.add_output(value);
            }
        }
    };
}
pub(super) use summary_statistic;
