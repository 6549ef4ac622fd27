//! Draws units by their indices, which is the cheapest way in small strata and for blocks.
//!
//! Each index is uniform and independent, just as on the plain path.

use std::ops::Range;

use crate::kernel::terms::by_unit::{ABREAST, TermsByUnit};
use crate::kernel::terms::{sums::Sums, table::Weights};
use crate::numeric::tiles::tiles;
use crate::plan::columns::Columns;
use crate::random::picks::{Picks, Radix};
use crate::random::stream::Stream;

/// Strata of one size, from each of which `draws` units are drawn with replacement.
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

/// Strata of one size, whose drawn units are counted, as order statistics need.
pub(crate) struct IndexCounter {
    units: Range<usize>,
    size: usize,
    radix: Radix,
}

impl IndexCounter {
    pub fn new(units: Range<usize>, size: usize) -> Self {
        IndexCounter { units, size, radix: Radix::new(size) }
    }

    pub fn end(&self) -> usize {
        self.units.end
    }

    pub fn cost(&self) -> f64 {
        0.6 * self.units.len() as f64
    }

    pub fn draw(
        &self,
        rng: &mut Stream,
        picks: &mut Picks,
        counts: &mut Weights,
        replicates: usize,
    ) {
        for replicate in 0..replicates {
            let counts = &mut counts.of_mut(replicate)[self.units.clone()];
            counts.fill(0);
            let picks = picks.take(
                rng,
                &self.radix,
                counts.len(),
                counts.len() * (replicates - 1 - replicate),
            );
            for (counts, picks) in
                counts.chunks_exact_mut(self.size).zip(picks.chunks_exact(self.size))
            {
                picks.iter().for_each(|&pick| counts[pick as usize] += 1);
            }
        }
    }
}
