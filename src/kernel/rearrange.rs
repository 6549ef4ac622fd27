//! The null distribution of a plan under permutation or flips.
//!
//! All groups but the largest are drawn, and that one gets what they leave of the totals. Flips fit
//! the same mould: the flipped units are the drawn group, and what they take from the totals is
//! their terms as observed minus their terms when flipped.

use std::ops::Range;

use super::pool::{Columns, Pool};
use super::sums::Sums;
use super::table::{Table, UnitTerms};
use super::terms::Terms;
use crate::plan::{Inexact, Partition, Read, Recipe, Series, Units};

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
    /// `None` if sums of squares would lose too many digits on this data, or if the groups are so
    /// many that a pass for each is slower than one shuffle.
    pub fn partition(
        read: &'a Read<'a>,
        recipe: &Recipe,
        partition: &'a Partition,
    ) -> Option<Self> {
        (partition.groups <= 32).then_some(())?;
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
        let mut terms = Terms::new(pool, recipe, Some(units).filter(|units| units.is_clustered()));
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
}
