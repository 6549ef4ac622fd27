//! Statistics of the sorted data.

use super::numbers::{as_numbers, check_numbers, summary_statistic};
use crate::data::real::Real;
use crate::error::Error;
use crate::estimator::traits::Estimator;
use crate::plan::{builder::Plan, summary::Summary};

/// The quantile at a probability from 0 to 1, interpolated as by default in R and NumPy (type 7).
///
/// Bootstrapping quantiles of independent rows takes the same time a resample for any number of
/// rows.
#[derive(Debug, Clone, Copy)]
pub struct Quantile(pub f64);

summary_statistic!(Quantile, |quantile, x| Summary::Quantile(x, quantile.0), |rows| {
    Error::require_probability("the probability of a quantile", quantile.0)?;
    check_numbers(rows, 1)
});

/// The median: `Quantile(0.5)`.
#[derive(Debug, Clone, Copy)]
pub struct Median;

summary_statistic!(Median, |_median, x| Summary::Quantile(x, 0.5), |rows| check_numbers(rows, 1));

/// The mean after dropping this share of the rows, rounded down, from each end.
///
/// The share is at least 0 and under 0.5. `TrimmedMean(0.2)` is R's `mean(x, trim = 0.2)`.
#[derive(Debug, Clone, Copy)]
pub struct TrimmedMean(pub f64);

summary_statistic!(TrimmedMean, |trimmed, x| Summary::TrimmedMean(x, trimmed.0), |rows| {
    let in_range = (0.0..0.5).contains(&trimmed.0);
    Error::require(in_range, "the share to trim", trimmed.0, "at least 0 and under 0.5")?;
    check_numbers(rows, 1)
});
