//! Any number of independent samples.

use std::iter::Map;
use std::ops::{Index, IndexMut};
use std::{slice, vec};

use crate::numeric::scratch::with_buffer;

/// Any number of independent samples, of any lengths.
///
/// ```
/// # use reshuffle::prelude::*;
/// let doses = vec![vec![4.1, 3.8], vec![5.0, 4.7, 5.2], vec![6.3, 5.9]];
/// let groups = Groups::new(&doses);
/// assert_eq!(groups.len(), 3);
/// assert_eq!(groups[2], [6.3, 5.9]);
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Groups<T>(pub(crate) Vec<Vec<T>>);

impl<T: Clone> Groups<T> {
    /// Copies each group. `Groups::from` and `collect` take vectors without copying.
    pub fn new(groups: impl IntoIterator<Item: AsRef<[T]>>) -> Self {
        Groups(groups.into_iter().map(|group| group.as_ref().to_vec()).collect())
    }
}

/// Takes the groups without copying them.
impl<T> From<Vec<Vec<T>>> for Groups<T> {
    fn from(groups: Vec<Vec<T>>) -> Self {
        Groups(groups)
    }
}

/// Takes the groups without copying them.
impl<T> FromIterator<Vec<T>> for Groups<T> {
    fn from_iter<I: IntoIterator<Item = Vec<T>>>(groups: I) -> Self {
        Groups(groups.into_iter().collect())
    }
}

impl<'a, T> IntoIterator for &'a Groups<T> {
    type Item = &'a [T];
    type IntoIter = Map<slice::Iter<'a, Vec<T>>, fn(&Vec<T>) -> &[T]>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter().map(Vec::as_slice)
    }
}

impl<T> IntoIterator for Groups<T> {
    type Item = Vec<T>;
    type IntoIter = vec::IntoIter<Vec<T>>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<T> Groups<T> {
    /// The number of groups.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no groups.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The groups, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        self.0.iter().map(Vec::as_slice)
    }

    /// The groups, for a null model to refill.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = &mut Vec<T>> {
        self.0.iter_mut()
    }

    #[inline(always)]
    pub(crate) fn sample(&self, number: usize) -> &[T] {
        &self.0[number]
    }

    pub(crate) fn vectors(&mut self) -> &mut [Vec<T>] {
        &mut self.0
    }

    /// Lets `reorder` move all rows as one slice. Each group keeps its size.
    pub(crate) fn reorder_pooled(&mut self, reorder: impl FnOnce(&mut [T])) {
        let [pool, others @ ..] = &mut self.0[..] else { return };
        with_buffer(|sizes| {
            for group in &mut *others {
                sizes.push(group.len());
                pool.append(group);
            }
            reorder(pool);
            for (group, size) in others.iter_mut().zip(sizes) {
                group.extend(pool.drain(pool.len() - *size..));
            }
        });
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
