//! What all stored values share, and the format of the small ones.
//!
//! Each stored type has a mirror here or in its module's `stored.rs`. The mirror *is* format 1: a
//! change to it needs a new version and a migration from this one.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Count, Error, Interval, PowerEstimate};

/// Stores a type by its mirror, under the format's version, and checks it when read.
macro_rules! stored {
    ($name:ty, $mirror:literal, $check:expr) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                #[derive(serde::Serialize)]
                enum Format<'a> {
                    #[serde(rename = "v1", with = $mirror)]
                    V1(&'a $name),
                }
                Format::V1(self).serialize(serializer)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                #[derive(serde::Deserialize)]
                enum Format {
                    #[serde(rename = "v1", with = $mirror)]
                    V1($name),
                }
                let Format::V1(value) = Format::deserialize(deserializer)?;
                let check: fn(&$name) -> Result<(), $crate::Error> = $check;
                check(&value).map_err(serde::de::Error::custom)?;
                Ok(value)
            }
        }
    };
}
pub(crate) use stored;

/// Checks that every value passes `holds`.
pub(crate) fn require_all(
    values: &[f64],
    holds: impl Fn(f64) -> bool,
    name: &'static str,
    expected: &'static str,
) -> Result<(), Error> {
    values
        .iter()
        .try_for_each(|&value| Error::require(holds(value), name, value, expected).map(drop))
}

/// A number that may be infinite. JSON has no such numbers, so text formats get a word.
#[derive(Clone, Copy)]
pub(crate) struct Extended(f64);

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

/// For `#[serde(with)]` on an `f64` that may be infinite.
pub(crate) mod extended {
    use super::*;

    pub fn serialize<S: Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
        Extended(*value).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
        Extended::deserialize(deserializer).map(|number| number.0)
    }
}

/// The same for a vector or an array of them.
pub(crate) mod all_extended {
    use super::*;

    pub fn serialize<S: Serializer>(values: &[f64], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(values.iter().copied().map(Extended))
    }

    pub fn deserialize<'de, D: Deserializer<'de>, T: TryFrom<Vec<f64>>>(
        deserializer: D,
    ) -> Result<T, D::Error> {
        let values: Vec<f64> =
            Vec::<Extended>::deserialize(deserializer)?.iter().map(|number| number.0).collect();
        T::try_from(values)
            .map_err(|_| serde::de::Error::custom("a stored list has the wrong length"))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Count", deny_unknown_fields)]
struct CountV1 {
    successes: u64,
    trials: u64,
}
stored!(Count, "CountV1", |count| Count::new(count.successes, count.trials).map(drop));

#[derive(Serialize, Deserialize)]
#[serde(remote = "Interval", deny_unknown_fields)]
struct IntervalV1 {
    #[serde(with = "extended")]
    low: f64,
    #[serde(with = "extended")]
    high: f64,
    level: f64,
    #[serde(with = "all_extended")]
    monte_carlo_error: [f64; 2],
}
stored!(Interval, "IntervalV1", |interval| {
    Error::require_level(interval.level)?;
    require_all(&[interval.low, interval.high], f64::is_finite, "an end of an interval", "finite")?;
    Error::require(
        interval.low <= interval.high,
        "the lower end",
        interval.low,
        "at most the upper end",
    )?;
    require_all(
        &interval.monte_carlo_error,
        |error| error >= 0.0,
        "a Monte Carlo error",
        "at least 0",
    )
});

#[derive(Serialize, Deserialize)]
#[serde(remote = "PowerEstimate", deny_unknown_fields)]
struct PowerEstimateV1 {
    significance: f64,
    studies: usize,
    rejections: usize,
}
stored!(PowerEstimate, "PowerEstimateV1", |estimate| {
    crate::Power::new(estimate.significance).studies(estimate.studies).settings()?;
    let PowerEstimate { rejections, studies, .. } = *estimate;
    Error::require(
        rejections <= studies,
        "the rejections",
        rejections as f64,
        "at most the studies",
    )
    .map(drop)
});
