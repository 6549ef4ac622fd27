//! Uniform indices, several from each random word.
//!
//! Multiplying a word by a bound gives an index in the high half and leaves the low half for the
//! next bound. The indices are exactly uniform and independent if the word is rejected whenever
//! the last low half is under 2^64 modulo the product of the bounds (Lemire's method, batched).

use fearless_simd::{Simd, prelude::*, u64x8};
use rand::Rng;

use super::lanes::vectorized;
use crate::rng::Stream;

/// Which words give unbiased indices, for bounds with a given product.
#[derive(Debug, Clone, Copy)]
pub(super) struct Rejection {
    product: u64,
    threshold: u64,
}

impl Rejection {
    /// A product of 2^64 is given as 0.
    pub fn new(product: u64) -> Self {
        Rejection { product, threshold: product.wrapping_neg().checked_rem(product).unwrap_or(0) }
    }

    /// Fills `words`, at most [`BLOCK`] of them, with accepted ones.
    #[inline(always)]
    pub fn fill<S: Simd>(&self, simd: S, rng: &mut Stream, words: &mut [u64]) {
        let mut bytes = [0; 8 * BLOCK];
        rng.fill_bytes(&mut bytes[..8 * words.len()]);
        words
            .iter_mut()
            .zip(bytes.as_chunks().0)
            .for_each(|(word, &bytes)| *word = u64::from_le_bytes(bytes));
        if self.threshold == 0 {
            return;
        }
        let mut rejected = 0;
        for (eight, words) in words.as_chunks().0.iter().enumerate() {
            let remainders = u64x8::load_array_ref(simd, words) * self.product;
            rejected |= remainders.simd_lt(self.threshold).to_bitmask() << (8 * eight);
        }
        while rejected != 0 {
            let word = rng.next_u64();
            words[rejected.trailing_zeros() as usize] = word;
            rejected &= rejected - u64::from(word.wrapping_mul(self.product) >= self.threshold);
        }
    }
}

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
}

/// The words that are turned into indices at a time.
const BLOCK: usize = 64;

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
        let room = wanted.max(kept.len()) + 8 * radix.per_word;
        if self.indices.len() < room {
            self.indices.resize(room, 0);
        }
        let (mut len, mut words) = (kept.len(), [0; BLOCK]);
        vectorized!(simd => while len < wanted {
            // A length that the compiler knows makes for much better code.
            len += if wanted - len >= BLOCK * radix.per_word {
                radix.fill(simd, rng, &mut words, &mut self.indices[len..])
            } else {
                radix.fill(simd, rng, &mut words[..8], &mut self.indices[len..])
            };
        });
        (self.fresh, self.bound) = (0..len, radix.bound);
    }
}

impl Radix {
    /// Writes the indices of `words.len()` fresh words, and returns their number.
    #[inline(always)]
    fn fill<S: Simd>(
        &self,
        simd: S,
        rng: &mut Stream,
        words: &mut [u64],
        indices: &mut [u32],
    ) -> usize {
        let count = words.len();
        self.rejection.fill(simd, rng, words);
        for round in 0..self.per_word {
            split_off(simd, words, self.bound, &mut indices[round * count..][..count], |index| {
                index as u32
            });
        }
        self.per_word * count
    }
}

/// Takes one index from each word. The multiplication goes by halves, as vector units do it.
#[inline(always)]
pub(super) fn split_off<S: Simd, T>(
    simd: S,
    words: &mut [u64],
    bound: u32,
    indices: &mut [T],
    narrow: impl Fn(u64) -> T,
) {
    let (bound, low_half) = (u64::from(bound), u64::from(u32::MAX));
    for (words, indices) in words.as_chunks_mut().0.iter_mut().zip(indices.as_chunks_mut::<8>().0) {
        let word = u64x8::load_array_ref(simd, words);
        let low = (word & low_half) * bound;
        let high = (word >> 32) * bound + (low >> 32);
        (high << 32 | low & low_half).store_array(words);
        let high = (high >> 32).to_array();
        for lane in 0..8 {
            indices[lane] = narrow(high[lane]);
        }
    }
}

/// Puts `items` in a uniformly random order (Fisher and Yates).
#[inline]
pub(crate) fn shuffle<T>(rng: &mut Stream, items: &mut [T]) {
    shuffle_tail(rng, items, items.len());
}

/// Fills the last `count` places, or a few more, with uniformly random items.
#[inline]
pub(super) fn shuffle_tail<T>(rng: &mut Stream, items: &mut [T], count: usize) {
    let (mut len, stop) = (items.len(), items.len() - count);
    // Each stage takes as many indices a word as leaves rejections rare.
    macro_rules! stages {
        ($($per_word:literal down to $floor:expr),*) => {$(
            while len > stop.max($floor) {
                shuffle_last::<T, $per_word>(rng, &mut items[..len]);
                len -= $per_word;
            }
        )*};
    }
    stages!(1 down to 1 << 30, 2 down to 1 << 20, 3 down to 1 << 15, 4 down to 1 << 12);
    stages!(5 down to 1 << 10, 6 down to 1 << 7, 8 down to 8, 4 down to 4, 2 down to 2, 1 down to 1);
}

/// Fills the last K places with random items.
#[inline(always)]
fn shuffle_last<T, const K: usize>(rng: &mut Stream, items: &mut [T]) {
    let len = items.len();
    let indices = loop {
        let (mut word, mut product) = (rng.next_u64(), 1u64);
        let mut indices = [0; K];
        for (k, index) in indices.iter_mut().enumerate() {
            let wide = u128::from(word) * (len - k) as u128;
            (*index, word) = ((wide >> 64) as usize, wide as u64);
            product *= (len - k) as u64;
        }
        if word >= product || word >= product.wrapping_neg() % product {
            break indices;
        }
    };
    for (k, index) in indices.into_iter().enumerate() {
        items.swap(len - 1 - k, index);
    }
}
