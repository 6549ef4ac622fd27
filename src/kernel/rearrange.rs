//! The null distribution of a plan under permutation or flips.
//!
//! All groups but the largest are drawn, and that one gets what they leave of the totals. Flips fit
//! the same mould: the flipped units are the drawn group, and what they take from the totals is
//! their terms as observed minus their terms when flipped.

use std::ops::Range;

use super::masks::{Masks, Scratch, Stratum};
use super::pool::{Columns, Pool};
use super::sums::Sums;
use super::table::{Table, UnitTerms, Weights};
use super::terms::Terms;
use crate::plan::{Inexact, Partition, Read, Recipe, Series, Units};
use crate::rng::Stream;
use crate::scratch::with_buffer;

pub(crate) struct Rearranged<'a> {
    pub observed: Vec<Inexact>,
    pub(super) terms: Terms<'a>,
    pub(super) units: &'a Units,
    /// `None` for flips, whose pool is the observed rows and then the flipped ones.
    pub(super) partition: Option<&'a Partition>,
    unit_totals: Option<Table>,
    /// The groups that are drawn, and the one that gets the rest.
    pub(super) drawn: Vec<usize>,
    pub(super) rest: usize,
}

/// What a row takes from the totals when it is drawn.
pub(super) struct Taken<'a>(&'a Terms<'a>, Option<usize>);

impl Columns for Taken<'_> {
    fn width(&self) -> usize {
        self.0.width()
    }

    fn read(&self, term: usize, start: usize, out: &mut [f64]) {
        self.0.read(term, start, out);
        if let Some(first_flipped) = self.1 {
            with_buffer(|flipped| {
                flipped.resize(out.len(), 0.0);
                self.0.read(term, first_flipped + start, flipped);
                out.iter_mut().zip(flipped).for_each(|(term, flipped)| *term -= *flipped);
            });
        }
    }
}

impl<'a> Rearranged<'a> {
    /// `None` if sums of squares would lose too many digits on this data.
    pub fn partition(
        read: &'a Read<'a>,
        recipe: &Recipe,
        partition: &'a Partition,
    ) -> Option<Self> {
        Rearranged::new(read, recipe, &recipe.sizes, &partition.units, Some(partition))
    }

    /// `read` gives the observed rows as sample 0 and the flipped ones as sample 1.
    pub fn flips(read: &'a Read<'a>, recipe: &Recipe, units: &'a Units) -> Option<Self> {
        Rearranged::new(read, recipe, &[units.rows; 2], units, None)
    }

    fn new(
        read: &'a Read<'a>,
        recipe: &Recipe,
        sizes: &[usize],
        units: &'a Units,
        partition: Option<&'a Partition>,
    ) -> Option<Self> {
        let pool = Pool::new(read, recipe.epsilons.len(), sizes.iter().copied().enumerate());
        let mut terms = Terms::new(pool, recipe);
        let mut observed = vec![Inexact::default(); recipe.leaves.len()];
        if !(0..recipe.sizes.len()).all(|sample| terms.observe(sample, &mut observed)) {
            return None;
        }
        terms.prepare_walks();
        let rest = (0..sizes.len()).rev().max_by_key(|&group| sizes[group])?;
        let drawn = (0..sizes.len()).filter(|&group| group != rest).collect();
        let mut this =
            Rearranged { observed, terms, units, partition, unit_totals: None, drawn, rest };
        let count_rows = units.is_clustered() && partition.is_some();
        this.unit_totals =
            units.unit_of.as_ref().map(|_| Table::of_units(&this.taken(), units, count_rows));
        Some(this)
    }

    pub(super) fn taken(&self) -> Taken<'_> {
        Taken(&self.terms, self.partition.is_none().then_some(self.units.rows))
    }

    pub(super) fn by_unit<'s>(&'s self, taken: &'s Taken) -> UnitTerms<'s, Taken<'s>> {
        UnitTerms { totals: self.unit_totals.as_ref(), rows: taken }
    }

    /// Empty sums for a drawn group.
    pub(super) fn sums_of(&self, group: usize, len: usize) -> Sums {
        let has_fixed_size = self.partition.is_some() && !self.units.is_clustered();
        self.terms
            .sums(len, if has_fixed_size { self.terms.pool.samples[group].1.len() } else { 0 })
    }

    /// Sums that hold everything, for the drawn groups to be subtracted from.
    pub(super) fn sums_of_rest(&self, len: usize) -> Sums {
        let samples = &self.terms.totals[..self.partition.map_or(1, |partition| partition.groups)];
        let total = |term| samples.iter().map(|totals: &Vec<f64>| totals[term]).sum();
        let totals: Vec<f64> =
            (0..self.terms.width()).map(total).chain([self.units.rows as f64]).collect();
        self.terms.sums(len, 0).starting_at(&totals)
    }

    pub(super) fn subtract(&self, rest: &mut Sums, drawn: &Sums, replicates: Range<usize>) {
        for term in 0..=self.terms.size_row() {
            rest.subtract(term, replicates.clone(), &drawn.row(term)[replicates.clone()]);
        }
    }

    pub(super) fn leaves(&self, drawn: &[Sums], rest: &Sums) -> Vec<Series<'static>> {
        let mut leaves = Series::blanks(self.observed.len());
        for (&group, sums) in self.drawn.iter().zip(drawn).chain([(&self.rest, rest)]) {
            self.terms.write_leaves(group, sums, &mut leaves);
        }
        leaves
    }

    pub fn sampler(&self) -> Sampler<'_> {
        let taken = self.taken();
        let source = self.by_unit(&taken);
        let find_ties = self.drawn.len() == 1 && !self.terms.has_walks();
        let mut table = Table::new(source.width());
        let strata: Vec<Stratum> = match self.partition {
            None => vec![Stratum::new(&source, 0..self.units.count(), None, find_ties, &mut table)],
            Some(partition) => Vec::from_iter(partition.strata().map(|(units, shares)| {
                let shares: Vec<usize> = self.drawn.iter().map(|&group| shares[group]).collect();
                Stratum::new(&source, units, Some(&shares), find_ties, &mut table)
            })),
        };
        let mut bit_of_row = Vec::new();
        if self.terms.has_walks() {
            let bits = strata
                .iter()
                .zip(&self.units.strata)
                .flat_map(|(stratum, units)| (8 * stratum.bytes.start as u32..).take(units.len()));
            let bit_of_unit: Vec<u32> = bits.collect();
            bit_of_row.extend((0..self.units.rows).map(|row| bit_of_unit[self.units.of_row(row)]));
        }
        Sampler { null: self, table, strata, bit_of_row }
    }
}

/// Draws random rearrangements.
pub(crate) struct Sampler<'a> {
    null: &'a Rearranged<'a>,
    table: Table,
    strata: Vec<Stratum>,
    /// Where each row's bit lies in a mask. Only order statistics need it.
    bit_of_row: Vec<u32>,
}

impl Sampler<'_> {
    /// Nanoseconds a replicate, roughly.
    pub fn cost(&self) -> f64 {
        self.strata.iter().map(Stratum::cost).sum()
    }

    pub fn draw(&self, rng: &mut Stream, len: usize) -> Vec<Series<'static>> {
        let null = self.null;
        let mut drawn: Vec<Sums> =
            null.drawn.iter().map(|&group| null.sums_of(group, len)).collect();
        let mut rest = null.sums_of_rest(len);
        let mut scratch = Scratch::default();
        let [mut chosen, mut taken] = [(); 2].map(|()| Weights::new(self.table.len / 8, len));
        for batch in chosen.batches(len) {
            for (choice, (&group, sums)) in null.drawn.iter().zip(&mut drawn).enumerate() {
                for stratum in &self.strata {
                    let masks =
                        Masks { chosen: &mut chosen, taken: (choice > 0).then_some(&taken) };
                    stratum.draw(choice, rng, &mut scratch, masks, sums, batch.clone());
                }
                self.table.add_masked(&chosen, sums, batch.clone());
                null.subtract(&mut rest, sums, batch.clone());
                if null.partition.is_some() {
                    self.walk(group, &chosen, 1, sums, batch.clone());
                }
                if choice == 0 {
                    std::mem::swap(&mut chosen, &mut taken);
                } else {
                    taken
                        .all_mut()
                        .iter_mut()
                        .zip(chosen.all_mut())
                        .for_each(|(all, new)| *all |= *new);
                }
            }
            self.walk(null.rest, &taken, 0, &mut rest, batch);
        }
        null.leaves(&drawn, &rest)
    }

    /// Finds the order statistics of the group whose rows' bits equal `member`.
    fn walk(
        &self,
        group: usize,
        masks: &Weights,
        member: u8,
        sums: &mut Sums,
        batch: Range<usize>,
    ) {
        let (terms, rows) = (&self.null.terms, self.bit_of_row.len());
        for (done, replicate) in batch.enumerate().filter(|_| terms.has_walks()) {
            let mask = masks.of(done);
            terms.walk(group, sums, replicate, |row| {
                // A flipped row is present just when its observed twin is not.
                let is_flipped = row >= rows;
                let bit = self.bit_of_row[if is_flipped { row - rows } else { row }] as usize;
                u8::from((mask[bit / 8] >> (bit % 8) & 1 == member) != is_flipped)
            });
        }
    }
}
