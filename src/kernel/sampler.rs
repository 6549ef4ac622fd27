//! The one shape that every way of drawing replicates has, on a kernel or on the plain path.

use std::ops::Range;

use crate::engine::progress::{Monitor, Ticker};
use crate::engine::{job::Job, settings::Settings};
use crate::error::Error;
use crate::plan::{formula::Formula, values::Series};
use crate::random::stream::Stream;

/// The measures of some replicates.
pub(crate) type Drawn = Result<Vec<Series<'static>>, Error>;

type Draw<'a> = dyn Fn(&mut Stream, usize, &mut Ticker) -> Drawn + Sync + 'a;

type Inspect<'a> = dyn Fn(Range<usize>, &[Series]) + Sync + 'a;

pub(crate) struct Sampler<'a> {
    /// Nanoseconds a replicate, roughly.
    cost: f64,
    /// Whether that counts every output. Most guesses are for a few.
    pub counts_outputs: bool,
    is_cost_known: bool,
    draw: Box<Draw<'a>>,
}

impl<'a> Sampler<'a> {
    pub fn new(
        cost: f64,
        draw: impl Fn(&mut Stream, usize, &mut Ticker) -> Drawn + Sync + 'a,
    ) -> Self {
        Sampler { cost, counts_outputs: false, is_cost_known: false, draw: Box::new(draw) }
    }

    /// Marks a kernel, which never hands a data set to the user's code.
    pub fn on_kernel(self) -> Self {
        Sampler { is_cost_known: true, ..self }
    }

    /// The replicates of each formula. `inspect` sees each chunk's replicates and their measures.
    pub fn run(
        &self,
        settings: &Settings,
        monitor: &Monitor,
        formulas: &[Formula],
        inspect: &Inspect,
    ) -> Result<Vec<Vec<f64>>, Error> {
        let times = if self.counts_outputs { 1.0 } else { (formulas.len() as f64 / 32.0).max(1.0) };
        let job = Job::new(settings, monitor, formulas.len(), self.cost * times);
        Job { is_cost_known: self.is_cost_known, ..job }.run(&|rng, replicates, chunk, ticker| {
            let measures = (self.draw)(rng, replicates.len(), ticker)?;
            Formula::write_all(formulas, &measures, chunk);
            inspect(replicates, &measures);
            Ok(())
        })
    }
}
