//! The built-in statistics, and the combinators that make new ones from them.

mod anova;
mod compare;
mod counts;
mod from_means;
mod moments;
mod of;
mod order;
mod ranks;
mod several;
mod studentized;

pub use anova::FStatistic;
pub use compare::{Difference, Lift, Ratio};
pub use counts::{ChiSquared, Successes};
pub use from_means::from_means;
pub use moments::{CoefficientOfVariation, Correlation, Mean, StdDev, Variance};
pub use of::Of;
pub use order::{Median, Quantile, TrimmedMean};
pub use ranks::{ranks, signed_ranks};
pub use studentized::{StandardError, Studentized, WithStandardError};

use crate::Error;
use crate::data::{Real, require_finite, require_resolved};
use crate::kernel::lanes;
use crate::plan::{Plan, Reader, Slot, Summary};

fn require_numbers<T, X: Real>(rows: &[T], value: impl Fn(&T) -> X) -> Result<(), Error> {
    require_finite(rows, |row| value(row).real())?;
    require_resolved(rows, value)
}

fn check_numbers<T: Real>(rows: &[T], needed: usize) -> Result<(), Error> {
    Error::require_rows(0, rows.len(), needed)?;
    require_numbers(rows, |&x| x)
}

fn reader<'e, T: 'e>(value: impl Fn(&T) -> f64 + Sync + 'e) -> Reader<'e, [T]> {
    Box::new(move |rows, _, start, out| lanes::map_into(&rows[start..], out, &value))
}

/// A plan whose column 0 is the rows themselves.
fn plan_numbers<'e, T: Real + 'e>(rows: &[T]) -> Plan<'e, [T]> {
    let mut plan = Plan::new(vec![rows.len()]);
    plan.column(T::EPSILON, reader(|x: &T| x.real()));
    plan
}

/// The plan of a statistic that is one summary of column 0.
fn plan_summary<'e, T: Real + 'e>(rows: &[T], summary: Summary) -> Plan<'e, [T]> {
    let mut plan = plan_numbers(rows);
    let leaf = plan.leaf(0, summary);
    plan.with(Slot::new(Some(leaf)))
}
