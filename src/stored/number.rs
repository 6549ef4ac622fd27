//! Numbers as every format can hold them.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A number that may be infinite. JSON has no such numbers, so text formats get a word.
#[derive(Clone, Copy)]
pub(crate) struct Extended(pub f64);

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a number, \"inf\" or \"-inf\"")]
enum Readable {
    Finite(f64),
    Infinite(Infinity),
}

#[derive(Serialize, Deserialize)]
enum Infinity {
    #[serde(rename = "inf")]
    Positive,
    #[serde(rename = "-inf")]
    Negative,
}

impl Serialize for Extended {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.is_finite() || !serializer.is_human_readable() {
            return serializer.serialize_f64(self.0);
        }
        if self.0 > 0.0 { Infinity::Positive } else { Infinity::Negative }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Extended {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = if deserializer.is_human_readable() {
            match Readable::deserialize(deserializer)? {
                Readable::Finite(value) => value,
                Readable::Infinite(Infinity::Positive) => f64::INFINITY,
                Readable::Infinite(Infinity::Negative) => f64::NEG_INFINITY,
            }
        } else {
            f64::deserialize(deserializer)?
        };
        if value.is_nan() {
            Err(serde::de::Error::custom("a stored number is NaN"))
        } else {
            Ok(Extended(value))
        }
    }
}

pub(crate) fn extended(values: &[f64]) -> Vec<Extended> {
    values.iter().copied().map(Extended).collect()
}

pub(crate) fn unextended(values: Vec<Extended>) -> Vec<f64> {
    values.into_iter().map(|number| number.0).collect()
}
