//! Uniform indices, several from each random word.
//!
//! Multiplying a word by a bound gives an index in the high half and leaves the low half for the
//! next bound. The indices are exactly uniform and independent if the word is rejected whenever
//! the last low half is under 2^64 modulo the product of the bounds (Lemire's method, batched).

use rand::Rng;

use super::lanes::vectorized;
use crate::rng::Stream;

/// How to take indices below one bound.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Radix {
    bound: u32,
    per_word: usize,
    product: u64,
    threshold: u64,
}

impl Radix {
    pub fn new(bound: usize) -> Self {
        let products =
            std::iter::successors(Some(bound as u128), |product| Some(product * bound as u128));
        let options = products.take(32).take_while(|&product| product <= 1 << 64).zip(1..);
        let options: Vec<(u128, usize)> = options.collect();
        // One index fewer a word can be the better deal, if it means far fewer rejections.
        let best = options.iter().rev().take(2).map(|&(product, per_word)| {
            let product = product as u64;
            let threshold = product.wrapping_neg().checked_rem(product).unwrap_or(0);
            Radix { bound: bound as u32, per_word, product, threshold }
        });
        let expected_yield = |radix: &Radix| radix.per_word as u128 * u128::from(!radix.threshold);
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

/// Words turned into indices at a time, and the multiple that fills whole vectors.
const BLOCK: usize = 128;
const LANES: usize = 8;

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
        let room = wanted.max(kept.len()) + (LANES + 1) * (radix.per_word + 1);
        if self.indices.len() < room {
            self.indices.resize(room, 0);
        }
        let mut len = kept.len();
        let (mut bytes, mut words) = ([0; BLOCK * 8], [0; BLOCK + LANES]);
        vectorized!(_ => while len < wanted {
            let bytes = &mut bytes[..8 * (wanted - len).div_ceil(radix.per_word).min(BLOCK)];
            rng.fill_bytes(bytes);
            let mut accepted = 0;
            for word in bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)) {
                words[accepted % BLOCK] = word;
                accepted += usize::from(word.wrapping_mul(radix.product) >= radix.threshold);
            }
            for _ in 0..radix.per_word {
                // What the padding writes is overwritten by the next round, or never handed out.
                let padded = accepted.next_multiple_of(LANES);
                split_off_indices(&mut words[..padded], radix.bound, &mut self.indices[len..len + padded]);
                len += accepted;
            }
        });
        (self.fresh, self.bound) = (0..len, radix.bound);
    }
}

/// The 64 by 32 bit multiplication, in halves so that it is vectorized.
#[inline(always)]
fn split_off_indices(words: &mut [u64], bound: u32, indices: &mut [u32]) {
    let (bound, low_half) = (u64::from(bound), u64::from(u32::MAX));
    for (words, indices) in
        words.as_chunks_mut::<LANES>().0.iter_mut().zip(indices.as_chunks_mut::<LANES>().0)
    {
        let mut next = [0; LANES];
        for lane in 0..LANES {
            let low = (words[lane] & low_half) * bound;
            let high = (words[lane] >> 32) * bound + (low >> 32);
            next[lane] = (high >> 32) as u32;
            words[lane] = high << 32 | low & low_half;
        }
        *indices = next;
    }
}

/// Puts `items` in a uniformly random order (Fisher and Yates).
#[inline]
pub(crate) fn shuffle<T>(rng: &mut Stream, items: &mut [T]) {
    let mut len = items.len();
    // Each stage takes as many indices a word as leaves rejections rare.
    macro_rules! stages {
        ($($per_word:literal down to $floor:expr),*) => {$(
            while len > $floor {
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
