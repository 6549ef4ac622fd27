//! The p-value of a margin: the tail at which the default interval lets go of it.

use super::far::first_tail;
use crate::bootstrap::interval::named::finish;
use crate::bootstrap::replicates::Replicates;
use crate::{alternative::Alternative, error::Error, interval::Interval};

impl Replicates {
    /// Tests the true value against `margin`, by inverting the default
    /// [`interval`](Replicates::interval).
    ///
    /// | Alternative | A small p-value says | p ≤ 0.05 when |
    /// |---|---|---|
    /// | `Greater` | the truth is above `margin` | the 90% interval lies above it |
    /// | `Less` | the truth is below `margin` | the 90% interval lies below it |
    /// | `TwoSided` | the truth is not `margin` | the 95% interval leaves it out |
    ///
    /// The same holds at every level, and a level at which the interval is refused rejects nothing.
    /// So the p-value is never under 1 / (resamples + 1), or twice that if two-sided. Read that
    /// floor as "at most". It costs about 40 intervals. [The manual](crate::manual::decisions) shows
    /// how to test equivalence.
    ///
    /// ```
    /// # use reshuffle::prelude::*;
    /// // New minus old accuracy on ten tasks. Is the new model less than 0.03 worse?
    /// let gaps = [0.01, -0.02, 0.0, -0.01, 0.02, -0.015, 0.005, -0.01, 0.0, -0.005];
    /// let boot = Bootstrap::new(&gaps).run(Mean)?;
    /// assert!(boot.p_value(-0.03, Alternative::Greater)? < 0.01);
    /// assert!(boot.p_value(0.0, Alternative::TwoSided)? > 0.3);
    /// # Ok::<(), reshuffle::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// - [`Error::OutOfRange`] unless `margin` is finite.
    /// - [`Error::SecondCentre`] for [`Alternative::FartherFrom`].
    /// - Whatever refuses the 95% interval, which is the one that the result prints.
    pub fn p_value(&self, margin: f64, alternative: Alternative) -> Result<f64, Error> {
        Error::require(margin.is_finite(), "the margin", margin, "finite")?;
        let p_value = |sign| self.interval(0.95).map(|_| self.one_sided(margin, sign));
        match alternative {
            Alternative::Greater => p_value(1.0),
            Alternative::Less => p_value(-1.0),
            Alternative::TwoSided => {
                self.interval(0.95)?;
                Ok(2.0 * self.first_tail_where(|interval| !interval.contains(margin)))
            }
            Alternative::FartherFrom(_) => Err(Error::SecondCentre),
        }
    }

    /// `sign` is 1 if the alternative lies above the margin, and -1 if below.
    fn one_sided(&self, margin: f64, sign: f64) -> f64 {
        let passed = |interval: Interval| {
            [interval.low, interval.high].map(|end| sign * end > sign * margin)
        };
        let tail = self.first_tail_where(|interval| passed(interval) == [true; 2]);
        if tail < 0.5 {
            return tail;
        }
        // Past one half, a lower bound that leaves p below it is an upper bound that leaves 1 - p.
        1.0 - self.first_tail_where(|interval| passed(interval) == [false; 2])
    }

    /// The smallest tail whose interval is answered and `holds`, or one half if there is none.
    fn first_tail_where(&self, holds: impl Fn(Interval) -> bool) -> f64 {
        first_tail([self.least_tail(), 0.5], |tail| {
            self.check_default(tail).is_ok()
                && finish(self.default_ends(tail), 1.0 - 2.0 * tail).is_ok_and(&holds)
        })
    }
}
