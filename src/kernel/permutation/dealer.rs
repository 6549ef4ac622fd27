//! Deals the units of small strata to groups, for 64 replicates at once.
//!
//! Each unit in turn takes one of the places still open in its stratum, uniformly, which makes
//! every arrangement equally likely. That needs no branch, so a vector lane can stand for a replicate.

use std::ops::Range;

use fearless_simd::{Simd, i8x64, prelude::*, u8x64, u32x16};

use super::rearranged::Joining;
use crate::kernel::terms::{subsets::SubsetSums, sums::Sums};
use crate::numeric::lanes::vectorized;
use crate::plan::columns::Columns;
use crate::random::stream::Stream;
use crate::random::words::{MOST_ROUNDS, Radix, WORDS};

/// The replicates in one deal.
pub(crate) const LANES: usize = 64;

/// Flipping these bits makes bytes compare as signed ones, which is the cheaper kind.
const SIGNS: u32 = 0x8080_8080;

/// For each replicate, a bit for each unit of one block.
pub(crate) type Members = [u8; LANES];

pub(crate) struct Dealer {
    pub subsets: SubsetSums,
    /// For each unit, its stratum if it is the first there.
    starts: Vec<Option<u32>>,
    /// How each word in turn gives the places of the next few units.
    words: Vec<Radix>,
    /// For each stratum and drawn group, the places of that group and those before it.
    reaches: Vec<u8>,
    groups: usize,
}

impl Dealer {
    /// The strata follow one another. Each has shares, and at most 255 units.
    pub fn new(source: &impl Columns, groups: usize, strata: &[(Range<usize>, Joining)]) -> Self {
        let (mut open, mut starts, mut reaches) = (Vec::new(), Vec::new(), Vec::new());
        for (stratum, (units, joining)) in (0..).zip(strata) {
            open.extend((1..=units.len() as u32).rev());
            starts.extend((0..units.len()).map(|unit| (unit == 0).then_some(stratum)));
            reaches.extend(joining.shares().iter().scan(0, |reach, &share| {
                *reach += share as u8;
                Some(*reach)
            }));
        }
        let first = strata.first().map_or(0, |(units, _)| units.start);
        let subsets = SubsetSums::new(source, first..first + open.len());
        Dealer { subsets, starts, words: Radix::sequence(&open), reaches, groups }
    }

    pub fn units(&self) -> usize {
        self.starts.len()
    }

    pub fn cost(&self) -> f64 {
        self.units() as f64 * (0.25 + 0.03 * self.groups as f64)
    }

    /// Writes the members of each block for the first group, then for the second, and so on.
    pub fn deal(&self, rng: &mut Stream, members: &mut Vec<Members>) {
        members.resize(self.groups * self.subsets.blocks, [0; LANES]);
        vectorized!(simd => self.deal_with(simd, rng, members));
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn deal_with<S: Simd>(&self, simd: S, rng: &mut Stream, members: &mut [Members]) {
        const PARTS: usize = LANES / WORDS;
        let (mut rows, mut places) =
            ([[0; WORDS]; PARTS * MOST_ROUNDS], [[0; LANES]; MOST_ROUNDS + 8]);
        let (mut left, mut words) = (vec![[0; LANES]; self.groups], self.words.iter());
        let (mut next, mut known) = (0, 0);
        for (block, starts) in self.starts.chunks(self.subsets.block).enumerate() {
            while known - next < starts.len()
                && let Some(radix) = words.next()
            {
                places.copy_within(next..known, 0);
                (next, known) = (0, known - next);
                radix.fill(rng, &mut rows, MOST_ROUNDS);
                for (round, places) in places[known..known + radix.rounds].iter_mut().enumerate() {
                    // Which lane gets which word does not matter, as long as that stays the same.
                    let mut bytes = u32x16::splat(simd, SIGNS);
                    for part in 0..PARTS {
                        bytes ^= u32x16::load_array_ref(simd, &rows[part * MOST_ROUNDS + round])
                            << (8 * part as u32);
                    }
                    bytes.bitcast::<i8x64<S>>().store_array(places);
                }
                known += radix.rounds;
            }
            let (places, zero) = (&places[next..next + starts.len()], i8x64::splat(simd, 0));
            let mut earlier = zero;
            for (group, left) in left.iter_mut().enumerate() {
                let (mut reach, mut joined) = (i8x64::load_array_ref(simd, left), zero);
                for ((places, start), bit) in
                    places.iter().zip(starts).zip([1, 2, 4, 8, 16, 32, 64, i8::MIN])
                {
                    if let Some(stratum) = start {
                        let own = self.reaches[*stratum as usize * self.groups + group];
                        reach = i8x64::splat(simd, (own ^ SIGNS as u8) as i8);
                    }
                    let within =
                        i8x64::load_array_ref(simd, places).simd_lt(reach).select(!zero, zero);
                    (reach, joined) = (reach + within, joined | within & bit);
                }
                reach.store_array(left);
                (joined ^ earlier)
                    .bitcast::<u8x64<S>>()
                    .store_array(&mut members[group * self.subsets.blocks + block]);
                earlier = joined;
            }
            next += starts.len();
        }
    }

    /// Adds one group's units, as dealt, to the replicates of the deal.
    pub fn add_members(&self, members: &[Members], sums: &mut Sums, deal: Range<usize>) {
        self.subsets.add(sums, deal, |first| {
            let [a, b, c, d] = members[first..].first_chunk().expect("blocks come in fours");
            (0..LANES).map(|lane| [a[lane], b[lane], c[lane], d[lane]])
        });
    }
}
