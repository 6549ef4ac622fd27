//! The units that are drawn or moved whole, and the strata that they stay in.

use std::ops::Range;

use crate::numeric::lanes::any;

/// Rows grouped into units (rows or clusters), and units into strata.
#[derive(Debug, Clone)]
pub struct Units {
    /// The unit of each row, unless each row is the unit of its own number.
    pub(crate) unit_of: Option<Vec<u32>>,
    /// The units of each stratum. They follow one another, smallest stratum first.
    pub(crate) strata: Vec<Range<usize>>,
    pub(crate) rows: usize,
    /// Whether a unit may hold several rows, or none.
    pub(crate) is_clustered: bool,
}

impl Units {
    pub(crate) fn independent(rows: usize) -> Self {
        Units {
            unit_of: None,
            strata: std::iter::once(0..rows).collect(),
            rows,
            is_clustered: false,
        }
    }

    pub(crate) fn count(&self) -> usize {
        self.strata.last().map_or(0, |stratum| stratum.end)
    }

    /// The number of rows in each unit.
    pub(crate) fn sizes(&self) -> Vec<f64> {
        let mut sizes = vec![0.0; self.count()];
        (0..self.rows).for_each(|row| sizes[self.of_row(row)] += 1.0);
        sizes
    }

    /// Whether the number of rows in a sample depends on which units it holds.
    pub(crate) fn differ_in_size(&self) -> bool {
        let size = self.rows / self.count().max(1);
        self.is_clustered
            && (size * self.count() < self.rows || any(&self.sizes(), |&own| own != size as f64))
    }

    pub(crate) fn rows_by_stratum(&self) -> Vec<Vec<usize>> {
        let mut rows = vec![Vec::new(); self.strata.len()];
        let stratum = |row| self.strata.partition_point(|units| units.end <= self.of_row(row));
        (0..self.rows).for_each(|row| rows[stratum(row)].push(row));
        rows
    }

    #[inline]
    pub(crate) fn of_row(&self, row: usize) -> usize {
        self.unit_of.as_ref().map_or(row, |unit_of| unit_of[row] as usize)
    }
}

/// Joins neighbouring strata of one size, and gives their units and that size.
pub(crate) fn runs_of(strata: &[Range<usize>]) -> impl Iterator<Item = (Range<usize>, usize)> {
    strata
        .chunk_by(|a, b| a.len() == b.len())
        .map(|same| (same[0].start..same[same.len() - 1].end, same[0].len()))
}

/// How one sample is bootstrapped.
#[derive(Debug, Clone)]
pub(crate) struct Resampling {
    /// What is drawn with replacement or, under blocks, just what the jackknife leaves out.
    pub units: Units,
    /// The length of circular blocks, if those are drawn.
    pub block: Option<usize>,
    /// Whether all samples have the same units, so that one draw serves them all.
    pub is_shared: bool,
    /// How many units each stratum holds. In a tally, a row stands for as many as its count.
    pub sizes: Vec<u64>,
}

impl Resampling {
    pub fn of(units: Units) -> Self {
        let sizes = units.strata.iter().map(|stratum| stratum.len() as u64).collect();
        Resampling { units, block: None, is_shared: false, sizes }
    }

    /// The same for the distinct rows of a tally, which have these counts.
    pub fn counted(self, counts: &[u64]) -> Self {
        let total = |rows: Vec<usize>| rows.into_iter().map(|row| counts[row]).sum();
        Resampling { sizes: self.units.rows_by_stratum().into_iter().map(total).collect(), ..self }
    }

    /// The number of units in all strata.
    pub fn size(&self) -> u64 {
        self.sizes.iter().sum()
    }
}

/// The samples that are drawn independently: all of them, or the first if it stands for all.
pub(crate) fn independent(schemes: &[Resampling]) -> &[Resampling] {
    if schemes[0].is_shared { &schemes[..1] } else { schemes }
}
