//! The resampling scheme that a user chose, and the units that it gives each sample.

use super::interval::evidence::Study;
use crate::design::units::{Resampling, Units};
use crate::design::{blocks::circular_blocks, keys::Keys};
use crate::error::Error;
use crate::random::stream::Stream;

pub(crate) type Model<'a, D> =
    dyn Fn(&D, &mut Stream, &mut <D as ToOwned>::Owned) + Send + Sync + 'a;

pub(super) enum Scheme<'a, D: ToOwned + ?Sized> {
    Units(Keys),
    Blocks(usize),
    /// Each sample's series, as the user named it.
    AutomaticBlocks(Vec<Vec<f64>>),
    Parametric(Box<Model<'a, D>>),
    Unfit(Error),
}

impl<D: ToOwned + ?Sized> Scheme<'_, D> {
    /// Takes up a scheme that combines with no other.
    pub fn settle_on(&mut self, scheme: Self) {
        let is_free = matches!(self, Scheme::Units(keys) if keys.is_empty());
        *self = if is_free { scheme } else { Scheme::Unfit(Error::IncompatibleSchemes) };
    }

    pub fn add_keys(&mut self, add: impl FnOnce(&mut Keys)) {
        match self {
            Scheme::Units(keys) => add(keys),
            _ => *self = Scheme::Unfit(Error::IncompatibleSchemes),
        }
    }

    /// A sample's units, if they are clusters.
    pub fn clusters(&self, sample: usize, sizes: &[usize]) -> Result<Option<Units>, Error> {
        let Scheme::Units(keys) = self else { return Ok(None) };
        Ok(Some(keys.resamplings(sizes)?.swap_remove(sample).units)
            .filter(|units| units.is_clustered))
    }

    pub fn resamplings(&self, study: Study, sizes: &[usize]) -> Result<Vec<Resampling>, Error> {
        match self {
            Scheme::Units(keys) => keys.resamplings(sizes),
            Scheme::Blocks(length) => {
                sizes.iter().map(|&rows| circular_blocks(rows, *length)).collect()
            }
            Scheme::AutomaticBlocks(_) => {
                (0..sizes.len()).map(|s| circular_blocks(sizes[s], study.block_length(s))).collect()
            }
            Scheme::Parametric(_) => Keys::default().resamplings(sizes),
            Scheme::Unfit(error) => Err(error.clone()),
        }
    }
}
