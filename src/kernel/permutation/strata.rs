//! Random rearrangements of any strata. It lists all arrangements of tiny ones, and hands small ones
//! to `dealer` and large ones to `masks`.
//!
//! Strata are rearranged independently, so adding up their sums gives the sums of whole groups.

use std::collections::BTreeMap;
use std::ops::Range;

use super::dealer::{Dealer, LANES, Members};
use super::masks::{MaskScratch, MaskedStratum, Masks};
use super::rearranged::{Joining, Rearranged};
use crate::kernel::terms::subsets::{FOUR, SubsetSums, append_subsets};
use crate::kernel::terms::{indexed::IndexedStrata, sums::Sums, table::Table, weights::Weights};
use crate::numeric::{column::Column, tiles::tiles};
use crate::plan::columns::Columns;
use crate::random::{picks::Picks, stream::Stream};

/// Eight units have at most 70 arrangements in two groups.
const LARGEST_LISTED: usize = 8;

pub(crate) struct ShuffledStrata {
    /// The tiny strata, which come first, if sums of one group are all that is needed.
    listed: Vec<IndexedStrata>,
    dealer: Dealer,
    large: Vec<MaskedStratum>,
    table: Table,
    /// The same terms, if they are few enough to list the sum for every byte of a mask.
    subsets: Option<SubsetSums>,
    /// Where the bit of each unit of a large stratum lies. Only order statistics need it.
    bits: Vec<u32>,
}

/// Who is in a group: by block and then replicate in small strata, the other way in large ones.
struct Group<'a> {
    dealt: &'a [Members],
    /// The replicate of lane 0 in `dealt`.
    first_dealt: usize,
    masks: &'a Weights,
}

impl ShuffledStrata {
    /// Strata of up to `largest_dealt` units are dealt, and larger ones get masks. So do flips.
    pub fn new(null: &Rearranged, largest_dealt: usize) -> Self {
        let taken = null.taken();
        let source = null.by_unit(&taken);
        let up_to = |largest: usize| {
            let fits = |(units, joining): &(Range<usize>, Joining)| {
                units.len() <= largest && !joining.shares().is_empty()
            };
            null.strata.partition_point(fits)
        };
        let (small, large) = null.strata.split_at(up_to(largest_dealt));
        let (tiny, small) =
            small.split_at(if null.is_one_sum() { up_to(LARGEST_LISTED) } else { 0 });
        let room =
            if large.len() > 1 { large.iter().map(|(units, _)| units.len() + 7).sum() } else { 0 };
        let mut table = Table::with_room(source.width(), room);
        let masked = |(units, joining): &(Range<usize>, Joining)| {
            MaskedStratum::new(&source, units.clone(), joining, null.is_one_sum(), &mut table)
        };
        let large: Vec<_> = large.iter().map(masked).collect();
        let bits =
            large.iter().filter(|_| null.terms.has_walks()).flat_map(MaskedStratum::bits).collect();
        table.align();
        let subsets = (SubsetSums::block_for(table.len, table.width()) == 8)
            .then(|| SubsetSums::new(&table, 0..table.len));
        let (listed, dealer) =
            (list_arrangements(&source, tiny), Dealer::new(&source, null.drawn.len(), small));
        ShuffledStrata { listed, dealer, large, table, subsets, bits }
    }

    pub fn cost(&self) -> f64 {
        let listed = self.listed.iter().map(IndexedStrata::cost);
        self.dealer.cost() + listed.chain(self.large.iter().map(MaskedStratum::cost)).sum::<f64>()
    }

    pub fn draw(&self, null: &Rearranged, rng: &mut Stream, drawn: &mut [Sums], rest: &mut Sums) {
        let (len, blocks, mut picks) = (rest.len, self.dealer.subsets.blocks, Picks::default());
        self.listed.iter().for_each(|strata| strata.add_drawn(rng, &mut picks, &mut drawn[0]));
        let (mut scratch, mut dealt, mut all_dealt) =
            (MaskScratch::default(), Vec::new(), Vec::new());
        // Masks are written a word at a time. The last stratum's must not reach the next replicate's first.
        let (is_single, stride) =
            (drawn.len() == 1, self.table.len / 8 + if self.large.len() > 1 { 7 } else { 0 });
        let mut chosen = Weights::new(stride, len);
        let mut taken = Weights::new(if is_single { 0 } else { stride }, len);
        for deal in tiles(0..len, if blocks > 0 { LANES } else { len }) {
            if blocks > 0 {
                self.dealer.deal(rng, &mut dealt);
            }
            let dealt_to = |choice: usize| &dealt[choice * blocks..][..blocks];
            for (choice, sums) in drawn.iter_mut().enumerate() {
                self.dealer.add_members(dealt_to(choice), sums, deal.clone());
            }
            if null.terms.has_walks() {
                dealt_to(0).clone_into(&mut all_dealt);
                (1..drawn.len()).for_each(|choice| {
                    unite(all_dealt.as_flattened_mut(), dealt_to(choice).as_flattened())
                });
            }
            for batch in chosen.batches(deal.clone()) {
                for (choice, (&(group, _), sums)) in null.drawn.iter().zip(&mut *drawn).enumerate()
                {
                    for stratum in &self.large {
                        let masks =
                            Masks { chosen: &mut chosen, taken: (choice > 0).then_some(&taken) };
                        stratum.draw(choice, rng, &mut scratch, masks, sums, batch.clone());
                    }
                    self.add_masked(&chosen, sums, batch.clone());
                    null.subtract(rest, sums, batch.clone());
                    let members =
                        Group { dealt: dealt_to(choice), first_dealt: deal.start, masks: &chosen };
                    self.walk(null, group, members, true, sums, batch.clone());
                    if choice == 0 && !is_single {
                        std::mem::swap(&mut chosen, &mut taken);
                    } else if choice > 0 && self.table.len > 0 {
                        unite(taken.all_mut(), chosen.all());
                    }
                }
                let masks = if is_single { &chosen } else { &taken };
                let others = Group { dealt: &all_dealt, first_dealt: deal.start, masks };
                self.walk(null, null.rest, others, false, rest, batch);
            }
        }
    }

    fn add_masked(&self, masks: &Weights, sums: &mut Sums, batch: Range<usize>) {
        let Some(subsets) = &self.subsets else { return self.table.add_masked(masks, sums, batch) };
        let stride = masks.stride;
        subsets.add(sums, batch, |first| {
            let rows = (0..).map(move |done| first + done * stride);
            rows.map(|start| {
                *masks.all()[start..start + FOUR].first_chunk().expect("four were taken")
            })
        });
    }

    /// Finds the order statistics of the group whose units are, or are not, among `members`.
    fn walk(
        &self,
        null: &Rearranged,
        group: usize,
        members: Group,
        among: bool,
        sums: &mut Sums,
        batch: Range<usize>,
    ) {
        let (rows, small, block) =
            (null.units.rows, self.dealer.units(), self.dealer.subsets.block);
        null.terms.walk(group, sums, batch.clone(), |done| {
            let (mask, lane) = (members.masks.of(done), batch.start + done - members.first_dealt);
            #[inline(always)]
            move |row| {
                // A flipped row is present just when its observed twin is not.
                let is_flipped = row >= rows;
                let unit = null.units.of_row(if is_flipped { row - rows } else { row });
                let bit = if unit < small {
                    members.dealt[unit >> block.trailing_zeros()][lane] >> (unit & (block - 1))
                } else {
                    let place = self.bits[unit - small] as usize;
                    mask[place / 8] >> (place % 8)
                };
                u8::from((bit & 1 == 1) == (among != is_flipped))
            }
        });
    }
}

fn unite(all: &mut [u8], new: &[u8]) {
    all.iter_mut().zip(new).for_each(|(all, new)| *all |= new);
}

/// Lists the drawn group's sums in every arrangement of each stratum, so that one index draws one.
fn list_arrangements(
    source: &impl Columns,
    strata: &[(Range<usize>, Joining)],
) -> Vec<IndexedStrata> {
    let mut terms = Table::new(source.width());
    terms.append(source, 0..strata.last().map_or(0, |(units, _)| units.end));
    let mut starts_by_shape = BTreeMap::<_, Vec<usize>>::new();
    for (units, joining) in strata {
        starts_by_shape.entry((units.len(), joining.shares()[0])).or_default().push(units.start);
    }
    let list = |((size, share), starts): ((usize, usize), Vec<usize>)| {
        let subsets =
            Vec::from_iter((0..1usize << size).filter(|bits| bits.count_ones() as usize == share));
        let column = |terms: &Column| {
            let (mut listed, mut all) =
                (Vec::with_capacity(starts.len() * subsets.len()), Vec::new());
            for &start in &starts {
                all.clear();
                append_subsets(&terms[start..start + size], &mut all);
                listed.extend(subsets.iter().map(|&subset| all[subset]));
            }
            listed
        };
        let len = starts.len() * subsets.len();
        IndexedStrata::joined(
            Table::of_columns(len, terms.columns.iter().map(column)),
            subsets.len(),
        )
    };
    starts_by_shape.into_iter().flat_map(list).collect()
}
