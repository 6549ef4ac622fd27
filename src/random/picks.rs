//! A supply of uniform indices below one bound.

use std::ops::Range;

use super::stream::Stream;
use super::words::{Radix, WORDS};

/// A supply of indices, made in bulk.
#[derive(Default)]
pub(crate) struct Picks {
    indices: Vec<u32>,
    /// The part of `indices` not yet handed out.
    fresh: Range<usize>,
    bound: u32,
}

impl Picks {
    /// `count` unused indices. `ahead` guesses how many more with this bound will follow.
    #[inline(always)]
    pub fn take(&mut self, rng: &mut Stream, radix: &Radix, count: usize, ahead: usize) -> &[u32] {
        if self.bound != radix.first_bound() || self.fresh.len() < count {
            self.refill(rng, radix, count + ahead.min(1024));
        }
        self.fresh.start += count;
        &self.indices[self.fresh.start - count..self.fresh.start]
    }

    #[inline(never)]
    fn refill(&mut self, rng: &mut Stream, radix: &Radix, wanted: usize) {
        let kept = if self.bound == radix.first_bound() { self.fresh.clone() } else { 0..0 };
        self.indices.copy_within(kept.clone(), 0);
        let len = kept.len() + (wanted - kept.len()).next_multiple_of(radix.rounds * WORDS);
        if self.indices.len() < len {
            self.indices.resize(len, 0);
        }
        radix.fill(rng, self.indices[kept.len()..len].as_chunks_mut().0, radix.rounds);
        (self.fresh, self.bound) = (0..len, radix.first_bound());
    }
}
