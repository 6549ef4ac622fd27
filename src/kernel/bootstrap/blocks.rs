//! The circular block bootstrap, used whenever blocks are asked for.
//!
//! The sum over a resample is the sum of its blocks' totals, so each start's total is worked out
//! once and drawn by its index. Order statistics count how often the drawn blocks cover each row.

use fearless_simd::{prelude::*, u8x16};

use super::leave_out::{Share, Subtractor, VisitLeftOut};
use super::sample_kernel::SampleKernel;
use crate::design::units::Units;
use crate::kernel::terms::weights::Weights;
use crate::kernel::terms::{by_unit::Scattered, indexed::IndexedStrata, set::Terms, table::Table};
use crate::numeric::lanes::vectorized;
use crate::plan::{columns::Columns, values::Series};
use crate::random::sets::scatter::Scatter;
use crate::random::{picks::Picks, stream::Stream, words::Radix};

pub(crate) struct Blocks<'a> {
    terms: Terms<'a>,
    sample: usize,
    units: &'a Units,
    length: usize,
    /// For sums alone: the whole blocks and the last, short one, drawn as totals.
    indexed: Vec<IndexedStrata>,
    /// In a long series, the whole blocks are drawn this way instead.
    scattered: Option<Scattered>,
    /// With order statistics: the rows, to be counted.
    table: Table,
    /// The blocks that the jackknife leaves out.
    left_out: Table,
}

/// The total of `length` values from each start, wrapping round. A window is the end of one
/// aligned stretch plus the start of the next, so an outlier never has to be subtracted out.
fn window_totals(terms: &Terms, term: usize, length: usize) -> Vec<f64> {
    let n = terms.pool.rows().len();
    let mut values = Vec::with_capacity(n + length);
    terms.for_each_tile(term, 0..n, |_, tile| values.extend_from_slice(tile));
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
        let (mut table, mut indexed, mut scattered) = (Table::new(terms.width()), Vec::new(), None);
        if terms.has_walks() {
            table.append(&terms, 0..n);
            table.pad();
        } else {
            for (length, draws) in [(length, n / length), (n % length, 1)] {
                if length > 0 {
                    let totals = |term| window_totals(&terms, term, length);
                    let windows = Table::of_columns(n, (0..terms.width()).map(totals));
                    match Scatter::new(n, draws, false) {
                        Some(scatter) => scattered = Some(Scattered::new(&windows, scatter)),
                        None => indexed.extend(IndexedStrata::in_runs(&windows, 0..n, n, draws, 1)),
                    }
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
            scattered,
        }
    }

    /// Writes how often the blocks cover each row, as the running total of where they start and end.
    /// `counts` has room for whole vectors.
    fn count_rows(&self, starts: &[u32], counts: &mut [u8]) {
        let (n, mut wrapped) = (self.units.rows, 0u8);
        counts.fill(0);
        for (block, &start) in starts.iter().enumerate() {
            let end = start as usize + self.length.min(n - block * self.length);
            wrapped += u8::from(end >= n);
            let end = if end >= n { end - n } else { end };
            counts[start as usize] = counts[start as usize].wrapping_add(1);
            counts[end] = counts[end].wrapping_sub(1);
        }
        vectorized!(simd => {
            let mut before = u8x16::splat(simd, wrapped);
            for counts in counts.as_chunks_mut().0 {
                let mut sums = u8x16::load_array_ref(simd, counts);
                sums += sums.shift_elements_right::<1>(0);
                sums += sums.shift_elements_right::<2>(0);
                sums += sums.shift_elements_right::<4>(0);
                sums += sums.shift_elements_right::<8>(0);
                (before + sums).store_array(counts);
                before += sums.swizzle_dyn(u8x16::splat(simd, 15));
            }
        });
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
        self.scattered.iter().for_each(|blocks| blocks.add_drawn(rng, &mut sums));
        if self.terms.has_walks() {
            let (radix, blocks) = (Radix::new(n), n.div_ceil(self.length));
            let mut counts = Weights::new(n.next_multiple_of(16), len);
            for batch in counts.batches(0..len) {
                for (done, replicate) in batch.clone().enumerate() {
                    let starts = picks.take(rng, &radix, blocks, blocks * (len - 1 - replicate));
                    self.count_rows(starts, counts.of_mut(done));
                }
                self.table.add_counted(&counts, &mut sums, batch.clone());
                self.terms.walk(self.sample, &mut sums, batch, |done| {
                    let counts = counts.of(done);
                    move |row| counts[row]
                });
            }
        }
        self.terms.write_measures(self.sample, &sums, measures);
    }

    fn jackknife(&self, share: Share, measures: &mut [Series<'static>], visit: &mut VisitLeftOut) {
        let subtractor = Subtractor::new(&self.terms, self.sample, self.units, share);
        subtractor.visit(&self.left_out, &[(0, 0..self.left_out.len)], None, measures, visit);
    }
}
