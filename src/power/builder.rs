//! The power of a test, by simulation.

use std::{fmt, ops::ControlFlow, sync::Mutex};

use super::watcher::{Watcher, callback};
use crate::engine::progress::{Monitor, Progress};
use crate::engine::{job::Job, settings::Settings};
use crate::error::Error;
use crate::hypothesis::result::TestResult;
use crate::print::{Percent, Rounded};
use crate::random::stream::{Purpose, Stream};

/// How often would a study like this find the effect? Repeats a simulated study and its test.
///
/// Simulate data with no effect, and the result is the test's false-positive rate. The type
/// parameter holds the [progress callback](Power::on_progress), and never needs to be written.
///
/// ```
/// use rand::RngExt;
/// use rand_distr::StandardNormal;
/// use reshuffle::prelude::*;
///
/// // Ten pairs, whose differences are one standard deviation above 0.
/// let power = Power::new(0.05).run(|rng| {
///     let differences = [(); 10].map(|()| 1.0 + rng.sample::<f64, _>(StandardNormal));
///     HypothesisTest::new(&differences, SignFlip).seed(rng.random()).run(Mean)
/// })?;
/// assert!((power.power() - 0.8).abs() < 4.0 * power.monte_carlo_error());
/// # Ok::<(), reshuffle::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use = "no study is simulated until it is run"]
pub struct Power<W = ()> {
    pub(super) significance: f64,
    studies: usize,
    seed: u64,
    watcher: W,
}

impl Power {
    /// A study finds the effect when its p-value is at most `significance`, such as 0.05.
    pub fn new(significance: f64) -> Self {
        Power { significance, studies: 1000, seed: 0, watcher: () }
    }
}

impl<W: Watcher> Power<W> {
    /// The number of studies to simulate, from 2 to 10<sup>8</sup>. The default is 1,000.
    pub fn studies(self, studies: usize) -> Self {
        Power { studies, ..self }
    }

    /// The seed of the random streams. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Power { seed, ..self }
    }

    /// Calls `callback` as studies finish, from any thread but one call at a time. Returning
    /// `ControlFlow::Break(())` ends the work with [`Error::Cancelled`], within 0.1 s and one study.
    ///
    /// For [`smallest_size`](Power::smallest_size) the total is the most studies that a search can
    /// take, and the count jumps past those that prove needless.
    ///
    /// ```
    /// use reshuffle::prelude::*;
    /// use std::ops::ControlFlow;
    ///
    /// let mut done = 0;
    /// Power::new(0.05)
    ///     .on_progress(|progress| {
    ///         done = progress.done;
    ///         ControlFlow::Continue(())
    ///     })
    ///     .run(|_| HypothesisTest::new(&[1.0, 2.0, 4.0], SignFlip).run(Mean))?;
    /// assert_eq!(done, 1000);
    /// # Ok::<(), reshuffle::Error>(())
    /// ```
    pub fn on_progress<F>(self, callback: F) -> Power<Mutex<F>>
    where
        F: FnMut(Progress) -> ControlFlow<()> + Send,
    {
        let Power { significance, studies, seed, .. } = self;
        Power { significance, studies, seed, watcher: Mutex::new(callback) }
    }

    pub(crate) fn settings(&self) -> Result<Settings<'_>, Error> {
        let Power { significance, studies, seed, .. } = *self;
        let in_range = significance > 0.0 && significance <= 0.5;
        Error::require(
            in_range,
            "the significance level",
            significance,
            "above 0 and at most 0.5, such as 0.05",
        )?;
        let on_progress = callback(&self.watcher);
        let settings = Settings { resamples: studies, seed, on_progress, ..Settings::default() };
        settings.check("the number of studies", 2)?;
        Ok(settings)
    }

    /// `study` simulates one data set and tests it. Seed that test from the stream too, so that the
    /// studies do not all share their resamples.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfRange`] for a significance that is not above 0 and at most 0.5, or for the
    /// number of studies; [`Error::Cancelled`]; and the first error that `study` returns.
    pub fn run(
        &self,
        study: impl Fn(&mut Stream) -> Result<TestResult, Error> + Sync,
    ) -> Result<PowerEstimate, Error> {
        let (&Power { significance, studies, .. }, settings) = (self, self.settings()?);
        let monitor = Monitor::new(settings.on_progress.as_deref(), studies, studies);
        let job = Job { purpose: Purpose::Studies, ..Job::new(&settings, &monitor, 1, 2e3) };
        let p_values = job.run(&|rng, _, chunk, ticker| {
            chunk[0].iter_mut().try_for_each(|p| {
                *p = study(rng)?.p_value();
                ticker.tick()
            })
        })?;
        let rejections = p_values[0].iter().filter(|&&p_value| p_value <= significance).count();
        monitor.finish().map(|()| PowerEstimate { significance, studies, rejections })
    }
}

impl<W> fmt::Debug for Power<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Power")
            .field("significance", &self.significance)
            .field("studies", &self.studies)
            .field("seed", &self.seed)
            .finish_non_exhaustive()
    }
}

/// The share of simulated studies that rejected the null hypothesis.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PowerEstimate {
    pub(crate) significance: f64,
    pub(crate) studies: usize,
    pub(crate) rejections: usize,
}

impl PowerEstimate {
    /// The share of studies that rejected.
    pub fn power(&self) -> f64 {
        self.rejections as f64 / self.studies as f64
    }

    /// How far the power typically moves with another seed: one standard deviation. It is not 0
    /// even if every study, or none, rejected.
    pub fn monte_carlo_error(&self) -> f64 {
        let rate = (self.rejections as f64 + 0.5) / (self.studies as f64 + 1.0);
        (rate * (1.0 - rate) / self.studies as f64).sqrt()
    }
}

impl fmt::Display for PowerEstimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let error = self.monte_carlo_error();
        let [power, error] =
            [self.power(), error].map(|value| Rounded::new(value, 100.0 * error, f.precision()));
        write!(
            f,
            "power {power} at the {} level ({} studies, Monte Carlo error {error})",
            Percent(self.significance),
            self.studies
        )
    }
}
