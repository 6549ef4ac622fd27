//! Statistics of the sorted data.

use super::{check_numbers, plan_summary};
use crate::data::Real;
use crate::kernel::direct;
use crate::plan::{Plan, Seal, Summary};
use crate::scratch::with_buffer;
use crate::{Error, Estimator};

fn on_copy<T: Real>(rows: &[T], statistic: impl FnOnce(&mut [f64]) -> f64) -> f64 {
    with_buffer(|values| {
        values.extend(rows.iter().map(|x| x.real()));
        statistic(values)
    })
}

/// The quantile at a probability from 0 to 1, interpolated as by default in R and NumPy (type 7).
///
/// Bootstrapping quantiles of independent rows takes the same time a resample for any number of
/// rows.
#[derive(Debug, Clone, Copy)]
pub struct Quantile(pub f64);

impl<T: Real> Estimator<[T]> for Quantile {
    type Output = f64;

    fn estimate(&self, rows: &[T]) -> f64 {
        on_copy(rows, |values| direct::quantile(values, self.0))
    }

    fn check(&self, rows: &[T]) -> Result<(), Error> {
        Error::require_probability("the probability of a quantile", self.0)?;
        check_numbers(rows, 1)
    }

    fn plan<'e>(&'e self, rows: &'e [T], _: Seal) -> Plan<'e, [T]> {
        plan_summary(rows, Summary::Quantile(0, self.0))
    }
}

/// The median: `Quantile(0.5)`.
#[derive(Debug, Clone, Copy)]
pub struct Median;

impl<T: Real> Estimator<[T]> for Median {
    type Output = f64;

    fn estimate(&self, rows: &[T]) -> f64 {
        Quantile(0.5).estimate(rows)
    }

    fn check(&self, rows: &[T]) -> Result<(), Error> {
        Quantile(0.5).check(rows)
    }

    fn plan<'e>(&'e self, rows: &'e [T], seal: Seal) -> Plan<'e, [T]> {
        Quantile(0.5).plan(rows, seal)
    }
}

/// The mean after dropping this share of the rows, rounded down, from each end.
///
/// The share is at least 0 and under 0.5. `TrimmedMean(0.2)` is R's `mean(x, trim = 0.2)`.
#[derive(Debug, Clone, Copy)]
pub struct TrimmedMean(pub f64);

impl<T: Real> Estimator<[T]> for TrimmedMean {
    type Output = f64;

    fn estimate(&self, rows: &[T]) -> f64 {
        on_copy(rows, |values| direct::mean(direct::trim(values, self.0), |&x| x))
    }

    fn check(&self, rows: &[T]) -> Result<(), Error> {
        let in_range = (0.0..0.5).contains(&self.0);
        Error::require(in_range, "the share to trim", self.0, "at least 0 and under 0.5")?;
        check_numbers(rows, 1)
    }

    fn plan<'e>(&'e self, rows: &'e [T], _: Seal) -> Plan<'e, [T]> {
        plan_summary(rows, Summary::TrimmedMean(0, self.0))
    }
}
