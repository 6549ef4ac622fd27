//! The plain path: the plan's own code on real data sets from the null model.

use crate::data::kinds::Data;
use crate::error::Error;
use crate::kernel::sampler::Drawn;
use crate::null::model::NullModel;
use crate::plan::{builder::Plan, columns::Source, direct::Recorder};
use crate::random::stream::Stream;

/// Takes one outcome and its weight.
type VisitOutcome<'a> = dyn FnMut(&dyn Source, f64) -> Result<(), Error> + 'a;

/// Hides the types of the data, the null model and the statistic.
pub(super) trait Outcomes: Sync {
    /// Records `len` simulated data sets.
    fn simulate(&self, rng: &mut Stream, len: usize, recorder: Recorder) -> Drawn;

    /// Visits each outcome, until a visit fails.
    fn enumerate(&self, visit: &mut VisitOutcome) -> Result<(), Error>;
}

impl<D: Data + ?Sized, N: NullModel<D>> Outcomes for (&D, &N, &Plan<'_, D>) {
    fn simulate(&self, rng: &mut Stream, len: usize, recorder: Recorder) -> Drawn {
        let (data, null, plan) = *self;
        recorder.record_each(plan, data, len, |_, out| null.simulate(data, rng, out))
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
}

/// The observed data as sample 0, and the same with every row flipped as sample 1.
pub(super) struct WithFlipped<S>(pub [S; 2]);

impl<S: Source> Source for WithFlipped<S> {
    fn rows(&self, sample: usize) -> usize {
        self.0[sample].rows(0)
    }

    fn read(&self, column: usize, sample: usize, start: usize, out: &mut [f64]) {
        self.0[sample].read(column, 0, start, out);
    }

    fn call(&self, routine: usize, sample: usize, out: &mut Vec<f64>) {
        self.0[sample].call(routine, 0, out);
    }
}
