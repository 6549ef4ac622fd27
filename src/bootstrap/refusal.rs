//! Data on which the default interval is known not to hold its level.

use super::jackknife::Influence;
use crate::Error;
use crate::plan::{Leaf, Resampling, Summary};

const LEAST_UNITS: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Refusal {
    TooFewUnits { sample: usize, units: usize },
    StratumOfOne { sample: usize },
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

impl Refusal {
    /// `leaves` are those of a built-in statistic, each with whether its columns are constant.
    pub fn find(
        schemes: &[Resampling],
        leaves: &[(Leaf, bool)],
        influence: &Influence,
    ) -> Option<Refusal> {
        schemes.iter().enumerate().find_map(|(sample, scheme)| {
            let units = scheme.units.count();
            if units < LEAST_UNITS {
                return Some(Refusal::TooFewUnits { sample, units });
            }
            if scheme.units.strata[0].len() == 1 {
                return Some(Refusal::StratumOfOne { sample });
            }
            let own = || leaves.iter().filter(|(leaf, _)| leaf.sample == sample);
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
