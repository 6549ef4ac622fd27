//! How often each unit of a large stratum is drawn, without drawing the units one by one.
//!
//! Independent Poisson counts are multinomial given their total. So counts with a mean just under
//! 1, drawn again if they add up to more than n and topped up with uniform draws if to less, are
//! exactly the counts of n draws with replacement.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::{Simd, prelude::*, u8x64};

use crate::kernel::terms::sums::Sums;
use crate::kernel::terms::table::{Table, Weights};
use crate::kernel::terms::ties::{Tie, TieIndex, looks_tied, split_ties};
use crate::numeric::{lanes::vectorized, tiles::tiles};
use crate::plan::columns::Columns;
use crate::random::byte_law::{ByteLaw, Draws};
use crate::random::picks::{Picks, Radix};
use crate::random::pmf::{AliasTable, FOR_SAMPLING, Pmf};
use crate::random::{counts::draw_binomial, stream::Stream};

/// Rough costs in nanoseconds, which only steer the choice of method.
const UNIT_NS: f64 = 0.17;
const TIE_NS: f64 = 6.0;
const LEAST_TIE: usize = 40;

/// Some of a stratum's units. Its pieces, in order, each take a binomial share of the draws left.
#[derive(Clone)]
pub(crate) struct Piece {
    units: Range<usize>,
    whole: Range<usize>,
}

impl Piece {
    /// Pieces short enough to stay in cache with their counts. Tied data has few counts, and
    /// would repeat its ties in each piece.
    pub fn all(
        source: &impl Columns,
        whole: Range<usize>,
        find_ties: bool,
    ) -> impl Iterator<Item = Piece> {
        const SHORT: usize = 1 << 17;
        let is_tied =
            find_ties && whole.len() > SHORT && looks_tied(source, whole.clone(), LEAST_TIE);
        let longest = if is_tied { 8 * SHORT } else { SHORT };
        let size = whole.len().div_ceil(whole.len().div_ceil(longest));
        tiles(whole.clone(), size).map(move |units| Piece { units, whole: whole.clone() })
    }

    /// Takes this piece's draws from those that are `left` in one replicate.
    #[inline]
    fn share(&self, rng: &mut Stream, left: &mut u64) -> u64 {
        if self.units.start == self.whole.start {
            *left = self.whole.len() as u64;
        }
        if self.units.end == self.whole.end {
            return *left;
        }
        let rate = self.units.len() as f64 / (self.whole.end - self.units.start) as f64;
        let draws = draw_binomial(rng, *left, rate);
        *left -= draws;
        draws
    }
}

/// A large stratum, or a piece of one.
pub(crate) struct CountedStratum {
    /// The units that are in no tie, as a part of the table.
    pub loose: Range<usize>,
    /// Largest first. The first `heavy` take a binomial share of the draws; the rest is the pool.
    pub ties: Vec<Tie>,
    heavy: usize,
    piece: Piece,
    /// The units in the pool: the loose ones, then those of the light ties.
    radix: Radix,
    index: TieIndex,
    loose_law: Option<ByteLaw>,
    /// Ties of one size share a law, so that the tables stay in cache.
    tie_laws: Vec<Arc<AliasTable>>,
    /// The usual number of draws left for topping up.
    shortfall: usize,
}

#[derive(Default)]
pub(crate) struct CountScratch {
    pub picks: Picks,
    draws: Draws,
    tie_counts: Vec<u32>,
    /// For each replicate, the draws that the current stratum has yet to share out.
    left: Vec<u64>,
}

impl CountedStratum {
    /// Appends the loose units to `table`. Without `find_ties`, all are loose and keep their order.
    pub fn new(source: &impl Columns, piece: Piece, find_ties: bool, table: &mut Table) -> Self {
        let (first, size) = (table.len, piece.units.len());
        let least = if find_ties { LEAST_TIE } else { size };
        let ties = split_ties(source, piece.units.clone(), least, table);
        let loose = first..table.len;

        let mut pool = size;
        let is_heavy = |tie: &&Tie| {
            let heavy = tie.size > 20_000 || (tie.size > 2_000 && 2 * tie.size >= pool);
            pool -= if heavy { tie.size } else { 0 };
            heavy
        };
        let heavy = ties.iter().take_while(is_heavy).count();
        let light = &ties[heavy..];

        // The pool's share of the draws varies, as does the Poisson total. The margin, in standard
        // deviations, weighs the cost of drawing again against that of topping up.
        let n = pool.max(1) as f64;
        let sd = (n * (2.0 - n / piece.whole.len() as f64)).sqrt();
        let redraw_ns = UNIT_NS * loose.len() as f64 + TIE_NS * light.len() as f64;
        let margin =
            (1.4 * f64::from(((redraw_ns / (2.0 * sd)) as u64).max(1).ilog2()) + 0.5).sqrt();
        let mean = (1.0 - margin * sd / n).max(0.1);
        CountedStratum {
            loose_law: (!loose.is_empty()).then(|| ByteLaw::poisson_pairs(mean)),
            tie_laws: light
                .chunk_by(|a, b| a.size == b.size)
                .flat_map(|same| {
                    let law = Pmf::poisson(mean * same[0].size as f64, FOR_SAMPLING).alias_table();
                    std::iter::repeat_n(Arc::new(law), same.len())
                })
                .collect(),
            index: TieIndex::new(light),
            radix: Radix::new(pool.max(1)),
            shortfall: (margin * sd) as usize,
            loose,
            ties,
            heavy,
            piece,
        }
    }

    pub fn cost(&self) -> f64 {
        UNIT_NS * self.loose.len() as f64 + TIE_NS * self.ties.len() as f64 + self.shortfall as f64
    }

    /// Writes the loose units' counts, and adds the ties straight to `sums`.
    pub fn draw(
        &self,
        rng: &mut Stream,
        scratch: &mut CountScratch,
        counts: &mut Weights,
        sums: &mut Sums,
        batch: Range<usize>,
    ) {
        scratch.draws.discard();
        scratch.left.resize(sums.len, 0);
        scratch.tie_counts.resize(self.tie_laws.len(), 0);
        for (done, replicate) in batch.clone().enumerate() {
            let mut draws = self.piece.share(rng, &mut scratch.left[replicate]);
            let mut units = self.piece.units.len();
            for tie in &self.ties[..self.heavy] {
                let count = draw_binomial(rng, draws, tie.size as f64 / units as f64);
                tie.add(count as u32, sums, replicate);
                (draws, units) = (draws - count, units - tie.size);
            }
            let counts = &mut counts.of_mut(done)[self.loose.clone()];
            self.draw_pool(rng, scratch, counts, draws as usize, batch.len() - done);
            for (tie, &count) in self.ties[self.heavy..].iter().zip(&scratch.tie_counts) {
                tie.add(count, sums, replicate);
            }
        }
    }

    /// Writes the counts of this piece's units into each replicate's counts of all units. The piece
    /// must have been made without ties.
    pub fn draw_counts<'a>(
        &self,
        rng: &mut Stream,
        scratch: &mut CountScratch,
        replicates: impl ExactSizeIterator<Item = &'a mut [u8]>,
    ) {
        let len = replicates.len();
        scratch.draws.discard();
        scratch.left.resize(len, 0);
        for (done, counts) in replicates.enumerate() {
            let draws = self.piece.share(rng, &mut scratch.left[done]) as usize;
            self.draw_pool(rng, scratch, &mut counts[self.piece.units.clone()], draws, len - done);
        }
    }

    #[inline(always)]
    fn draw_pool(
        &self,
        rng: &mut Stream,
        scratch: &mut CountScratch,
        counts: &mut [u8],
        draws: usize,
        repeats: usize,
    ) {
        // When the pool's share is unusually small, retrying could take long.
        let fitting =
            (0..4).map(|_| self.draw_poisson(rng, scratch, counts, repeats)).find(|&n| n <= draws);
        let drawn = fitting.unwrap_or_else(|| {
            counts.fill(0);
            scratch.tie_counts.fill(0);
            0
        });
        let picks =
            scratch.picks.take(rng, &self.radix, draws - drawn, (repeats - 1) * self.shortfall);
        let loose = counts.len() as u32;
        for &pick in picks {
            match counts.get_mut(pick as usize) {
                Some(count) => *count += 1,
                None => scratch.tie_counts[self.index.find(pick - loose).0] += 1,
            }
        }
    }

    #[inline(always)]
    fn draw_poisson(
        &self,
        rng: &mut Stream,
        scratch: &mut CountScratch,
        counts: &mut [u8],
        repeats: usize,
    ) -> usize {
        let mut total = 0;
        for (count, law) in scratch.tie_counts.iter_mut().zip(&self.tie_laws) {
            *count = law.draw(rng) as u32;
            total += *count as usize;
        }
        if let Some(law) = &self.loose_law {
            let repeats = if counts.len() > 2 * Draws::MOST { 1 } else { repeats };
            for counts in counts.chunks_mut(2 * Draws::MOST) {
                let pairs = scratch.draws.take(rng, law, counts.len().div_ceil(2), repeats);
                total += vectorized!(simd => unpack(simd, pairs, counts));
            }
        }
        total
    }
}

/// Spreads the halves of `pairs` over `counts`, and returns the sum of `counts`.
#[inline(always)]
fn unpack<S: Simd>(simd: S, pairs: &[u8], counts: &mut [u8]) -> usize {
    let (low, high) = counts.split_at_mut(pairs.len());
    let (whole, mut total) = (high.len() / 64 * 64, 0);
    // Eight sums of two counts fit in a byte.
    for part in tiles(0..whole, 8 * 64) {
        let mut sums = u8x64::splat(simd, 0);
        for start in part.step_by(64) {
            let both = u8x64::from_slice(simd, &pairs[start..start + 64]);
            let (first, second) = (both & 15, both >> 4);
            first.store_slice(&mut low[start..start + 64]);
            second.store_slice(&mut high[start..start + 64]);
            sums += first + second;
        }
        total += sums.to_array().iter().map(|&sum| u32::from(sum)).sum::<u32>();
    }
    for ((low, high), pair) in low[whole..].iter_mut().zip(&mut high[whole..]).zip(&pairs[whole..])
    {
        (*low, *high) = (pair & 15, pair >> 4);
        total += u32::from(*low + *high);
    }
    if let Some(pair) = pairs.get(high.len()) {
        low[high.len()] = pair & 15;
        total += u32::from(pair & 15);
    }
    total as usize
}
