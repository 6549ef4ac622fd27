//! The names that most programs need: `use reshuffle::prelude::*;`.

// Data.
pub use crate::{Buckets, Count, Groups, Tally, TwoSample};
// Drivers, their settings and their results.
pub use crate::{
    Alternative, Bootstrap, HypothesisTest, Interval, Method, Power, Replicates, TestResult,
};
// Statistics.
pub use crate::{
    Auc, ChiSquared, CoefficientOfVariation, CohensD, Correlation, CramersV, FStatistic,
    KolmogorovSmirnov, Mean, Median, Quantile, Spearman, StdDev, Successes, TrimmedMean, Variance,
    least_squares,
};
// Statistics made from others.
pub use crate::{Difference, Lift, Of, Ratio, Studentized, from_means, of_means};
// Null models.
pub use crate::{
    CategoryRates, Independence, PairSwap, Permutation, SignFlip, Simulation, SuccessRate,
};
// Bayes.
pub use crate::BetaBinomial;
// For writing your own.
pub use crate::{Estimator, NullModel, Stream, TestStatistic};
