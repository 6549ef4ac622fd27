//! The settings that the drivers share, and the progress that they report.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use crate::error::Error;

/// How far a run has come, as told to a progress callback.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The resamples, or arrangements of an exact test, finished so far.
    pub done: usize,
    /// How many there are in all.
    pub total: usize,
}

/// The settings that both drivers share.
pub(crate) struct Settings<'a> {
    pub resamples: usize,
    pub seed: u64,
    pub drop_undefined: bool,
    pub on_progress: Option<Box<dyn Report + 'a>>,
}

const MAX_RESAMPLES: usize = 100_000_000;

impl Default for Settings<'_> {
    fn default() -> Self {
        Settings { resamples: 9_999, seed: 0, drop_undefined: false, on_progress: None }
    }
}

impl Settings<'_> {
    /// `least` is 2 where a spread is to be taken, and otherwise 1.
    pub fn check(&self, name: &'static str, least: usize) -> Result<(), Error> {
        let in_range = (least..=MAX_RESAMPLES).contains(&self.resamples);
        let expected = if least == 1 { "from 1 to 1e8" } else { "from 2 to 1e8" };
        Error::require(in_range, name, self.resamples as f64, expected).map(drop)
    }

    pub fn debug(&self, driver: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(driver)
            .field("resamples", &self.resamples)
            .field("seed", &self.seed)
            .finish_non_exhaustive()
    }

    pub fn report(&self, done: usize, total: usize) -> Result<(), Error> {
        self.on_progress
            .as_ref()
            .map_or(Ok(()), |callback| callback.report(Progress { done, total }))
    }

    /// Refuses undefined resamples unless they may be dropped and two or more are left.
    pub fn allow_undefined(&self, undefined: usize, resamples: usize) -> Result<(), Error> {
        if undefined == 0 || (self.drop_undefined && resamples - undefined >= 2) {
            Ok(())
        } else {
            Err(Error::UndefinedResamples { undefined, resamples })
        }
    }
}

pub(crate) trait Report: Sync {
    fn report(&self, progress: Progress) -> Result<(), Error>;
}

impl<F: FnMut(Progress) -> ControlFlow<()> + Send> Report for Mutex<F> {
    fn report(&self, progress: Progress) -> Result<(), Error> {
        match self.lock().unwrap_or_else(PoisonError::into_inner)(progress) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Error::Cancelled),
        }
    }
}
