//! Counts the units of small strata by drawing their indices, as order statistics need.
//!
//! Each index is uniform and independent, just as on the plain path.

use std::ops::Range;

use crate::kernel::terms::weights::Weights;
use crate::random::{picks::Picks, stream::Stream, words::Radix};

/// Strata of one size, whose drawn units are counted.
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
