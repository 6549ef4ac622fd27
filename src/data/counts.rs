//! The counts of a tally's distinct rows, as the drivers see them.

use std::iter::repeat_n;

use crate::error::Error;

/// Every count up to this, and every count plus one half, is exact in `f64`.
pub(crate) const MOST_ROWS: u64 = 1_000_000_000_000_000;

/// The most rows that are written out for code that needs them one by one.
const MOST_EXPANDED: u64 = 10_000_000;

/// Hands `work` the rows that the distinct ones and their counts stand for.
type Expand<D> = fn(&D, &[&[u64]], &mut dyn FnMut(&D));

pub struct Counts<'a, D: ?Sized> {
    /// For each sample, the count of each distinct row.
    pub(crate) samples: Vec<&'a [u64]>,
    pub(super) expand: Expand<D>,
}

pub(crate) fn repeat_each<T: Clone>(rows: &[T], counts: &[u64]) -> Vec<T> {
    rows.iter()
        .zip(counts)
        .flat_map(|(row, &count)| repeat_n(row, count as usize).cloned())
        .collect()
}

pub(super) fn total_of(counts: &[u64]) -> u64 {
    counts.iter().fold(0, |total, &count| total.saturating_add(count))
}

impl<D: ?Sized> Counts<'_, D> {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let largest = self.samples.iter().map(|own| total_of(own)).max().unwrap_or(0);
        Error::require(
            largest <= MOST_ROWS,
            "the number of rows in a tally",
            largest as f64,
            "at most 1e15",
        )
        .map(drop)
    }

    fn rows(&self) -> u64 {
        self.samples.iter().map(|own| total_of(own)).sum()
    }

    /// Whether the rows take little more room than the tally. A row is then drawn faster than a
    /// count, and a test may list its outcomes.
    pub(crate) fn is_small(&self) -> bool {
        let distinct: usize = self.samples.iter().map(|own| own.len()).sum();
        self.rows() <= (16 * distinct as u64).clamp(500, MOST_EXPANDED)
    }

    pub(crate) fn require_expandable(&self) -> Result<(), Error> {
        let rows = self.rows();
        if rows <= MOST_EXPANDED { Ok(()) } else { Err(Error::TallyTooLarge { rows }) }
    }

    /// `work` on the rows, written out.
    pub(crate) fn expanded<R>(
        &self,
        distinct: &D,
        work: &dyn Fn(&D) -> Result<R, Error>,
    ) -> Result<R, Error> {
        self.require_expandable()?;
        let mut result = None;
        (self.expand)(distinct, &self.samples, &mut |rows| result = Some(work(rows)));
        result
            .expect("`expand` calls its argument")
            .map_err(|error| among_distinct(error, &self.samples))
    }
}

/// Turns an error's position among the rows written out into that of the distinct row.
fn among_distinct(mut error: Error, samples: &[&[u64]]) -> Error {
    if let Error::NonFiniteData { sample, position, .. }
    | Error::MissingCluster { sample, position }
    | Error::ClusterSpansStrata { sample, position } = &mut error
    {
        // The halves of pairs are named as two samples, and share their counts.
        let ends = samples[(samples.len() - 1).min(*sample)].iter().scan(0, |end, count| {
            *end += count;
            Some(*end)
        });
        *position = ends.take_while(|&end| end <= *position as u64).count();
    }
    error
}
