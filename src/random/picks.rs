//! A supply of uniform indices below one bound.

use fearless_simd::prelude::*;

use super::stream::Stream;
use super::words::{BLOCK, Bytes, NO_BYTES, Rejection, Words};
use crate::numeric::lanes::vectorized;

/// How to take indices below one bound.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Radix {
    bound: u32,
    per_word: usize,
    rejection: Rejection,
}

impl Radix {
    pub fn new(bound: usize) -> Self {
        let products =
            std::iter::successors(Some(bound as u128), |product| Some(product * bound as u128));
        let options = products.take(32).take_while(|&product| product <= 1 << 64).zip(1..);
        let options: Vec<(u128, usize)> = options.collect();
        // One index fewer a word can be the better deal, if it means far fewer rejections.
        let best = options.iter().rev().take(2).map(|&(product, per_word)| Radix {
            bound: bound as u32,
            per_word,
            rejection: Rejection::new(product as u64),
        });
        let expected_yield =
            |radix: &Radix| radix.per_word as u128 * u128::from(!radix.rejection.threshold);
        best.max_by_key(expected_yield).expect("a bound fits in a word")
    }
}

/// A supply of indices, made in bulk.
#[derive(Default)]
pub(crate) struct Picks {
    indices: Vec<u32>,
    /// The part of `indices` not yet handed out.
    fresh: std::ops::Range<usize>,
    bound: u32,
    space: Option<Box<(Bytes, [u64; BLOCK + 16])>>,
}

impl Picks {
    /// At least `count` unused indices. `ahead` guesses how many more with this bound will follow.
    #[inline(always)]
    pub fn peek(&mut self, rng: &mut Stream, radix: &Radix, count: usize, ahead: usize) -> &[u32] {
        if self.bound != radix.bound || self.fresh.len() < count {
            self.refill(rng, radix, count + ahead.min(2048));
        }
        &self.indices[self.fresh.clone()]
    }

    #[inline(always)]
    pub fn consume(&mut self, count: usize) {
        self.fresh.start += count;
    }

    #[inline(always)]
    pub fn take(&mut self, rng: &mut Stream, radix: &Radix, count: usize, ahead: usize) -> &[u32] {
        self.peek(rng, radix, count, ahead);
        self.consume(count);
        &self.indices[self.fresh.start - count..self.fresh.start]
    }

    #[inline(never)]
    fn refill(&mut self, rng: &mut Stream, radix: &Radix, wanted: usize) {
        let kept = if self.bound == radix.bound { self.fresh.clone() } else { 0..0 };
        self.indices.copy_within(kept.clone(), 0);
        let room = wanted.max(kept.len()) + radix.per_word + 16;
        if self.indices.len() < room {
            self.indices.resize(room, 0);
        }
        let (mut len, Radix { bound, per_word, rejection }) = (kept.len(), *radix);
        let (bytes, words) =
            &mut **self.space.get_or_insert_with(|| Box::new((NO_BYTES, [0; BLOCK + 16])));
        vectorized!(simd => while len < wanted {
            let count = (wanted - len).div_ceil(per_word).min(BLOCK);
            let accepted = rejection.draw(simd, rng, bytes, count, words);
            // Backwards, so that whole groups overwrite what the last, partial one spills.
            for group in (0..accepted.div_ceil(16)).rev() {
                let mut words = Words::new(simd, &words[16 * group..]);
                for round in 0..per_word {
                    let place = len + round * accepted + 16 * group;
                    words.split_off(bound).store_slice(&mut self.indices[place..place + 16]);
                }
            }
            len += accepted * per_word;
        });
        (self.fresh, self.bound) = (0..len, bound);
    }
}
