#![doc = include_str!("manual/front.md")]

mod alternative;
mod beta_binomial;
mod bootstrap;
mod data;
mod design;
mod engine;
mod error;
mod estimator;
mod exact;
mod hypothesis;
mod interval;
mod kernel;
pub mod manual;
mod null;
mod numeric;
#[cfg(test)]
mod pinned;
mod plan;
#[cfg(feature = "plot")]
mod plot;
mod power;
pub mod prelude;
mod print;
mod random;
mod rounding;
mod seal;
mod statistic;
#[cfg(feature = "serde")]
mod stored;

pub use alternative::Alternative;
pub use beta_binomial::{curve::DensityPoint, posterior::BetaBinomial, predictive::Predictive};
pub use bootstrap::decide::simultaneous::simultaneous;
pub use bootstrap::{builder::Bootstrap, interval::method::Method, replicates::Replicates};
pub use data::buckets::log::Buckets;
pub use data::kinds::{Data, Rows};
pub use data::tally::{Tally, Versus};
pub use data::{count::Count, groups::Groups, real::Real, two_sample::TwoSample};
pub use engine::progress::Progress;
pub use error::Error;
pub use estimator::output::Output;
pub use estimator::traits::{Estimator, TestStatistic};
pub use hypothesis::adjust::{benjamini_hochberg, holm, max_t};
pub use hypothesis::{builder::HypothesisTest, result::TestResult};
pub use interval::Interval;
pub use null::flips::{PairSwap, SignFlip};
pub use null::rates::{CategoryRates, SuccessRate};
pub use null::{independence::Independence, model::NullModel};
pub use null::{permutation::Permutation, simulation::Simulation};
pub use numeric::histogram::Bin;
#[cfg(feature = "plot")]
pub use plot::figure::Figure;
pub use power::builder::{Power, PowerEstimate};
pub use random::stream::Stream;
pub use statistic::association::{Auc, CramersV, Spearman};
pub use statistic::compare::{Difference, Lift, Ratio};
pub use statistic::counts::{ChiSquared, Successes};
pub use statistic::means::{
    from_means::from_means, least_squares::least_squares, of_means::of_means,
};
pub use statistic::moments::{CoefficientOfVariation, Correlation, Mean, StdDev, Variance};
pub use statistic::of::Of;
pub use statistic::order::{Median, Quantile, TrimmedMean};
pub use statistic::ranks::{ranks, signed_ranks};
pub use statistic::samples::anova::FStatistic;
pub use statistic::samples::two::{CohensD, KolmogorovSmirnov};
pub use statistic::studentized::{StandardError, Studentized, WithStandardError};
