//! The stored format of a [`Tally`]: its distinct rows, each with its count.

use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use crate::data::tally::Tally;

#[derive(Serialize, Deserialize)]
enum StoredTally<T> {
    #[serde(rename = "v2")]
    V2(Vec<(T, u64)>),
}

impl<T: Serialize + PartialOrd> Serialize for Tally<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // JSON would write NaN as `null`, which could not be read back.
        if self.iter().any(|(row, _)| row.partial_cmp(row).is_none()) {
            return Err(ser::Error::custom("a tally that holds NaN cannot be stored"));
        }
        StoredTally::V2(self.iter().collect()).serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de> + Clone + PartialOrd> Deserialize<'de> for Tally<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let StoredTally::V2(counted) = StoredTally::deserialize(deserializer)?;
        Ok(Tally::new(counted))
    }
}
