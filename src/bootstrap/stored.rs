//! The stored format of [`Replicates`].

use serde::{Deserialize, Serialize};

use super::jackknife::Shape;
use super::refusal::Refusal;
use super::replicates::{Companion, Replicates};
use crate::Error;
use crate::stored::{all_extended, require_all, stored};

#[derive(Serialize, Deserialize)]
#[serde(remote = "Replicates", deny_unknown_fields)]
struct ReplicatesV1 {
    estimate: f64,
    values: Vec<f64>,
    dropped: usize,
    tolerance: f64,
    #[serde(with = "ShapeV1")]
    shape: Shape,
    may_be_constant: bool,
    refusal: Option<Refusal>,
    #[serde(with = "CompanionV1")]
    companion: Companion,
    block_lengths: Vec<usize>,
}
stored!(Replicates, "ReplicatesV1", check);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Shape", deny_unknown_fields)]
struct ShapeV1 {
    acceleration: f64,
    shortfall: f64,
    degrees_of_freedom: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Companion", rename_all = "snake_case", deny_unknown_fields)]
enum CompanionV1 {
    None,
    Denominator(Box<Replicates>),
    Studentized {
        standard_error: f64,
        #[serde(with = "all_extended")]
        pivots: Vec<f64>,
        expand: bool,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Refusal", rename_all = "snake_case", deny_unknown_fields)]
enum RefusalV1 {
    TooFewUnits { sample: usize, units: usize },
    StratumOfOne { sample: usize },
    TooManyStrata { sample: usize, units: usize, strata: usize },
    QuantileTooExtreme { sample: usize, quantile: f64, units: usize },
    ConstantSample { sample: usize },
    DriftingSeries { sample: usize },
}

impl Serialize for Refusal {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        RefusalV1::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Refusal {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        RefusalV1::deserialize(deserializer)
    }
}

fn check(boot: &Replicates) -> Result<(), Error> {
    let count = boot.values.len();
    Error::require(count >= 2, "the number of replicates", count as f64, "at least 2")?;
    require_all(&boot.values, f64::is_finite, "a replicate", "finite")?;
    require_all(&[boot.estimate], f64::is_finite, "the estimate", "finite")?;
    let is_size = |value: f64| value >= 0.0 && value.is_finite();
    require_all(&[boot.tolerance], is_size, "the tolerance", "finite and at least 0")?;
    let Shape { acceleration, shortfall, degrees_of_freedom } = boot.shape;
    Error::require(acceleration.abs() <= 1.0, "the acceleration", acceleration, "from -1 to 1")?;
    Error::require((1.0..=3.0).contains(&shortfall), "the shortfall", shortfall, "from 1 to 3")?;
    let in_range = (1.0..=1e12).contains(&degrees_of_freedom);
    Error::require(in_range, "the degrees of freedom", degrees_of_freedom, "from 1 to 1e12")?;
    if let Companion::Studentized { standard_error, pivots, .. } = &boot.companion {
        require_all(&[*standard_error], is_size, "the standard error", "finite and at least 0")?;
        Error::require_length("the number of pivots", count, pivots.len())?;
    }
    Ok(())
}
