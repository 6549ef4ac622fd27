//! Successes out of trials.

use std::fmt;

use super::tally::{Tally, Versus};
use super::{counts::MOST_ROWS, kinds::Data};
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
        Error::require(trials <= MOST_ROWS, "the number of trials", trials as f64, "at most 1e15")?;
        Ok(Count { successes, trials })
    }

    /// Two independent samples of `bool` rows: these trials are `a`, and those of `other` are `b`.
    ///
    /// ```
    /// # use reshuffle::prelude::*;
    /// let ab = Count::new(151, 2_380)?.versus(Count::new(120, 2_400)?);
    /// let lift = Bootstrap::new(&ab).run(Lift(Mean))?;
    /// let fisher = HypothesisTest::new(&ab, Permutation).run(Difference(Mean))?;
    /// assert!(lift.estimate() > 0.26 && fisher.is_exact());
    /// # Ok::<(), reshuffle::Error>(())
    /// ```
    pub fn versus(self, other: Count) -> Versus<bool> {
        let tally =
            |own: Count| Tally::new([(false, own.trials - own.successes), (true, own.successes)]);
        tally(self).versus(tally(other))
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

impl Data for Count {}
