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

const LOW: u64 = u32::MAX as u64;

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
            let least =
                (u64::BITS - (products[rounds] - 1).leading_zeros()).div_ceil(8).max(1) as usize;
            (least..=8.min(least + 1)).map(move |bytes| Radix::of_words(bounds, rounds, bytes))
        });
        // In random bytes: splitting a word costs about one, and replacing it about 80.
        let cost = |own: &Radix| {
            let bytes =
                own.word_bytes as f64 + 1.0 + 80.0 * f64::from(own.doubtful) / f64::from(u32::MAX);
            bytes / f64::from(own.product.ilog2() + 1)
        };
        options.min_by(|a, b| cost(a).total_cmp(&cost(b))).expect("a bound fits in a word")
    }

    fn of_words(bounds: [u32; MOST_ROUNDS], rounds: usize, word_bytes: usize) -> Self {
        let product = bounds[..rounds].iter().map(|&bound| u64::from(bound)).product();
        let threshold = threshold(product, word_bytes);
        let doubtful = (threshold << (64 - 8 * word_bytes)).div_ceil(1 << 32) as u32;
        Radix { bounds, rounds, word_bytes, product, threshold, doubtful }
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

    /// Fills each `stride` rows from a whole [`Self::sequence`] of that many bounds.
    pub fn fill_sequence(sequence: &[Self], rng: &mut Stream, rows: &mut [Row], stride: usize) {
        sequence.iter().fold(0, |done, radix| {
            radix.fill(rng, &mut rows[done..], stride);
            done + radix.rounds
        });
    }

    pub fn first_bound(&self) -> u32 {
        self.bounds[0]
    }

    /// Draws a group of words for every `stride` rows, and fills the first [`Self::rounds`] of those.
    pub fn fill(&self, rng: &mut Stream, rows: &mut [Row], stride: usize) {
        vectorized!(simd => self.fill_with(simd, rng, rows, stride));
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn fill_with<S: Simd>(&self, simd: S, rng: &mut Stream, rows: &mut [Row], stride: usize) {
        // Stating the limits here spares the loop most of its bounds checks.
        let (word_bytes, bounds) = (self.word_bytes.min(8), &self.bounds[..self.rounds]);
        let (loader, doubtful) =
            (Loader::new(simd, word_bytes), u32x16::splat(simd, self.doubtful));
        let (mut bytes, per_group) = ([0; 8 * WORDS * GROUPS], WORDS * word_bytes);
        let groups = rows.len().div_ceil(stride);
        for (group, rows) in rows.chunks_mut(stride).enumerate() {
            if group % GROUPS == 0 {
                rng.fill_bytes(&mut bytes[..GROUPS.min(groups - group) * per_group]);
            }
            let (bytes, rows) = (&bytes[group % GROUPS * per_group..], &mut rows[..bounds.len()]);
            let words = [loader.load(bytes), loader.load(&bytes[per_group / 2..])];
            let [low, high] = split_group(words, bounds, rows);
            let tops: u32x16<S> = ((high[0] & LOW) | (high[1] << 32)).bitcast();
            let doubts = tops.simd_lt(doubtful);
            if doubts.any_true() {
                let halves = [(high[0] << 32) | (low[0] & LOW), (high[1] << 32) | (low[1] & LOW)];
                self.settle(
                    rng,
                    doubts.to_bitmask(),
                    [halves[0].to_array(), halves[1].to_array()],
                    rows,
                );
            }
        }
    }

    /// Replaces the indices of each word in doubt that proves to be rejected. `halves` are the last
    /// low halves of the even and the odd words.
    #[inline(never)]
    fn settle(&self, rng: &mut Stream, mut doubts: u64, halves: [[u64; 8]; 2], rows: &mut [Row]) {
        while doubts != 0 {
            let lane = doubts.trailing_zeros() as usize % WORDS;
            if halves[lane % 2][lane / 2] >> (64 - 8 * self.word_bytes) < self.threshold {
                let mut word = FairWord::draw(rng, self.product);
                for (row, &bound) in rows.iter_mut().zip(&self.bounds) {
                    row[lane] = word.split(bound as usize) as u32;
                }
            }
            doubts &= doubts - 1;
        }
    }
}

/// Reads eight words, each into the top bytes of its lane.
struct Loader<S: Simd> {
    word_bytes: usize,
    /// Spreads two words over each 16 bytes.
    order: u8x64<S>,
}

impl<S: Simd> Loader<S> {
    #[inline(always)]
    fn new(simd: S, word_bytes: usize) -> Self {
        let first = 0x0706_0504_0302_0100;
        let second = first + 0x0101_0101_0101_0101 * word_bytes as u64;
        let order = [first, second, first, second, first, second, first, second];
        Loader { word_bytes, order: u64x8::load_array(simd, order).bitcast() }
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn load(&self, bytes: &[u8]) -> u64x8<S> {
        let (simd, step) = (self.order.simd, 2 * self.word_bytes);
        let bytes = &bytes[..64];
        let pairs: u8x64<S> = u8x16::from_slice(simd, &bytes[..16])
            .combine(u8x16::from_slice(simd, &bytes[step..step + 16]))
            .combine(
                u8x16::from_slice(simd, &bytes[2 * step..2 * step + 16])
                    .combine(u8x16::from_slice(simd, &bytes[3 * step..3 * step + 16])),
            );
        let unused = 64 - 8 * self.word_bytes as u32;
        pairs.swizzle_dyn_within_blocks(self.order).bitcast::<u64x8<S>>() << unused
    }
}

/// Writes a row for each bound. Vector units multiply 32 bits at a time, so each word is held in two
/// parts. Returns the low and the high parts of what is left.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn split_group<S: Simd>(
    words: [u64x8<S>; 2],
    bounds: &[u32],
    rows: &mut [Row],
) -> [[u64x8<S>; 2]; 2] {
    let (mut low, mut high) = (words, [words[0] >> 32, words[1] >> 32]);
    for (row, &bound) in rows.iter_mut().zip(bounds) {
        let bound = u32x16::splat(words[0].simd, bound).bitcast::<u64x8<S>>() & LOW;
        for i in 0..2 {
            low[i] = (low[i] & LOW) * bound;
            high[i] = (high[i] & LOW) * bound + (low[i] >> 32);
        }
        ((high[0] >> 32) | (high[1] & !LOW)).bitcast::<u32x16<S>>().store_array(row);
    }
    [low, high]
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

/// The indices of a word, and whether it is kept, by division alone, for tests.
#[cfg(test)]
pub(super) fn digits(word: u64, bounds: &[usize]) -> (Vec<usize>, bool) {
    let product: u128 = bounds.iter().map(|&bound| bound as u128).product();
    let wide = u128::from(word) * product;
    let (mut all, mut digits) = (wide >> 64, vec![0; bounds.len()]);
    for (digit, &bound) in digits.iter_mut().zip(bounds).rev() {
        (*digit, all) = ((all % bound as u128) as usize, all / bound as u128);
    }
    (digits, wide % (1 << 64) >= (1 << 64) % product)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Kept, the third of these words that must be rejected would make half of the pairs twice as
    /// likely as the rest. Six standard deviations raise a false alarm once in 3e6.
    #[test]
    fn rejection_makes_short_words_fair() {
        let mut bounds = [1; MOST_ROUNDS];
        bounds[..2].copy_from_slice(&[10, 17]);
        let (radix, mut rows) = (Radix::of_words(bounds, 2, 1), vec![[0; WORDS]; 2 * 17_000]);
        radix.fill(&mut Stream::new(0), &mut rows, 2);
        let mut seen = [0.0f64; 170];
        for [first, second] in rows.as_chunks().0 {
            first.iter().zip(second).for_each(|(a, b)| seen[(17 * a + b) as usize] += 1.0);
        }
        assert!(seen.iter().all(|count| (count - 1600.0).abs() < 6.0 * 40.0), "{seen:?}");
    }
}
