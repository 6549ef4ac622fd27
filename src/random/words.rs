//! Uniform indices, several from each random word, for sixteen words at a time.
//!
//! Multiplying a word by a bound gives an index in the high half and leaves the low half for the
//! next bound. The indices are exactly uniform and independent if the word is rejected whenever
//! the last low half is under the word's range modulo the product of the bounds (Lemire's method,
//! batched). Random bytes are the dear part, so a word has no more of them than its bounds need.

use fearless_simd::{Simd, prelude::*, u8x16, u8x64, u32x16, u64x8};
use rand::Rng;

use super::stream::Stream;
use crate::numeric::lanes::vectorized;

/// The words that are split together, called a *group*. Each round gives a row of as many indices.
pub(crate) const WORDS: usize = 16;
pub(crate) type Row = [u32; WORDS];

pub(crate) const MOST_ROUNDS: usize = 16;

/// The groups whose bytes are drawn at a time.
const GROUPS: usize = 2;

/// How words are split into indices.
#[derive(Debug, Clone)]
pub(crate) struct Radix {
    bounds: [u32; MOST_ROUNDS],
    pub rounds: usize,
    word_bytes: usize,
    product: u64,
    /// A word is rejected if its last low half is under this.
    threshold: u64,
    /// The top 32 bits of the threshold, rounded up. Most words are cleared by those alone.
    doubtful: u32,
}

impl Radix {
    /// For any number of indices below one bound.
    pub fn new(bound: usize) -> Self {
        Radix::mixed(std::iter::repeat(bound as u32))
    }

    /// For as many of the first `bounds` as it pays to take from one word.
    fn mixed(wanted: impl Iterator<Item = u32>) -> Self {
        let (mut bounds, mut products, mut most) = ([1; MOST_ROUNDS], [1u64; MOST_ROUNDS + 1], 0);
        for (place, bound) in bounds.iter_mut().zip(wanted) {
            let Some(product) = products[most].checked_mul(bound.into()) else { break };
            (*place, products[most + 1], most) = (bound, product, most + 1);
        }
        let options = (most.saturating_sub(2).max(1)..=most).flat_map(|rounds| {
            let product = products[rounds];
            let least = (u64::BITS - (product - 1).leading_zeros()).div_ceil(8).max(1) as usize;
            (least..=8.min(least + 1)).map(move |word_bytes| {
                let threshold = threshold(product, word_bytes);
                let doubtful = (threshold << (64 - 8 * word_bytes)).div_ceil(1 << 32) as u32;
                Radix { bounds, rounds, word_bytes, product, threshold, doubtful }
            })
        });
        // In random bytes: splitting a word costs about one, and replacing it about 50.
        let cost = |own: &Radix| {
            let bytes =
                own.word_bytes as f64 + 1.0 + 50.0 * f64::from(own.doubtful) / f64::from(u32::MAX);
            bytes / f64::from(own.product.ilog2() + 1)
        };
        options.min_by(|a, b| cost(a).total_cmp(&cost(b))).expect("a bound fits in a word")
    }

    /// The words that give an index below each of `bounds` in turn.
    pub fn sequence(mut bounds: &[u32]) -> Vec<Self> {
        let next = || {
            bounds.first()?;
            let radix = Radix::mixed(bounds.iter().copied());
            bounds = &bounds[radix.rounds..];
            Some(radix)
        };
        std::iter::from_fn(next).collect()
    }

    pub fn first_bound(&self) -> u32 {
        self.bounds[0]
    }

    /// Draws a group of words for every `stride` rows, and fills the first [`Self::rounds`] of those.
    pub fn fill(&self, rng: &mut Stream, rows: &mut [Row], stride: usize) {
        // There is room to read past the last word.
        let (mut bytes, per_group) = ([0; 8 * WORDS * GROUPS + 16], WORDS * self.word_bytes);
        vectorized!(simd => for rows in rows.chunks_mut(GROUPS * stride) {
            rng.fill_bytes(&mut bytes[..rows.len().div_ceil(stride) * per_group]);
            for (group, rows) in rows.chunks_mut(stride).enumerate() {
                let rows = &mut rows[..self.rounds];
                let (mut doubts, halves) = self.split(simd, &bytes[group * per_group..], rows);
                while doubts != 0 {
                    let lane = doubts.trailing_zeros() as usize % WORDS;
                    if halves[lane % 2][lane / 2] >> (64 - 8 * self.word_bytes) < self.threshold {
                        self.replace(rng, lane, rows);
                    }
                    doubts &= doubts - 1;
                }
            }
        });
    }

    /// Returns a bit for each word in doubt, and the last low halves of the even and the odd words.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn split<S: Simd>(&self, simd: S, bytes: &[u8], rows: &mut [Row]) -> (u64, [[u64; 8]; 2]) {
        const LOW: u64 = u32::MAX as u64;
        // Vector units multiply 32 bits at a time, so each word is held in two parts.
        let mut low = [self.load(simd, bytes), self.load(simd, &bytes[8 * self.word_bytes..])];
        let mut high = [low[0] >> 32, low[1] >> 32];
        for (row, &bound) in rows.iter_mut().zip(&self.bounds) {
            for i in 0..2 {
                low[i] = (low[i] & LOW) * u64::from(bound);
                high[i] = (high[i] & LOW) * u64::from(bound) + (low[i] >> 32);
            }
            ((high[0] >> 32) | (high[1] & !LOW)).bitcast::<u32x16<S>>().store_array(row);
        }
        let tops: u32x16<S> = ((high[0] & LOW) | (high[1] << 32)).bitcast();
        let halves = [(high[0] << 32) | (low[0] & LOW), (high[1] << 32) | (low[1] & LOW)];
        (tops.simd_lt(self.doubtful).to_bitmask(), [halves[0].to_array(), halves[1].to_array()])
    }

    /// Eight words, each in the top bytes of its lane.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn load<S: Simd>(&self, simd: S, bytes: &[u8]) -> u64x8<S> {
        let (step, unused) = (2 * self.word_bytes, 64 - 8 * self.word_bytes as u32);
        let bytes = &bytes[..3 * step + 16];
        let pairs: u8x64<S> = u8x16::from_slice(simd, &bytes[..16])
            .combine(u8x16::from_slice(simd, &bytes[step..step + 16]))
            .combine(
                u8x16::from_slice(simd, &bytes[2 * step..2 * step + 16])
                    .combine(u8x16::from_slice(simd, &bytes[3 * step..])),
            );
        let first = 0x0706_0504_0302_0100;
        let second = first + 0x0101_0101_0101_0101 * self.word_bytes as u64;
        let order =
            u64x8::load_array(simd, [first, second, first, second, first, second, first, second]);
        pairs.swizzle_dyn_within_blocks(order.bitcast::<u8x64<S>>()).bitcast::<u64x8<S>>() << unused
    }

    /// Replaces the indices of a rejected word.
    #[inline(never)]
    fn replace(&self, rng: &mut Stream, lane: usize, rows: &mut [Row]) {
        let mut word = FairWord::draw(rng, self.product);
        for (row, &bound) in rows.iter_mut().zip(&self.bounds) {
            row[lane] = word.split(bound as usize) as u32;
        }
    }
}

/// The number of a word's values that must be rejected.
pub(super) fn threshold(product: u64, word_bytes: usize) -> u64 {
    ((u64::MAX >> (64 - 8 * word_bytes)) - (product - 1)) % product
}

/// One word of 64 bits, which gives fair indices for bounds with a given product.
pub(crate) struct FairWord(u64);

impl FairWord {
    #[inline]
    pub fn draw(rng: &mut Stream, product: u64) -> Self {
        loop {
            let word = rng.next_u64();
            let last = word.wrapping_mul(product);
            // The first test settles most words without a division.
            if last >= product || last >= threshold(product, 8) {
                return FairWord(word);
            }
        }
    }

    #[inline]
    pub fn split(&mut self, bound: usize) -> usize {
        split(&mut self.0, bound)
    }
}

/// Takes an index below `bound` from a word, and leaves the low half in its place.
#[inline(always)]
pub(super) fn split(word: &mut u64, bound: usize) -> usize {
    let wide = u128::from(*word) * bound as u128;
    *word = wide as u64;
    (wide >> 64) as usize
}

/// One index, for a bound that changes from call to call.
#[inline(always)]
pub(crate) fn uniform_below(rng: &mut Stream, bound: u32) -> u32 {
    loop {
        let wide = u64::from(rng.next_u32()) * u64::from(bound);
        if wide as u32 >= bound || u64::from(wide as u32) >= threshold(bound.into(), 4) {
            return (wide >> 32) as u32;
        }
    }
}
