//! The bootstrap of independent units within strata.
//!
//! It hands small strata to `indices` and large ones to `counts`. Strata are drawn independently,
//! so adding up their sums gives the sums of a whole resample.

use std::ops::Range;

use super::counts::{CountScratch, CountedStratum, Piece};
use super::leave_out::{Share, Subtractor, VisitLeftOut};
use super::{indices::IndexCounter, sample_kernel::SampleKernel};
use crate::design::units::{Resampling, Units, runs_of};
use crate::engine::threads::map_on_threads;
use crate::kernel::terms::table::{Table, UnitTerms};
use crate::kernel::terms::{indexed::IndexedStrata, set::Terms, weights::Weights};
use crate::plan::{columns::Columns, values::Series};
use crate::random::stream::Stream;

pub(crate) struct Strata<'a> {
    terms: Terms<'a>,
    sample: usize,
    units: &'a Units,
    /// The small strata, whose drawn units are added up one by one, and their terms.
    indexed: Vec<IndexedStrata>,
    listed: Table,
    sections: Vec<Section>,
}

/// Units whose counts are held at one time. Order statistics need all in one section.
struct Section {
    /// The units of the small strata, then the loose ones of the large strata.
    table: Table,
    counters: Vec<IndexCounter>,
    /// Each with its number.
    large: Vec<(usize, CountedStratum)>,
}

impl Section {
    fn new(
        source: &impl Columns,
        small: &[Range<usize>],
        pieces: Vec<(usize, Piece)>,
        find_ties: bool,
    ) -> Self {
        let mut table = Table::new(source.width());
        table.append(source, 0..small.last().map_or(0, |stratum| stratum.end));
        let counters = runs_of(small).map(|(units, size)| IndexCounter::new(units, size)).collect();
        let stratum =
            |(number, piece)| (number, CountedStratum::new(source, piece, find_ties, &mut table));
        let large = pieces.into_iter().map(stratum).collect();
        table.pad();
        table.align();
        Section { table, counters, large }
    }

    fn cost(&self) -> f64 {
        let large = self.large.iter().map(|(_, stratum)| stratum.cost());
        let drawing: f64 = self.counters.iter().map(IndexCounter::cost).chain(large).sum();
        drawing + 0.03 * (self.table.len * self.table.width()) as f64
    }
}

impl<'a> Strata<'a> {
    /// Strata of `least_counted` units or more draw counts, and smaller ones draw indices.
    pub fn new(
        terms: Terms<'a>,
        sample: usize,
        schemes: &'a [Resampling],
        least_counted: usize,
    ) -> Self {
        let (scheme, samples) = (&schemes[sample], schemes.len());
        // Samples that share their units must spend a stream alike, whatever their values.
        let (units, find_ties) = (&scheme.units, !scheme.is_shared);
        let count_rows = units.differ_in_size();
        let totals = units.unit_of.as_ref().map(|_| Table::of_units(&terms, units, count_rows));
        let source = UnitTerms { totals: totals.as_ref(), rows: &terms };
        let (small, large) = units
            .strata
            .split_at(units.strata.partition_point(|stratum| stratum.len() < least_counted));
        let pieces = (small.len()..).zip(large).flat_map(|(number, stratum)| {
            Piece::all(&source, stratum.clone(), find_ties).map(move |piece| (number, piece))
        });

        let (mut listed, mut indexed) = (Table::new(source.width()), Vec::new());
        let sections = if terms.has_walks() {
            vec![Section::new(&source, small, pieces.collect(), false)]
        } else {
            for (units, size) in runs_of(small) {
                listed.append(&source, units.clone());
                match scheme.is_shared {
                    true => indexed.push(IndexedStrata::new(&listed, units, size, size)),
                    false => {
                        indexed.extend(IndexedStrata::in_runs(&listed, units, size, size, samples))
                    }
                }
            }
            let work_ns = (units.count() * source.width()) as f64;
            map_on_threads(pieces.collect(), work_ns, |piece| {
                Section::new(&source, &[], vec![piece], find_ties)
            })
        };
        Strata { indexed, listed, sections, terms, sample, units }
    }
}

impl SampleKernel for Strata<'_> {
    fn terms(&self) -> &Terms<'_> {
        &self.terms
    }

    fn cost(&self) -> f64 {
        self.indexed
            .iter()
            .map(|run| run.cost() * (self.listed.width() as f64 / 32.0).max(1.0))
            .chain(self.sections.iter().map(Section::cost))
            .sum()
    }

    fn draw(&self, rng: &mut Stream, len: usize, measures: &mut [Series<'static>]) {
        // A column past the terms counts the rows.
        let mut sums = self
            .terms
            .sums(len, if self.listed.width() > self.terms.width() { 0 } else { self.units.rows });
        let (mut scratch, mut counts) = (CountScratch::default(), Weights::default());
        self.indexed
            .iter()
            .for_each(|run| run.add_drawn(rng, &mut scratch.multinomial.picks, &mut sums));
        for Section { table, counters, large } in &self.sections {
            counts.reshape(table.len, len, table.width());
            for batch in counts.batches(0..len) {
                counters.iter().for_each(|counter| {
                    counter.draw(rng, &mut scratch.multinomial.picks, &mut counts, batch.len())
                });
                for (_, stratum) in large {
                    stratum.draw(rng, &mut scratch, &mut counts, &mut sums, batch.clone());
                }
                table.add_counted(&counts, &mut sums, batch.clone());
                self.terms.walk(self.sample, &mut sums, batch, |done| {
                    let counts = counts.of(done);
                    move |row| counts[self.units.of_row(row)]
                });
            }
        }
        self.terms.write_measures(self.sample, &sums, measures);
    }

    fn jackknife(&self, share: Share, measures: &mut [Series<'static>], visit: &mut VisitLeftOut) {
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
            measures,
            visit,
        );

        let mut ties = Table::new(self.listed.width());
        let (mut copies, mut tie_strata) = (Vec::new(), Vec::new());
        for Section { table, counters, large } in &self.sections {
            let mut strata =
                Vec::from_iter(first_strata(counters.last().map_or(0, IndexCounter::end)));
            for (number, stratum) in large {
                strata.push((*number, stratum.loose.clone()));
                tie_strata.push((*number, copies.len()..copies.len() + stratum.ties.len()));
                for tie in &stratum.ties {
                    ties.columns
                        .iter_mut()
                        .zip(&tie.terms)
                        .for_each(|(column, &term)| column.extend(&[term]));
                    copies.push(tie.size as f64);
                }
            }
            subtractor.visit(table, &strata, None, measures, visit);
        }
        subtractor.visit(&ties, &tie_strata, Some(&copies), measures, visit);
    }
}
