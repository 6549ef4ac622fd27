//! The crate's one error type.

use std::fmt;

use crate::print::Brief;

/// Why a question could not be answered. Each message says what to do instead.
///
/// `Debug` shows the message too, so `?` in `main` and `unwrap` print the advice.
#[derive(Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A confidence or credibility level is not strictly between 0 and 1.
    #[error("the level must lie strictly between 0 and 1, not {}; for 95% write 0.95", Brief(*.level))]
    InvalidLevel {
        /// The level given.
        level: f64,
    },

    /// A number given as a setting is outside its range.
    #[error("{name} must be {expected}, not {}", Brief(*.value))]
    OutOfRange {
        /// What the number stands for.
        name: &'static str,
        /// The number given.
        value: f64,
        /// The range it must lie in.
        expected: &'static str,
    },

    /// A sample is too small for the statistic or the method.
    #[error("sample {sample} has {rows} rows, and this needs at least {needed}")]
    TooFewRows {
        /// Which sample, from 0. In a [`TwoSample`](crate::TwoSample), `a` is 0 and `b` is 1.
        sample: usize,
        /// The rows it has.
        rows: usize,
        /// The rows it needs.
        needed: usize,
    },

    /// The data holds NaN or an infinity.
    #[error(
        "sample {sample} holds {} at position {position} (both count from 0); drop or replace it", Brief(*.value)
    )]
    NonFiniteData {
        /// Which sample, from 0.
        sample: usize,
        /// Which row of that sample, from 0.
        position: usize,
        /// The value found.
        value: f64,
    },

    /// The statistic of the observed data is NaN or infinite.
    #[error(
        "the statistic is {} on the observed data; look for missing values, a constant \
         column, a zero denominator or overflow", Brief(*.value)
    )]
    NonFiniteStatistic {
        /// The value it had.
        value: f64,
    },

    /// The arithmetic of a function of means cancels so many digits that its value is in doubt.
    #[error(
        "the function of means subtracts numbers so nearly equal that rounding decides its value; \
         subtract an offset from large values, such as timestamps, before multiplying them"
    )]
    PrecisionLost,

    /// Two lengths that must agree do not.
    #[error("{what} must be {expected}, not {found}")]
    WrongLength {
        /// What was counted.
        what: &'static str,
        /// The length needed.
        expected: usize,
        /// The length found.
        found: usize,
    },

    /// The statistic has no value on some resamples.
    #[error(
        "the statistic is undefined on {undefined} of {resamples} resamples; they may be constant, \
         have a denominator of 0, or hold NaN. If they are few, `drop_undefined()` goes on without \
         them; for a lift of rare events, use `BetaBinomial::lift_interval`"
    )]
    UndefinedResamples {
        /// How many had no value.
        undefined: usize,
        /// How many there were in all.
        resamples: usize,
    },

    /// Too few resamples reach into the tails that the level asks about.
    #[error("a level of {} needs at least {needed} resamples, not {resamples}", Brief(*.level))]
    TooFewResamples {
        /// The resamples there are.
        resamples: usize,
        /// The level asked for.
        level: f64,
        /// The resamples it needs.
        needed: u64,
    },

    /// Every resample gave the same value.
    #[error(
        "every resample gave {}, so resampling cannot tell how uncertain it is; look for heavy \
         ties, or a stratum or coefficient for every row. Otherwise use a test, or for 0/1 data \
         `BetaBinomial`", Brief(*.value)
    )]
    NoVariation {
        /// That value.
        value: f64,
    },

    /// An end of the interval is infinite.
    #[error(
        "an end of the interval is infinite, as when many resamples have a standard error of 0; \
         use a lower level, more data, or a statistic that is not studentized"
    )]
    InfiniteEndpoint,

    /// The default interval is refused: a sample has under 5 rows, clusters or blocks, and the
    /// statistic is not a mean or a difference of means.
    #[error(
        "sample {sample} has {units} units (rows, clusters or blocks), and a bootstrap interval \
         needs 5, or 2 for a mean; collect more, or shorten any blocks. Otherwise use an exact test, \
         or name a textbook method with `interval_with`"
    )]
    TooFewUnits {
        /// Which sample, from 0.
        sample: usize,
        /// The units it has.
        units: usize,
    },

    /// The default interval is refused: a stratum holds a single row or cluster.
    #[error(
        "a stratum of sample {sample} holds one unit, whose variation cannot be seen; merge it \
         with a similar stratum"
    )]
    StratumOfOne {
        /// Which sample, from 0.
        sample: usize,
    },

    /// The default interval is refused: the strata together leave under 4 degrees of freedom.
    #[error(
        "sample {sample} has {units} units in {strata} strata, and an interval needs 4 more units \
         than strata; merge similar strata, or collect more"
    )]
    TooManyStrata {
        /// Which sample, from 0.
        sample: usize,
        /// The rows or clusters it has.
        units: usize,
        /// The strata it has.
        strata: usize,
    },

    /// The default interval is refused: a series is too short for its autocorrelation.
    #[error(
        "sample {sample} drifts so slowly that it may never return to its mean, and blocks cannot \
         mimic that; remove any trend or warm-up, or record a longer series"
    )]
    DriftingSeries {
        /// Which sample, from 0.
        sample: usize,
    },

    /// The default interval is refused: too little data lies beyond a quantile.
    #[error(
        "an interval for a median needs 8 units (rows, clusters or blocks), and for another \
         quantile 5 that reach beyond it; sample {sample} has {units} in all, too few for quantile {}. \
         Collect more, or ask about a mean or a quantile further from the ends", Brief(*.quantile)
    )]
    QuantileTooExtreme {
        /// Which sample, from 0.
        sample: usize,
        /// The quantile asked for.
        quantile: f64,
        /// The units the sample has.
        units: usize,
        /// The units it needs; `u64::MAX` for a minimum or maximum, which no number serves.
        needed: u64,
    },

    /// The default interval is refused: one of several samples does not vary.
    #[error(
        "sample {sample} is constant, so the interval would leave out its uncertainty; for 0/1 \
         data compare two `BetaBinomial`s, otherwise use a permutation test"
    )]
    ConstantSample {
        /// Which sample, from 0.
        sample: usize,
    },

    /// The default interval is refused: the denominator of a ratio might be 0.
    #[error(
        "the denominator's own interval holds 0, so the ratio has no bounded interval; estimate \
         a `Difference` instead"
    )]
    DenominatorNearZero,

    /// The default interval is refused: the replicates do not surround the estimate.
    #[error(
        "every resample lies on one side of the estimate {}, so the bootstrap does not \
         mimic this statistic; it may be an extreme, or one that repeated rows distort", Brief(*.estimate)
    )]
    EstimateOutsideReplicates {
        /// The estimate.
        estimate: f64,
    },

    /// The default interval is refused: the few most extreme units decide the statistic.
    #[error(
        "many resamples stop at {}, because the few most extreme units decide the statistic and \
         no resample can pass them; collect more, or ask about a quantile further from the ends", Brief(*.value)
    )]
    DecidedByExtremes {
        /// The value at which the replicates pile up.
        value: f64,
    },

    /// The default interval is refused: a distance cannot be told from 0.
    #[error(
        "the distance {} is so near 0 that chance alone may have made it, and resampling only adds \
         to it; use a permutation test, or collect more", Brief(*.estimate)
    )]
    DistanceNearZero {
        /// The estimate.
        estimate: f64,
    },

    /// The default interval is refused: a coefficient or an AUC has no value without one row or cluster.
    #[error(
        "the estimate rests on a single row or cluster of sample {sample}, the only one of its \
         level or class, whose variation cannot be seen; merge that level with another, or collect more"
    )]
    RestsOnOneUnit {
        /// Which sample, from 0.
        sample: usize,
    },

    /// A predictor of a regression is constant, or follows from those before it.
    #[error(
        "predictor {predictor} (counting from 0) is constant or follows from those before it, so \
         it has no slope of its own; leave it out. The intercept is added for you. One row with \
         huge values in several predictors, such as a code for missing data, has this effect too"
    )]
    Collinear {
        /// Which predictor, from 0.
        predictor: usize,
    },

    /// A [`Tally`](crate::Tally) has too many rows to write out for code that needs them one by one.
    #[error(
        "this needs the tally's {rows} rows one by one, and at most 10 million are written out; \
         use a built-in statistic and null model or `run_weighted`, without `exact` or `cluster_by`"
    )]
    TallyTooLarge {
        /// The rows that it counts.
        rows: u64,
    },

    /// Two [`Buckets`](crate::Buckets) to be merged have different salts.
    #[error(
        "these buckets have different salts, so a unit could lie in two buckets; summarise every \
         part of the log with one salt"
    )]
    DifferentSalts,

    /// Loaded totals were mixed with rows that this crate hashed.
    #[error(
        "loaded totals were hashed elsewhere, so a unit could lie in two buckets if rows were \
         added here; make every part with the same query, and merge those"
    )]
    LoadedBuckets,

    /// A sample is one single cluster.
    #[error("sample {sample} is a single cluster, so there is nothing to resample; check the key")]
    SingleCluster {
        /// Which sample, from 0.
        sample: usize,
    },

    /// A row's cluster key is `None`.
    #[error(
        "row {position} of sample {sample} has no cluster; drop it or give it a key of its own"
    )]
    MissingCluster {
        /// Which sample, from 0.
        sample: usize,
        /// Which row of that sample, from 0.
        position: usize,
    },

    /// A cluster has rows in more than one stratum.
    #[error(
        "the cluster of row {position} in sample {sample} lies in two strata; if each stratum \
         numbers its own clusters, use (stratum, cluster) as the key"
    )]
    ClusterSpansStrata {
        /// Which sample, from 0.
        sample: usize,
        /// The first row that shows it, from 0.
        position: usize,
    },

    /// No stratum holds rows of two samples, so no row can change sample.
    #[error(
        "no stratum holds rows of more than one sample, so nothing can be permuted; check the key"
    )]
    NothingToPermute,

    /// A closure or a function of means ignores which sample is which, and no tail was named.
    #[error(
        "the statistic is the same when the samples trade places or all signs flip, so it is a \
         distance and a two-sided test would find small values significant; name its tail, most \
         likely with `.alternative(Alternative::Greater)`"
    )]
    TailNeeded,

    /// Blocks or a parametric model were chosen together with another scheme, or blocks for a tally.
    #[error(
        "blocks and parametric models do not combine with clusters, strata or each other, \
         and a tally has no order for blocks"
    )]
    IncompatibleSchemes,

    /// The system would not give the memory that a run needs.
    #[error("this run needs about {} MB; ask for fewer resamples or outputs", .bytes / 1_000_000)]
    OutOfMemory {
        /// The memory it needs.
        bytes: u64,
    },

    /// A block length is 0, or not shorter than the series.
    #[error("a block must be at least 1 row and shorter than the series of {rows}, not {length}")]
    InvalidBlockLength {
        /// The length given.
        length: usize,
        /// The rows in the series.
        rows: usize,
    },

    /// No exact method can answer in reasonable time.
    #[error(
        "too many arrangements to list for an exact test, and no shortcut fits this statistic and \
         data; leave out `exact()` to simulate"
    )]
    TooManyArrangements,

    /// An exact test was asked of a null model that does not list its outcomes.
    #[error("this null model cannot list its outcomes; leave out `exact()` to simulate")]
    NotEnumerable,

    /// Max-T was given tests that did not share their resamples.
    #[error(
        "max-T needs the results of one run on shared resamples, none dropped; pass the \
         statistics as a tuple or a `Vec` to one `monte_carlo()` test, or use `holm`"
    )]
    ResamplesNotShared,

    /// Simultaneous intervals were asked of results that did not share their resamples.
    #[error(
        "simultaneous intervals need the results of one run, with no resample dropped; pass the \
         statistics as a tuple or a `Vec` to one bootstrap, or give each of k results its own \
         interval at the level 1 - (1 - level) / k"
    )]
    NotOneRun,

    /// A margin was tested with [`FartherFrom`](crate::Alternative::FartherFrom).
    #[error(
        "the margin is already the value under test, so `FartherFrom` has no meaning here; use \
         `Greater`, `Less` or `TwoSided`, and for equivalence take the larger of two one-sided \
         p-values"
    )]
    SecondCentre,

    /// Even the largest size that is searched has too little power.
    #[error(
        "no size up to {size} has a power of {}; check that the study uses n, has an effect in \
         the tail tested, and has enough resamples. For a larger study, let n count thousands", Brief(*.power)
    )]
    PowerNotReached {
        /// The power asked for.
        power: f64,
        /// The largest size tried.
        size: usize,
    },

    /// The progress callback asked to stop.
    #[error("cancelled by the progress callback")]
    Cancelled,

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

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error {
    /// Passes `value` on if `holds`, and otherwise names the range it missed.
    #[inline]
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

    pub(crate) fn require_rows(sample: usize, rows: usize, needed: usize) -> Result<(), Error> {
        if rows < needed {
            return Err(Error::TooFewRows { sample, rows, needed });
        }
        // Rows are indexed by `u32`.
        let fits = u32::try_from(rows).is_ok();
        Error::require(fits, "the number of rows", rows as f64, "under 2^32").map(drop)
    }

    #[inline]
    pub(crate) fn require_length(
        what: &'static str,
        expected: usize,
        found: usize,
    ) -> Result<(), Error> {
        if expected == found { Ok(()) } else { Err(Error::WrongLength { what, expected, found }) }
    }

    /// Renumbers an error from a check that saw one sample alone.
    pub(crate) fn in_sample(mut self, index: usize) -> Error {
        if let Error::TooFewRows { sample, .. } | Error::NonFiniteData { sample, .. } = &mut self {
            *sample = index;
        }
        self
    }

    pub(crate) fn require_level(level: f64) -> Result<f64, Error> {
        if level > 0.0 && level < 1.0 { Ok(level) } else { Err(Error::InvalidLevel { level }) }
    }
}
