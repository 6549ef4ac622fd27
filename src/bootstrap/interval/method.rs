//! The named ways to turn replicates into an interval.

/// A way to turn replicates into a confidence interval.
///
/// All but the default cover too seldom in small or skewed samples.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[non_exhaustive]
pub enum Method {
    /// Quantiles of the replicates.
    Percentile,
    /// The percentile interval, reflected about the estimate.
    Basic,
    /// The estimate minus its bias, give or take z standard errors, as in R's `boot`.
    Normal,
    /// Quantiles corrected for bias and skew (Efron's BCa), as in SciPy.
    Bca,
    /// BCa, widened for small samples as Hesterberg proposed: z becomes √(n/(n-1)) t(n-1), where n
    /// counts the rows, clusters or blocks. Several samples or strata combine as in Welch's test,
    /// and clusters of unequal size m count as (Σm<sup>1.5</sup>)² / Σm³ equal ones, at least 2.
    ExpandedBca,
    /// The best method known for the statistic and the design, which is what
    /// [`interval`](crate::Replicates::interval) gives. [The manual](crate::manual::methods) defines it.
    #[default]
    Automatic,
}
