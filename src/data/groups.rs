//! Any number of independent samples.

use std::ops::{Index, IndexMut};

/// Any number of independent samples, of any lengths.
///
/// ```
/// # use reshuffle::prelude::*;
/// let doses = vec![vec![4.1, 3.8], vec![5.0, 4.7, 5.2], vec![6.3, 5.9]];
/// let groups = Groups::new(&doses);
/// assert_eq!(groups.iter().len(), 3);
/// assert_eq!(groups[2], [6.3, 5.9]);
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Groups<T>(pub(crate) Vec<Vec<T>>);

impl<T: Clone> Groups<T> {
    /// Copies each group.
    pub fn new(groups: impl IntoIterator<Item: AsRef<[T]>>) -> Self {
        Groups(groups.into_iter().map(|group| group.as_ref().to_vec()).collect())
    }
}

impl<T> Groups<T> {
    /// The groups, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        self.0.iter().map(Vec::as_slice)
    }

    /// The groups, for a null model to refill.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = &mut Vec<T>> {
        self.0.iter_mut()
    }
}

impl<T> Index<usize> for Groups<T> {
    type Output = [T];

    fn index(&self, group: usize) -> &[T] {
        &self.0[group]
    }
}

impl<T> IndexMut<usize> for Groups<T> {
    fn index_mut(&mut self, group: usize) -> &mut [T] {
        &mut self.0[group]
    }
}
