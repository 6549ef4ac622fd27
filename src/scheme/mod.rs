//! The structure of the data that resampling must respect: clusters, strata and runs in time.

mod block_length;
mod keys;
mod memory;
mod rows;

pub(crate) use block_length::automatic_block_length;
pub use keys::Keys;
pub(crate) use memory::lagged_products;
pub(crate) use rows::RowDrawer;

use crate::Error;
use crate::plan::{Resampling, Units};

/// Circular blocks of `length` rows. The jackknife leaves out blocks that do not overlap.
pub(crate) fn blocks(rows: usize, length: usize) -> Result<Resampling, Error> {
    if length == 0 || length >= rows {
        return Err(Error::InvalidBlockLength { length, rows });
    }
    let count = rows / length;
    let mut block_of = Vec::with_capacity(rows);
    for block in 0..count as u64 {
        block_of.resize(((block + 1) * rows as u64 / count as u64) as usize, block as u32);
    }
    let units = Units { unit_of: Some(block_of), rows, ..Units::independent(count) };
    Ok(Resampling { units, block: Some(length) })
}
