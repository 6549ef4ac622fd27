//! The crate's one error type.

/// Why a question could not be answered. Each message says what to do instead.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A confidence or credibility level is not strictly between 0 and 1.
    #[error("the level must lie strictly between 0 and 1, not {level}; for 95% write 0.95")]
    InvalidLevel {
        /// The level given.
        level: f64,
    },

    /// A number given as a setting is outside its range.
    #[error("{name} must be {expected}, not {value}")]
    OutOfRange {
        /// What the number stands for.
        name: &'static str,
        /// The number given.
        value: f64,
        /// The range it must lie in.
        expected: &'static str,
    },

    /// A count has more successes than trials.
    #[error("{successes} successes cannot come from {trials} trials; give successes first")]
    SuccessesOverTrials {
        /// The successes given.
        successes: u64,
        /// The trials given.
        trials: u64,
    },

    /// A highest-density interval was asked of a density that peaks at both 0 and 1.
    #[error(
        "Beta({alpha}, {beta}) is U-shaped, so its highest density is not one interval; \
         use credible_interval"
    )]
    UShaped {
        /// The first shape.
        alpha: f64,
        /// The second shape.
        beta: f64,
    },

    /// A credible interval for a lift reaches beyond the largest `f64`.
    #[error("the baseline rate may be so near 0 that the lift overflows; use difference_interval")]
    UnboundedLift,
}

impl Error {
    /// Passes `value` on if `holds`, and otherwise names the range it missed.
    pub(crate) fn require(
        holds: bool,
        name: &'static str,
        value: f64,
        expected: &'static str,
    ) -> Result<f64, Error> {
        if holds { Ok(value) } else { Err(Error::OutOfRange { name, value, expected }) }
    }

    pub(crate) fn require_probability(name: &'static str, value: f64) -> Result<f64, Error> {
        Error::require((0.0..=1.0).contains(&value), name, value, "from 0 to 1")
    }

    pub(crate) fn require_level(level: f64) -> Result<f64, Error> {
        if level > 0.0 && level < 1.0 { Ok(level) } else { Err(Error::InvalidLevel { level }) }
    }
}
