//! The bootstrap of a plan: picks a kernel for each sample, and holds the one for strata of units.

use std::ops::Range;

use super::blocks::Blocks;
use super::counts::{Scratch, Stratum};
use super::observed::Observed;
use super::order::Quantiles;
use super::pool::{Columns, TILE, tiles};
use super::runs::{Run, Tally};
use super::table::{Table, UnitTerms, Weights};
use super::terms::Terms;
use crate::engine;
use crate::plan::{Inexact, Resampling, Series, Units, runs_of};
use crate::rng::Stream;

/// A batch of jackknife values: entry i leaves out one unit.
pub(crate) struct LeftOut<'a> {
    pub leaves: &'a [Series<'static>],
    /// Each stratum in the batch, and its entries.
    pub strata: &'a [(usize, Range<usize>)],
    /// How many equal units each entry stands for, if not one.
    pub copies: Option<&'a [f64]>,
}

pub(super) type Visit<'a> = dyn FnMut(LeftOut) + 'a;

/// Both methods write their own sample's leaves and let the others be.
pub(super) trait SampleKernel: Send + Sync {
    /// Nanoseconds a replicate, roughly.
    fn cost(&self) -> f64;

    fn draw(&self, rng: &mut Stream, len: usize, leaves: &mut [Series<'static>]);

    /// Batches hold at most [`TILE`] entries.
    fn jackknife(&self, leaves: &mut [Series<'static>], visit: &mut Visit);
}

pub(crate) struct Resampler<'a> {
    kernels: Vec<Box<dyn SampleKernel + 'a>>,
    observed: Vec<Inexact>,
}

impl<'a> Resampler<'a> {
    pub fn new(observed: Observed<'a>, schemes: &'a [Resampling]) -> Self {
        let work_ns = schemes.iter().map(|scheme| 2.0 * scheme.units.rows as f64).sum();
        let samples = observed.samples.into_iter().enumerate().collect();
        let kernels = engine::map(
            samples,
            work_ns,
            |(sample, mut terms): (usize, Terms)| -> Box<dyn SampleKernel> {
                let Resampling { units, block } = &schemes[sample];
                if let (None, None, Some(quantiles)) =
                    (block, &units.unit_of, Quantiles::wanted_by(&terms))
                {
                    return Box::new(Quantiles::new(terms, quantiles));
                }
                terms.prepare_walks();
                match block {
                    Some(length) => Box::new(Blocks::new(terms, sample, units, *length)),
                    None if units.unit_of.is_none() => {
                        Box::new(Strata::new(terms, sample, units, None))
                    }
                    None => {
                        let totals = Table::of_units(&terms, units, units.is_clustered());
                        Box::new(Strata::new(terms, sample, units, Some(totals)))
                    }
                }
            },
        );
        Resampler { kernels, observed: observed.leaves }
    }

    pub fn cost(&self) -> f64 {
        self.kernels.iter().map(|kernel| kernel.cost()).sum()
    }

    pub fn draw(&self, rng: &mut Stream, len: usize) -> Vec<Series<'static>> {
        let mut leaves = Series::blanks(self.observed.len());
        self.kernels.iter().for_each(|kernel| kernel.draw(rng, len, &mut leaves));
        leaves
    }

    /// Leaves out each unit of one sample in turn, in linear time.
    pub fn jackknife(&self, sample: usize, units: usize, mut visit: impl FnMut(LeftOut)) {
        let repeated =
            |leaf: &Inexact| Series::new(leaf.offset, vec![leaf.deviation; TILE.min(units)]);
        let mut leaves: Vec<_> = self.observed.iter().map(repeated).collect();
        self.kernels[sample].jackknife(&mut leaves, &mut visit);
    }
}

/// Leaves units out by subtracting their terms from the sample's totals.
pub(super) struct Subtractor<'a> {
    pub terms: &'a Terms<'a>,
    pub sample: usize,
    pub units: &'a Units,
    /// Of each term, and then the number of rows.
    pub totals: Vec<f64>,
}

impl<'a> Subtractor<'a> {
    pub fn new(terms: &'a Terms<'a>, sample: usize, units: &'a Units) -> Self {
        let totals = [&terms.totals[0][..], &[units.rows as f64]].concat();
        Subtractor { terms, sample, units, totals }
    }

    /// `strata` lists each stratum's entries of `table`, in order and without gaps.
    pub fn visit(
        &self,
        table: &Table,
        strata: &[(usize, Range<usize>)],
        copies: Option<&[f64]>,
        leaves: &mut [Series<'static>],
        visit: &mut Visit,
    ) {
        for tile in tiles(0..strata.last().map_or(0, |(_, entries)| entries.end), TILE) {
            let mut sums = self.terms.sums(tile.len(), 0).starting_at(&self.totals);
            for (term, column) in table.columns.iter().enumerate() {
                sums.subtract(term, 0..tile.len(), &column[tile.clone()]);
            }
            if table.width() == self.terms.width() {
                sums.row_mut(self.terms.size_row()).fill(self.units.rows as f64 - 1.0);
            }
            if self.terms.has_walks() {
                for (entry, unit) in tile.clone().enumerate() {
                    self.terms.walk(self.sample, &mut sums, entry, |row| {
                        u8::from(self.units.of_row(row) != unit)
                    });
                }
            }
            self.terms.write_leaves(self.sample, &sums, leaves);

            let first = strata.partition_point(|(_, entries)| entries.end <= tile.start);
            let in_tile =
                strata[first..].iter().take_while(|(_, entries)| entries.start < tile.end);
            let clip = |entry: usize| entry.clamp(tile.start, tile.end) - tile.start;
            let strata: Vec<_> =
                in_tile.map(|(stratum, e)| (*stratum, clip(e.start)..clip(e.end))).collect();
            visit(LeftOut { leaves, strata: &strata, copies: copies.map(|copies| &copies[tile]) });
        }
    }
}

/// Resamples the units of each stratum.
struct Strata<'a> {
    terms: Terms<'a>,
    sample: usize,
    units: &'a Units,
    /// The small strata, whose drawn units are added up one by one, and their terms.
    runs: Vec<Run>,
    listed: Table,
    /// The small strata, if order statistics need counts.
    tallies: Vec<Tally>,
    /// The units that get a count: those of tallied runs, then the loose ones of large strata.
    counted: Table,
    large: Vec<Stratum>,
}

impl<'a> Strata<'a> {
    fn new(terms: Terms<'a>, sample: usize, units: &'a Units, unit_totals: Option<Table>) -> Self {
        let width = unit_totals.as_ref().map_or(terms.width(), Table::width);
        let source = UnitTerms { totals: unit_totals.as_ref(), rows: &terms };
        // Below this size, drawing indices is faster than drawing counts.
        let least_large = if terms.has_walks() { 128 } else { 224 };
        let small = units.strata.partition_point(|stratum| stratum.len() < least_large);
        let (small, large) = units.strata.split_at(small);

        let (mut listed, mut counted) = (Table::new(width), Table::new(width));
        let (mut runs, mut tallies) = (Vec::new(), Vec::new());
        for (units, size) in runs_of(small) {
            if terms.has_walks() {
                counted.append(&source, units.clone());
                tallies.push(Tally::new(units, size));
            } else {
                listed.append(&source, units.clone());
                runs.extend(Run::all(&listed, units, size, size));
            }
        }
        let stratum = |units: &Range<usize>| {
            Stratum::new(&source, units.clone(), !terms.has_walks(), &mut counted)
        };
        let large = large.iter().map(stratum).collect();
        counted.pad();
        Strata { runs, listed, tallies, counted, large, terms, sample, units }
    }
}

impl SampleKernel for Strata<'_> {
    fn cost(&self) -> f64 {
        let small: f64 =
            self.runs.iter().map(Run::cost).chain(self.tallies.iter().map(Tally::cost)).sum();
        let summing = 0.03 * (self.counted.len * self.counted.width()) as f64;
        small + self.large.iter().map(Stratum::cost).sum::<f64>() + summing
    }

    fn draw(&self, rng: &mut Stream, len: usize, leaves: &mut [Series<'static>]) {
        let mut sums =
            self.terms.sums(len, if self.units.is_clustered() { 0 } else { self.units.rows });
        let mut scratch = Scratch::default();
        self.runs.iter().for_each(|run| run.add_drawn(rng, &mut scratch.picks, &mut sums));
        let mut counts = Weights::new(self.counted.len, len);
        for batch in counts.batches(0..len) {
            self.tallies
                .iter()
                .for_each(|tally| tally.draw(rng, &mut scratch.picks, &mut counts, batch.len()));
            for stratum in &self.large {
                stratum.draw(rng, &mut scratch, &mut counts, &mut sums, batch.clone());
            }
            self.counted.add_counted(&counts, &mut sums, batch.clone());
            if self.terms.has_walks() {
                for (done, replicate) in batch.enumerate() {
                    let counts = counts.of(done);
                    self.terms.walk(self.sample, &mut sums, replicate, |row| {
                        counts[self.units.of_row(row)]
                    });
                }
            }
        }
        self.terms.write_leaves(self.sample, &sums, leaves);
    }

    fn jackknife(&self, leaves: &mut [Series<'static>], visit: &mut Visit) {
        let small = self.units.strata.len() - self.large.len();
        let mut cells = Table::new(self.counted.width());
        let (mut copies, mut cell_strata) = (Vec::new(), Vec::new());
        for (number, stratum) in (small..).zip(&self.large) {
            cell_strata.push((number, copies.len()..copies.len() + stratum.cells.len()));
            for cell in &stratum.cells {
                cells
                    .columns
                    .iter_mut()
                    .zip(&cell.terms)
                    .for_each(|(column, &term)| column.push(term));
                copies.push(cell.size as f64);
            }
        }
        let mut strata: Vec<_> = self.units.strata[..small].iter().cloned().enumerate().collect();
        let subtractor = Subtractor::new(&self.terms, self.sample, self.units);
        if self.tallies.is_empty() {
            subtractor.visit(&self.listed, &std::mem::take(&mut strata), None, leaves, visit);
        }
        strata.extend((small..).zip(self.large.iter().map(|stratum| stratum.loose.clone())));
        subtractor.visit(&self.counted, &strata, None, leaves, visit);
        subtractor.visit(&cells, &cell_strata, Some(&copies), leaves, visit);
    }
}
