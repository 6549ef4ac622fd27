//! The sums of subsets of units, listed so that one look-up adds several units.

use std::ops::Range;

use super::sums::Sums;
use crate::plan::columns::Columns;

/// Appends the sum of every subset of `values`. Bit i of its place says whether it holds value i.
pub(crate) fn append_subsets(values: &[f64], sums: &mut Vec<f64>) {
    let first = sums.len();
    sums.resize(first + (1 << values.len()), 0.0);
    for (bit, value) in values.iter().enumerate() {
        let (without, with) = sums[first..].split_at_mut(1 << bit);
        with.iter_mut().zip(without).for_each(|(with, without)| *with = *without + value);
    }
}

/// The blocks that are looked up together.
pub(crate) const FOUR: usize = 4;

/// For each term, the sums of all subsets of each *block* of neighbouring units.
pub(crate) struct SubsetSums {
    columns: Vec<Vec<f64>>,
    /// The units in a block: 2, 4 or 8.
    pub block: usize,
    /// With empty ones, up to a multiple of [`FOUR`].
    pub blocks: usize,
}

impl SubsetSums {
    /// The longest blocks whose sums stay in cache, or else take little more room than the terms.
    pub fn block_for(units: usize, width: usize) -> usize {
        match units.saturating_mul(width) {
            ..=2048 => 8,
            2049..=1_000_000 => 4,
            _ => 2,
        }
    }

    pub fn new(source: &impl Columns, units: Range<usize>) -> Self {
        let block = Self::block_for(units.len(), source.width());
        let blocks = units.len().div_ceil(block).next_multiple_of(FOUR);
        let column = |term| {
            let mut sums = Vec::with_capacity(blocks << block);
            source
                .to_vec(term, units.clone())
                .chunks(block)
                .for_each(|values| append_subsets(values, &mut sums));
            sums.resize(blocks << block, 0.0);
            sums
        };
        SubsetSums { columns: (0..source.width()).map(column).collect(), block, blocks }
    }

    /// Adds a subset of each block to each of some replicates. `chosen` gives the subsets of four
    /// blocks, from a given one on, for each replicate in turn.
    #[inline(always)]
    pub fn add<I: Iterator<Item = [u8; FOUR]>>(
        &self,
        sums: &mut Sums,
        replicates: Range<usize>,
        chosen: impl Fn(usize) -> I,
    ) {
        for (term, column) in self.columns.iter().enumerate() {
            let out = &mut sums.row_mut(term)[replicates.clone()];
            match self.block {
                8 => look_up::<256, I>(column, &chosen, out),
                4 => look_up::<16, I>(column, &chosen, out),
                _ => look_up::<4, I>(column, &chosen, out),
            }
        }
    }
}

#[inline(never)]
fn look_up<const SUBSETS: usize, I: Iterator<Item = [u8; FOUR]>>(
    column: &[f64],
    chosen: impl Fn(usize) -> I,
    out: &mut [f64],
) {
    for (stage, blocks) in column.as_chunks::<SUBSETS>().0.as_chunks::<FOUR>().0.iter().enumerate()
    {
        for (sum, subsets) in out.iter_mut().zip(chosen(FOUR * stage)) {
            let of = |block: usize| blocks[block][usize::from(subsets[block]) % SUBSETS];
            *sum += of(0) + of(1) + of(2) + of(3);
        }
    }
}
