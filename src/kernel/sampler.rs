//! Draws random rearrangements, each stratum by the kernel that suits it.

use std::ops::Range;

use super::dealer::{Dealer, LANES};
use super::masks::{Masks, Scratch, Stratum};
use super::pool::{Columns, tiles};
use super::rearrange::Rearranged;
use super::sparse::Sparse;
use super::sums::Sums;
use super::table::{Table, Weights};
use crate::plan::Series;
use crate::rng::Stream;

pub(crate) struct Sampler<'a> {
    null: &'a Rearranged<'a>,
    method: Method,
}

enum Method {
    Sparse(Box<Sparse>),
    Strata(Box<Strata>),
}

struct Strata {
    /// The small strata, which come first.
    dealer: Dealer,
    large: Vec<Stratum>,
    table: Table,
    /// Where the bit of each unit of a large stratum lies. Only order statistics need it.
    bits: Vec<u32>,
}

impl Rearranged<'_> {
    pub fn sampler(&self) -> Sampler<'_> {
        let taken = self.taken();
        let (source, units) = (self.by_unit(&taken), self.units.count());
        if let Some(wanted) =
            self.subset_size().filter(|&wanted| self.is_one_subset() && Sparse::pays(units, wanted))
        {
            return Sampler {
                null: self,
                method: Method::Sparse(Box::new(Sparse::new(&source, units, wanted))),
            };
        }
        let groups = self.drawn.len();
        let strata = self.partition.into_iter().flat_map(|partition| partition.strata());
        let mut strata = strata
            .map(|(units, shares)| {
                (units, Vec::from_iter(self.drawn.iter().map(|&group| shares[group])))
            })
            .peekable();
        let small =
            std::iter::from_fn(|| strata.next_if(|(units, _)| units.len() <= LARGEST_DEALT));
        let dealer = match self.partition {
            None => Dealer::by_coins(&source, if units <= LARGEST_DEALT { units } else { 0 }),
            Some(_) => {
                Dealer::new(&source, groups, small.map(|(units, shares)| (units.len(), shares)))
            }
        };

        let (find_ties, mut table) =
            (groups == 1 && !self.terms.has_walks(), Table::new(source.width()));
        let large: Vec<Stratum> = match self.partition {
            None if dealer.units() > 0 => Vec::new(),
            None => vec![Stratum::new(&source, 0..units, None, find_ties, &mut table)],
            Some(_) => strata
                .map(|(units, shares)| {
                    Stratum::new(&source, units, Some(&shares), find_ties, &mut table)
                })
                .collect(),
        };
        let bits =
            large.iter().filter(|_| self.terms.has_walks()).flat_map(Stratum::bits).collect();
        Sampler {
            null: self,
            method: Method::Strata(Box::new(Strata { dealer, large, table, bits })),
        }
    }
}

/// The dealer keeps a stratum's open places in a byte, and masks are faster beyond that anyway.
const LARGEST_DEALT: usize = 255;

impl Sampler<'_> {
    /// Nanoseconds a replicate, roughly.
    pub fn cost(&self) -> f64 {
        match &self.method {
            Method::Sparse(sparse) => sparse.cost(),
            Method::Strata(strata) => {
                strata.dealer.cost() + strata.large.iter().map(Stratum::cost).sum::<f64>()
            }
        }
    }

    pub fn draw(&self, rng: &mut Stream, len: usize) -> Vec<Series<'static>> {
        let null = self.null;
        let mut drawn: Vec<Sums> =
            null.drawn.iter().map(|&group| null.sums_of(group, len)).collect();
        let mut rest = null.sums_of_rest(len);
        match &self.method {
            Method::Strata(strata) => strata.draw(null, rng, &mut drawn, &mut rest),
            Method::Sparse(sparse) => {
                sparse.add_drawn(rng, &mut drawn[0]);
                null.subtract(&mut rest, &drawn[0], 0..len);
            }
        }
        null.leaves(&drawn, &rest)
    }
}

/// Who is in a group: by unit and then replicate in small strata, the other way in large ones.
struct Members<'a> {
    dealt: &'a [u64],
    /// The replicate of bit 0 in `dealt`.
    first_dealt: usize,
    masks: &'a Weights,
}

impl Strata {
    fn draw(&self, null: &Rearranged, rng: &mut Stream, drawn: &mut [Sums], rest: &mut Sums) {
        let (len, small) = (rest.len, self.dealer.units());
        let (mut scratch, mut dealt, mut all_dealt) =
            (Scratch::default(), Vec::new(), vec![0; small]);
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
                for (choice, (&group, sums)) in null.drawn.iter().zip(&mut *drawn).enumerate() {
                    for stratum in &self.large {
                        let masks =
                            Masks { chosen: &mut chosen, taken: (choice > 0).then_some(&taken) };
                        stratum.draw(choice, rng, &mut scratch, masks, sums, batch.clone());
                    }
                    self.table.add_masked(&chosen, sums, batch.clone());
                    null.subtract(rest, sums, batch.clone());
                    if null.partition.is_some() {
                        let members = Members {
                            dealt: dealt_to(choice),
                            first_dealt: deal.start,
                            masks: &chosen,
                        };
                        self.walk(null, group, members, true, sums, batch.clone());
                    }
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
