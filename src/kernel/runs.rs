//! Draws units one index at a time, which is the cheapest way in small strata.

use std::ops::Range;

use super::picks::{Picks, Radix};
use super::sums::Sums;
use super::table::{Table, Weights};
use crate::rng::Stream;

/// Neighbouring strata of one size, from each of which `draws` units are drawn with replacement.
pub(super) struct Run {
    units: Range<usize>,
    size: usize,
    draws: usize,
    radix: Radix,
}

/// The replicates whose sums are kept in registers side by side.
const ABREAST: usize = 8;

impl Run {
    pub fn new(units: Range<usize>, size: usize, draws: usize) -> Self {
        Run { units, size, draws, radix: Radix::new(size) }
    }

    /// The runs that resample each of these strata, which come sorted by size.
    pub fn of_strata(strata: &[Range<usize>]) -> Vec<Run> {
        let run = |same: &[Range<usize>]| {
            let size = same[0].len();
            Run::new(same[0].start..same[same.len() - 1].end, size, size)
        };
        strata.chunk_by(|a, b| a.len() == b.len()).map(run).collect()
    }

    pub fn draws(&self) -> usize {
        self.units.len() / self.size * self.draws
    }

    /// Adds the drawn units' terms to every replicate of `sums`.
    pub fn add_drawn(&self, table: &Table, rng: &mut Stream, picks: &mut Picks, sums: &mut Sums) {
        // Few enough indices at a time that they stay in cache.
        let most_draws = self.draws.min(512);
        let strata_at_once = 512 / most_draws;
        let mut ahead = self.draws() * sums.len.next_multiple_of(ABREAST);
        for first in (0..sums.len).step_by(ABREAST) {
            for units in super::pool::tiles(self.units.clone(), strata_at_once * self.size) {
                for draws in super::pool::tiles(0..self.draws, most_draws) {
                    let count = units.len() / self.size * draws.len() * ABREAST;
                    ahead -= count;
                    let picks = picks.take(rng, &self.radix, count, ahead).as_chunks().0;
                    for (term, column) in table.columns.iter().enumerate() {
                        let totals = gather(&column[units.clone()], self.size, picks, draws.len());
                        let out = &mut sums.row_mut(term)[first..first + ABREAST];
                        out.iter_mut().zip(totals).for_each(|(sum, total)| *sum += total);
                    }
                }
            }
        }
    }

    /// Counts how often each unit is drawn, in each replicate of a batch.
    pub fn tally(
        &self,
        rng: &mut Stream,
        picks: &mut Picks,
        counts: &mut Weights,
        replicates: usize,
    ) {
        (0..replicates).for_each(|replicate| counts.of_mut(replicate)[self.units.clone()].fill(0));
        let mut ahead = self.draws() * replicates;
        for start in self.units.clone().step_by(self.size) {
            ahead -= self.draws * replicates;
            // Taking replicates in turn keeps a count from waiting on its own last increment.
            for picks in
                picks.take(rng, &self.radix, self.draws * replicates, ahead).chunks(replicates)
            {
                for (replicate, &pick) in picks.iter().enumerate() {
                    counts.of_mut(replicate)[start + pick as usize] += 1;
                }
            }
        }
    }
}

#[inline(always)]
fn gather(values: &[f64], size: usize, picks: &[[u32; ABREAST]], draws: usize) -> [f64; ABREAST] {
    let mut totals = [0.0; ABREAST];
    for (stratum, picks) in values.chunks(size).zip(picks.chunks(draws)) {
        for picks in picks {
            for (total, &pick) in totals.iter_mut().zip(picks) {
                *total += stratum[pick as usize];
            }
        }
    }
    totals
}
