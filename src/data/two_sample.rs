//! Two independent samples.

use std::fmt::{Debug, Formatter};

/// Two independent samples, `a` and `b`, of any lengths.
///
/// [`Difference`](crate::Difference) is `a - b` and [`Ratio`](crate::Ratio) is `a / b`, so put the
/// treatment first and the control second. For two measurements of the same subjects use a slice
/// of pairs instead.
#[derive(Clone)]
pub struct TwoSample<T> {
    samples: [Vec<T>; 2],
    /// Where `b` starts, while both samples lie in the first vector. A shuffle then copies no rows.
    pooled_at: Option<usize>,
}

impl<T: Clone> TwoSample<T> {
    /// Copies two samples.
    pub fn new(a: &[T], b: &[T]) -> Self {
        TwoSample::from([a.to_vec(), b.to_vec()])
    }
}

/// Takes `[a, b]` without copying them.
impl<T> From<[Vec<T>; 2]> for TwoSample<T> {
    fn from(samples: [Vec<T>; 2]) -> Self {
        TwoSample { samples, pooled_at: None }
    }
}

impl<T> TwoSample<T> {
    /// The first sample.
    pub fn a(&self) -> &[T] {
        self.sample(0)
    }

    /// The second sample.
    pub fn b(&self) -> &[T] {
        self.sample(1)
    }

    /// The first sample, for a null model to refill.
    pub fn a_mut(&mut self) -> &mut Vec<T> {
        &mut self.vectors()[0]
    }

    /// The second sample, for a null model to refill.
    pub fn b_mut(&mut self) -> &mut Vec<T> {
        &mut self.vectors()[1]
    }

    #[inline(always)]
    pub(crate) fn sample(&self, number: usize) -> &[T] {
        match (self.pooled_at, number) {
            (Some(start), 0) => &self.samples[0][..start],
            (Some(start), _) => &self.samples[0][start..],
            (None, _) => &self.samples[number],
        }
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        [self.a(), self.b()].into_iter()
    }

    pub(crate) fn vectors(&mut self) -> &mut [Vec<T>] {
        if let Some(start) = self.pooled_at.take() {
            self.samples[1] = self.samples[0].split_off(start);
        }
        &mut self.samples
    }

    /// Lets `reorder` move all rows as one slice. Each sample keeps its size.
    pub(crate) fn reorder_pooled(&mut self, reorder: impl FnOnce(&mut [T])) {
        let [pool, b] = &mut self.samples;
        if self.pooled_at.is_none() {
            self.pooled_at = Some(pool.len());
            pool.append(&mut std::mem::take(b));
        }
        reorder(pool);
    }
}

impl<T: PartialEq> PartialEq for TwoSample<T> {
    fn eq(&self, other: &Self) -> bool {
        self.a() == other.a() && self.b() == other.b()
    }
}

impl<T: Debug> Debug for TwoSample<T> {
    fn fmt(&self, f: &mut Formatter) -> std::fmt::Result {
        f.debug_tuple("TwoSample").field(&[self.a(), self.b()]).finish()
    }
}
