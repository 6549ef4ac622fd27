//! How often each of many equal cells is drawn with replacement, at a byte or less a cell.
//!
//! Independent Poisson counts are multinomial given their total. So counts whose mean is a little
//! low, drawn again if they add up to too many and topped up with uniform draws if to too few, are
//! exactly the counts of the draws that were wanted.

use std::ops::RangeInclusive;

use fearless_simd::{Simd, prelude::*, u8x32, u16x16};

use crate::numeric::{lanes::vectorized, tiles::tiles};
use crate::random::byte_law::{ByteLaw, Draws};
use crate::random::pmf::{FOR_SAMPLING, Pmf};
use crate::random::{picks::Picks, stream::Stream, words::Radix};

/// Nanoseconds, roughly, for the count of one cell.
pub(crate) const CELL_NS: f64 = 0.17;

/// How far below the usual number of draws a Poisson total should aim. `sd` is that of their
/// difference. The margin weighs the time to draw again against that of topping up.
pub(crate) fn margin(sd: f64, redraw_ns: f64) -> f64 {
    sd * (1.4 * f64::from(((redraw_ns / (2.0 * sd)) as u64).max(1).ilog2()) + 0.5).sqrt()
}

pub(crate) struct Multinomial {
    radix: Radix,
    law: ByteLaw,
    /// Whether each half of a byte is a count. With a mean of at most 1, a count would pass 15
    /// with probability under 2e-14.
    is_paired: bool,
    /// The usual number of draws left for topping up.
    pub shortfall: usize,
}

#[derive(Default)]
pub(crate) struct MultinomialScratch {
    pub picks: Picks,
    /// Must be discarded before a draw for other cells.
    pub draws: Draws,
}

impl Multinomial {
    /// For a number of draws with this mean and variance. The mean is a few for each cell at most.
    pub fn new(cells: usize, draws: f64, variance: f64) -> Self {
        let margin = margin((draws + variance).sqrt(), CELL_NS * cells as f64);
        Multinomial::aiming_at(cells, (draws - margin).max(0.1 * draws), margin as usize)
    }

    /// With Poisson counts whose total is usually `draws`, and `shortfall` under what is wanted.
    pub fn aiming_at(cells: usize, draws: f64, shortfall: usize) -> Self {
        let mean = draws / cells as f64;
        let (masses, is_paired) = (Pmf::poisson(mean, FOR_SAMPLING).masses, mean <= 1.0);
        let mass = |count: u8| masses.get(usize::from(count)).copied().unwrap_or(0.0);
        let law =
            ByteLaw::new(
                |byte| if is_paired { mass(byte & 15) * mass(byte >> 4) } else { mass(byte) },
            );
        Multinomial { radix: Radix::new(cells), law, is_paired, shortfall }
    }

    /// Counts any number of draws within `draws`. `repeats` guesses how many calls like this one are
    /// to come, itself included.
    #[inline]
    pub fn draw(
        &self,
        rng: &mut Stream,
        scratch: &mut MultinomialScratch,
        draws: RangeInclusive<usize>,
        counts: &mut [u8],
        repeats: usize,
    ) {
        // When the draws are unusually few, retrying could take long.
        let fitting = (0..4)
            .map(|_| self.draw_poisson(rng, &mut scratch.draws, counts, repeats))
            .find(|n| n <= draws.end());
        let drawn = fitting.unwrap_or_else(|| {
            counts.fill(0);
            0
        });
        let missing = draws.start().saturating_sub(drawn);
        let picks = scratch.picks.take(rng, &self.radix, missing, (repeats - 1) * self.shortfall);
        picks.iter().for_each(|&pick| counts[pick as usize] += 1);
    }

    /// Returns the total.
    fn draw_poisson(
        &self,
        rng: &mut Stream,
        draws: &mut Draws,
        counts: &mut [u8],
        repeats: usize,
    ) -> usize {
        let (per_byte, mut total) = (1 + usize::from(self.is_paired), 0);
        let repeats = if counts.len() > per_byte * Draws::MOST { 1 } else { repeats };
        for counts in counts.chunks_mut(per_byte * Draws::MOST) {
            let bytes = draws.take(rng, &self.law, counts.len().div_ceil(per_byte), repeats);
            total += vectorized!(simd => if self.is_paired {
                unpack(simd, bytes, counts)
            } else {
                counts.copy_from_slice(bytes);
                sum_of(bytes)
            });
        }
        total
    }
}

#[inline(always)]
fn sum_of(counts: &[u8]) -> usize {
    // Narrow sums take fewer instructions, and this many counts cannot overflow one.
    let sum = |part: &[u8]| part.iter().map(|&count| u16::from(count)).sum::<u16>() as usize;
    let (whole, rest) = counts.as_chunks::<128>();
    whole.iter().map(|part| sum(part)).sum::<usize>() + sum(rest)
}

/// Spreads the halves of `pairs` over `counts`, and returns the sum of `counts`.
#[inline(always)]
fn unpack<S: Simd>(simd: S, pairs: &[u8], counts: &mut [u8]) -> usize {
    let (low, high) = counts.split_at_mut(pairs.len());
    // Odd counts leave half of the last byte over.
    if let Some(pair) = pairs.get(high.len()) {
        low[high.len()] = pair & 15;
    }
    let len = high.len();
    let odd = low.get(len).map_or(0, |&count| usize::from(count));
    if len < 32 {
        for ((low, high), pair) in low.iter_mut().zip(&mut *high).zip(pairs) {
            (*low, *high) = (pair & 15, pair >> 4);
        }
        return sum_of(low) + sum_of(high);
    }
    // The last vector overlaps the one before it, and counts only its new lanes.
    const NEW: [[u8; 32]; 2] = [[0; 32], [0xFF; 32]];
    let new = u8x32::from_slice(simd, &NEW.as_flattened()[len % 32..][..32]);
    let mut totals = widened(
        spread(simd, &pairs[len - 32..len], &mut low[len - 32..len], &mut high[len - 32..]) & new,
    );
    // Eight sums of two counts fit in a byte, and all that are taken at once fit in 16 bits.
    for part in tiles(0..len / 32 * 32, 8 * 32) {
        let mut sums = u8x32::splat(simd, 0);
        for start in part.step_by(32) {
            let at = start..start + 32;
            sums += spread(simd, &pairs[at.clone()], &mut low[at.clone()], &mut high[at]);
        }
        totals += widened(sums);
    }
    let (first, second) = totals.widen();
    odd + (first + second).reduce_sum() as usize
}

/// Writes the halves of 32 bytes, and returns their sums.
#[inline(always)]
fn spread<S: Simd>(simd: S, pairs: &[u8], low: &mut [u8], high: &mut [u8]) -> u8x32<S> {
    let both = u8x32::from_slice(simd, pairs);
    let (first, second) = (both & 15, both >> 4);
    first.store_slice(low);
    second.store_slice(high);
    first + second
}

#[inline(always)]
fn widened<S: Simd>(bytes: u8x32<S>) -> u16x16<S> {
    let (first, second) = bytes.widen();
    first + second
}
