//! Intervals that hold together over any number of looks, up to a planned size.
//!
//! As data arrives, an estimate's error times the share of the data moves like Brownian motion. By
//! reflection, that ever passes a fixed bound at most twice as often as it ends beyond it. So the
//! last look halves its tails, and an earlier one divides that normal score by the root of its share.

use super::far::hull;
use crate::bootstrap::interval::named::finish;
use crate::bootstrap::replicates::Replicates;
use crate::numeric::special::{normal_cdf, normal_quantile};
use crate::{error::Error, interval::Interval};

impl Replicates {
    /// An interval for a study that is still running, and has `share` of its planned data.
    ///
    /// With probability `level`, the intervals of *all* looks hold the truth, however many there
    /// are. So you may stop as soon as one settles the question. Fix the planned size before the
    /// first look, and bootstrap all the data so far at each.
    ///
    /// At 95% it is about 1.14 / √`share` times as wide as [`interval`](Replicates::interval).
    /// Early ends are extrapolated, and for your own statistic they may pass the values that it can
    /// take. [The manual](crate::manual::decisions) defines it.
    ///
    /// ```
    /// # use reshuffle::prelude::*;
    /// // 400 of a planned 1,000 orders have come in.
    /// let orders: Vec<f64> = (0..400).map(|i| f64::from(20 + i % 17)).collect();
    /// let boot = Bootstrap::new(&orders).run(Mean)?;
    /// let so_far = boot.interim_interval(0.95, 0.4)?;
    /// assert!(so_far.low() > 25.0 && so_far.low() < boot.interval(0.95)?.low());
    /// # Ok::<(), reshuffle::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::OutOfRange`] unless `share` is above 0 and at most 1. The others are those of
    /// [`interval`](Replicates::interval), but this needs twice the resamples. If an early look is
    /// refused, carry on to the next.
    pub fn interim_interval(&self, level: f64, share: f64) -> Result<Interval, Error> {
        Error::require_level(level)?;
        let expected = "above 0 and at most 1 (the guarantee ends at the planned size)";
        Error::require(share > 0.0 && share <= 1.0, "the share of the data", share, expected)?;
        let (last_tail, resamples) = ((1.0 - level) / 4.0, self.own.values.len());
        let needed = ((1.0 - 1e-9) / last_tail - 1.0).ceil() as u64;
        if (resamples as u64) < needed {
            return Err(Error::TooFewResamples { resamples, level, needed });
        }
        self.check(level)?;

        let score = normal_quantile(last_tail) / share.sqrt();
        let deep_tail = normal_cdf(score).max(self.least_tail()).min(last_tail);
        self.check_default(deep_tail)?;
        // The deep tail shows skew and ties best. The last look's keeps the width growing with it.
        let [last, deep] = [last_tail, deep_tail].map(|tail| {
            self.stretch(self.far_ends(tail, last_tail), (score / normal_quantile(tail)).max(1.0))
        });
        finish(hull(last, deep), level)
    }
}
