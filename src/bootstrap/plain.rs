//! The plain path: the plan's own code on real resamples.

use super::scheme::Model;
use crate::data::kinds::Samples;
use crate::design::resampled_rows::RowDrawer;
use crate::kernel::sampler::Drawn;
use crate::plan::{builder::Plan, direct::Recorder};
use crate::random::stream::Stream;

/// Hides the types of the data and the estimator.
pub(super) trait Resamples: Sync {
    /// Records `len` resamples.
    fn resample(
        &self,
        drawers: &[RowDrawer],
        rng: &mut Stream,
        len: usize,
        recorder: Recorder,
    ) -> Drawn;

    /// Records `len` data sets. In the ith, `sample` is cut down to the rows that `keep(i, rows)` writes.
    fn subsets(
        &self,
        sample: usize,
        keep: &dyn Fn(usize, &mut Vec<u32>),
        len: usize,
        recorder: Recorder,
    ) -> Drawn;
}

pub(super) struct Typed<'a, D: ToOwned + ?Sized> {
    pub data: &'a D,
    pub plan: &'a Plan<'a, D>,
    pub model: Option<&'a Model<'a, D>>,
}

impl<D: Samples + ?Sized> Resamples for Typed<'_, D> {
    fn resample(
        &self,
        drawers: &[RowDrawer],
        rng: &mut Stream,
        len: usize,
        recorder: Recorder,
    ) -> Drawn {
        if let Some(simulate) = self.model {
            return recorder
                .record_each(self.plan, self.data, len, |_, out| simulate(self.data, rng, out));
        }
        let mut buffers: Vec<_> = drawers.iter().map(|_| Default::default()).collect();
        recorder.record_each(self.plan, self.data, len, |done, out| {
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
        len: usize,
        recorder: Recorder,
    ) -> Drawn {
        let mut rows = Vec::new();
        recorder.record_each(self.plan, self.data, len, |number, out| {
            keep(number, &mut rows);
            self.data.gather(sample, &rows, 0, rows.len(), out);
        })
    }
}
