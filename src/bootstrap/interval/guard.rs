//! The guard: how far the truth may be if the sample has missed a unit as extreme as it suggests.
//!
//! No resample holds a value that the sample lacks, so no bootstrap interval can allow for one. The
//! default interval therefore takes, on each side, the farther of BCa's end and the guard's.

use crate::error::Error;
use crate::numeric::special::t_quantile;

/// What the default interval needs beyond the replicates.
#[derive(Clone, PartialEq)]
pub(crate) struct Safeguards {
    pub rule: Rule,
    /// The values that the statistic can take.
    pub range: [f64; 2],
    /// What the replicates' standard deviation is multiplied by to give the standard error.
    pub error_factor: f64,
    /// The share of resamples on which a hidden denominator has changed sign.
    pub pole_share: f64,
    /// Equal for results whose values come from the same resamples. It is 0 if that is not known.
    pub run: u64,
}

impl Safeguards {
    pub const NONE: Safeguards = Safeguards {
        rule: Rule::Unguarded,
        range: [f64::NEG_INFINITY, f64::INFINITY],
        error_factor: 1.0,
        pole_share: 0.0,
        run: 0,
    };
}

#[derive(Clone, PartialEq)]
pub(crate) enum Rule {
    /// Expanded BCa or the bootstrap-t as they are, with their refusals.
    Unguarded,
    Guarded(Guard),
    /// The guard alone, for units too few to resample.
    StudentT(Guard),
    Refused(Error),
}

/// The scale on which the guard moves away from the estimate.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scale {
    Linear,
    /// The logarithm of the distance to the end of the range that it moves toward.
    Bounded,
    /// That of a standard deviation, for a variance.
    Root,
    /// Fisher's z, for a correlation.
    Fisher,
}

/// Pairs are for the lower side and then the upper.
#[derive(Clone, PartialEq)]
pub(crate) struct Guard {
    pub standard_error: f64,
    pub degrees_of_freedom: f64,
    /// How far an unseen unit would move the estimate.
    pub unseen: [f64; 2],
    /// The standard error that a model of the series gives. It is 0 unless blocks were drawn.
    pub series_error: f64,
    /// The guard goes no further than this.
    pub limits: [f64; 2],
    pub scale: Scale,
}

impl Guard {
    /// The ends, each of which leaves the probability `tail` outside.
    pub fn ends(&self, estimate: f64, tail: f64, range: [f64; 2]) -> [f64; 2] {
        let t = -t_quantile(self.degrees_of_freedom, tail);
        [0, 1].map(|side| {
            let (sign, unseen) = (if side == 0 { -1.0 } else { 1.0 }, self.unseen[side]);
            let reach = t * self.standard_error.hypot(unseen) + unseen * skew_term(t);
            let by_series = self.step(estimate, sign, t * self.series_error, range[side]);
            let by_units = self.step(estimate, sign, reach, range[side]);
            sign * (sign * by_units).min(sign * self.limits[side]).max(sign * by_series)
        })
    }

    /// Moves from `start` by `reach` on the guard's scale. `bound` is the end of the range ahead.
    fn step(&self, start: f64, sign: f64, reach: f64, bound: f64) -> f64 {
        let toward = |start: f64, reach: f64, bound: f64| match (bound - start).abs() {
            0.0 => start,
            room if room < 1e12 * reach => start - sign * room * (-reach / room).exp_m1(),
            _ => start + sign * reach,
        };
        match self.scale {
            Scale::Bounded => toward(start, reach, bound),
            Scale::Root if start > 0.0 => {
                toward(start.sqrt(), reach / 2.0 / start.sqrt(), bound).powi(2)
            }
            Scale::Fisher if start.abs() < 1.0 => {
                (start.atanh() + sign * reach / (1.0 - start * start)).tanh()
            }
            _ => start + sign * reach,
        }
    }
}

/// How many times its influence an unseen unit shifts an end. A sample misses its long tail just as
/// often at any level, so between t = 1 and t = 2 this stays at its value for 95%.
fn skew_term(t: f64) -> f64 {
    (t * t).max(4.0 * t.min(1.0)) / 3.0
}
