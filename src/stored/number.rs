//! Numbers as every format can hold them.

use std::fmt;

use serde::de::{Error, MapAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A number that may be infinite. JSON has no such numbers, so text formats get a word.
#[derive(Clone, Copy)]
pub(crate) struct Extended(pub f64);

/// Reads a number from a format that describes itself.
struct Readable;

/// With its `arbitrary_precision` feature, which any crate in a build can turn on, serde_json
/// presents a number as a map from this key to the digits.
const JSON_NUMBER: &str = "$serde_json::private::Number";

impl<'de> Visitor<'de> for Readable {
    type Value = f64;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number, \"inf\" or \"-inf\"")
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<f64, E> {
        Ok(value)
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<f64, E> {
        Ok(value as f64)
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<f64, E> {
        Ok(value as f64)
    }

    fn visit_i128<E: Error>(self, value: i128) -> Result<f64, E> {
        Ok(value as f64)
    }

    fn visit_u128<E: Error>(self, value: u128) -> Result<f64, E> {
        Ok(value as f64)
    }

    fn visit_str<E: Error>(self, word: &str) -> Result<f64, E> {
        match word {
            "inf" => Ok(f64::INFINITY),
            "-inf" => Ok(f64::NEG_INFINITY),
            _ => Err(E::invalid_value(Unexpected::Str(word), &self)),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<f64, A::Error> {
        if map.next_key::<String>()?.is_none_or(|key| key != JSON_NUMBER) {
            return Err(Error::invalid_type(Unexpected::Map, &self));
        }
        let digits: String = map.next_value()?;
        let value = digits.parse().ok().filter(|value: &f64| value.is_finite());
        value.ok_or_else(|| Error::invalid_value(Unexpected::Other(&digits), &self))
    }
}

impl Serialize for Extended {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.is_finite() || !serializer.is_human_readable() {
            return serializer.serialize_f64(self.0);
        }
        serializer.serialize_str(if self.0 > 0.0 { "inf" } else { "-inf" })
    }
}

impl<'de> Deserialize<'de> for Extended {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = if deserializer.is_human_readable() {
            deserializer.deserialize_any(Readable)?
        } else {
            f64::deserialize(deserializer)?
        };
        if value.is_nan() {
            Err(Error::custom("a stored number is NaN"))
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
