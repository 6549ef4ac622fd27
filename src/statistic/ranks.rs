//! Ranks, which turn the tests of means into the classical rank tests.

use super::numbers::require_numbers;
use crate::data::{groups::Groups, real::Real, two_sample::TwoSample};
use crate::error::Error;
use crate::rounding::profile::Profile;

/// The rank of each value, from 1. Values equal on paper share the mean of their ranks.
///
/// Rank the data once, before a *test*. A bootstrap must rank each resample anew, as
/// [`Spearman`](crate::Spearman) does.
///
/// ```
/// assert_eq!(reshuffle::ranks(&[0.1 + 0.2, 7.0, 0.3])?, [1.5, 3.0, 1.5]);
/// # Ok::<(), reshuffle::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::NonFiniteData`], or [`Error::OutOfRange`] for integers that `f64` would blur.
pub fn ranks<T: Real>(values: &[T]) -> Result<Vec<f64>, Error> {
    Ok(pooled_ranks(&[values])?.remove(0))
}

/// The rank of each magnitude, with the value's sign. Zeros get 0 and take up no rank.
///
/// [`Mean`](crate::Mean) of them under [`SignFlip`](crate::SignFlip) is Wilcoxon's signed-rank test.
///
/// ```
/// assert_eq!(reshuffle::signed_ranks(&[-0.5, 0.0, 2.0, 0.5])?, [-1.5, 0.0, 3.0, 1.5]);
/// # Ok::<(), reshuffle::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::NonFiniteData`], or [`Error::OutOfRange`] for integers that `f64` would blur.
pub fn signed_ranks<T: Real>(values: &[T]) -> Result<Vec<f64>, Error> {
    require_numbers(values, |&x| x)?;
    // Ranked along with an extra zero, the zeros on paper are those that tie with it.
    let magnitudes: Vec<f64> = values.iter().map(|x| x.real().abs()).chain([0.0]).collect();
    let ranks = midranks(&magnitudes, T::EPSILON);
    let zero = ranks[values.len()];
    let zeros = 2.0 * zero - 1.0;
    let signed =
        |(x, rank): (&T, f64)| if rank == zero { 0.0 } else { (rank - zeros).copysign(x.real()) };
    Ok(values.iter().zip(ranks).map(signed).collect())
}

impl<T: Real> TwoSample<T> {
    /// Each value's rank among both samples together.
    ///
    /// A permutation test of `Difference(Mean)` on them is the Mann-Whitney test.
    ///
    /// # Errors
    ///
    /// [`Error::NonFiniteData`], or [`Error::OutOfRange`] for integers that `f64` would blur.
    pub fn ranks(&self) -> Result<TwoSample<f64>, Error> {
        let mut ranks = pooled_ranks(&[self.a(), self.b()])?;
        Ok(TwoSample::from([ranks.remove(0), ranks.remove(0)]))
    }
}

impl<T: Real> Groups<T> {
    /// Each value's rank among all groups together.
    ///
    /// # Errors
    ///
    /// [`Error::NonFiniteData`], or [`Error::OutOfRange`] for integers that `f64` would blur.
    pub fn ranks(&self) -> Result<Groups<f64>, Error> {
        pooled_ranks(&self.iter().collect::<Vec<_>>()).map(Groups)
    }
}

fn pooled_ranks<T: Real>(samples: &[&[T]]) -> Result<Vec<Vec<f64>>, Error> {
    for (sample, rows) in samples.iter().enumerate() {
        require_numbers(rows, |&x| x).map_err(|error| error.in_sample(sample))?;
    }
    let pooled: Vec<f64> = samples.iter().copied().flatten().map(|x| x.real()).collect();
    let mut ranks = midranks(&pooled, T::EPSILON).into_iter();
    Ok(samples.iter().map(|rows| ranks.by_ref().take(rows.len()).collect()).collect())
}

fn midranks(values: &[f64], epsilon: f64) -> Vec<f64> {
    if values.is_empty() {
        return Vec::new();
    }
    let profile = Profile::of_slice(values, epsilon);
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_unstable_by(|&i, &j| values[i].total_cmp(&values[j]));
    let mut ranks = vec![0.0; values.len()];
    let mut first = 0;
    while first < order.len() {
        let lowest = values[order[first]];
        let tied = order[first..].iter().take_while(|&&i| profile.ties(lowest, values[i])).count();
        for &i in &order[first..first + tied] {
            ranks[i] = first as f64 + (tied + 1) as f64 / 2.0;
        }
        first += tied;
    }
    ranks
}
