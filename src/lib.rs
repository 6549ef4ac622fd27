#![doc = include_str!("manual/front.md")]

mod beta_binomial;
mod bootstrap;
mod data;
mod engine;
mod error;
mod estimator;
mod exact;
mod histogram;
mod hypothesis;
mod interval;
mod kernel;
pub mod manual;
mod null;
mod plan;
#[cfg(feature = "plot")]
mod plot;
mod pmf;
mod power;
pub mod prelude;
mod print;
mod rng;
mod scheme;
mod scratch;
mod special;
mod statistic;
#[cfg(feature = "serde")]
mod stored;
mod tolerance;

pub use beta_binomial::{BetaBinomial, DensityPoint, Predictive};
pub use bootstrap::{Bootstrap, Method, Replicates};
pub use data::{Count, Data, Groups, Real, Rows, TwoSample};
pub use engine::Progress;
pub use error::Error;
pub use estimator::{Estimator, Output, TestStatistic};
pub use histogram::Bin;
pub use hypothesis::{HypothesisTest, TestResult, benjamini_hochberg, holm, max_t};
pub use interval::Interval;
pub use null::{
    CategoryRates, Independence, NullModel, PairSwap, Permutation, SignFlip, Simulation,
    SuccessRate,
};
pub use plan::Alternative;
#[cfg(feature = "plot")]
pub use plot::Figure;
pub use power::{Power, PowerEstimate};
pub use rng::Stream;
pub use statistic::{
    ChiSquared, CoefficientOfVariation, Correlation, Difference, FStatistic, Lift, Mean, Median,
    Of, Quantile, Ratio, StandardError, StdDev, Studentized, Successes, TrimmedMean, Variance,
    WithStandardError, from_means, ranks, signed_ranks,
};
