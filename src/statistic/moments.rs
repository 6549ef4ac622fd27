//! Statistics made of means and squares.

use super::numbers::{as_numbers, check_numbers, require_numbers, summary_statistic};
use super::studentized::{HasStandardError, OfMeans};
use crate::data::real::Real;
use crate::error::Error;
use crate::estimator::traits::Estimator;
use crate::numeric::{moments::correlation, tiles::numbers};
use crate::plan::builder::Plan;
use crate::plan::summary::{Spread, Summary};

/// The arithmetic mean. Of `bool` rows, the share that is true.
#[derive(Debug, Clone, Copy)]
pub struct Mean;

/// What [`Mean`] is for rows that are numbers.
pub struct MeanOfNumbers;

summary_statistic!(MeanOfNumbers, |_mean, x| Summary::Mean(x), |rows| check_numbers(rows, 1));

/// A row that [`Mean`] can average: a number, or a bucket of one column.
///
/// `Mean` has one `impl` for both. With two, `Mean.estimate(&vector)` would no longer compile,
/// because the compiler could not tell that a slice is wanted.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a number",
    note = "pick a number from each row with `Of`, as in `Of(Mean, |row: &MyRow| row.field)`",
    note = "for `Buckets` of several columns, write `of_means(|[first, _]| first)`"
)]
pub trait Averaged: Sized {
    type Mean: Estimator<[Self], Output = f64> + 'static;

    fn mean() -> &'static Self::Mean;
}

impl<T: Real> Averaged for T {
    type Mean = MeanOfNumbers;

    #[inline]
    fn mean() -> &'static MeanOfNumbers {
        &MeanOfNumbers
    }
}

impl<T: Averaged> Estimator<[T]> for Mean {
    type Output = f64;

    #[inline]
    fn estimate(&self, rows: &[T]) -> f64 {
        T::mean().estimate(rows)
    }

    fn check(&self, rows: &[T]) -> Result<(), Error> {
        T::mean().check(rows)
    }

    fn plan<'e>(&'e self, rows: &[T], plan: &mut Plan<'e, [T]>) {
        T::mean().plan(rows, plan);
    }
}

impl<T: Averaged> HasStandardError<[T]> for Mean {}
impl<T: Real> OfMeans<[T]> for Mean {}

/// The sample standard deviation, with n - 1 in the denominator.
#[derive(Debug, Clone, Copy)]
pub struct StdDev;

summary_statistic!(StdDev, |_sd, x| Summary::Spread(x, Spread::StdDev), |rows| check_numbers(
    rows, 2
));

/// The sample variance, with n - 1 in the denominator.
#[derive(Debug, Clone, Copy)]
pub struct Variance;

summary_statistic!(Variance, |_variance, x| Summary::Spread(x, Spread::Variance), |rows| {
    check_numbers(rows, 2)
});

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

    fn plan<'e>(&'e self, _: &[T], plan: &mut Plan<'e, [T]>) {
        let x = plan.column(|&x| x);
        let summaries = [Summary::Spread(x, Spread::StdDev), Summary::Mean(x)];
        let [sd, mean] = summaries.map(|summary| plan.recipe.measure(0, summary));
        let output = plan.add_output(sd.clone() / mean.clone());
        (output.denominator, output.spread, output.least) = (Some(mean), Some(sd), 0.0);
    }
}

/// Pearson's correlation of pairs `(x, y)`. It is undefined when a column is constant.
///
/// For that of their ranks, see [`Spearman`](crate::Spearman).
#[derive(Debug, Clone, Copy)]
pub struct Correlation;

impl<A: Real, B: Real> Estimator<[(A, B)]> for Correlation {
    type Output = f64;

    fn estimate(&self, pairs: &[(A, B)]) -> f64 {
        correlation([&numbers(pairs, |pair| pair.0.real()), &numbers(pairs, |pair| pair.1.real())])
    }

    fn check(&self, pairs: &[(A, B)]) -> Result<(), Error> {
        Error::require_rows(0, pairs.len(), 2)?;
        require_numbers(pairs, |pair| pair.0)?;
        require_numbers(pairs, |pair| pair.1)
    }

    fn plan<'e>(&'e self, _: &[(A, B)], plan: &mut Plan<'e, [(A, B)]>) {
        let (x, y) = (plan.column(|pair| pair.0), plan.column(|pair| pair.1));
        (plan.recipe.columns[x].half, plan.recipe.columns[y].half) = (Some(0), Some(1));
        let value = plan.recipe.measure(0, Summary::Correlation(x, y));
        plan.add_output(value);
    }
}
