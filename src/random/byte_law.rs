//! Draws from any distribution over 256 outcomes at little more than one random byte each.
//!
//! An outcome of probability p gets floor(256 p) cells of a table. The cells left over stand for
//! the probability left over, which the next table shares out in the same way. A draw that lands
//! on one of them is replaced by a draw from that next table.

use fearless_simd::{Simd, prelude::*, u8x64};
use rand::Rng;

use super::pmf::{AliasTable, Pmf};
use super::stream::Stream;
use crate::numeric::lanes::vectorized;

struct Level {
    outcomes: [[u8; 64]; 4],
    /// Bytes above this one are left to the next level.
    last_cell: u8,
    /// The outcome of each 16 cells, if that settles the first three quarters. The look-up is then
    /// far cheaper on most processors.
    sixteens: Option<[u8; 64]>,
}

pub(crate) struct ByteLaw {
    levels: Vec<Level>,
    /// For the few draws that pass every level.
    rest: Option<AliasTable>,
}

impl ByteLaw {
    pub fn new(weight: impl Fn(u8) -> f64) -> Self {
        let mut weights: Vec<f64> = (0..=255).map(weight).collect();
        let (mut levels, mut reach) = (Vec::new(), 1.0);
        while reach > 1.0 / 512.0 {
            let cells_per_weight = 256.0 / weights.iter().sum::<f64>();
            let (mut cells, mut used) = ([0; 256], 0);
            for (cells, weight) in cells.iter_mut().zip(&mut weights) {
                *weight *= cells_per_weight;
                *cells = (*weight as usize).min(256 - used);
                *weight -= *cells as f64;
                used += *cells;
            }
            if used == 0 {
                break;
            }
            levels.push(Level::new(&cells));
            reach *= (256 - used) as f64 / 256.0;
        }
        let rest = (reach > 0.0).then(|| Pmf { first: 0, masses: weights }.alias_table());
        ByteLaw { levels, rest }
    }

    /// Eight independent bits, each 1 with probability `rate`.
    pub fn bernoulli_bits(rate: f64) -> Self {
        let power = |base: f64, exponent: u32| (0..exponent).fold(1.0, |power, _| power * base);
        let masses: Vec<f64> =
            (0..=8).map(|ones| power(rate, ones) * power(1.0 - rate, 8 - ones)).collect();
        ByteLaw::new(|bits| masses[bits.count_ones() as usize])
    }

    /// Leaves `count` draws in `buffer`, from `start` on. Deeper levels work beyond them.
    fn fill(
        &self,
        depth: usize,
        rng: &mut Stream,
        buffer: &mut Vec<u8>,
        start: usize,
        count: usize,
    ) {
        let end = start + count.next_multiple_of(64);
        if buffer.len() < end + 64 {
            buffer.resize(end + 64, 0);
        }
        let draws = &mut buffer[start..end];
        let Some(level) = self.levels.get(depth) else {
            let rest = self.rest.as_ref();
            draws[..count].fill_with(|| rest.map_or(0, |rest| rest.draw(rng) as u8));
            return;
        };
        rng.fill_bytes(&mut draws[..count]);
        draws[count..].fill(0);
        let passed = vectorized!(simd => level.count_passed(simd, draws));
        if passed > 0 {
            self.fill(depth + 1, rng, buffer, end, passed);
        }
        let (draws, deeper) = buffer[start..].split_at_mut(end - start);
        if cfg!(unoptimised) {
            return level.look_up_singly(draws, deeper);
        }
        vectorized!(simd => level.look_up(simd, draws, deeper));
    }
}

impl Level {
    /// Gives each outcome its number of cells. All whole runs of 16 come first.
    fn new(cells: &[usize; 256]) -> Self {
        let (mut outcomes, mut used, mut ends) = ([[0; 64]; 4], 0, [0; 2]);
        for (part, end) in ends.iter_mut().enumerate() {
            for (outcome, cells) in (0..=255).zip(cells).filter(|(_, cells)| **cells > 0) {
                let own = [cells / 16 * 16, cells % 16][part];
                outcomes.as_flattened_mut()[used..used + own].fill(outcome);
                used += own;
            }
            *end = used;
        }
        let sixteens = (ends[0] >= 192)
            .then(|| std::array::from_fn(|lane| outcomes.as_flattened()[lane % 16 * 16]));
        Level { outcomes, last_cell: (used - 1) as u8, sixteens }
    }

    #[inline(always)]
    fn count_passed<S: Simd>(&self, simd: S, bytes: &[u8]) -> usize {
        let mut passed = 0;
        for bytes in bytes.as_chunks::<64>().0 {
            let is_passed = u8x64::load_array_ref(simd, bytes).simd_gt(self.last_cell);
            passed += is_passed.to_bitmask().count_ones() as usize;
        }
        passed
    }

    fn look_up_singly(&self, mut bytes: &mut [u8], deeper: &[u8]) {
        let (outcomes, mut used) = (self.outcomes.as_flattened(), 0);
        while let [byte, rest @ ..] = bytes {
            let is_passed = *byte > self.last_cell;
            *byte = if is_passed { deeper[used] } else { outcomes[*byte as usize] };
            (bytes, used) = (rest, used + is_passed as usize);
        }
    }

    #[inline(always)]
    fn look_up<S: Simd>(&self, simd: S, bytes: &mut [u8], deeper: &[u8]) {
        let [a, b, c, d] = &self.outcomes;
        let (a, b) = (u8x64::load_array_ref(simd, a), u8x64::load_array_ref(simd, b));
        let (c, d) = (u8x64::load_array_ref(simd, c), u8x64::load_array_ref(simd, d));
        if let Some(sixteens) = &self.sixteens {
            let sixteens = u8x64::load_array_ref(simd, sixteens);
            return self.replace(
                simd,
                bytes,
                deeper,
                #[inline(always)]
                |cells| {
                    let early = sixteens.swizzle_dyn_within_blocks(cells >> 4);
                    cells.simd_gt(191).select(d.swizzle_dyn(cells & 63), early)
                },
            );
        }
        self.replace(
            simd,
            bytes,
            deeper,
            #[inline(always)]
            |cells| {
                let within = cells & 127;
                cells
                    .simd_gt(127)
                    .select(c.concat_swizzle_dyn(d, within), a.concat_swizzle_dyn(b, within))
            },
        );
    }

    /// Replaces each byte by its outcome, or by the next of `deeper` if it is passed.
    #[inline(always)]
    fn replace<S: Simd>(
        &self,
        simd: S,
        bytes: &mut [u8],
        mut deeper: &[u8],
        outcomes: impl Fn(u8x64<S>) -> u8x64<S>,
    ) {
        for bytes in bytes.as_chunks_mut::<64>().0 {
            let cells = u8x64::load_array_ref(simd, bytes);
            let is_passed = cells.simd_gt(self.last_cell);
            u8x64::from_slice(simd, &deeper[..64])
                .expand_merge(is_passed, outcomes(cells))
                .store_array(bytes);
            deeper = &deeper[is_passed.to_bitmask().count_ones() as usize..];
        }
    }
}

/// A supply of draws from one law, made in bulk.
#[derive(Default)]
pub(crate) struct Draws {
    buffer: Vec<u8>,
    fresh: std::ops::Range<usize>,
}

impl Draws {
    /// The most to take at once, so that the work stays in the first-level cache.
    pub const MOST: usize = 8192;

    /// Must be called before taking from another law.
    pub fn discard(&mut self) {
        self.fresh = 0..0;
    }

    /// `count` draws. `repeats` guesses how many calls like this one are to come, itself included.
    #[inline(always)]
    pub fn take(&mut self, rng: &mut Stream, law: &ByteLaw, count: usize, repeats: usize) -> &[u8] {
        if self.fresh.len() < count {
            self.fresh = 0..count * repeats.min(Self::MOST / count.max(1)).max(1);
            law.fill(0, rng, &mut self.buffer, 0, self.fresh.end);
        }
        self.fresh.start += count;
        &self.buffer[self.fresh.start - count..self.fresh.start]
    }
}
