//! Data on which the default interval is known not to hold its level.

use super::jackknife::Influence;
use crate::Error;
use crate::plan::{Leaf, Read, Resampling, Summary};
use crate::scheme::lagged_products;

const LEAST_UNITS: usize = 5;
/// The independent values a series must be worth. A short series overstates its own worth.
const LEAST_WORTH: f64 = 8.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Refusal {
    TooFewUnits { sample: usize, units: usize },
    StratumOfOne { sample: usize },
    TooManyStrata { sample: usize, units: usize, strata: usize },
    DriftingSeries { sample: usize },
    QuantileTooExtreme { sample: usize, quantile: f64, units: usize },
    ConstantSample { sample: usize },
}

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

/// The column that the leaves read, if it is only one. The drift of several may cancel.
fn only_column(leaves: impl Iterator<Item = Leaf>) -> Option<usize> {
    let mut columns = leaves.flat_map(|leaf| leaf.summary.columns());
    let first = columns.next()?;
    columns.all(|column| column == first).then_some(first)
}

impl Refusal {
    /// `leaves` are those of a built-in statistic, each with whether its columns are constant.
    pub fn find(
        schemes: &[Resampling],
        leaves: &[(Leaf, bool)],
        influence: &Influence,
        read: &Read,
    ) -> Option<Refusal> {
        schemes.iter().enumerate().find_map(|(sample, scheme)| {
            let units = scheme.units.count();
            if units < LEAST_UNITS {
                return Some(Refusal::TooFewUnits { sample, units });
            }
            if scheme.units.strata[0].len() == 1 {
                return Some(Refusal::StratumOfOne { sample });
            }
            let strata = scheme.units.strata.len();
            if units - strata < LEAST_UNITS - 1 {
                return Some(Refusal::TooManyStrata { sample, units, strata });
            }
            let own = || leaves.iter().filter(|(leaf, _)| leaf.sample == sample);
            if let Some(block) = scheme.block
                && let Some(column) = only_column(own().map(|&(leaf, _)| leaf))
            {
                let mut series = vec![0.0; scheme.units.rows];
                read(column, sample, 0, &mut series);
                if drifts(series, block) {
                    return Some(Refusal::DriftingSeries { sample });
                }
            }
            for (leaf, _) in own() {
                if let Summary::Quantile(_, quantile) = leaf.summary
                    && (units as u64) < units_needed(quantile)
                {
                    return Some(Refusal::QuantileTooExtreme { sample, quantile, units });
                }
            }
            // A rate of no clicks in varying views has a varying column, but no unit moves it.
            let only_means = own().all(|(leaf, _)| matches!(leaf.summary, Summary::Mean(_)));
            let is_constant =
                own().all(|&(_, constant)| constant) || (only_means && influence.is_flat(sample));
            (schemes.len() > 1 && own().next().is_some() && is_constant)
                .then_some(Refusal::ConstantSample { sample })
        })
    }

    pub fn error(self) -> Error {
        match self {
            Refusal::TooFewUnits { sample, units } => Error::TooFewUnits { sample, units },
            Refusal::StratumOfOne { sample } => Error::StratumOfOne { sample },
            Refusal::TooManyStrata { sample, units, strata } => {
                Error::TooManyStrata { sample, units, strata }
            }
            Refusal::DriftingSeries { sample } => Error::DriftingSeries { sample },
            Refusal::ConstantSample { sample } => Error::ConstantSample { sample },
            Refusal::QuantileTooExtreme { sample, quantile, units } => Error::QuantileTooExtreme {
                sample,
                quantile,
                units,
                needed: units_needed(quantile),
            },
        }
    }
}
