//! The one shape that every way of drawing replicates has, on a kernel or on the plain path.

use crate::engine::{job::Job, settings::Settings};
use crate::error::Error;
use crate::plan::{formula::Formula, values::Series};
use crate::random::stream::Stream;

/// The measures of some replicates.
pub(crate) type Drawn = Result<Vec<Series<'static>>, Error>;

type Draw<'a> = dyn Fn(&mut Stream, usize) -> Drawn + Sync + 'a;

pub(crate) struct Sampler<'a> {
    /// Nanoseconds a replicate, roughly.
    cost: f64,
    draw: Box<Draw<'a>>,
}

impl<'a> Sampler<'a> {
    pub fn new(cost: f64, draw: impl Fn(&mut Stream, usize) -> Drawn + Sync + 'a) -> Self {
        Sampler { cost, draw: Box::new(draw) }
    }

    /// The replicates of each formula.
    pub fn run(&self, settings: &Settings, formulas: &[Formula]) -> Result<Vec<Vec<f64>>, Error> {
        Job::new(settings, formulas.len(), self.cost).run(&|rng, replicates, chunk| {
            Formula::write_all(formulas, &(self.draw)(rng, replicates.len())?, chunk);
            Ok(())
        })
    }
}
