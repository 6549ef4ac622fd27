//! The plain path: the plan's own code on real data sets from the null model.

use std::borrow::Borrow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::data::kinds::Data;
use crate::design::rearrangement::Rearrangement;
use crate::engine::progress::Ticker;
use crate::kernel::sampler::Drawn;
use crate::null::model::NullModel;
use crate::plan::{builder::Plan, columns::Source, direct::Recorder};
use crate::random::stream::Stream;
use crate::{error::Error, seal::Seal};

/// Takes one outcome and its weight.
type VisitOutcome<'a> = dyn FnMut(&dyn Source, f64) -> Result<(), Error> + 'a;

/// Takes the labels of one arrangement, and the data so arranged.
type VisitArranged<'a> = dyn FnMut(&[u32], &dyn Source) -> Result<(), Error> + 'a;

/// Hides the types of the data, the null model and the statistic.
pub(super) trait Outcomes: Sync {
    /// Records `len` simulated data sets.
    fn simulate(
        &self,
        rng: &mut Stream,
        len: usize,
        recorder: Recorder,
        ticker: &mut Ticker,
    ) -> Drawn;

    /// Visits each outcome that the model lists, until a visit fails.
    fn enumerate(&self, visit: &mut VisitOutcome) -> Result<(), Error>;

    /// Visits an arrangement each time that `next` changes the labels and returns true.
    fn arrange(
        &self,
        design: &Rearrangement,
        next: &mut dyn FnMut(&mut [u32]) -> bool,
        visit: &mut VisitArranged,
    ) -> Result<(), Error>;

    /// Records a simulated data set and then its mirror image. `None` if the model has no such
    /// thing, or the statistic cannot take it.
    fn mirror(&self, rng: &mut Stream, recorder: &mut Recorder) -> Option<Result<(), Error>>;
}

impl<D: Data + ?Sized> Outcomes for (&D, &dyn NullModel<D>, &Plan<'_, D>) {
    fn simulate(
        &self,
        rng: &mut Stream,
        len: usize,
        recorder: Recorder,
        ticker: &mut Ticker,
    ) -> Drawn {
        let (data, null, plan) = *self;
        recorder.record_each(plan, data, len, ticker, |_, out| {
            null.simulate_again(data, rng, out, Seal)
        })
    }

    fn enumerate(&self, visit: &mut VisitOutcome) -> Result<(), Error> {
        let ((data, null, plan), mut state) = (*self, Ok(()));
        null.enumerate(data, &mut |outcome, weight| {
            if state.is_ok() {
                state = visit(&(plan, outcome), weight);
            }
        });
        state
    }

    fn arrange(
        &self,
        design: &Rearrangement,
        next: &mut dyn FnMut(&mut [u32]) -> bool,
        visit: &mut VisitArranged,
    ) -> Result<(), Error> {
        let ((data, null, plan), mut labels) = (*self, design.first_labels());
        let mut out = data.to_owned();
        while let Some(units) = design.units().filter(|_| next(&mut labels)) {
            null.arrange(data, units, &labels, &mut out);
            visit(&labels, &(plan, out.borrow()))?;
        }
        Ok(())
    }

    fn mirror(&self, rng: &mut Stream, recorder: &mut Recorder) -> Option<Result<(), Error>> {
        let ((data, null, plan), mut out) = (*self, self.0.to_owned());
        null.simulate(data, rng, &mut out);
        let mirrored = null.mirrored(out.borrow(), Seal)?;
        let mut record = |data: &D::Owned| recorder.record(&(plan, data.borrow()));
        if let Err(error) = record(&out) {
            return Some(Err(error));
        }
        // No real outcome swaps the samples' sizes, so a closure has a right to fail on that.
        catch_unwind(AssertUnwindSafe(|| record(&mirrored))).ok()?.ok().map(Ok)
    }
}
