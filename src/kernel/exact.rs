//! Exact null distributions of sums, for two groups or flips.

use super::pool::{Columns, tiles};
use super::rearrange::Rearranged;
use super::terms::Term;
use super::ties::{Cell, few_cells};
use crate::exact::SumLaw;
use crate::plan::{Formula, Series, Summary};
use crate::pmf::{FOR_TAILS, Pmf};

/// The sum of every subset of `values`, or of every subset of one size, always in the same order.
fn subset_sums(values: &[f64], size: Option<usize>) -> Vec<f64> {
    let mut sums = vec![0.0];
    let Some(size) = size else {
        for value in values {
            let half = sums.len();
            sums.extend_from_within(..);
            sums[half..].iter_mut().for_each(|sum| *sum += value);
        }
        return sums;
    };
    if 2 * size > values.len() {
        let total: f64 = values.iter().sum();
        return subset_sums(values, Some(values.len() - size))
            .iter()
            .map(|rest| total - rest)
            .collect();
    }
    // Subsets are ordered by their last member, so those that end before some value are a prefix.
    let mut prefixes = vec![1; values.len() - size + 1];
    for members in 0..size {
        let mut larger = Vec::with_capacity(prefixes.iter().sum());
        for (prefix, value) in prefixes.iter_mut().zip(&values[members..]) {
            larger.extend(sums[..*prefix].iter().map(|sum| sum + value));
            *prefix = larger.len();
        }
        sums = larger;
    }
    sums
}

/// Receives the leaves of a batch of outcomes, and their number.
type Visit<'a> = dyn FnMut(&[Series], usize) + 'a;

impl Rearranged<'_> {
    /// Whether one subset of the units, and its sums alone, settle every leaf.
    pub(super) fn is_one_subset(&self) -> bool {
        self.can_enumerate() && self.units.strata.len() == 1
    }

    pub(super) fn subset_size(&self) -> Option<usize> {
        self.partition.map(|partition| partition.shares[self.drawn[0]])
    }

    /// `sum_of(term, outcome)` is what the drawn subset takes from a term's total.
    fn visit_outcomes(
        &self,
        count: usize,
        width: usize,
        sum_of: impl Fn(usize, usize) -> f64,
        visit: &mut Visit,
    ) {
        for tile in tiles(0..count, 2048) {
            let (mut drawn, mut rest) =
                (self.sums_of(self.drawn[0], tile.len()), self.sums_of_rest(tile.len()));
            for term in 0..width {
                drawn
                    .row_mut(term)
                    .iter_mut()
                    .zip(tile.clone())
                    .for_each(|(sum, i)| *sum = sum_of(term, i));
            }
            self.subtract(&mut rest, &drawn, 0..tile.len());
            visit(&self.leaves(&[drawn], &rest), tile.len());
        }
    }

    pub fn can_enumerate(&self) -> bool {
        self.drawn.len() == 1 && !self.terms.has_walks()
    }

    /// Visits every arrangement, all equally likely, unless the design is too involved.
    pub fn enumerate(&self, visit: &mut Visit) -> Option<()> {
        self.can_enumerate().then_some(())?;
        let taken = self.taken();
        let source = self.by_unit(&taken);
        let sums = |term| {
            let Some(partition) = self.partition else {
                return subset_sums(&source.to_vec(term, 0..self.units.count()), None);
            };
            let strata = partition.strata().map(|(units, shares)| {
                subset_sums(&source.to_vec(term, units), Some(shares[self.drawn[0]]))
            });
            let combine = |earlier: Vec<f64>, own: Vec<f64>| {
                own.iter().flat_map(|a| earlier.iter().map(move |b| a + b)).collect()
            };
            strata.reduce(combine).unwrap_or_default()
        };
        let sums: Vec<Vec<f64>> = (0..source.width()).map(sums).collect();
        self.visit_outcomes(sums.first()?.len(), sums.len(), |term, i| sums[term][i], visit);
        Some(())
    }

    /// For two kinds of unit, such as 0 and 1, or flips of one size: visits each distinct outcome,
    /// and returns their probabilities.
    pub fn closed_form(&self, visit: &mut Visit) -> Option<Vec<f64>> {
        self.is_one_subset().then_some(())?;
        let (taken, units) = (self.taken(), self.units.count());
        let source = self.by_unit(&taken);
        let nothing = Cell { terms: vec![0.0; source.width()], size: 0 };
        let mut cells = few_cells(&source, 0..units, if self.partition.is_some() { 2 } else { 3 })?;
        if self.partition.is_none() {
            cells.retain(|cell| cell.terms != nothing.terms);
        }
        cells.resize(cells.len().max(2), nothing);
        let [first, second] = &cells[..] else { return None };

        // With `k` as the pmf counts it, the subset takes k of `first` and `pivot - k` of `second`.
        let (pmf, pivot, second) = match self.subset_size() {
            Some(size) => (
                Pmf::hypergeometric(units as u64, first.size as u64, size as u64, FOR_TAILS),
                size,
                second.terms.clone(),
            ),
            None => {
                let opposite: Vec<f64> = first.terms.iter().map(|term| -term).collect();
                (second.size == 0 || second.terms == opposite).then_some(())?;
                (
                    Pmf::binomial((first.size + second.size) as u64, 0.5, FOR_TAILS),
                    second.size,
                    opposite,
                )
            }
        };
        let flips = self.partition.is_none();
        let sum_of = |term: usize, outcome: usize| {
            let k = (pmf.first + outcome as u64) as f64;
            let of_first = if flips { 0.0 } else { k * first.terms[term] };
            of_first + (pivot as f64 - k) * second[term]
        };
        self.visit_outcomes(pmf.masses.len(), source.width(), sum_of, visit);
        Some(pmf.masses)
    }

    /// If `formula` is linear in the drawn sum: that sum's law, and the formula's change for each
    /// unit that the sum moves.
    pub fn sum_law(&self, formula: &Formula) -> Option<(SumLaw, f64)> {
        (self.drawn.len() == 1 && self.units.unit_of.is_none()).then_some(())?;
        let mean = |(number, sign): (usize, f64)| match self.terms.leaves[number].1 {
            leaf @ crate::plan::Leaf { summary: Summary::Mean(x), .. } => {
                Some((leaf.sample, x, sign))
            }
            _ => None,
        };
        let means: Vec<_> =
            formula.signed_leaves()?.into_iter().map(mean).collect::<Option<_>>()?;
        let rows = self.units.rows;
        let column = |x| self.taken().to_vec(self.terms.number(Term::Value(x)), 0..rows);
        let Some(partition) = self.partition else {
            let (mut changes, mut rounding) = (vec![0.0; rows], 0.0);
            for (_, x, sign) in means {
                let profile = self.terms.profile(x);
                changes
                    .iter_mut()
                    .zip(column(x))
                    .for_each(|(change, taken)| *change -= sign * taken / profile.scale);
                rounding += 2.0 * profile.rounding();
            }
            changes.iter().all(|change| change.is_finite()).then_some(())?;
            return Some((SumLaw::of_coin_flips(&changes, rounding)?, 1.0 / rows as f64));
        };
        let [(0, x, 1.0), (1, y, -1.0)] = means[..] else { return None };
        (x == y).then_some(())?;
        let (profile, first) = (self.terms.profile(x), partition.shares[0]);
        let law = SumLaw::of_subset(&column(x), first, profile.rounding() * profile.scale)?;
        Some((law, (1.0 / first as f64 + 1.0 / (rows - first) as f64) / profile.scale))
    }
}
