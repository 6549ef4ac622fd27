//! Chooses how to find the null distributions, and finds them.

use super::{distribution::Origin, law::Law, plain::Outcomes};
use crate::design::rearrangement::Rearrangement;
use crate::engine::settings::Settings;
use crate::kernel::permutation::{choose::choose_kernel, rearranged::Rearranged};
use crate::kernel::sampler::Sampler;
use crate::plan::values::{Inexact, Series};
use crate::plan::{direct::Recorder, formula::Formula, recipe::Recipe};
use crate::rounding::profiled::Profiled;
use crate::{alternative::Alternative, error::Error};

const ENUMERATED_UNASKED: u64 = 250_000;
const ENUMERATED_ON_REQUEST: u64 = 10_000_000;
const ROWS_ON_REQUEST: f64 = 1e10;

#[derive(Default)]
pub(super) struct Options<'a> {
    pub settings: Settings<'a>,
    pub alternative: Option<Alternative>,
    pub mode: Mode,
}

#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(super) enum Mode {
    #[default]
    Automatic,
    Exact,
    MonteCarlo,
}

/// The null distributions of all outputs.
pub(super) enum Found {
    /// Each output's values on the same outcomes, and the outcomes' weights unless they are equal.
    Listed {
        series: Vec<Vec<f64>>,
        weights: Option<Vec<f64>>,
        origin: Origin,
    },
    Laws(Vec<Law>),
}

/// What the null distributions can be found from.
pub(super) struct Search<'a> {
    pub options: &'a Options<'a>,
    pub recipe: &'a Recipe<'a>,
    /// The statistic of each output.
    pub formulas: &'a [Formula<'a>],
    pub profiled: &'a Profiled<'a>,
    pub observed: &'a [Inexact],
    pub design: &'a Rearrangement<'a>,
    pub kernel: Option<&'a Rearranged<'a>>,
    pub plain: &'a dyn Outcomes,
    pub outcomes: Option<u64>,
    pub rows: usize,
}

impl Search<'_> {
    pub fn find(&self) -> Result<Found, Error> {
        let Options { settings, mode, .. } = self.options;
        if *mode == Mode::MonteCarlo {
            return self.simulate();
        }
        let computed = |found| settings.report(1, 1).map(|()| found);
        if let (true, &Rearrangement::Binomial { trials, rate }) =
            (self.recipe.is_lone_mean(), self.design)
        {
            let successes = self.observed[0].value() as u64;
            return computed(Found::Laws(vec![Law::Binomial { successes, trials, rate }]));
        }
        if self.outcomes.is_some_and(|count| count <= ENUMERATED_UNASKED) {
            return self.enumerate();
        }
        let mut series = vec![Vec::new(); self.formulas.len()];
        let weights =
            self.kernel.and_then(|kernel| kernel.closed_form(&mut self.appending(&mut series)));
        if weights.is_some() {
            return computed(Found::Listed { series, weights, origin: Origin::Enumerated });
        }
        if *mode == Mode::Automatic {
            return self.simulate();
        }
        let law =
            |formula| self.kernel?.sum_law(formula).map(|(law, slope)| Law::Sum { law, slope });
        let is_too_long = |count| {
            count > ENUMERATED_ON_REQUEST || count as f64 * self.rows as f64 > ROWS_ON_REQUEST
        };
        match (self.formulas.iter().map(law).collect(), self.outcomes) {
            (Some(laws), _) => computed(Found::Laws(laws)),
            (None, None) => Err(Error::NotEnumerable),
            (None, Some(count)) if is_too_long(count) => Err(Error::TooManyArrangements),
            _ => self.enumerate(),
        }
    }

    fn enumerate(&self) -> Result<Found, Error> {
        let (settings, total) = (&self.options.settings, self.outcomes.unwrap_or(0) as usize);
        let mut series: Vec<_> = self.formulas.iter().map(|_| Vec::with_capacity(total)).collect();
        let (mut append, mut weights) = (self.appending(&mut series), Vec::new());
        if self.kernel.and_then(|kernel| kernel.enumerate(&mut append)).is_none() {
            const BATCH: usize = 1024;
            let blank = || Recorder::new(self.recipe, self.observed, BATCH);
            let mut recorder = blank();
            self.plain.enumerate(&mut |outcome, weight| {
                let (name, expected) = ("the weight of an outcome", "at least 0 and under 1e300");
                Error::require((0.0..1e300).contains(&weight), name, weight, expected)?;
                let (name, expected) = ("the number of outcomes", "at most `outcome_count`");
                Error::require(weights.len() < total, name, total as f64 + 1.0, expected)?;
                if weight > 0.0 {
                    recorder.record(outcome)?;
                    weights.push(weight);
                    if weights.len() % BATCH == 0 && weights.len() < total {
                        append(&std::mem::replace(&mut recorder, blank()).finish(), BATCH);
                        settings.report(weights.len(), total)?;
                    }
                }
                Ok(())
            })?;
            let last = recorder.finish();
            append(&last, last[0].deviations.len());
            let name = "the number of outcomes that `enumerate` visits";
            Error::require(!weights.is_empty(), name, 0.0, "at least 1")?;
        }
        drop(append);
        settings.report(total, total)?;
        let weights = weights.iter().any(|&weight| weight != weights[0]).then_some(weights);
        Ok(Found::Listed { series, weights, origin: Origin::Enumerated })
    }

    fn simulate(&self) -> Result<Found, Error> {
        let sampler = choose_kernel(self.recipe, self.profiled, self.design, self.kernel)
            .unwrap_or_else(|| {
                Sampler::new(self.rows.max(20) as f64, |rng, len| {
                    self.plain.simulate(rng, len, Recorder::new(self.recipe, self.observed, len))
                })
            });
        let series = sampler.run(&self.options.settings, self.formulas)?;
        Ok(Found::Listed { series, weights: None, origin: Origin::Simulated })
    }

    /// A visitor that appends each formula's values on a batch of outcomes to its series.
    fn appending(&self, series: &mut [Vec<f64>]) -> impl FnMut(&[Series], usize) {
        move |measures, len| {
            for (batch, series) in
                Formula::evaluate_all(self.formulas, measures, len).zip(&mut *series)
            {
                series.extend_from_slice(&batch.values());
            }
        }
    }
}
