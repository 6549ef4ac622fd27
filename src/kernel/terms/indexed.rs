//! Adds up units that are drawn with replacement by their indices. That is the cheapest way in
//! small strata, and for blocks.
//!
//! Each index is uniform and independent, just as on the plain path. Where there is room to list
//! the sums of all pairs, triples or longer runs of draws, one index stands for a whole run.

use std::ops::Range;

use super::by_unit::{ABREAST, TermsByUnit};
use super::{sums::Sums, table::Table};
use crate::numeric::{column::Column, tiles::tiles};
use crate::plan::columns::Columns;
use crate::random::{picks::Picks, stream::Stream, words::Radix};

/// Listed runs may take this many numbers, which fit the second-level cache.
const MOST_LISTED: usize = 1 << 16;

/// Strata of one size, from each of which `draws` units are drawn.
pub(crate) struct IndexedStrata {
    rows: TermsByUnit,
    strata: usize,
    size: usize,
    draws: usize,
    radix: Radix,
}

impl IndexedStrata {
    /// The strata of `size` among `units`.
    pub fn new(source: &impl Columns, units: Range<usize>, size: usize, draws: usize) -> Self {
        let (strata, radix) = (units.len() / size, Radix::new(size));
        IndexedStrata { rows: TermsByUnit::new(source, units), strata, size, draws, radix }
    }

    /// The same draws in runs, and then any that are left over. How they spend a stream depends on
    /// the number of terms. The lists of all `samples` share the cache.
    pub fn in_runs(
        source: &impl Columns,
        units: Range<usize>,
        size: usize,
        draws: usize,
        samples: usize,
    ) -> Vec<Self> {
        // A list should cost no more than a few hundred replicates. A tiny one always has room.
        let room = MOST_LISTED / samples.div_ceil(4) / (units.len() / size * source.width()).max(1);
        let most = room.min(draws.saturating_mul(256)).max(16);
        let fits = |&run: &usize| size.checked_pow(run as u32).is_some_and(|runs| runs <= most);
        let run = (2..=draws.min(8)).take_while(fits).last().unwrap_or(1);
        let of_runs = |(run, draws): (usize, usize)| {
            if run == 1 {
                return IndexedStrata::new(source, units.clone(), size, draws);
            }
            let list = |term| list_runs(&source.to_vec(term, units.clone()), size, run);
            let runs = size.pow(run as u32);
            let len = units.len() / size * runs;
            IndexedStrata::new(
                &Table::of_columns(len, (0..source.width()).map(list)),
                0..len,
                runs,
                draws,
            )
        };
        let parts = [(run, draws / run), (draws % run, 1)];
        parts.into_iter().filter(|(run, _)| *run > 0).map(of_runs).collect()
    }

    /// One draw from each stratum of `size` in `table`. Neighbours are joined while there is room
    /// to list the sums of their units.
    pub fn joined(mut table: Table, mut size: usize) -> Vec<Self> {
        let mut parts = Vec::new();
        while table.len >= 2 * size
            && (2..=36).contains(&size)
            && table.len / 2 * size * table.width() <= MOST_LISTED
        {
            let paired = table.len / (2 * size) * 2 * size;
            parts.extend(
                (paired < table.len)
                    .then(|| IndexedStrata::new(&table, paired..table.len, size, 1)),
            );
            let join = |column: &Column| {
                let mut sums = Vec::with_capacity(paired * size / 2);
                for pair in column[..paired].chunks(2 * size) {
                    let (first, second) = pair.split_at(size);
                    second
                        .iter()
                        .for_each(|own| sums.extend(first.iter().map(|other| own + other)));
                }
                sums
            };
            (table, size) =
                (Table::of_columns(paired * size / 2, table.columns.iter().map(join)), size * size);
        }
        parts.push(IndexedStrata::new(&table, 0..table.len, size, 1));
        parts
    }

    /// Nanoseconds a replicate, roughly.
    pub fn cost(&self) -> f64 {
        0.5 * (self.strata * self.draws) as f64
    }

    /// Adds the drawn units' terms to every replicate of `sums`.
    pub fn add_drawn(&self, rng: &mut Stream, picks: &mut Picks, sums: &mut Sums) {
        // Few enough indices at a time that they stay in cache.
        let most_draws = self.draws.min(256);
        let mut ahead = self.strata * self.draws * sums.len.next_multiple_of(ABREAST);
        for strata in tiles(0..self.strata, 256 / most_draws) {
            let units = strata.start * self.size..strata.end * self.size;
            for draws in tiles(0..self.draws, most_draws) {
                for first in (0..sums.len).step_by(ABREAST) {
                    let count = strata.len() * draws.len() * ABREAST;
                    ahead -= count;
                    let picks = picks.take(rng, &self.radix, count, ahead).as_chunks().0;
                    self.rows.add_abreast(
                        units.clone(),
                        self.size,
                        picks,
                        draws.len(),
                        sums,
                        first,
                    );
                }
            }
        }
    }
}

/// For each stratum of `size` values, the sum of every sequence of `run` of them.
fn list_runs(values: &[f64], size: usize, run: usize) -> Vec<f64> {
    let lengthen = |shorter: Vec<f64>, known: usize| {
        let mut longer = Vec::with_capacity(shorter.len() * size);
        for (sums, values) in shorter.chunks(size.pow(known as u32)).zip(values.chunks(size)) {
            values.iter().for_each(|value| longer.extend(sums.iter().map(|sum| sum + value)));
        }
        longer
    };
    (1..run).fold(values.to_vec(), lengthen)
}
