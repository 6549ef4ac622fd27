//! Successes out of trials.

use std::fmt;

use crate::error::Error;

/// A number of successes out of a number of trials.
///
/// ```
/// # use reshuffle::prelude::*;
/// let spins = Count::new(140, 250)?;
/// assert_eq!(spins.to_string(), "140 of 250");
/// # Ok::<(), reshuffle::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Count {
    pub(crate) successes: u64,
    pub(crate) trials: u64,
}

/// Keeps every count, and every count plus one half, exact in `f64`.
const MAX_TRIALS: u64 = 1_000_000_000_000_000;

impl Count {
    /// `successes` out of `trials`. Zero trials are allowed.
    ///
    /// # Errors
    ///
    /// [`Error::SuccessesOverTrials`], or [`Error::OutOfRange`] past 10<sup>15</sup> trials.
    pub fn new(successes: u64, trials: u64) -> Result<Self, Error> {
        if successes > trials {
            return Err(Error::SuccessesOverTrials { successes, trials });
        }
        Error::require(
            trials <= MAX_TRIALS,
            "the number of trials",
            trials as f64,
            "at most 1e15",
        )?;
        Ok(Count { successes, trials })
    }

    /// The number of successes.
    pub fn successes(&self) -> u64 {
        self.successes
    }

    /// The number of trials.
    pub fn trials(&self) -> u64 {
        self.trials
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.successes, self.trials)
    }
}
