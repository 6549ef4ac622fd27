//! The stored format of [`Buckets`].
//!
//! The hash and the places of a sum's digits are part of the format. A change to either needs a
//! new version.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::data::buckets::log::{BUCKETS, Buckets};
use crate::data::buckets::sum::Sum;
use crate::error::Error;

#[derive(Serialize, Deserialize)]
enum Format {
    #[serde(rename = "v2")]
    V2(BucketsV2),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct BucketsV2 {
    salt: String,
    loaded: bool,
    buckets: usize,
    columns: usize,
    /// The number, row count and sums of each bucket that is not empty.
    totals: Vec<(u64, u64, Vec<SumV2>)>,
}

/// A sum is text, since many formats have no 128-bit integers and many readers of JSON round
/// 64-bit ones. It is the top place and then the digits, without zeros at the end: `"17:250"`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
struct SumV2(u8, [i128; 3]);

impl From<SumV2> for String {
    fn from(SumV2(top, [high, middle, low]): SumV2) -> String {
        format!("{top}:{high}:{middle}:{low}").trim_end_matches(":0").to_owned()
    }
}

impl TryFrom<String> for SumV2 {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let malformed = |_| format!("a stored sum is not a place and up to three digits: {text:?}");
        let mut fields = text.splitn(4, ':');
        let top = fields.next().unwrap_or_default().parse().map_err(malformed)?;
        let mut digits = [0; 3];
        for (digit, field) in digits.iter_mut().zip(fields) {
            *digit = field.parse().map_err(malformed)?;
        }
        Ok(SumV2(top, digits))
    }
}

impl<const K: usize> From<&Buckets<K>> for BucketsV2 {
    fn from(buckets: &Buckets<K>) -> Self {
        let totals = buckets.filled().map(|(bucket, rows, sums)| {
            (bucket as u64, rows, sums.iter().map(|sum| SumV2(sum.top, sum.digits)).collect())
        });
        BucketsV2 {
            salt: buckets.salt().to_owned(),
            loaded: buckets.is_loaded(),
            buckets: BUCKETS,
            columns: K,
            totals: totals.collect(),
        }
    }
}

impl<const K: usize> TryFrom<BucketsV2> for Buckets<K> {
    type Error = Error;

    fn try_from(stored: BucketsV2) -> Result<Self, Error> {
        Error::require_length("the number of buckets", BUCKETS, stored.buckets)?;
        Error::require_length("the number of columns", K, stored.columns)?;
        let filled = stored.totals.into_iter().map(|(bucket, rows, sums)| {
            Error::require_length("the number of sums in a bucket", K, sums.len())?;
            Ok((bucket, rows, std::array::from_fn(|k| Sum { top: sums[k].0, digits: sums[k].1 })))
        });
        Buckets::from_parts(&stored.salt, stored.loaded, filled.collect::<Result<_, Error>>()?)
    }
}

impl<const K: usize> Serialize for Buckets<K> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Format::V2(self.into()).serialize(serializer)
    }
}

impl<'de, const K: usize> Deserialize<'de> for Buckets<K> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Format::V2(stored) = Format::deserialize(deserializer)?;
        stored.try_into().map_err(de::Error::custom)
    }
}
