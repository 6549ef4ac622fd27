//! Statistics made of means and squares.

use super::studentized::{HasStandardError, StandardError};
use super::{check_numbers, plan_numbers, plan_summary, reader, require_numbers};
use crate::data::Real;
use crate::kernel::direct;
use crate::plan::{Formula, Known, Part, Plan, Role, Seal, Slot, Summary};
use crate::{Error, Estimator};

/// The arithmetic mean. Of `bool` rows, the share that is true.
#[derive(Debug, Clone, Copy)]
pub struct Mean;

impl<T: Real> Estimator<[T]> for Mean {
    type Output = f64;

    fn estimate(&self, rows: &[T]) -> f64 {
        direct::mean(rows, |x| x.real())
    }

    fn check(&self, rows: &[T]) -> Result<(), Error> {
        check_numbers(rows, 1)
    }

    fn plan<'e>(&'e self, rows: &'e [T], _: Seal) -> Plan<'e, [T]> {
        plan_summary(rows, Summary::Mean(0))
    }
}

impl<T: Real> HasStandardError<[T]> for Mean {
    fn standard_error(&self, rows: &[T]) -> StandardError {
        StandardError::new(StdDev.estimate(rows) / (rows.len() as f64).sqrt())
    }

    fn check_with_error(&self, rows: &[T]) -> Result<(), Error> {
        StdDev.check(rows)
    }

    fn plan_with_error<'e>(&'e self, rows: &'e [T]) -> Plan<'e, [T]> {
        let mut plan = self.plan(rows, Seal);
        let parts = [plan.error_leaf(Summary::StdDev(0)), plan.leaf(0, Summary::Size)];
        plan.recipe.slots[0].companion = Some(Formula::apply(parts, |[sd, n]| sd / n.sqrt()));
        plan
    }
}

/// The sample standard deviation, with n - 1 in the denominator.
#[derive(Debug, Clone, Copy)]
pub struct StdDev;

impl<T: Real> Estimator<[T]> for StdDev {
    type Output = f64;

    fn estimate(&self, rows: &[T]) -> f64 {
        direct::std_dev(rows, |x| x.real())
    }

    fn check(&self, rows: &[T]) -> Result<(), Error> {
        check_numbers(rows, 2)
    }

    fn plan<'e>(&'e self, rows: &'e [T], _: Seal) -> Plan<'e, [T]> {
        plan_summary(rows, Summary::StdDev(0))
    }
}

/// The sample variance, with n - 1 in the denominator.
#[derive(Debug, Clone, Copy)]
pub struct Variance;

impl<T: Real> Estimator<[T]> for Variance {
    type Output = f64;

    fn estimate(&self, rows: &[T]) -> f64 {
        direct::variance(rows, |x| x.real())
    }

    fn check(&self, rows: &[T]) -> Result<(), Error> {
        check_numbers(rows, 2)
    }

    fn plan<'e>(&'e self, rows: &'e [T], _: Seal) -> Plan<'e, [T]> {
        let mut plan = plan_numbers(rows);
        let sd = plan.leaf(0, Summary::StdDev(0));
        plan.with(Slot::new(Some(Formula::apply([sd], |[sd]| sd * sd))))
    }
}

/// The standard deviation divided by the mean.
#[derive(Debug, Clone, Copy)]
pub struct CoefficientOfVariation;

impl<T: Real> Estimator<[T]> for CoefficientOfVariation {
    type Output = f64;

    fn estimate(&self, rows: &[T]) -> f64 {
        StdDev.estimate(rows) / Mean.estimate(rows)
    }

    fn check(&self, rows: &[T]) -> Result<(), Error> {
        check_numbers(rows, 2)
    }

    fn plan<'e>(&'e self, rows: &'e [T], _: Seal) -> Plan<'e, [T]> {
        let mut plan = plan_numbers(rows);
        let (sd, mean) = (plan.leaf(0, Summary::StdDev(0)), plan.leaf(0, Summary::Mean(0)));
        let ratio = Formula::apply([sd, mean.clone()], |[sd, mean]| sd / mean);
        plan.with(Slot { companion: Some(mean), role: Role::Ratio, ..Slot::new(Some(ratio)) })
    }

    fn push_parts(&self, rows: &[T], parts: &mut Vec<Part>, _: Seal) {
        parts.push(Part { value: self.estimate(rows), companion: Mean.estimate(rows) });
    }
}

/// Pearson's correlation of pairs `(x, y)`. It is undefined when a column is constant.
///
/// For Spearman's, replace each column by its [`ranks`](crate::ranks).
#[derive(Debug, Clone, Copy)]
pub struct Correlation;

impl<A: Real, B: Real> Estimator<[(A, B)]> for Correlation {
    type Output = f64;

    fn estimate(&self, pairs: &[(A, B)]) -> f64 {
        direct::correlation(pairs, |pair| [pair.0.real(), pair.1.real()])
    }

    fn check(&self, pairs: &[(A, B)]) -> Result<(), Error> {
        Error::require_rows(0, pairs.len(), 2)?;
        require_numbers(pairs, |pair| pair.0)?;
        require_numbers(pairs, |pair| pair.1)
    }

    fn plan<'e>(&'e self, pairs: &'e [(A, B)], _: Seal) -> Plan<'e, [(A, B)]> {
        let mut plan = Plan::new(vec![pairs.len()]);
        let x = plan.column(A::EPSILON, reader(|pair: &(A, B)| pair.0.real()));
        let y = plan.column(B::EPSILON, reader(|pair: &(A, B)| pair.1.real()));
        let correlation = plan.leaf(0, Summary::Correlation(x, y));
        plan.recipe.known = Some(Known::Correlation);
        plan.with(Slot::new(Some(correlation)))
    }
}
