//! The resampling scheme that a user chose, and the units that it gives each sample.

use crate::design::units::{Resampling, Units};
use crate::design::{blocks::circular_blocks, keys::Keys};
use crate::error::Error;
use crate::random::stream::Stream;

pub(super) type Model<'a, D> = dyn Fn(&D, &mut Stream, &mut <D as ToOwned>::Owned) + Sync + 'a;

pub(super) enum Scheme<'a, D: ToOwned + ?Sized> {
    Units(Keys),
    /// The block length of each sample.
    Blocks(Result<Vec<usize>, Error>),
    Parametric(Box<Model<'a, D>>),
}

impl<D: ToOwned + ?Sized> Scheme<'_, D> {
    pub fn resampling(&self, sample: usize, rows: usize) -> Result<Resampling, Error> {
        let units = match self {
            Scheme::Units(keys) => keys.units(sample, rows)?,
            Scheme::Blocks(lengths) => {
                return circular_blocks(rows, lengths.as_ref().map_err(Error::clone)?[sample]);
            }
            Scheme::Parametric(_) => Units::independent(rows),
        };
        Ok(Resampling { units, block: None })
    }
}
