//! The weighted sums of a chunk of replicates.

use std::ops::Range;

/// A row of replicates for each term, then one for the number of rows, then any spare ones.
pub(crate) struct Sums {
    values: Vec<f64>,
    /// Padded, so that kernels can always work on whole groups of replicates.
    stride: usize,
    pub len: usize,
    /// The totals that the sums were subtracted from, whose rounding error they carry.
    pub subtracted_from: Option<Vec<f64>>,
}

impl Sums {
    pub fn new(rows: usize, len: usize) -> Self {
        let stride = len.next_multiple_of(8);
        Sums { values: vec![0.0; rows * stride], stride, len, subtracted_from: None }
    }

    #[inline(always)]
    pub fn row(&self, term: usize) -> &[f64] {
        &self.values[term * self.stride..][..self.len]
    }

    /// Includes the padding.
    #[inline(always)]
    pub fn row_mut(&mut self, term: usize) -> &mut [f64] {
        &mut self.values[term * self.stride..][..self.stride]
    }

    /// Starts each replicate at `totals`, for sums that are found by taking units away.
    pub fn starting_at(mut self, totals: &[f64]) -> Self {
        for (term, &total) in totals.iter().enumerate() {
            self.row_mut(term).fill(total);
        }
        self.subtracted_from = Some(totals.to_vec());
        self
    }

    pub fn subtract(&mut self, term: usize, replicates: Range<usize>, values: &[f64]) {
        self.row_mut(term)[replicates]
            .iter_mut()
            .zip(values)
            .for_each(|(sum, value)| *sum -= value);
    }
}
