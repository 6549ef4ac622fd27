//! Deals the units of small strata to groups, for 64 replicates at once.
//!
//! Each unit in turn takes one of the places still open in its stratum, uniformly, which makes
//! every arrangement equally likely. That needs no branch, so a vector lane can stand for a replicate.

use std::ops::Range;

use fearless_simd::{Simd, f64x8, prelude::*, u8x64};
use rand::Rng;

use super::rearranged::Joining;
use crate::kernel::terms::{sums::Sums, table::Table};
use crate::numeric::lanes::{add_where, vectorized};
use crate::plan::columns::Columns;
use crate::random::stream::Stream;
use crate::random::words::{ShortRejection, ShortWords};

/// The replicates in one deal.
pub(crate) const LANES: usize = 64;

pub(crate) struct Dealer {
    table: Table,
    /// For each unit, the places open when its turn comes. Empty where coins decide.
    open: Vec<u8>,
    /// The units that share a random word.
    words: Vec<(Range<usize>, ShortRejection)>,
    /// For each stratum and drawn group, the places of that group and those before it.
    reaches: Vec<u8>,
    groups: usize,
}

impl Dealer {
    /// The strata follow one another from unit 0 on.
    pub fn new(source: &impl Columns, groups: usize, strata: &[(Range<usize>, Joining)]) -> Self {
        let (mut open, mut reaches) = (Vec::new(), Vec::new());
        for (units, joining) in strata {
            let (size, Joining::Shares(shares)) = (units.len(), joining) else { continue };
            open.extend((1..=size as u8).rev());
            reaches.extend(shares.iter().scan(0, |reach, &share| {
                *reach += share as u8;
                Some(*reach)
            }));
        }
        let (mut words, mut first, mut product) = (Vec::new(), 0, 1u32);
        for (unit, &places) in open.iter().enumerate() {
            if u64::from(product) * u64::from(places) > 1 << 28 {
                words.push((first..unit, ShortRejection::new(product)));
                (first, product) = (unit, 1);
            }
            product *= u32::from(places);
        }
        words.push((first..open.len(), ShortRejection::new(product)));
        let mut table = Table::new(source.width());
        table.append(source, 0..strata.last().map_or(0, |(units, _)| units.end));
        Dealer { table, open, words, reaches, groups }
    }

    pub fn units(&self) -> usize {
        self.table.len
    }

    pub fn cost(&self) -> f64 {
        self.units() as f64 * (0.15 + 0.03 * (self.groups * self.table.width()) as f64)
    }

    /// Sets bit r of `members[group * units + unit]` if the unit joins that group in replicate r.
    pub fn deal(&self, rng: &mut Stream, members: &mut Vec<u64>) {
        members.resize(self.groups * self.units(), 0);
        if self.open.is_empty() {
            members.fill_with(|| rng.next_u64());
        } else {
            vectorized!(simd => self.deal_with(simd, rng, members));
        }
    }

    #[inline(always)]
    fn deal_with<S: Simd>(&self, simd: S, rng: &mut Stream, members: &mut [u64]) {
        let mut reaches = self.reaches.chunks_exact(self.groups);
        let mut left = vec![[0; LANES]; self.groups];
        let mut is_first = true;
        for (units, rejection) in &self.words {
            let mut words = ShortWords::draw(simd, rng, *rejection);
            for unit in units.clone() {
                if is_first && let Some(reaches) = reaches.next() {
                    left.iter_mut().zip(reaches).for_each(|(left, &reach)| *left = [reach; LANES]);
                }
                let open = self.open[unit];
                is_first = open == 1;
                let places = u8x64::load_array(
                    simd,
                    if is_first { [0; LANES] } else { words.split_off(open) },
                );
                let mut earlier = 0;
                for (group, left) in left.iter_mut().enumerate() {
                    let reach = u8x64::load_array_ref(simd, left);
                    let within = places.simd_lt(reach);
                    within.select(reach - 1, reach).store_array(left);
                    members[group * self.units() + unit] = within.to_bitmask() ^ earlier;
                    earlier = within.to_bitmask();
                }
            }
        }
    }

    /// Adds one group's units, as dealt, to the replicates from `first` on.
    pub fn add_members(&self, members: &[u64], sums: &mut Sums, first: usize) {
        for (term, column) in self.table.columns.iter().enumerate() {
            let mut totals = [[0.0; 8]; 8];
            // Half the replicates at a time, so that their sums stay in registers.
            vectorized!(simd => for (half, totals) in totals.chunks_mut(4).enumerate() {
                let mut lanes = [f64x8::splat(simd, 0.0); 4];
                for (&value, &members) in column.iter().zip(members) {
                    for (sum, byte) in lanes.iter_mut().zip(((members >> (32 * half)) as u32).to_le_bytes()) {
                        *sum = add_where(*sum, byte, f64x8::splat(simd, value));
                    }
                }
                for (sum, totals) in lanes.iter().zip(totals) {
                    sum.store_array(totals);
                }
            });
            sums.row_mut(term)[first..]
                .iter_mut()
                .zip(totals.as_flattened())
                .for_each(|(sum, total)| *sum += total);
        }
    }
}
