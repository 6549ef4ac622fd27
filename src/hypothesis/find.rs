//! Chooses how to find the null distributions, and finds them.

use super::{distribution::Origin, law::Law, plain::Outcomes, sources::Gathered};
use crate::design::rearrangement::Rearrangement;
use crate::engine::progress::{Monitor, Ticker};
use crate::engine::{job::require_room, settings::Settings};
use crate::kernel::permutation::{choose::choose_kernel, rearranged::Rearranged};
use crate::kernel::sampler::{Drawn, Sampler};
use crate::kernel::weighted::rearranged::WeightedNull;
use crate::plan::values::{Inexact, Series};
use crate::plan::{columns::Source, direct::Recorder, formula::Formula, recipe::Recipe};
use crate::random::stream::Stream;
use crate::rounding::profiled::Profiled;
use crate::{alternative::Alternative, error::Error};

const ENUMERATED_UNASKED: u64 = 250_000;
/// Enumeration this small takes under 0.1 s and 32 MB, whatever simulating would take.
const CHEAP_ROWS: f64 = 8e6;
const CHEAP_VALUES: f64 = 4e6;
const ENUMERATED_ON_REQUEST: u64 = 10_000_000;
const ROWS_ON_REQUEST: f64 = 1e10;
/// A tally's closed form lists 77 outcomes for each step in its law's standard deviation. These
/// are the most steps.
const WIDEST_UNASKED: f64 = 25_000.0;
const WIDEST_ON_REQUEST: f64 = 130_000.0;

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
    pub design: &'a Rearrangement,
    pub kernel: Option<&'a Rearranged<'a>>,
    pub weighted: Option<WeightedNull<'a>>,
    pub plain: &'a dyn Outcomes,
    pub outcomes: Option<u64>,
    pub rows: usize,
    /// Every column of the pool, if some do not come from the rows alone.
    pub worked_out: Option<Vec<Vec<f64>>>,
}

impl Search<'_> {
    pub fn find(&self) -> Result<Found, Error> {
        let Options { settings, mode, .. } = self.options;
        if *mode == Mode::MonteCarlo {
            return self.simulate();
        }
        let computed =
            |found| Monitor::new(settings.on_progress.as_deref(), 1, 1).finish().map(|()| found);
        if let (true, &Rearrangement::Binomial { trials, rate }) =
            (self.recipe.is_lone_mean(), self.design)
        {
            let successes = self.observed[0].value() as u64;
            return computed(Found::Laws(vec![Law::Binomial { successes, trials, rate }]));
        }
        if self.outcomes.is_some_and(|count| self.is_cheap(count)) {
            return self.enumerate();
        }
        let mut series = vec![Vec::new(); self.formulas.len()];
        let append = &mut |measures: &[Series], len| self.append(&mut series, measures, len);
        let widest = if *mode == Mode::Exact { WIDEST_ON_REQUEST } else { WIDEST_UNASKED };
        let weights = match &self.weighted {
            Some(weighted) => weighted.closed_form(widest / self.formulas.len() as f64, append),
            None => self.kernel.and_then(|kernel| kernel.closed_form(append)),
        };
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

    /// Whether listing `count` outcomes costs little more than simulating, in time and in memory.
    fn is_cheap(&self, count: u64) -> bool {
        let [resamples, outputs, rows] =
            [self.options.settings.resamples, self.formulas.len(), self.rows].map(|n| n as f64);
        // The rows, or units, that one outcome has each output read.
        let (listed, simulated) = match self.kernel {
            Some(kernel) if kernel.is_one_sum() => (1.0, 1.0),
            Some(kernel) => (rows, kernel.units.count() as f64 + rows.sqrt()),
            None => (rows, rows),
        };
        // Simulating starts with a sort of the rows, or the like.
        let simulating = outputs * (resamples * simulated + 50.0 * rows);
        count <= ENUMERATED_UNASKED
            && count as f64 * outputs * listed <= CHEAP_ROWS + 2.0 * simulating
            && count as f64 * outputs <= CHEAP_VALUES + 2.0 * resamples * outputs
    }

    fn enumerate(&self) -> Result<Found, Error> {
        let total = self.outcomes.unwrap_or(0) as usize;
        require_room(total, self.formulas.len().max(self.recipe.measures.len() / 2))?;
        let monitor = Monitor::new(self.options.settings.on_progress.as_deref(), total, total);
        let mut series: Vec<_> = self.formulas.iter().map(|_| Vec::with_capacity(total)).collect();
        let weights = match self.kernel.filter(|kernel| kernel.is_one_sum()) {
            Some(kernel) => kernel
                .enumerate(&mut |measures, len| {
                    self.append(&mut series, measures, len);
                    monitor.advance(len, false)
                })
                .map(|()| Vec::new())?,
            None => self.enumerate_plainly(&mut series, total, Ticker::new(&monitor))?,
        };
        monitor.finish()?;
        let weights = weights.iter().any(|&weight| weight != weights[0]).then_some(weights);
        Ok(Found::Listed { series, weights, origin: Origin::Enumerated })
    }

    /// Appends every outcome to `series`, and returns their weights.
    fn enumerate_plainly(
        &self,
        series: &mut [Vec<f64>],
        total: usize,
        mut ticker: Ticker,
    ) -> Result<Vec<f64>, Error> {
        const BATCH: usize = 1024;
        let blank = || Recorder::new(self.recipe, self.observed, BATCH);
        let (mut recorder, mut weights) = (blank(), Vec::new());
        let mut visit = |outcome: &dyn Source, weight: f64| {
            let (name, expected) = ("the weight of an outcome", "at least 0 and under 1e300");
            Error::require((0.0..1e300).contains(&weight), name, weight, expected)?;
            let (name, expected) = ("the number of outcomes", "at most `outcome_count`");
            Error::require(weights.len() < total, name, total as f64 + 1.0, expected)?;
            if weight == 0.0 {
                return Ok(());
            }
            recorder.record(outcome)?;
            weights.push(weight);
            if weights.len() % BATCH > 0 {
                return ticker.tick();
            }
            self.append(series, &std::mem::replace(&mut recorder, blank()).finish(), BATCH);
            ticker.settle(BATCH)
        };
        if self.design.units().is_some() {
            let mut is_first = true;
            let next = |labels: &mut [u32]| {
                std::mem::take(&mut is_first) || self.design.next_labels(labels)
            };
            self.arrange(next, |outcome| visit(outcome, 1.0))?;
        } else {
            self.plain.enumerate(&mut visit)?;
        }
        self.append(series, &recorder.finish(), weights.len() % BATCH);
        let name = "the number of outcomes that `enumerate` visits";
        Error::require(!weights.is_empty(), name, 0.0, "at least 1").map(|_| weights)
    }

    fn arrange(
        &self,
        mut next: impl FnMut(&mut [u32]) -> bool,
        mut visit: impl FnMut(&dyn Source) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.plain.arrange(self.design, &mut next, &mut |labels, arranged| match &self.worked_out {
            Some(columns) => visit(&Gathered::new(columns, self.design, labels, arranged)),
            None => visit(arranged),
        })
    }

    fn simulate_plainly(&self, rng: &mut Stream, len: usize, ticker: &mut Ticker) -> Drawn {
        let mut recorder = Recorder::new(self.recipe, self.observed, len);
        if self.design.keyed_units().is_none() {
            return self.plain.simulate(rng, len, recorder, ticker);
        }
        let mut left = 0..len;
        let next = |labels: &mut [u32]| {
            left.next().map(|_| self.design.shuffle_labels(rng, labels)).is_some()
        };
        self.arrange(next, |outcome| recorder.record(outcome).and_then(|()| ticker.tick()))?;
        Ok(recorder.finish())
    }

    fn simulate(&self) -> Result<Found, Error> {
        let plain =
            |rng: &mut Stream, len, ticker: &mut Ticker| self.simulate_plainly(rng, len, ticker);
        let sampler = self
            .weighted
            .as_ref()
            .map(WeightedNull::sampler)
            .or_else(|| choose_kernel(self.recipe, self.profiled, self.design, self.kernel))
            .map(Sampler::on_kernel)
            .unwrap_or_else(|| Sampler::new(self.rows.max(20) as f64, plain));
        let settings = &self.options.settings;
        let monitor =
            Monitor::new(settings.on_progress.as_deref(), settings.resamples, settings.resamples);
        let series = sampler.run(settings, &monitor, self.formulas, &|_, _| ())?;
        monitor.finish().map(|()| Found::Listed {
            series,
            weights: None,
            origin: Origin::Simulated,
        })
    }

    /// Appends each formula's values on a batch of outcomes to its series.
    fn append(&self, series: &mut [Vec<f64>], measures: &[Series], len: usize) {
        for (batch, series) in Formula::evaluate_all(self.formulas, measures, len).zip(series) {
            series.extend_from_slice(&batch.values());
        }
    }
}
