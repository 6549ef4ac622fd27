//! The plain path: the estimator's own code on real resamples.

use std::borrow::Borrow;

use super::Model;
use crate::data::Samples;
use crate::plan::{Formula, Part, Recipe, Seal};
use crate::scheme::RowDrawer;
use crate::{Error, Estimator, Stream};

/// One series of replicates: an output's value, or its companion.
#[derive(Clone, Copy)]
pub(super) struct Track {
    pub output: usize,
    pub is_companion: bool,
}

impl Track {
    #[inline]
    pub fn of(self, parts: &[Part]) -> f64 {
        if self.is_companion { parts[self.output].companion } else { parts[self.output].value }
    }

    pub fn formula<'a>(self, recipe: &Recipe<'a>) -> Option<Formula<'a>> {
        let slot = recipe.slot(self.output);
        if self.is_companion { slot.companion.clone() } else { slot.value.clone() }
    }
}

/// Hides the types of the data and the estimator. Both methods fill a chunk with the tracks.
pub(super) trait Plain: Sync {
    fn resample(
        &self,
        drawers: &[RowDrawer],
        rng: &mut Stream,
        tracks: &[Track],
        chunk: &mut [f64],
    ) -> Result<(), Error>;

    /// For replicate i, `sample` is cut down to the rows that `keep(i, rows)` writes.
    fn subsets(
        &self,
        sample: usize,
        keep: &dyn Fn(usize, &mut Vec<u32>),
        tracks: &[Track],
        chunk: &mut [f64],
    ) -> Result<(), Error>;
}

pub(super) struct Typed<'a, D: ToOwned + ?Sized, E> {
    pub data: &'a D,
    pub estimator: &'a E,
    pub model: Option<&'a Model<'a, D>>,
}

impl<D: Samples + ?Sized, E: Estimator<D>> Typed<'_, D, E> {
    fn fill(
        &self,
        tracks: &[Track],
        chunk: &mut [f64],
        mut refill: impl FnMut(usize, &mut D::Owned),
    ) -> Result<(), Error> {
        let (len, outputs) = (chunk.len() / tracks.len(), tracks[tracks.len() - 1].output + 1);
        let (mut out, mut parts) = (self.data.to_owned(), Vec::new());
        for replicate in 0..len {
            refill(replicate, &mut out);
            parts.clear();
            self.estimator.push_parts(out.borrow(), &mut parts, Seal);
            Error::require_length("the number of values of the statistic", outputs, parts.len())?;
            tracks
                .iter()
                .enumerate()
                .for_each(|(t, track)| chunk[t * len + replicate] = track.of(&parts));
        }
        Ok(())
    }
}

impl<D: Samples + ?Sized, E: Estimator<D>> Plain for Typed<'_, D, E> {
    fn resample(
        &self,
        drawers: &[RowDrawer],
        rng: &mut Stream,
        tracks: &[Track],
        chunk: &mut [f64],
    ) -> Result<(), Error> {
        if let Some(simulate) = self.model {
            return self.fill(tracks, chunk, |_, out| simulate(self.data, rng, out));
        }
        let len = chunk.len() / tracks.len();
        let mut buffers: Vec<_> = drawers.iter().map(|_| Default::default()).collect();
        self.fill(tracks, chunk, |done, out| {
            for (sample, (drawer, buffers)) in drawers.iter().zip(&mut buffers).enumerate() {
                drawer.draw(rng, buffers, len - 1 - done, D::PART, |rows, start, len| {
                    self.data.gather(sample, rows, start, len, out)
                });
            }
        })
    }

    fn subsets(
        &self,
        sample: usize,
        keep: &dyn Fn(usize, &mut Vec<u32>),
        tracks: &[Track],
        chunk: &mut [f64],
    ) -> Result<(), Error> {
        let mut rows = Vec::new();
        self.fill(tracks, chunk, |replicate, out| {
            keep(replicate, &mut rows);
            self.data.gather(sample, &rows, 0, rows.len(), out);
        })
    }
}
