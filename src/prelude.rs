//! The names that most programs need: `use reshuffle::prelude::*;`.

// Data.
pub use crate::{Count, Groups, TwoSample};
// Drivers, their settings and their results.
pub use crate::{
    Alternative, Bootstrap, HypothesisTest, Interval, Method, Power, Replicates, TestResult,
};
// Statistics.
pub use crate::{
    ChiSquared, CoefficientOfVariation, Correlation, FStatistic, Mean, Median, Quantile, StdDev,
    Successes, TrimmedMean, Variance,
};
// Statistics made from others.
pub use crate::{Difference, Lift, Of, Ratio, Studentized, from_means};
// Null models.
pub use crate::{
    CategoryRates, Independence, PairSwap, Permutation, SignFlip, Simulation, SuccessRate,
};
// Bayes.
pub use crate::BetaBinomial;
// For writing your own.
pub use crate::{Estimator, NullModel, Stream, TestStatistic};
