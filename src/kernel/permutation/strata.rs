//! Random rearrangements of any strata. It hands small ones to `dealer` and large ones to `masks`.
//!
//! Strata are rearranged independently, so adding up their sums gives the sums of whole groups.

use std::ops::Range;

use super::dealer::{Dealer, LANES};
use super::masks::{MaskScratch, MaskedStratum, Masks};
use super::rearranged::{Joining, Rearranged};
use crate::kernel::terms::sums::Sums;
use crate::kernel::terms::table::{Table, Weights};
use crate::numeric::tiles::tiles;
use crate::plan::columns::Columns;
use crate::random::stream::Stream;

pub(crate) struct ShuffledStrata {
    /// The small strata, which come first.
    dealer: Dealer,
    large: Vec<MaskedStratum>,
    table: Table,
    /// Where the bit of each unit of a large stratum lies. Only order statistics need it.
    bits: Vec<u32>,
}

/// Who is in a group: by unit and then replicate in small strata, the other way in large ones.
struct Members<'a> {
    dealt: &'a [u64],
    /// The replicate of bit 0 in `dealt`.
    first_dealt: usize,
    masks: &'a Weights,
}

impl ShuffledStrata {
    /// Strata of up to `largest_dealt` units are dealt, and larger ones get masks.
    pub fn new(null: &Rearranged, largest_dealt: usize) -> Self {
        let taken = null.taken();
        let source = null.by_unit(&taken);
        let small = null.strata.partition_point(|(units, _)| units.len() <= largest_dealt);
        let (small, large) = null.strata.split_at(small);
        let mut table = Table::new(source.width());
        let masked = |(units, joining): &(Range<usize>, Joining)| {
            MaskedStratum::new(&source, units.clone(), joining, null.is_one_sum(), &mut table)
        };
        let large: Vec<_> = large.iter().map(masked).collect();
        let bits =
            large.iter().filter(|_| null.terms.has_walks()).flat_map(MaskedStratum::bits).collect();
        ShuffledStrata { dealer: Dealer::new(&source, null.drawn.len(), small), large, table, bits }
    }

    pub fn cost(&self) -> f64 {
        self.dealer.cost() + self.large.iter().map(MaskedStratum::cost).sum::<f64>()
    }

    pub fn draw(&self, null: &Rearranged, rng: &mut Stream, drawn: &mut [Sums], rest: &mut Sums) {
        let (len, small) = (rest.len, self.dealer.units());
        let (mut scratch, mut dealt, mut all_dealt) =
            (MaskScratch::default(), Vec::new(), vec![0; small]);
        let is_single = drawn.len() == 1;
        let mut chosen = Weights::new(self.table.len / 8, len);
        let mut taken = Weights::new(if is_single { 0 } else { self.table.len / 8 }, len);
        for deal in tiles(0..len, if small > 0 { LANES } else { len }) {
            self.dealer.deal(rng, &mut dealt);
            let dealt_to = |choice: usize| &dealt[choice * small..][..small];
            all_dealt.fill(0);
            for (choice, sums) in drawn.iter_mut().enumerate().filter(|_| small > 0) {
                self.dealer.add_members(dealt_to(choice), sums, deal.start);
                all_dealt.iter_mut().zip(dealt_to(choice)).for_each(|(all, new)| *all |= new);
            }
            for batch in chosen.batches(deal.clone()) {
                for (choice, (&(group, _), sums)) in null.drawn.iter().zip(&mut *drawn).enumerate()
                {
                    for stratum in &self.large {
                        let masks =
                            Masks { chosen: &mut chosen, taken: (choice > 0).then_some(&taken) };
                        stratum.draw(choice, rng, &mut scratch, masks, sums, batch.clone());
                    }
                    self.table.add_masked(&chosen, sums, batch.clone());
                    null.subtract(rest, sums, batch.clone());
                    let members = Members {
                        dealt: dealt_to(choice),
                        first_dealt: deal.start,
                        masks: &chosen,
                    };
                    self.walk(null, group, members, true, sums, batch.clone());
                    if choice == 0 && !is_single {
                        std::mem::swap(&mut chosen, &mut taken);
                    } else if choice > 0 {
                        taken
                            .all_mut()
                            .iter_mut()
                            .zip(chosen.all_mut())
                            .for_each(|(all, new)| *all |= *new);
                    }
                }
                let masks = if is_single { &chosen } else { &taken };
                let others = Members { dealt: &all_dealt, first_dealt: deal.start, masks };
                self.walk(null, null.rest, others, false, rest, batch);
            }
        }
    }

    /// Finds the order statistics of the group whose units are, or are not, among `members`.
    fn walk(
        &self,
        null: &Rearranged,
        group: usize,
        members: Members,
        among: bool,
        sums: &mut Sums,
        batch: Range<usize>,
    ) {
        let rows = null.units.rows;
        for (done, replicate) in batch.enumerate().take_while(|_| null.terms.has_walks()) {
            let mask = members.masks.of(done);
            null.terms.walk(group, sums, replicate, |row| {
                // A flipped row is present just when its observed twin is not.
                let is_flipped = row >= rows;
                let unit = null.units.of_row(if is_flipped { row - rows } else { row });
                let bit = match members.dealt.get(unit) {
                    Some(replicates) => (replicates >> (replicate - members.first_dealt)) as u8,
                    None => {
                        let place = self.bits[unit - members.dealt.len()] as usize;
                        mask[place / 8] >> (place % 8)
                    }
                };
                u8::from((bit & 1 == 1) == (among != is_flipped))
            });
        }
    }
}
