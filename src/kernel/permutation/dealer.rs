//! Deals the units of small strata to groups, for 64 replicates at once.
//!
//! Each unit in turn takes one of the places still open in its stratum, uniformly, which makes
//! every arrangement equally likely. That needs no branch, so a vector lane can stand for a replicate.

use std::ops::Range;

use fearless_simd::{Simd, f64x8, mask64x8, prelude::*, u8x64};
use rand::Rng;

use super::rearranged::Joining;
use crate::kernel::terms::{sums::Sums, table::Table};
use crate::numeric::lanes::vectorized;
use crate::plan::columns::Columns;
use crate::random::stream::Stream;
use crate::random::words::{NO_BYTES, Rejection, Words};

/// The replicates in one deal.
pub(crate) const LANES: usize = 64;

pub(crate) struct Dealer {
    table: Table,
    /// For each unit, the places open when its turn comes. Empty where coins decide.
    open: Vec<u8>,
    /// The units that share a random word.
    words: Vec<(Range<usize>, Rejection)>,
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
        let (mut words, mut first, mut product) = (Vec::new(), 0, 1u64);
        for (unit, &places) in open.iter().enumerate() {
            if u128::from(product) * u128::from(places) > 1 << 60 {
                words.push((first..unit, Rejection::new(product)));
                (first, product) = (unit, 1);
            }
            product *= u64::from(places);
        }
        words.push((first..open.len(), Rejection::new(product)));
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
        let (mut bytes, mut accepted, mut is_first) = (NO_BYTES, [0; LANES + 8], true);
        for (units, rejection) in &self.words {
            let mut count = 0;
            while count < LANES {
                count +=
                    rejection.draw(simd, rng, &mut bytes, LANES - count, &mut accepted[count..]);
            }
            let (mut a, mut b) = (Words::new(simd, &accepted), Words::new(simd, &accepted[16..]));
            let (mut c, mut d) =
                (Words::new(simd, &accepted[32..]), Words::new(simd, &accepted[48..]));
            for unit in units.clone() {
                if is_first && let Some(reaches) = reaches.next() {
                    left.iter_mut().zip(reaches).for_each(|(left, &reach)| *left = [reach; LANES]);
                }
                let open = u32::from(self.open[unit]);
                is_first = open == 1;
                let places = a
                    .split_off(open)
                    .narrow(b.split_off(open))
                    .narrow(c.split_off(open).narrow(d.split_off(open)));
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
            vectorized!(simd => {
                let mut lanes = [f64x8::splat(simd, 0.0); 8];
                for (&value, &members) in column.iter().zip(members) {
                    for (eight, sum) in lanes.iter_mut().enumerate() {
                        *sum = mask64x8::from_bitmask(simd, members >> (8 * eight)).select(*sum + value, *sum);
                    }
                }
                for (sum, totals) in lanes.iter().zip(&mut totals) {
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
