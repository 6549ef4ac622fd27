//! The search for the smallest study that has a given power: double the size, then bisect.
//!
//! Most sizes are far from the answer, and a few studies show it. Only those near it get them all.

use super::{builder::Power, watcher::Watcher};
use crate::engine::{job::Job, progress::Monitor, settings::Settings};
use crate::error::Error;
use crate::hypothesis::result::TestResult;
use crate::random::stream::{Purpose, Stream};

/// No search can tell a tiny effect from none, so it must end somewhere. Each doubling
/// beyond this would double the wait for a refusal.
const LARGEST: usize = 1_000_000;
/// Doubling from 2 to the largest size takes 20 tries, and bisecting the last step 19.
const MOST_TRIES: usize = 39;
/// A size is settled early once its log likelihood ratio against the target passes this. By
/// Chernoff's bound, one look then errs at most once in 400.
const DECISIVE: f64 = 6.0;

type Study<'a> = dyn Fn(usize, &mut Stream) -> Result<TestResult, Error> + Sync + 'a;

impl<W: Watcher> Power<W> {
    /// The smallest `n`, from 2 to 1,000,000, at which a study has this `power`, such as 0.8.
    ///
    /// `study` simulates one data set of size `n` and tests it. You choose what `n` counts: rows in
    /// each arm, clusters, or thousands of visitors. Power is taken to rise with `n`. A study whose
    /// data is too small for its test counts as finding nothing.
    ///
    /// The answer is simulated. With the default 1,000 studies it typically moves by 3% with another
    /// seed, and costs as much as six or so calls of [`run`](Power::run).
    /// [The manual](crate::manual::decisions) describes the search.
    ///
    /// ```
    /// use rand::RngExt;
    /// use rand_distr::StandardNormal;
    /// use reshuffle::prelude::*;
    ///
    /// // How many pairs does it take to find a shift of one standard deviation?
    /// let pairs = Power::new(0.05).smallest_size(0.8, |n, rng| {
    ///     let gaps: Vec<f64> = (0..n).map(|_| 1.0 + rng.sample::<f64, _>(StandardNormal)).collect();
    ///     HypothesisTest::new(&gaps, SignFlip).seed(rng.random()).run(Mean)
    /// })?;
    /// assert!((10..=11).contains(&pairs));
    /// # Ok::<(), reshuffle::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// - [`Error::OutOfRange`] unless `power` is above the significance and under 1, and as for
    ///   [`run`](Power::run).
    /// - [`Error::PowerNotReached`] if the largest size falls short, and [`Error::Cancelled`].
    /// - An error of `study` that more data would not cure, or that even the largest size gives.
    pub fn smallest_size(
        &self,
        power: f64,
        study: impl Fn(usize, &mut Stream) -> Result<TestResult, Error> + Sync,
    ) -> Result<usize, Error> {
        let (settings, significance) = (&self.settings()?, self.significance);
        let expected = "above the significance level and under 1, such as 0.8";
        Error::require(power > significance && power < 1.0, "the power", power, expected)?;
        let steps = settings.resamples.saturating_mul(MOST_TRIES);
        let monitor = Monitor::new(settings.on_progress.as_deref(), steps, steps);
        let size =
            Search { settings, monitor: &monitor, significance, power, study: &study }.run()?;
        monitor.finish().map(|()| size)
    }
}

struct Search<'a> {
    settings: &'a Settings<'a>,
    monitor: &'a Monitor<'a>,
    significance: f64,
    power: f64,
    study: &'a Study<'a>,
}

/// What came of the studies of one size.
#[derive(Default)]
struct Outcome {
    studies: usize,
    rejections: usize,
    untestable: usize,
}

impl Outcome {
    fn power(&self) -> f64 {
        self.rejections as f64 / self.studies as f64
    }

    fn is_far_from(&self, power: f64) -> bool {
        let term = |count: usize, chance: f64| match count {
            0 => 0.0,
            _ => count as f64 * (count as f64 / self.studies as f64 / chance).ln(),
        };
        term(self.rejections, power) + term(self.studies - self.rejections, 1.0 - power) > DECISIVE
    }
}

impl Search<'_> {
    fn run(&self) -> Result<usize, Error> {
        let (mut short, mut enough) = (1, 2);
        loop {
            let outcome = self.try_size(enough)?;
            if outcome.power() >= self.power {
                break;
            } else if enough == LARGEST {
                if outcome.untestable == outcome.studies {
                    // The study's own error says more.
                    self.simulate(LARGEST, 0)?;
                }
                return Err(Error::PowerNotReached { power: self.power, size: LARGEST });
            }
            (short, enough) = (enough, (2 * enough).min(LARGEST));
        }
        while enough - short > 1 {
            let size = short.midpoint(enough);
            let outcome = self.try_size(size)?;
            *(if outcome.power() >= self.power { &mut enough } else { &mut short }) = size;
            // The studies cannot tell sizes this close apart, and each would cost a full run.
            if enough - short <= enough / 100 && !outcome.is_far_from(self.power) {
                break;
            }
        }
        Ok(enough)
    }

    /// A study has the same stream at every size, so that less noise lies between sizes.
    fn simulate(&self, size: usize, number: usize) -> Result<TestResult, Error> {
        (self.study)(size, &mut Stream::for_chunk(self.settings.seed, Purpose::Studies, number))
    }

    /// Doubles the studies until the power is plainly above or below the target, or all are used.
    fn try_size(&self, size: usize) -> Result<Outcome, Error> {
        let (mut outcome, most) = (Outcome::default(), self.settings.resamples);
        while outcome.studies < most && !outcome.is_far_from(self.power) {
            let (first, count) =
                (outcome.studies, outcome.studies.max(4).min(most - outcome.studies));
            let job = Job { count, ..Job::new(self.settings, self.monitor, 1, 2e3) };
            let p_values = job.run(&|_, numbers, chunk, ticker| {
                numbers.zip(&mut *chunk[0]).try_for_each(|(number, p)| {
                    *p = match self.simulate(size, first + number) {
                        Ok(test) => test.p_value(),
                        Err(error) if may_be_too_small(&error, size) => f64::INFINITY,
                        Err(error) => return Err(error),
                    };
                    ticker.tick()
                })
            })?;
            outcome.studies += count;
            outcome.rejections += p_values[0].iter().filter(|&&p| p <= self.significance).count();
            outcome.untestable += p_values[0].iter().filter(|p| p.is_infinite()).count();
        }
        self.monitor.advance(most - outcome.studies, false).map(|()| outcome)
    }
}

/// Whether more data may cure this error.
fn may_be_too_small(error: &Error, size: usize) -> bool {
    match error {
        Error::Cancelled | Error::OutOfMemory { .. } => false,
        Error::TooFewRows { .. }
        | Error::TooFewUnits { .. }
        | Error::SingleCluster { .. }
        | Error::NothingToPermute
        | Error::NonFiniteStatistic { .. }
        | Error::UndefinedResamples { .. } => true,
        // A handful of rows can fail in almost any way. A real mistake shows again at the next sizes.
        _ => size < 32,
    }
}
