//! Two independent samples.

/// Two independent samples, `a` and `b`, of any lengths.
///
/// [`Difference`](crate::Difference) is `a - b` and [`Ratio`](crate::Ratio) is `a / b`, so put the
/// treatment first and the control second. For two measurements of the same subjects use a slice
/// of pairs instead.
#[derive(Debug, Clone, PartialEq)]
pub struct TwoSample<T>(pub(crate) [Vec<T>; 2]);

impl<T: Clone> TwoSample<T> {
    /// Copies two samples.
    pub fn new(a: &[T], b: &[T]) -> Self {
        TwoSample([a.to_vec(), b.to_vec()])
    }
}

/// Takes `[a, b]` without copying them.
impl<T> From<[Vec<T>; 2]> for TwoSample<T> {
    fn from(samples: [Vec<T>; 2]) -> Self {
        TwoSample(samples)
    }
}

impl<T> TwoSample<T> {
    /// The first sample.
    pub fn a(&self) -> &[T] {
        &self.0[0]
    }

    /// The second sample.
    pub fn b(&self) -> &[T] {
        &self.0[1]
    }

    /// The first sample, for a null model to refill.
    pub fn a_mut(&mut self) -> &mut Vec<T> {
        &mut self.0[0]
    }

    /// The second sample, for a null model to refill.
    pub fn b_mut(&mut self) -> &mut Vec<T> {
        &mut self.0[1]
    }
}
