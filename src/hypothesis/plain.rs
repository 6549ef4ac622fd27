//! The plain path: the statistic's own code on real data sets from the null model.

use std::borrow::Borrow;

use crate::data::Data;
use crate::estimator::Values;
use crate::{Error, NullModel, Stream, TestStatistic};

/// Takes the statistic and the weight of one outcome.
type Visit<'a> = dyn FnMut(&[f64], f64) -> Result<(), Error> + 'a;

/// Hides the types of the data, the null model and the statistic.
pub(super) trait Plain: Sync {
    /// Fills a chunk with `len` replicates of each output.
    fn simulate(&self, rng: &mut Stream, len: usize, chunk: &mut [f64]) -> Result<(), Error>;

    /// Visits each outcome, until a visit fails.
    fn enumerate(&self, visit: &mut Visit) -> Result<(), Error>;
}

impl<D: Data + ?Sized, N: NullModel<D>, S: TestStatistic<D>> Plain for (&D, &N, &S) {
    fn simulate(&self, rng: &mut Stream, len: usize, chunk: &mut [f64]) -> Result<(), Error> {
        let (data, null, statistic) = *self;
        let (mut out, outputs) = (data.to_owned(), chunk.len() / len);
        for replicate in 0..len {
            null.simulate(data, rng, &mut out);
            let output = statistic.evaluate(out.borrow());
            Error::require_length(
                "the number of values of the statistic",
                outputs,
                output.values().len(),
            )?;
            output
                .values()
                .iter()
                .enumerate()
                .for_each(|(i, &value)| chunk[i * len + replicate] = value);
        }
        Ok(())
    }

    fn enumerate(&self, visit: &mut Visit) -> Result<(), Error> {
        let (data, null, statistic) = *self;
        let mut state = Ok(());
        null.enumerate(data, &mut |outcome, weight| {
            if state.is_ok() {
                state = visit(statistic.evaluate(outcome).values(), weight);
            }
        });
        state
    }
}
