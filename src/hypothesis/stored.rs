//! The stored format of [`TestResult`].

use serde::{Deserialize, Serialize};

use super::result::{Distribution, Origin, TestResult};
use crate::stored::{all_extended, extended, require_all, stored};
use crate::{Alternative, Error};

#[derive(Serialize, Deserialize)]
#[serde(remote = "TestResult", deny_unknown_fields)]
struct TestResultV1 {
    #[serde(with = "extended")]
    observed: f64,
    p_value: f64,
    #[serde(with = "AlternativeV1")]
    alternative: Alternative,
    null: String,
    #[serde(with = "DistributionV1")]
    distribution: Distribution,
    tolerance: f64,
    is_studentized: bool,
}
stored!(TestResult, "TestResultV1", check);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Alternative", rename_all = "snake_case")]
enum AlternativeV1 {
    TwoSided,
    Greater,
    Less,
    FartherFrom(f64),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Distribution", deny_unknown_fields)]
struct DistributionV1 {
    #[serde(with = "all_extended")]
    values: Vec<f64>,
    weights: Option<Vec<f64>>,
    #[serde(with = "OriginV1")]
    origin: Origin,
    dropped: usize,
    run: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Origin", rename_all = "snake_case")]
enum OriginV1 {
    Simulated,
    Enumerated,
    Computed,
}

fn check(test: &TestResult) -> Result<(), Error> {
    let p_value = test.p_value;
    Error::require(p_value > 0.0 && p_value <= 1.0, "a p-value", p_value, "above 0 and at most 1")?;
    let is_size = |value: f64| value >= 0.0 && value.is_finite();
    require_all(&[test.tolerance], is_size, "the tolerance", "finite and at least 0")?;
    if let Alternative::FartherFrom(centre) = test.alternative {
        Error::require(centre.is_finite(), "the centre of `FartherFrom`", centre, "finite")?;
    }
    let Distribution { values, weights, .. } = &test.distribution;
    Error::require(!values.is_empty(), "the number of null values", 0.0, "at least 1")?;
    if let Some(weights) = weights {
        Error::require_length("the number of weights", values.len(), weights.len())?;
        require_all(weights, is_size, "a weight", "finite and at least 0")?;
        let total = weights.iter().sum();
        Error::require(
            total > 0.0 && is_size(total),
            "the total weight",
            total,
            "positive and finite",
        )?;
    }
    Ok(())
}
