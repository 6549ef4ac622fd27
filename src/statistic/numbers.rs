//! What the statistics of numeric rows share.

use crate::data::real::{Real, require_finite, require_resolved};
use crate::data::{groups::Groups, two_sample::TwoSample};
use crate::error::Error;
use crate::numeric::lanes::map_into;
use crate::numeric::tiles::{Numbers, numbers};
use crate::plan::{builder::Plan, recipe::ColumnPlan};

pub(crate) fn require_numbers<T, X: Real>(
    rows: &[T],
    value: impl Fn(&T) -> X,
) -> Result<(), Error> {
    require_finite(rows, |row| value(row).real())?;
    require_resolved(rows, value)
}

/// The same for K numbers from each row, in one pass unless they may be rounded.
pub(crate) fn require_each_number<T, X: Real, const K: usize>(
    rows: &[T],
    values: impl Fn(&T) -> [X; K],
) -> Result<(), Error> {
    require_finite(rows, |row| {
        values(row).map(X::real).into_iter().find(|x| !x.is_finite()).unwrap_or(0.0)
    })?;
    (0..K).try_for_each(|k| require_resolved(rows, |row| values(row)[k]))
}

pub(crate) fn check_numbers<T: Real>(rows: &[T], needed: usize) -> Result<(), Error> {
    Error::require_rows(0, rows.len(), needed)?;
    require_numbers(rows, |&x| x)
}

pub(crate) fn require_samples<'a, T: 'a, X: Real>(
    samples: impl Iterator<Item = &'a [T]>,
    pick: impl Fn(&T) -> X,
) -> Result<(), Error> {
    samples.enumerate().try_for_each(|(sample, rows)| {
        Error::require_rows(sample, rows.len(), 1)?;
        require_numbers(rows, &pick).map_err(|error| error.in_sample(sample))
    })
}

/// Adds the column that holds `pick` of each row of each sample.
pub(crate) fn column_of_samples<'e, D: HasSamples, X: Real>(
    plan: &mut Plan<'e, D>,
    samples: usize,
    pick: impl Fn(&D::Row) -> X + Sync + 'e,
) -> usize {
    plan.has_samples(samples, |data, sample| data.sample(sample).len());
    let read = move |data: &D, sample: usize, start: usize, out: &mut [f64]| {
        map_into(&data.sample(sample)[start..], out, |row| pick(row).real());
    };
    plan.add_column(ColumnPlan::of::<X>(), Box::new(read))
}

/// Data with several samples, whatever its rows can do.
pub(crate) trait HasSamples {
    type Row;

    fn sample(&self, number: usize) -> &[Self::Row];
}

impl<T> HasSamples for TwoSample<T> {
    type Row = T;

    fn sample(&self, number: usize) -> &[T] {
        self.sample(number)
    }
}

impl<T> HasSamples for Groups<T> {
    type Row = T;

    fn sample(&self, number: usize) -> &[T] {
        self.sample(number)
    }
}

/// The rows themselves as numbers.
pub(crate) fn as_numbers<T: Real>(rows: &[T]) -> Numbers<'_, impl Fn(usize, &mut [f64])> {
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
pub(crate) use summary_statistic;
