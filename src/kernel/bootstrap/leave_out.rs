//! The jackknife of a plan in linear time: each unit's terms are subtracted from the totals.

use std::ops::Range;

use crate::design::units::Units;
use crate::kernel::terms::{set::Terms, table::Table};
use crate::numeric::tiles::{TILE, tiles};
use crate::plan::{columns::Columns, values::Series};

/// A batch of jackknife values: entry i leaves out one unit.
pub(crate) struct LeftOut<'a> {
    pub measures: &'a [Series<'static>],
    /// Each stratum in the batch, and its entries.
    pub strata: &'a [(usize, Range<usize>)],
    /// How many equal units each entry stands for, if not one.
    pub copies: Option<&'a [f64]>,
}

pub(crate) type VisitLeftOut<'a> = dyn FnMut(LeftOut) + 'a;

/// One of several equal shares of a sample's jackknife, for threads to take.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Share {
    pub(crate) number: usize,
    pub(crate) count: usize,
}

impl Share {
    /// This share's batches of the entries.
    pub(crate) fn batches(self, entries: usize) -> impl Iterator<Item = Range<usize>> {
        let edge = |number: usize| (entries as u64 * number as u64 / self.count as u64) as usize;
        tiles(edge(self.number)..edge(self.number + 1), TILE)
    }
}

/// Leaves units out by subtracting their terms from the sample's totals.
pub(crate) struct Subtractor<'a> {
    terms: &'a Terms<'a>,
    sample: usize,
    units: &'a Units,
    share: Share,
    /// Of each term, and then the number of rows.
    totals: Vec<f64>,
}

impl<'a> Subtractor<'a> {
    pub fn new(terms: &'a Terms<'a>, sample: usize, units: &'a Units, share: Share) -> Self {
        let totals = [&terms.totals[0][..], &[units.rows as f64]].concat();
        Subtractor { terms, sample, units, share, totals }
    }

    /// Writes the sample's measures without each of some entries of `table`.
    pub fn write(&self, table: &Table, tile: Range<usize>, measures: &mut [Series<'static>]) {
        let mut sums = self.terms.sums(tile.len(), 0).starting_at(&self.totals);
        for (term, column) in table.columns.iter().enumerate() {
            sums.subtract(term, 0..tile.len(), &column[tile.clone()]);
        }
        if table.width() == self.terms.width() {
            let Units { rows, .. } = *self.units;
            sums.row_mut(self.terms.size_row()).fill((rows - rows / self.units.count()) as f64);
        }
        self.terms.walk(self.sample, &mut sums, 0..tile.len(), |entry| {
            move |row| u8::from(self.units.of_row(row) != tile.start + entry)
        });
        self.terms.write_measures(self.sample, &sums, measures);
    }

    /// `strata` lists each stratum's entries of `table`, in order and without gaps.
    pub fn visit(
        &self,
        table: &Table,
        strata: &[(usize, Range<usize>)],
        copies: Option<&[f64]>,
        measures: &mut [Series<'static>],
        visit: &mut VisitLeftOut,
    ) {
        for tile in self.share.batches(strata.last().map_or(0, |(_, entries)| entries.end)) {
            self.write(table, tile.clone(), measures);
            let first = strata.partition_point(|(_, entries)| entries.end <= tile.start);
            let in_tile =
                strata[first..].iter().take_while(|(_, entries)| entries.start < tile.end);
            let clip = |entry: usize| entry.clamp(tile.start, tile.end) - tile.start;
            let strata: Vec<_> =
                in_tile.map(|(stratum, e)| (*stratum, clip(e.start)..clip(e.end))).collect();
            visit(LeftOut {
                measures,
                strata: &strata,
                copies: copies.map(|copies| &copies[tile]),
            });
        }
    }
}
