//! The circular block bootstrap, used whenever blocks are asked for.
//!
//! The sum over a resample is the sum of its blocks' totals, so each start's total is worked out
//! once and drawn by its index. Order statistics count how often the drawn blocks cover each row.

use super::leave_out::{Share, Subtractor, VisitLeftOut};
use super::{indices::IndexedStrata, sample_kernel::SampleKernel};
use crate::design::units::Units;
use crate::kernel::terms::set::Terms;
use crate::kernel::terms::table::{Table, Weights};
use crate::plan::{columns::Columns, values::Series};
use crate::random::picks::{Picks, Radix};
use crate::random::stream::Stream;

pub(crate) struct Blocks<'a> {
    terms: Terms<'a>,
    sample: usize,
    units: &'a Units,
    length: usize,
    /// For sums alone: the whole blocks and the last, short one, drawn as totals.
    indexed: Vec<IndexedStrata>,
    /// With order statistics: the rows, to be counted.
    table: Table,
    /// The blocks that the jackknife leaves out.
    left_out: Table,
}

/// The total of `length` values from each start, wrapping round. A window is the end of one
/// aligned stretch plus the start of the next, so an outlier never has to be subtracted out.
fn window_totals(mut values: Vec<f64>, length: usize) -> Vec<f64> {
    let n = values.len();
    values.extend_from_within(..length);
    for start in (0..n).step_by(length) {
        let (stretch, next) = values[start..].split_at_mut(length);
        (1..length).rev().for_each(|i| stretch[i - 1] += stretch[i]);
        let mut start_of_next = 0.0;
        for (total, value) in stretch[1..].iter_mut().zip(next) {
            start_of_next += *value;
            *total += start_of_next;
        }
    }
    values.truncate(n);
    values
}

impl<'a> Blocks<'a> {
    pub fn new(terms: Terms<'a>, sample: usize, units: &'a Units, length: usize) -> Self {
        let n = units.rows;
        let (mut table, mut indexed) = (Table::new(terms.width()), Vec::new());
        if terms.has_walks() {
            table.append(&terms, 0..n);
            table.pad();
        } else {
            for (length, draws) in [(length, n / length), (n % length, 1)] {
                if length > 0 {
                    let totals = |term| window_totals(terms.to_vec(term, 0..n), length);
                    let windows =
                        Table { columns: (0..terms.width()).map(totals).collect(), len: n };
                    indexed.push(IndexedStrata::new(&windows, 0..n, n, draws));
                }
            }
        }
        Blocks {
            left_out: Table::of_units(&terms, units, true),
            terms,
            sample,
            units,
            length,
            table,
            indexed,
        }
    }

    fn count_rows(&self, starts: &[u32], counts: &mut [u8]) {
        let n = counts.len();
        counts.fill(0);
        for (block, &start) in starts.iter().enumerate() {
            let (start, length) = (start as usize, self.length.min(n - block * self.length));
            let (wrapped, from_start) = counts.split_at_mut(start);
            let straight = length.min(n - start);
            from_start[..straight].iter_mut().for_each(|count| *count += 1);
            wrapped[..length - straight].iter_mut().for_each(|count| *count += 1);
        }
    }
}

impl SampleKernel for Blocks<'_> {
    fn terms(&self) -> &Terms<'_> {
        &self.terms
    }

    fn cost(&self) -> f64 {
        let counting = if self.terms.has_walks() { 0.1 * self.units.rows as f64 } else { 0.0 };
        (self.units.rows / self.length) as f64 + counting
    }

    fn draw(&self, rng: &mut Stream, len: usize, measures: &mut [Series<'static>]) {
        let n = self.units.rows;
        let (mut sums, mut picks) = (self.terms.sums(len, n), Picks::default());
        self.indexed.iter().for_each(|run| run.add_drawn(rng, &mut picks, &mut sums));
        if self.terms.has_walks() {
            let (radix, blocks) = (Radix::new(n), n.div_ceil(self.length));
            let mut counts = Weights::new(self.table.len, len);
            for batch in counts.batches(0..len) {
                for (done, replicate) in batch.clone().enumerate() {
                    let starts = picks.take(rng, &radix, blocks, blocks * (len - 1 - replicate));
                    self.count_rows(starts, &mut counts.of_mut(done)[..n]);
                }
                self.table.add_counted(&counts, &mut sums, batch.clone());
                for (done, replicate) in batch.enumerate() {
                    let counts = counts.of(done);
                    self.terms.walk(self.sample, &mut sums, replicate, |row| counts[row]);
                }
            }
        }
        self.terms.write_measures(self.sample, &sums, measures);
    }

    fn jackknife(&self, share: Share, measures: &mut [Series<'static>], visit: &mut VisitLeftOut) {
        let subtractor = Subtractor::new(&self.terms, self.sample, self.units, share);
        subtractor.visit(&self.left_out, &[(0, 0..self.left_out.len)], None, measures, visit);
    }
}
