//! Uniform indices, several from each random word.
//!
//! Multiplying a word by a bound gives an index in the high half and leaves the low half for the
//! next bound. The indices are exactly uniform and independent if the word is rejected whenever
//! the last low half is under 2^64 modulo the product of the bounds (Lemire's method, batched).

use fearless_simd::{Simd, mask64x8, prelude::*, u32x16, u64x8};
use rand::Rng;

use super::stream::Stream;

/// Which words give unbiased indices, for bounds with a given product.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Rejection {
    product: u64,
    pub threshold: u64,
}

impl Rejection {
    /// A product of 2^64 is given as 0.
    pub fn new(product: u64) -> Self {
        Rejection { product, threshold: product.wrapping_neg().checked_rem(product).unwrap_or(0) }
    }

    /// Draws `count` words, at most [`BLOCK`], and keeps the accepted ones at the start of `words`.
    /// Returns their number. `words` needs room for eight more than `count`.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    #[cfg_attr(target_family = "wasm", inline)]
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
pub(crate) const BLOCK: usize = 128;
pub(crate) type Bytes = [[[u8; 8]; 8]; BLOCK / 8];
pub(crate) const NO_BYTES: Bytes = [[[0; 8]; 8]; BLOCK / 8];

/// Sixteen words, each in two halves, which is how vector units multiply.
#[derive(Clone, Copy)]
pub(crate) struct Words<S: Simd> {
    low: [u64x8<S>; 2],
    high: [u64x8<S>; 2],
}

impl<S: Simd> Words<S> {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    #[cfg_attr(target_family = "wasm", inline)]
    pub fn new(simd: S, words: &[u64]) -> Self {
        let low = [u64x8::from_slice(simd, &words[..8]), u64x8::from_slice(simd, &words[8..16])];
        Words { low, high: [low[0] >> 32, low[1] >> 32] }
    }

    /// Takes one index from each word.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    #[cfg_attr(target_family = "wasm", inline)]
    pub fn split_off(&mut self, bound: u32) -> u32x16<S> {
        let (bound, half) = (u64::from(bound), u64::from(u32::MAX));
        for i in 0..2 {
            self.low[i] = (self.low[i] & half) * bound;
            self.high[i] = (self.high[i] & half) * bound + (self.low[i] >> 32);
        }
        (self.high[0] >> 32).narrow(self.high[1] >> 32)
    }
}

/// As [`Rejection`], for words of 32 bits.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ShortRejection {
    product: u32,
    threshold: u32,
}

impl ShortRejection {
    pub fn new(product: u32) -> Self {
        ShortRejection { product, threshold: product.wrapping_neg() % product }
    }
}

/// Sixty-four words of 32 bits, for bounds that fit in a byte. Their halves multiply in lanes a
/// quarter as wide as those of [`Words`], and the indices need little narrowing.
pub(crate) struct ShortWords {
    low: [u16; 64],
    high: [u16; 64],
}

impl ShortWords {
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn draw<S: Simd>(simd: S, rng: &mut Stream, rejection: ShortRejection) -> Self {
        let (ShortRejection { product, threshold }, mut bytes, mut words) =
            (rejection, [[0; 4]; 64], [0; 64]);
        rng.fill_bytes(bytes.as_flattened_mut());
        words.iter_mut().zip(&bytes).for_each(|(word, bytes)| *word = u32::from_le_bytes(*bytes));
        let mut unfair = 0;
        for (part, sixteen) in words.as_chunks::<16>().0.iter().enumerate() {
            unfair |=
                (u32x16::load_array_ref(simd, sixteen) * product).simd_lt(threshold).to_bitmask()
                    << (16 * part);
        }
        let mut halves = ShortWords { low: [0; 64], high: [0; 64] };
        while unfair != 0 {
            let word = rng.next_u32();
            words[unfair.trailing_zeros() as usize % 64] = word;
            unfair &= unfair - u64::from(word.wrapping_mul(product) >= threshold);
        }
        for (lane, &word) in words.iter().enumerate() {
            (halves.low[lane], halves.high[lane]) = (word as u16, (word >> 16) as u16);
        }
        halves
    }

    /// Takes one index from each word.
    #[inline(always)]
    pub fn split_off(&mut self, bound: u8) -> [u8; 64] {
        let (bound, mut indices) = (u16::from(bound), [0; 64]);
        let upper = |half: u16| ((u32::from(half) * u32::from(bound)) >> 16) as u16;
        for ((low, high), index) in self.low.iter_mut().zip(&mut self.high).zip(&mut indices) {
            let middle = high.wrapping_mul(bound).wrapping_add(upper(*low));
            *index = (upper(*high) + u16::from(middle < upper(*low))) as u8;
            (*low, *high) = (low.wrapping_mul(bound), middle);
        }
        indices
    }
}
