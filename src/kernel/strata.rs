//! The bootstrap of independent units within strata.

use std::ops::Range;

use super::counts::{Scratch, Stratum};
use super::leave_out::{Share, Subtractor, Visit};
use super::pool::Columns;
use super::resample::SampleKernel;
use super::runs::{Run, Tally};
use super::table::{Table, UnitTerms, Weights};
use super::terms::Terms;
use crate::plan::{Series, Units, runs_of};
use crate::rng::Stream;

pub(super) struct Strata<'a> {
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
    pub fn new(
        terms: Terms<'a>,
        sample: usize,
        units: &'a Units,
        unit_totals: Option<Table>,
    ) -> Self {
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

    fn jackknife(&self, share: Share, leaves: &mut [Series<'static>], visit: &mut Visit) {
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
        let subtractor = Subtractor::new(&self.terms, self.sample, self.units, share);
        if self.tallies.is_empty() {
            subtractor.visit(&self.listed, &std::mem::take(&mut strata), None, leaves, visit);
        }
        strata.extend((small..).zip(self.large.iter().map(|stratum| stratum.loose.clone())));
        subtractor.visit(&self.counted, &strata, None, leaves, visit);
        subtractor.visit(&cells, &cell_strata, Some(&copies), leaves, visit);
    }
}
