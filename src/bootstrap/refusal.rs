//! Data on which the default interval is known not to hold its level.

use super::influence::Influence;
use crate::design::{blocks::lagged_products, units::Resampling};
use crate::error::Error;
use crate::plan::columns::Columns;
use crate::plan::summary::{Measure, Summary};
use crate::rounding::profiled::Profiled;

const LEAST_UNITS: usize = 5;
/// The independent values a series must be worth. A short series overstates its own worth.
const LEAST_WORTH: f64 = 8.0;

/// The units that put 5 beyond the quantile. A median has both sides to lean on, and needs 8.
fn units_needed(quantile: f64) -> u64 {
    if quantile == 0.5 {
        return 8;
    }
    (LEAST_UNITS as f64 / quantile.min(1.0 - quantile) * (1.0 - 1e-9)).ceil() as u64
}

/// Whether a series is worth too few independent values, and `block` rows do not span its memory.
fn drifts(series: Vec<f64>, block: usize) -> bool {
    let n = series.len() as f64;
    let Some(at_lag) = lagged_products(series) else { return false };
    let correlation = |lag| at_lag(lag) / (n - 1.0);
    // The worth of an AR(1) series. A smooth cycle looks as poor, but blocks can span it.
    let neighbours = correlation(1);
    let worth = n * (1.0 - neighbours) / (1.0 + neighbours);
    neighbours > 0.5 && worth < LEAST_WORTH && correlation(block) > -0.1
}

/// The column that the measures read, if it is only one. The drift of several may cancel.
fn only_column(measures: &[Measure]) -> Option<usize> {
    let mut columns = measures.iter().flat_map(|measure| measure.summary.columns());
    let first = columns.next()?;
    columns.all(|column| column == first).then_some(first)
}

pub(crate) fn quantile_too_extreme(sample: usize, quantile: f64, units: usize) -> Error {
    Error::QuantileTooExtreme { sample, quantile, units, needed: units_needed(quantile) }
}

/// Why one sample rules out the default interval, if it does. `measures` are those that a built-in
/// statistic takes from it.
pub(super) fn refusal(
    schemes: &[Resampling],
    sample: usize,
    profiled: &Profiled,
    measures: &[Measure],
    influence: &Influence,
) -> Option<Error> {
    let scheme = &schemes[sample];
    let (units, strata) = (scheme.units.count(), scheme.units.strata.len());
    if units < LEAST_UNITS {
        return Some(Error::TooFewUnits { sample, units });
    }
    if scheme.units.strata[0].len() == 1 {
        return Some(Error::StratumOfOne { sample });
    }
    if units - strata < LEAST_UNITS - 1 {
        return Some(Error::TooManyStrata { sample, units, strata });
    }
    if let (Some(block), Some(column)) = (scheme.block, only_column(measures))
        && drifts(profiled.pool.to_vec(column, profiled.pool.rows()), block)
    {
        return Some(Error::DriftingSeries { sample });
    }
    for measure in measures {
        if let Summary::Quantile(_, quantile) = measure.summary
            && (units as u64) < units_needed(quantile)
        {
            return Some(quantile_too_extreme(sample, quantile, units));
        }
    }
    // With no clicks, a click rate is 0 in every resample although the views vary. So a function of
    // means also counts as constant when leaving out a unit never changes it.
    let only_means = measures.iter().all(|measure| matches!(measure.summary, Summary::Mean(_)));
    let is_constant = measures.iter().all(|measure| profiled.is_constant(measure.summary))
        || (only_means && influence.is_flat(sample));
    (schemes.len() > 1 && !measures.is_empty() && is_constant)
        .then_some(Error::ConstantSample { sample })
}
