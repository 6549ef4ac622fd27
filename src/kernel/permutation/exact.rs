//! Exact null distributions of sums, for two groups or flips.
//!
//! An exact test uses these when one drawn group's sums settle every measure. Each arrangement is
//! then known by those sums, which are listed one by one or given their exact law.

use super::rearranged::{Joining, Rearranged};
use crate::error::Error;
use crate::exact::sum_law::SumLaw;
use crate::kernel::terms::ties::{Tie, few_ties};
use crate::kernel::terms::{set::Term, subsets::append_subsets};
use crate::numeric::{lanes::zip, tiles::tiles};
use crate::plan::summary::{Measure, Summary};
use crate::plan::{columns::Columns, formula::Formula, values::Series};
use crate::random::pmf::{FOR_TAILS, Pmf};

/// The sum of every subset of one size, always in the same order.
fn subsets_of_size(values: &[f64], size: usize) -> Vec<f64> {
    if 2 * size > values.len() {
        let total: f64 = values.iter().sum();
        return subsets_of_size(values, values.len() - size)
            .iter()
            .map(|rest| total - rest)
            .collect();
    }
    // Subsets are ordered by their last member, so those that end before some value are a prefix.
    let (mut sums, mut prefixes) = (vec![0.0], vec![1; values.len() - size + 1]);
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

/// Receives the measures of a batch of outcomes, and their number.
type Visit<'a, R> = dyn FnMut(&[Series], usize) -> R + 'a;

impl Rearranged<'_> {
    /// `sum_of(term, outcome)` is what the drawn subset takes from a term's total.
    fn visit_outcomes(
        &self,
        count: usize,
        width: usize,
        sum_of: impl Fn(usize, usize) -> f64,
        visit: &mut Visit<Result<(), Error>>,
    ) -> Result<(), Error> {
        for tile in tiles(0..count, 2048) {
            let (mut drawn, mut rest) = self.sums(tile.len());
            for term in 0..width {
                let sums = drawn[0].row_mut(term).iter_mut();
                sums.zip(tile.clone()).for_each(|(sum, i)| *sum = sum_of(term, i));
            }
            self.subtract(&mut rest, &drawn[0], 0..tile.len());
            visit(&self.measures(&drawn, &rest), tile.len())?;
        }
        Ok(())
    }

    /// Visits every arrangement, all equally likely. One sum must settle every measure.
    pub fn enumerate(&self, visit: &mut Visit<Result<(), Error>>) -> Result<(), Error> {
        let taken = self.taken();
        let source = self.by_unit(&taken);
        let sums = |term| {
            let strata = self.strata.iter().map(|(units, joining)| match joining {
                Joining::Shares(shares) => {
                    subsets_of_size(&source.to_vec(term, units.clone()), shares[0])
                }
                Joining::Coins => {
                    let mut sums = Vec::new();
                    append_subsets(&source.to_vec(term, units.clone()), &mut sums);
                    sums
                }
            });
            let combine = |earlier: Vec<f64>, own: Vec<f64>| {
                own.iter().flat_map(|a| earlier.iter().map(move |b| a + b)).collect()
            };
            strata.reduce(combine).unwrap_or_default()
        };
        let sums: Vec<Vec<f64>> = (0..source.width()).map(sums).collect();
        self.visit_outcomes(sums[0].len(), sums.len(), |term, i| sums[term][i], visit)
    }

    /// For two kinds of unit, such as 0 and 1, or flips of one size: visits each distinct outcome,
    /// and returns their probabilities.
    pub fn closed_form(&self, visit: &mut Visit<()>) -> Option<Vec<f64>> {
        let (joining, taken, units) = (self.only_joining()?, self.taken(), self.units.count());
        let source = self.by_unit(&taken);
        let nothing = Tie { terms: vec![0.0; source.width()], size: 0 };
        let mut ties = few_ties(&source, 0..units, 3)?;
        // Outcome k takes `k` units with the terms `one`, and `pivot - k` with the terms `other`.
        let (pmf, one, pivot, other) = match joining {
            Joining::Shares(shares) => {
                ties.resize(ties.len().max(2), nothing);
                let [one, other] = <[Tie; 2]>::try_from(ties).ok()?;
                let [all, marked, drawn] = [units, one.size, shares[0]].map(|count| count as u64);
                (
                    Pmf::hypergeometric(all, marked, drawn, FOR_TAILS),
                    one.terms,
                    shares[0],
                    other.terms,
                )
            }
            Joining::Coins => {
                ties.retain(|tie| tie.terms != nothing.terms);
                ties.resize(ties.len().max(2), nothing.clone());
                let [one, other] = <[Tie; 2]>::try_from(ties).ok()?;
                let opposite: Vec<f64> = one.terms.iter().map(|term| -term).collect();
                (other.size == 0 || other.terms == opposite).then_some(())?;
                let coins = (one.size + other.size) as u64;
                (Pmf::binomial(coins, 0.5, FOR_TAILS), nothing.terms, other.size, opposite)
            }
        };
        let sum_of = |term: usize, outcome: usize| {
            let k = (pmf.first + outcome as u64) as f64;
            k * one[term] + (pivot as f64 - k) * other[term]
        };
        let visit = &mut |measures: &[Series], len| {
            visit(measures, len);
            Ok(())
        };
        self.visit_outcomes(pmf.masses.len(), source.width(), sum_of, visit).ok()?;
        Some(pmf.masses)
    }

    /// If `formula` is linear in the drawn sum: that sum's law, and the formula's change for each
    /// unit that the sum moves.
    pub fn sum_law(&self, formula: &Formula) -> Option<(SumLaw, f64)> {
        (self.drawn.len() == 1 && self.units.unit_of.is_none()).then_some(())?;
        let mean = |(number, sign): (usize, f64)| match self.terms.profiled.measures[number].1 {
            Measure { sample, summary: Summary::Mean(x) } => Some((sample, x, sign)),
            _ => None,
        };
        let means: Vec<_> =
            formula.signed_measures()?.into_iter().map(mean).collect::<Option<_>>()?;
        let rows = self.units.rows;
        let column = |x| self.taken().to_vec(self.terms.number(Term::Value(x)), 0..rows);
        match (&self.strata[0].1, &means[..]) {
            (Joining::Shares(_), &[(0, x, 1.0), (1, y, -1.0)]) if x == y => {
                let (profile, first) = (self.terms.profile(x), self.terms.pool.rows_of(0).len());
                let law = SumLaw::of_subset(&column(x), first, profile.rounding() * profile.scale)?;
                Some((law, (1.0 / first as f64 + 1.0 / (rows - first) as f64) / profile.scale))
            }
            (Joining::Shares(_), _) => None,
            (Joining::Coins, means) => {
                let (mut changes, mut rounding) = (vec![0.0; rows], 0.0);
                for &(_, x, sign) in means {
                    let profile = self.terms.profile(x);
                    changes = zip([&changes, &column(x)], |[sum, taken]| {
                        sum - sign * taken / profile.scale
                    });
                    rounding += 2.0 * profile.rounding();
                }
                changes.iter().all(|change| change.is_finite()).then_some(())?;
                Some((SumLaw::of_coin_flips(&changes, rounding)?, 1.0 / rows as f64))
            }
        }
    }
}
