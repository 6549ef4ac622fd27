//! The stored format of a posterior and of its predictive distribution.

use serde::{Deserialize, Serialize};

use super::{BetaBinomial, Predictive};
use crate::stored::stored;

#[derive(Serialize, Deserialize)]
#[serde(remote = "BetaBinomial", deny_unknown_fields)]
struct BetaBinomialV1 {
    prior_alpha: f64,
    prior_beta: f64,
    #[serde(with = "narrow")]
    successes: u128,
    #[serde(with = "narrow")]
    failures: u128,
}
stored!(BetaBinomial, "BetaBinomialV1", |posterior| {
    BetaBinomial::new(posterior.prior_alpha, posterior.prior_beta).map(drop)
});

/// Stores a count as `u64`, since many formats, and serde's own flattening, have no `u128`.
mod narrow {
    use serde::{Deserialize, Deserializer, Serializer, ser::Error};

    pub fn serialize<S: Serializer>(count: &u128, serializer: S) -> Result<S::Ok, S::Error> {
        let count = u64::try_from(*count).map_err(|_| S::Error::custom("a count is past 2^64"))?;
        serializer.serialize_u64(count)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u128, D::Error> {
        u64::deserialize(deserializer).map(u128::from)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Predictive", deny_unknown_fields)]
struct PredictiveV1 {
    posterior: BetaBinomial,
    trials: u64,
}
stored!(Predictive, "PredictiveV1", |future| future.posterior.predictive(future.trials).map(drop));
