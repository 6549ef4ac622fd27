//! The plain path: the plan's own code on real resamples.

use crate::bootstrap::scheme::Model;
use crate::data::kinds::Samples;
use crate::design::resampled_rows::{DrawerState, RowDrawer};
use crate::engine::progress::Ticker;
use crate::kernel::sampler::Drawn;
use crate::plan::{builder::Plan, direct::Recorder};
use crate::random::stream::Stream;

/// Writes the rows that a data set keeps of a sample, if not all: `(data set, sample, rows)`.
pub(crate) type Keep<'a> = dyn Fn(usize, usize, &mut Vec<u32>) -> bool + 'a;

/// Hides the types of the data and the estimator.
pub(crate) trait Resamples: Sync {
    /// Records `len` resamples.
    fn resample(
        &self,
        drawers: &[RowDrawer],
        rng: &mut Stream,
        len: usize,
        recorder: Recorder,
        ticker: &mut Ticker,
    ) -> Drawn;

    /// Records `len` data sets that lack some of the rows.
    fn subsets(&self, keep: &Keep, len: usize, recorder: Recorder, ticker: &mut Ticker) -> Drawn;
}

pub(crate) struct Typed<'a, D: ToOwned + ?Sized> {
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
        ticker: &mut Ticker,
    ) -> Drawn {
        let Typed { data, plan, model } = *self;
        if let Some(simulate) = model {
            return recorder
                .record_each(plan, data, len, ticker, |_, out| simulate(data, rng, out));
        }
        let mut states: Vec<_> =
            drawers.iter().map(|drawer| DrawerState::new(drawer.scheme, rng)).collect();
        recorder.record_each(plan, data, len, ticker, |done, out| {
            for (sample, (drawer, state)) in drawers.iter().zip(&mut states).enumerate() {
                let are_independent = drawer.scheme.units.unit_of.is_none();
                if !(are_independent && data.redraw(sample, rng, out)) {
                    data.gather(sample, drawer.draw(rng, state, len - 1 - done), out);
                }
            }
        })
    }

    fn subsets(&self, keep: &Keep, len: usize, recorder: Recorder, ticker: &mut Ticker) -> Drawn {
        let (mut rows, sizes) = (Vec::new(), self.data.sizes());
        let mut is_cut = vec![false; sizes.len()];
        recorder.record_each(self.plan, self.data, len, ticker, |number, out| {
            for (sample, is_cut) in is_cut.iter_mut().enumerate() {
                let was_cut = std::mem::replace(is_cut, keep(number, sample, &mut rows));
                if was_cut && !*is_cut {
                    rows.extend(0..sizes[sample] as u32);
                }
                if was_cut || *is_cut {
                    self.data.gather(sample, &rows, out);
                }
            }
        })
    }
}
