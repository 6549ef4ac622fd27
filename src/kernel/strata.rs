//! The bootstrap of independent units within strata.

use std::ops::Range;

use super::counts::{Piece, Scratch, Stratum};
use super::leave_out::{Share, Subtractor, Visit};
use super::pool::Columns;
use super::resample::SampleKernel;
use super::runs::{Run, Tally};
use super::table::{Table, UnitTerms, Weights};
use super::terms::Terms;
use crate::engine;
use crate::plan::{Series, Units, runs_of};
use crate::rng::Stream;

pub(super) struct Strata<'a> {
    terms: Terms<'a>,
    sample: usize,
    units: &'a Units,
    /// The small strata, whose drawn units are added up one by one, and their terms.
    runs: Vec<Run>,
    listed: Table,
    sections: Vec<Section>,
}

/// Units whose counts are held at one time. Order statistics need all in one section.
struct Section {
    /// The units of the tallied strata, then the loose ones of the large strata.
    table: Table,
    tallies: Vec<Tally>,
    /// Each with its number.
    large: Vec<(usize, Stratum)>,
}

impl Section {
    fn new(
        source: &impl Columns,
        tallied: &[Range<usize>],
        pieces: Vec<(usize, Piece)>,
        find_ties: bool,
    ) -> Self {
        let mut table = Table::new(source.width());
        table.append(source, 0..tallied.last().map_or(0, |stratum| stratum.end));
        let tallies = runs_of(tallied).map(|(units, size)| Tally::new(units, size)).collect();
        let stratum =
            |(number, piece)| (number, Stratum::new(source, piece, find_ties, &mut table));
        let large = pieces.into_iter().map(stratum).collect();
        table.pad();
        Section { table, tallies, large }
    }

    fn cost(&self) -> f64 {
        let large = self.large.iter().map(|(_, stratum)| stratum.cost());
        let drawing: f64 = self.tallies.iter().map(Tally::cost).chain(large).sum();
        drawing + 0.03 * (self.table.len * self.table.width()) as f64
    }
}

impl<'a> Strata<'a> {
    pub fn new(
        terms: Terms<'a>,
        sample: usize,
        units: &'a Units,
        unit_totals: Option<Table>,
    ) -> Self {
        let source = UnitTerms { totals: unit_totals.as_ref(), rows: &terms };
        // Below this size, drawing indices is faster than drawing counts.
        let least_large = if terms.has_walks() { 128 } else { 224 };
        let (small, large) = units
            .strata
            .split_at(units.strata.partition_point(|stratum| stratum.len() < least_large));
        let pieces = (small.len()..).zip(large).flat_map(|(number, stratum)| {
            Piece::all(&source, stratum.clone()).map(move |piece| (number, piece))
        });

        let (mut listed, mut runs) = (Table::new(source.width()), Vec::new());
        let sections = if terms.has_walks() {
            vec![Section::new(&source, small, pieces.collect(), false)]
        } else {
            for (units, size) in runs_of(small) {
                listed.append(&source, units.clone());
                runs.extend(Run::all(&listed, units, size, size));
            }
            let work_ns = (units.count() * source.width()) as f64;
            engine::map(pieces.collect(), work_ns, |piece| {
                Section::new(&source, &[], vec![piece], true)
            })
        };
        Strata { runs, listed, sections, terms, sample, units }
    }
}

impl SampleKernel for Strata<'_> {
    fn cost(&self) -> f64 {
        self.runs.iter().map(Run::cost).chain(self.sections.iter().map(Section::cost)).sum()
    }

    fn draw(&self, rng: &mut Stream, len: usize, leaves: &mut [Series<'static>]) {
        let mut sums =
            self.terms.sums(len, if self.units.is_clustered() { 0 } else { self.units.rows });
        let (mut scratch, mut counts) = (Scratch::default(), Weights::default());
        self.runs.iter().for_each(|run| run.add_drawn(rng, &mut scratch.picks, &mut sums));
        for Section { table, tallies, large } in &self.sections {
            counts.reshape(table.len, len);
            for batch in counts.batches(0..len) {
                tallies.iter().for_each(|tally| {
                    tally.draw(rng, &mut scratch.picks, &mut counts, batch.len())
                });
                for (_, stratum) in large {
                    stratum.draw(rng, &mut scratch, &mut counts, &mut sums, batch.clone());
                }
                table.add_counted(&counts, &mut sums, batch.clone());
                for (done, replicate) in batch.enumerate().take_while(|_| self.terms.has_walks()) {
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
        let subtractor = Subtractor::new(&self.terms, self.sample, self.units, share);
        let first_strata = |units: usize| {
            self.units
                .strata
                .iter()
                .cloned()
                .enumerate()
                .take_while(move |(_, stratum)| stratum.end <= units)
        };
        subtractor.visit(
            &self.listed,
            &Vec::from_iter(first_strata(self.listed.len)),
            None,
            leaves,
            visit,
        );

        let mut cells = Table::new(self.listed.width());
        let (mut copies, mut cell_strata) = (Vec::new(), Vec::new());
        for Section { table, tallies, large } in &self.sections {
            let mut strata = Vec::from_iter(first_strata(tallies.last().map_or(0, Tally::end)));
            for (number, stratum) in large {
                strata.push((*number, stratum.loose.clone()));
                cell_strata.push((*number, copies.len()..copies.len() + stratum.cells.len()));
                for cell in &stratum.cells {
                    cells
                        .columns
                        .iter_mut()
                        .zip(&cell.terms)
                        .for_each(|(column, &term)| column.push(term));
                    copies.push(cell.size as f64);
                }
            }
            subtractor.visit(table, &strata, None, leaves, visit);
        }
        subtractor.visit(&cells, &cell_strata, Some(&copies), leaves, visit);
    }
}
