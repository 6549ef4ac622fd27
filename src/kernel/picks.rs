//! Uniform indices, several from each random word.
//!
//! Multiplying a word by a bound gives an index in the high half and leaves the low half for the
//! next bound. The indices are exactly uniform and independent if the word is rejected whenever
//! the last low half is under 2^64 modulo the product of the bounds (Lemire's method, batched).

use fearless_simd::{Simd, mask64x8, prelude::*, u32x16, u64x8};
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

    /// Draws `count` words, at most [`BLOCK`], and keeps the accepted ones at the start of `words`.
    /// Returns their number. `words` needs room for eight more than `count`.
    #[inline(always)]
    pub fn draw<S: Simd>(
        &self,
        simd: S,
        rng: &mut Stream,
        bytes: &mut Bytes,
        count: usize,
        words: &mut [u64],
    ) -> usize {
        rng.fill_bytes(&mut bytes.as_flattened_mut().as_flattened_mut()[..8 * count]);
        let mut accepted = 0;
        for (eight, bytes) in bytes[..count.div_ceil(8)].iter().enumerate() {
            let mut drawn = [0; 8];
            for lane in 0..8 {
                drawn[lane] = u64::from_le_bytes(bytes[lane]);
            }
            let drawn = u64x8::load_array(simd, drawn);
            let fair = (drawn * self.product).simd_ge(self.threshold).to_bitmask();
            let kept = fair & (0xFF >> (8 * eight + 8).saturating_sub(count));
            drawn
                .compress(mask64x8::from_bitmask(simd, kept))
                .store_slice(&mut words[accepted..accepted + 8]);
            accepted += kept.count_ones() as usize;
        }
        accepted
    }
}

/// The words that are drawn at a time, and room for their bytes.
const BLOCK: usize = 128;
pub(super) type Bytes = [[[u8; 8]; 8]; BLOCK / 8];
pub(super) const NO_BYTES: Bytes = [[[0; 8]; 8]; BLOCK / 8];

/// Sixteen words, each in two halves, which is how vector units multiply.
#[derive(Clone, Copy)]
pub(super) struct Words<S: Simd> {
    low: [u64x8<S>; 2],
    high: [u64x8<S>; 2],
}

impl<S: Simd> Words<S> {
    #[inline(always)]
    pub fn new(simd: S, words: &[u64]) -> Self {
        let low = [u64x8::from_slice(simd, &words[..8]), u64x8::from_slice(simd, &words[8..16])];
        Words { low, high: [low[0] >> 32, low[1] >> 32] }
    }

    /// Takes one index from each word.
    #[inline(always)]
    pub fn split_off(&mut self, bound: u32) -> u32x16<S> {
        let (bound, half) = (u64::from(bound), u64::from(u32::MAX));
        for i in 0..2 {
            self.low[i] = (self.low[i] & half) * bound;
            self.high[i] = (self.high[i] & half) * bound + (self.low[i] >> 32);
        }
        (self.high[0] >> 32).narrow(self.high[1] >> 32)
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
    let product: u64 = (0..K).map(|k| (len - k) as u64).product();
    let mut word = loop {
        let word = rng.next_u64();
        let last = word.wrapping_mul(product);
        // The first test settles nearly every word without a division.
        if last >= product || last >= Rejection::new(product).threshold {
            break word;
        }
    };
    for k in 0..K {
        let wide = u128::from(word) * (len - k) as u128;
        items.swap(len - 1 - k, (wide >> 64) as usize);
        word = wide as u64;
    }
}
