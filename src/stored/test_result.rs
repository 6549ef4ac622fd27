//! The stored form of a test's result.

use serde::{Deserialize, Serialize};

use super::number::{Extended, extended, unextended};
use super::versions::{Format, Versioned, require_all, require_sizes, same_variants, stored_as};
use crate::hypothesis::distribution::{Distribution, Extreme, Origin};
use crate::hypothesis::result::TestResult;
use crate::{alternative::Alternative, error::Error};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct TestResultV1 {
    observed: Extended,
    p_value: f64,
    alternative: AlternativeV1,
    null: String,
    distribution: DistributionV1,
    tolerance: f64,
    is_studentized: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum AlternativeV1 {
    TwoSided,
    Greater,
    Less,
    FartherFrom(f64),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct DistributionV1 {
    values: Vec<Extended>,
    weights: Option<Vec<f64>>,
    origin: OriginV1,
    dropped: usize,
    run: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum OriginV1 {
    Simulated,
    Enumerated,
    Computed,
}

same_variants!(Alternative, AlternativeV1: TwoSided, Greater, Less, FartherFrom(centre));
same_variants!(Origin, OriginV1: Simulated, Enumerated, Computed);

stored_as!(TestResult, Versioned<TestResultV1>);
impl Format<TestResult> for TestResultV1 {
    fn write(test: &TestResult) -> Result<Self, Error> {
        let Distribution { ref values, ref weights, origin, dropped, run } = test.distribution;
        let (values, weights) = (extended(values), weights.clone());
        Ok(TestResultV1 {
            observed: Extended(test.extreme.observed),
            p_value: test.p_value,
            alternative: test.extreme.alternative.into(),
            null: test.null.clone(),
            distribution: DistributionV1 { values, weights, origin: origin.into(), dropped, run },
            tolerance: test.extreme.tolerance,
            is_studentized: test.is_studentized,
        })
    }

    fn read(self) -> Result<TestResult, Error> {
        let TestResultV1 { p_value, null, tolerance, is_studentized, .. } = self;
        let DistributionV1 { values, weights, origin, dropped, run } = self.distribution;
        let expected = "above 0 and at most 1";
        Error::require(p_value > 0.0 && p_value <= 1.0, "a p-value", p_value, expected)?;
        require_sizes(&[tolerance], "the tolerance")?;
        if let AlternativeV1::FartherFrom(centre) = self.alternative {
            Error::require(centre.is_finite(), "the centre of `FartherFrom`", centre, "finite")?;
        }
        Error::require(!values.is_empty(), "the number of null values", 0.0, "at least 1")?;
        if let Some(weights) = &weights {
            Error::require_length("the number of weights", values.len(), weights.len())?;
            require_sizes(weights, "a weight")?;
            let is_positive = |total: f64| total > 0.0 && total.is_finite();
            require_all(
                &[weights.iter().sum()],
                is_positive,
                "the total weight",
                "positive and finite",
            )?;
        }
        let extreme =
            Extreme { observed: self.observed.0, alternative: self.alternative.into(), tolerance };
        let distribution = Distribution {
            values: unextended(values),
            weights,
            origin: origin.into(),
            dropped,
            run,
        };
        Ok(TestResult { extreme, null, p_value, distribution, is_studentized })
    }
}
