//! The tail of a test.

/// Which outcomes count as at least as extreme as the observed one. Ties always count.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Alternative {
    /// Twice the smaller of the two one-sided p-values, at most 1.
    TwoSided,
    /// Outcomes at least as large.
    Greater,
    /// Outcomes at most as large.
    Less,
    /// Outcomes at least as far from this centre, on either side.
    ///
    /// This is no test of a margin. For that, use [`Replicates::p_value`](crate::Replicates::p_value).
    FartherFrom(f64),
}
