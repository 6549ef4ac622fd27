//! The null distribution of a plan under permutation or flips.
//!
//! All groups but the largest are drawn, and that one gets what they leave of the totals. Flips fit
//! the same mould: the flipped units are the drawn group, and what they take from the totals is
//! their terms as observed minus their terms when flipped.

use std::ops::Range;

use crate::design::{rearrangement::Partition, units::Units};
use crate::kernel::terms::table::{Table, UnitTerms};
use crate::kernel::terms::{set::Terms, sums::Sums};
use crate::numeric::lanes::{any, zip};
use crate::numeric::scratch::with_buffer;
use crate::numeric::tiles::{TILE, tiles};
use crate::plan::{columns::Columns, values::Series};

/// How the units of a stratum join the drawn groups.
pub(crate) enum Joining {
    /// Each group takes exactly this many.
    Shares(Vec<usize>),
    /// Each unit joins the one group if a fair coin says so.
    Coins,
}

impl Joining {
    /// There are none where coins decide.
    pub fn shares(&self) -> &[usize] {
        match self {
            Joining::Shares(shares) => shares,
            Joining::Coins => &[],
        }
    }
}

pub(crate) struct Rearranged<'a> {
    pub terms: Terms<'a>,
    pub units: &'a Units,
    pub strata: Vec<(Range<usize>, Joining)>,
    /// The groups that are drawn, each with the rows that it has before any are counted.
    pub drawn: Vec<(usize, usize)>,
    /// The group that gets what the others leave of `totals`.
    pub rest: usize,
    totals: Vec<f64>,
    unit_totals: Option<Table>,
    measures: usize,
    /// The terms that the kernels add up. Any others mirror them.
    summed: usize,
}

/// What a row takes from the totals when it is drawn.
pub(crate) struct Taken<'a> {
    terms: &'a Terms<'a>,
    rows: usize,
    width: usize,
}

impl Columns for Taken<'_> {
    fn width(&self) -> usize {
        self.width
    }

    fn read(&self, term: usize, start: usize, out: &mut [f64]) {
        self.terms.read(term, start, out);
        // Any rows of the pool past the observed ones are their flipped twins.
        if self.terms.pool.rows().len() > self.rows {
            with_buffer(|flipped| {
                flipped.resize(out.len(), 0.0);
                self.terms.read(term, self.rows + start, flipped);
                out.iter_mut().zip(flipped).for_each(|(term, flipped)| *term -= *flipped);
            });
        }
    }
}

impl Taken<'_> {
    /// Leaves out the second half of the terms if it is the negative of the first, as when the
    /// halves of pairs are swapped.
    fn without_mirror(self) -> Self {
        let half = self.width / 2;
        let is_mirror = |term: usize| {
            tiles(0..self.rows, TILE).all(|tile| {
                let [own, other] = [term, term + half].map(|term| self.to_vec(term, tile.clone()));
                !any(&zip([&own, &other], |[own, other]| own + other), |&sum| sum != 0.0)
            })
        };
        if 2 * half == self.width && (0..half).all(is_mirror) {
            Taken { width: half, ..self }
        } else {
            self
        }
    }
}

impl<'a> Rearranged<'a> {
    pub fn partition(terms: Terms<'a>, partition: &'a Partition) -> Self {
        let (units, size) = (&partition.units, |group| terms.pool.rows_of(group).len());
        let rest = (0..partition.groups).rev().max_by_key(|&group| size(group)).unwrap_or(0);
        let groups = || (0..partition.groups).filter(|&group| group != rest);
        // Where clusters differ in size, their rows are counted like any other term.
        let count_rows = units.differ_in_size();
        let drawn = groups().map(|group| (group, if count_rows { 0 } else { size(group) }));
        let strata = partition.strata().map(|(units, shares)| {
            (units, Joining::Shares(groups().map(|group| shares[group]).collect()))
        });
        let (drawn, strata) = (drawn.collect(), strata.collect());
        Rearranged::new(terms, units, strata, drawn, rest, count_rows)
    }

    /// The pool holds the observed rows as sample 0, and the flipped ones as sample 1.
    pub fn flips(terms: Terms<'a>, units: &'a Units) -> Self {
        Rearranged::new(
            terms,
            units,
            vec![(0..units.count(), Joining::Coins)],
            vec![(1, 0)],
            0,
            false,
        )
    }

    fn new(
        mut terms: Terms<'a>,
        units: &'a Units,
        strata: Vec<(Range<usize>, Joining)>,
        drawn: Vec<(usize, usize)>,
        rest: usize,
        count_rows: bool,
    ) -> Self {
        terms.prepare_walks();
        let observed = terms.pool.samples.partition_point(|(_, rows)| rows.start < units.rows);
        let total = |term| terms.totals[..observed].iter().map(|totals| totals[term]).sum();
        let totals = (0..terms.width()).map(total).chain([units.rows as f64]).collect();
        let taken = Taken { terms: &terms, rows: units.rows, width: terms.width() };
        let taken = if matches!(strata[..], [(_, Joining::Coins)]) {
            taken.without_mirror()
        } else {
            taken
        };
        let (unit_totals, summed) = (
            units.unit_of.as_ref().map(|_| Table::of_units(&taken, units, count_rows)),
            taken.width,
        );
        let measures = terms.profiled.measures.len();
        Rearranged { terms, units, strata, drawn, rest, totals, unit_totals, measures, summed }
    }

    pub(crate) fn taken(&self) -> Taken<'_> {
        Taken { terms: &self.terms, rows: self.units.rows, width: self.summed }
    }

    pub(crate) fn by_unit<'s>(&'s self, taken: &'s Taken) -> UnitTerms<'s, Taken<'s>> {
        UnitTerms { totals: self.unit_totals.as_ref(), rows: taken }
    }

    /// Whether one drawn group, and its sums alone, settle every measure.
    pub fn is_one_sum(&self) -> bool {
        self.drawn.len() == 1 && !self.terms.has_walks()
    }

    /// How the units join that group, if they also lie in one stratum.
    pub fn only_joining(&self) -> Option<&Joining> {
        (self.is_one_sum() && self.strata.len() == 1).then(|| &self.strata[0].1)
    }

    /// Empty sums for each drawn group, and sums that hold everything, to subtract those from.
    pub(crate) fn sums(&self, len: usize) -> (Vec<Sums>, Sums) {
        let drawn = self.drawn.iter().map(|&(_, rows)| self.terms.sums(len, rows));
        (drawn.collect(), self.terms.sums(len, 0).starting_at(&self.totals))
    }

    pub(crate) fn subtract(&self, rest: &mut Sums, drawn: &Sums, replicates: Range<usize>) {
        for term in 0..=self.terms.size_row() {
            if (self.summed..self.terms.width()).contains(&term) {
                let own = rest.row_mut(term)[replicates.clone()].iter_mut();
                own.zip(&drawn.row(term - self.summed)[replicates.clone()])
                    .for_each(|(sum, mirror)| *sum += mirror);
            } else {
                rest.subtract(term, replicates.clone(), &drawn.row(term)[replicates.clone()]);
            }
        }
    }

    pub(crate) fn measures(&self, drawn: &[Sums], rest: &Sums) -> Vec<Series<'static>> {
        let mut measures = Series::blanks(self.measures);
        for (group, sums) in
            self.drawn.iter().map(|drawn| drawn.0).zip(drawn).chain([(self.rest, rest)])
        {
            self.terms.write_measures(group, sums, &mut measures);
        }
        measures
    }
}
