//! Takes buckets apart for storing, and checks the parts when they are put together again.

use super::log::{Buckets, LARGEST, require_bucket};
use super::sum::Sum;
use crate::error::Error;

/// The place of the largest float's first digit.
const HIGHEST_PLACE: u8 = 33;

impl<const K: usize> Buckets<K> {
    pub(crate) fn salt(&self) -> &str {
        &self.salt
    }

    pub(crate) fn is_loaded(&self) -> bool {
        self.seed.is_none()
    }

    /// Takes what [`Buckets::filled`] gave. It accepts only sums that stay within the bounds that
    /// `add` keeps, so that nothing can overflow later.
    pub(crate) fn from_parts(
        salt: &str,
        is_loaded: bool,
        filled: Vec<(u64, u64, [Sum; K])>,
    ) -> Result<Self, Error> {
        let mut buckets = Self::with_salt(salt);
        buckets.seed.take_if(|_| is_loaded);
        for (number, rows, sums) in filled {
            let bucket = require_bucket(number)?;
            let require =
                |holds, expected| Error::require(holds, "a bucket", number as f64, expected);
            require(buckets.counts[bucket] == 0, "a number that is stored once")?;
            buckets.rows = buckets.rows_with(rows)?;
            let is_possible = rows > 0 && sums.iter().all(|sum| could_be_of(sum, rows));
            require(is_possible, "one whose rows could give its sums")?;
            (buckets.counts[bucket], buckets.sums[bucket]) = (rows, sums);
        }
        Ok(buckets)
    }
}

fn could_be_of(sum: &Sum, rows: u64) -> bool {
    sum.top <= HIGHEST_PLACE
        && sum.digits.iter().all(|digit| digit.unsigned_abs() >> 64 < u128::from(rows))
        && sum.value().abs() <= rows as f64 * LARGEST
}
