//! Format 1 of a bootstrap's result.

use serde::{Deserialize, Serialize};

use super::number::{Extended, extended, unextended};
use super::versions::{Format, Versioned, require_all, require_sizes};
use crate::bootstrap::interval::named::{Pivots, Replicated};
use crate::bootstrap::interval::{guard::Safeguards, refusal::quantile_too_extreme};
use crate::bootstrap::{influence::BcaTerms, replicates::Replicates};
use crate::error::Error;

/// `C` is the companion. That of a denominator can only be `none`, so nothing nests without end.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ReplicatesV1<C> {
    estimate: f64,
    values: Vec<f64>,
    dropped: usize,
    tolerance: f64,
    shape: ShapeV1,
    may_be_constant: bool,
    refusal: Option<RefusalV1>,
    companion: C,
    block_lengths: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ShapeV1 {
    acceleration: f64,
    shortfall: f64,
    degrees_of_freedom: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum CompanionV1 {
    None,
    Denominator(Versioned<ReplicatesV1<NoCompanionV1>>),
    Studentized {
        standard_error: f64,
        pivots: Vec<Extended>,
        expand: bool,
    },
    /// Only in format 2.
    StudentizedRatio {
        standard_error: f64,
        pivots: Vec<Extended>,
        expand: bool,
        denominator: ReplicatesV1<NoCompanionV1>,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum NoCompanionV1 {
    None,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum RefusalV1 {
    TooFewUnits {
        sample: usize,
        units: usize,
    },
    StratumOfOne {
        sample: usize,
    },
    TooManyStrata {
        sample: usize,
        units: usize,
        strata: usize,
    },
    QuantileTooExtreme {
        sample: usize,
        quantile: f64,
        units: usize,
    },
    ConstantSample {
        sample: usize,
    },
    DriftingSeries {
        sample: usize,
    },
    /// Only in format 2.
    DecidedByExtremes {
        value: f64,
    },
    /// Only in format 2.
    NoVariation {
        value: f64,
    },
    /// Only in format 2.
    DistanceNearZero {
        estimate: f64,
    },
    /// Only in format 2.
    RestsOnOneUnit {
        sample: usize,
    },
}

/// Converts the refusals that have the same fields in both enums, and leaves the rest to `other`.
macro_rules! convert_refusal {
    ($value:expr, $from:ident => $to:ident, $($other:tt)*) => {
        match $value {
            $from::TooFewUnits { sample, units } => $to::TooFewUnits { sample, units },
            $from::StratumOfOne { sample } => $to::StratumOfOne { sample },
            $from::TooManyStrata { sample, units, strata } => $to::TooManyStrata { sample, units, strata },
            $from::ConstantSample { sample } => $to::ConstantSample { sample },
            $from::DriftingSeries { sample } => $to::DriftingSeries { sample },
            $from::DecidedByExtremes { value } => $to::DecidedByExtremes { value },
            $from::NoVariation { value } => $to::NoVariation { value },
            $from::DistanceNearZero { estimate } => $to::DistanceNearZero { estimate },
            $from::RestsOnOneUnit { sample } => $to::RestsOnOneUnit { sample },
            $($other)*
        }
    };
}

impl Format<Error> for RefusalV1 {
    fn write(refusal: &Error) -> Result<Self, Error> {
        Ok(convert_refusal!(*refusal, Error => RefusalV1,
            Error::QuantileTooExtreme { sample, quantile, units, .. } => RefusalV1::QuantileTooExtreme { sample, quantile, units },
            _ => return Err(refusal.clone()),
        ))
    }

    fn read(self) -> Result<Error, Error> {
        Ok(convert_refusal!(self, RefusalV1 => Error,
            RefusalV1::QuantileTooExtreme { sample, quantile, units } => quantile_too_extreme(sample, quantile, units),
        ))
    }
}

impl<C> ReplicatesV1<C> {
    fn new(own: &Replicated, companion: C) -> Self {
        let Replicated { estimate, dropped, tolerance, .. } = *own;
        let BcaTerms { acceleration, shortfall, degrees_of_freedom } = own.bca;
        let (values, shape) =
            (own.values.clone(), ShapeV1 { acceleration, shortfall, degrees_of_freedom });
        let (may_be_constant, refusal, block_lengths) = Default::default();
        ReplicatesV1 {
            estimate,
            values,
            dropped,
            tolerance,
            shape,
            may_be_constant,
            refusal,
            companion,
            block_lengths,
        }
    }

    fn replicated(&mut self) -> Result<Replicated, Error> {
        let (ReplicatesV1 { estimate, dropped, tolerance, .. }, count) =
            (&*self, self.values.len());
        let ShapeV1 { acceleration, shortfall, degrees_of_freedom } = self.shape;
        Error::require(count >= 2, "the number of replicates", count as f64, "at least 2")?;
        require_all(&self.values, f64::is_finite, "a replicate", "finite")?;
        require_all(&[*estimate], f64::is_finite, "the estimate", "finite")?;
        require_sizes(&[*tolerance], "the tolerance")?;
        Error::require(
            acceleration.abs() <= 1.0,
            "the acceleration",
            acceleration,
            "from -1 to 1",
        )?;
        Error::require(
            (1.0..=3.0).contains(&shortfall),
            "the shortfall",
            shortfall,
            "from 1 to 3",
        )?;
        let in_range = (1.0..=1e12).contains(&degrees_of_freedom);
        Error::require(in_range, "the degrees of freedom", degrees_of_freedom, "from 1 to 1e12")?;
        let bca = BcaTerms { acceleration, shortfall, degrees_of_freedom };
        let (estimate, dropped, tolerance) = (*estimate, *dropped, *tolerance);
        Ok(Replicated {
            estimate,
            values: std::mem::take(&mut self.values),
            dropped,
            tolerance,
            bca,
        })
    }
}

impl Format<Replicates> for ReplicatesV1<CompanionV1> {
    fn write(boot: &Replicates) -> Result<Self, Error> {
        let companion = match (&boot.pivots, &boot.denominator) {
            (&Some(Pivots { standard_error, ref values, expand }), Some(own)) => {
                let (pivots, denominator) =
                    (extended(values), ReplicatesV1::new(own, NoCompanionV1::None));
                CompanionV1::StudentizedRatio { standard_error, pivots, expand, denominator }
            }
            (&Some(Pivots { standard_error, ref values, expand }), None) => {
                CompanionV1::Studentized { standard_error, pivots: extended(values), expand }
            }
            (_, Some(own)) => {
                CompanionV1::Denominator(Versioned::V1(ReplicatesV1::new(own, NoCompanionV1::None)))
            }
            _ => CompanionV1::None,
        };
        Ok(ReplicatesV1 {
            may_be_constant: boot.may_be_constant,
            refusal: boot.refusal.as_ref().map(RefusalV1::write).transpose()?,
            block_lengths: boot.block_lengths.clone(),
            ..ReplicatesV1::new(&boot.own, companion)
        })
    }

    fn read(mut self) -> Result<Replicates, Error> {
        let own = self.replicated()?;
        let read_pivots = |standard_error, pivots: Vec<Extended>, expand| {
            require_sizes(&[standard_error], "the standard error")?;
            Error::require_length("the number of pivots", own.values.len(), pivots.len())?;
            Ok::<_, Error>(Some(Pivots { standard_error, values: unextended(pivots), expand }))
        };
        let (denominator, pivots) = match self.companion {
            CompanionV1::None => (None, None),
            CompanionV1::Denominator(Versioned::V1(mut stored)) => {
                (Some(stored.replicated()?), None)
            }
            CompanionV1::Studentized { standard_error, pivots, expand } => {
                (None, read_pivots(standard_error, pivots, expand)?)
            }
            CompanionV1::StudentizedRatio { standard_error, pivots, expand, mut denominator } => {
                (Some(denominator.replicated()?), read_pivots(standard_error, pivots, expand)?)
            }
        };
        let ReplicatesV1 { may_be_constant, block_lengths, .. } = self;
        let refusal = self.refusal.map(RefusalV1::read).transpose()?;
        Ok(Replicates {
            own,
            may_be_constant,
            refusal,
            safeguards: Safeguards::NONE,
            denominator,
            pivots,
            block_lengths,
        })
    }
}
