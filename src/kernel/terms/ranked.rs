//! Order statistics of weighted rows.
//!
//! The rows are sorted once. The weight below a fixed pivot is then a sum like any other, and the
//! wanted rank lies some square root of n steps away from that pivot. Every kernel that draws
//! weights uses this walk for quantiles and trimmed means. It reads the very rank that sorting the
//! resample would give.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use crate::numeric::order::{Position, sorted_ranks, trimmed_count};
use crate::numeric::weighted::order::sorted_rows;
use crate::plan::columns::{Columns, Pool};
use crate::rounding::profile::Profile;

pub(crate) struct Ranked {
    values: Vec<f64>,
    rows: Vec<u32>,
}

impl Ranked {
    pub fn new(values: &[f64]) -> Self {
        let rows = sorted_rows(values);
        Ranked { values: rows.iter().map(|&row| values[row as usize]).collect(), rows }
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// A column by row that holds `term` of the value for these ranks, and 0 elsewhere.
    pub fn column(&self, ranks: std::ops::Range<usize>, term: impl Fn(f64) -> f64) -> Vec<f64> {
        let mut column = vec![0.0; self.len()];
        ranks.for_each(|rank| column[self.rows[rank] as usize] = term(self.values[rank]));
        column
    }
}

/// A column by rank. Only the likely ranks are sorted, until another is asked for.
pub(crate) struct SortedNear<'a> {
    pool: &'a Pool<'a>,
    column: usize,
    first: usize,
    near: Vec<f64>,
    all: OnceLock<Vec<f64>>,
}

impl<'a> SortedNear<'a> {
    pub fn new(pool: &'a Pool, column: usize, likely: RangeInclusive<usize>) -> Self {
        let (first, last) = (*likely.start(), (pool.rows().len() - 1).min(*likely.end()));
        let near = sorted_ranks(&pool.to_vec(column, pool.rows()), first, last);
        SortedNear { pool, column, first, near, all: OnceLock::new() }
    }

    #[inline]
    pub fn at(&self, rank: usize) -> f64 {
        self.near.get(rank.wrapping_sub(self.first)).copied().unwrap_or_else(|| self.far(rank))
    }

    #[cold]
    fn far(&self, rank: usize) -> f64 {
        let sort_all = || {
            let mut values = self.pool.to_vec(self.column, self.pool.rows());
            values.sort_unstable_by(f64::total_cmp);
            values
        };
        self.all.get_or_init(sort_all)[rank]
    }
}

/// A place among the sorted rows of one replicate.
pub(crate) struct Cursor<'a, W> {
    ranked: &'a Ranked,
    weight_of_row: &'a W,
    place: usize,
    /// The weight of the rows before `place`.
    below: usize,
}

impl<'a, W: Fn(usize) -> u8> Cursor<'a, W> {
    pub fn new(ranked: &'a Ranked, weight_of_row: &'a W, pivot: usize, below: f64) -> Self {
        Cursor { ranked, weight_of_row, place: pivot, below: below as usize }
    }

    #[inline(always)]
    fn weight(&self) -> usize {
        usize::from((self.weight_of_row)(self.ranked.rows[self.place] as usize))
    }

    /// Moves to the value of `rank`, telling `passed` each signed weight and value it steps over.
    #[inline(always)]
    fn seek(&mut self, rank: usize, mut passed: impl FnMut(f64, f64)) -> f64 {
        while self.below > rank {
            self.place -= 1;
            let weight = self.weight();
            self.below -= weight;
            passed(-(weight as f64), self.ranked.values[self.place]);
        }
        loop {
            let weight = self.weight();
            if self.below + weight > rank {
                return self.ranked.values[self.place];
            }
            passed(weight as f64, self.ranked.values[self.place]);
            self.below += weight;
            self.place += 1;
        }
    }

    #[inline(always)]
    pub fn quantile(mut self, size: usize, probability: f64) -> f64 {
        let position = Position::new(size, probability);
        let ends =
            [self.seek(position.rank, |_, _| ()), self.seek(position.next_rank(), |_, _| ())];
        position.read(|rank| ends[rank - position.rank])
    }

    /// The centred sum from the pivot up to, but without, `rank`; and the centred value there.
    #[inline(always)]
    fn sum_to(mut self, rank: usize, profile: &Profile) -> [f64; 2] {
        let mut sum = 0.0;
        let value = self.seek(rank, |weight, value| sum += weight * profile.centred(value));
        let value = profile.centred(value);
        [sum + (rank - self.below) as f64 * value, value]
    }

    /// The centred trimmed mean, given the centred sum between the two cursors' pivots.
    #[inline(always)]
    pub fn trimmed_mean(
        ends: [Self; 2],
        between: f64,
        size: usize,
        share: f64,
        profile: &Profile,
    ) -> f64 {
        let [low, high] = ends;
        let dropped = trimmed_count(size, share);
        let [before_first, _] = low.sum_to(dropped, profile);
        let [before_last, last] = high.sum_to(size - 1 - dropped, profile);
        (between - before_first + before_last + last) / (size - 2 * dropped) as f64
    }
}
