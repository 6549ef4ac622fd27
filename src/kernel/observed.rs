//! The leaves of the observed data, with their rounding errors. Those decide what counts as a tie.

use super::direct;
use super::pool::{Columns, Pool};
use super::profile::extremes;
use super::terms::{Term, Terms};
use crate::engine;
use crate::plan::{Inexact, Leaf, Read, Recipe, Series, Summary};

/// Sums of squares that cancel by more than this factor are left to the plain path.
const MAX_CANCELLATION: f64 = 1e6;

/// Past this many rows, outcomes unlike the observed one seldom tie with it.
const FEW_ROWS: usize = 4096;

impl Terms<'_> {
    /// The least sum of squares, about its mean, of a sample that is all `value` but for one row of
    /// the pool. A constant sample reads exactly, but these near misses may tie with it.
    fn least_squares_beside(&self, x: usize, value: f64) -> Option<f64> {
        (self.pool.rows().len() <= FEW_ROWS).then_some(())?;
        let profile = self.profile(x);
        let others = self.pool.to_vec(x, self.pool.rows()).into_iter();
        let gaps = others.map(|other| profile.centred(other) - profile.centred(value));
        gaps.map(|gap| gap * gap / 2.0).filter(|&squares| squares > 0.0).reduce(f64::min)
    }

    /// Writes the observed leaves of the pool's `part`th sample, and tells whether sums of terms
    /// resolve them. Call it before preparing walks.
    pub(super) fn observe(&self, part: usize, leaves: &mut [Inexact]) -> bool {
        let ((sample, rows), totals) = (self.pool.samples[part].clone(), &self.totals[part]);
        let mut sums = self.sums(1, rows.len());
        totals.iter().enumerate().for_each(|(term, &total)| sums.row_mut(term)[0] = total);
        let mut series = Series::blanks(leaves.len());
        self.write_leaves(sample, &sums, &mut series);

        let mut resolved = true;
        let n = rows.len() as f64;
        // The standard deviation of a column, and its error.
        let mut spread = |x: usize| {
            let (profile, term) = (self.profile(x), self.number(Term::Product(x, x)));
            let pooled: f64 = self.totals.iter().map(|totals| totals[term]).sum();
            let raw = totals[term].max(pooled * n / self.pool.rows().len() as f64);
            let squares = self.products(&sums, x, x)[0];
            let mut finest = squares;
            if squares * MAX_CANCELLATION < raw {
                let [min, max] = extremes(&self.pool, x, rows.clone());
                finest = self.least_squares_beside(x, min).unwrap_or(0.0);
                resolved &= min == max && (finest == 0.0 || finest * MAX_CANCELLATION >= raw);
            }
            let sd_of = |squares: f64| (squares / (n - 1.0)).sqrt() / profile.scale;
            let cancelled =
                if finest > 0.0 { 32.0 * f64::EPSILON * raw / finest * sd_of(finest) } else { 0.0 };
            (sd_of(squares), 2.0 * profile.averaged_rounding(n) + cancelled)
        };
        for &(number, leaf) in self.leaves.iter().filter(|(_, leaf)| leaf.sample == sample) {
            let summed = |error| {
                let Series { offset, deviations } = &series[number];
                Inexact { offset: *offset, deviation: deviations[0], error }
            };
            leaves[number] = match leaf.summary {
                Summary::Size => summed(0.0),
                // A cluster's total carries the rounding of all its rows.
                Summary::StdDev(x) if leaf.for_error => summed(
                    2.0 * self.profile(x).rounding() * n.sqrt() + 1e-11 * summed(0.0).deviation,
                ),
                Summary::Correlation(..) if leaf.for_error => summed(1e-9),
                Summary::Mean(x) => summed(self.profile(x).mean_error(n)),
                Summary::StdDev(x) => summed(spread(x).1),
                Summary::Correlation(x, y) => {
                    summed([x, y].map(&mut spread).iter().map(|(sd, error)| error / sd).sum())
                }
                Summary::Quantile(x, probability) => {
                    let value =
                        direct::quantile(&mut self.pool.to_vec(x, rows.clone()), probability);
                    Inexact {
                        offset: 0.0,
                        deviation: value,
                        error: self.profile(x).quantile_error(value),
                    }
                }
                Summary::TrimmedMean(x, share) => {
                    let (profile, mut values) =
                        (self.profile(x), self.pool.to_vec(x, rows.clone()));
                    let kept = direct::trim(&mut values, share);
                    let deviation =
                        direct::mean(kept, |&value| profile.centred(value)) / profile.scale;
                    let largest =
                        kept.iter().fold(0.0, |largest: f64, value| largest.max(value.abs()));
                    Inexact {
                        offset: profile.centre,
                        deviation,
                        error: profile.quantile_error(largest),
                    }
                }
            };
        }
        resolved
    }
}

/// Each sample of the observed data on its own.
pub(crate) struct Observed<'a> {
    pub leaves: Vec<Inexact>,
    /// Whether each leaf's columns hold a single value.
    pub constant: Vec<bool>,
    pub(super) samples: Vec<Terms<'a>>,
}

impl<'a> Observed<'a> {
    pub fn new(read: &'a Read<'a>, recipe: &Recipe) -> Self {
        let work_ns = (recipe.sizes.iter().sum::<usize>() * recipe.epsilons.len()) as f64;
        let samples = engine::map(
            recipe.sizes.iter().copied().enumerate().collect(),
            work_ns,
            |(sample, size)| {
                let pool = Pool::new(read, recipe.epsilons.len(), [(sample, size)].into_iter());
                let terms = Terms::new(pool, recipe, None);
                let mut leaves = vec![Inexact::default(); recipe.leaves.len()];
                terms.observe(0, &mut leaves);
                let leaves: Vec<_> =
                    terms.leaves.iter().map(|&(number, _)| leaves[number]).collect();
                (terms, leaves)
            },
        );

        let mut leaves = vec![Inexact::default(); recipe.leaves.len()];
        let mut constant = vec![true; recipe.leaves.len()];
        for (terms, own) in &samples {
            for (&(number, leaf), &value) in terms.leaves.iter().zip(own) {
                leaves[number] = value;
                let is_constant = |x| terms.profile(x).min == terms.profile(x).max;
                constant[number] = leaf.summary.columns().into_iter().all(is_constant);
            }
        }
        Observed {
            leaves,
            constant,
            samples: samples.into_iter().map(|(terms, _)| terms).collect(),
        }
    }

    /// `leaves` with each standard deviation as large as rearranging samples of `sizes` can make it.
    /// A variance there carries more rounding than an observed one that is small.
    pub fn widest(
        read: &Read,
        recipe: &Recipe,
        sizes: &[usize],
        leaves: &[Inexact],
    ) -> Vec<Inexact> {
        let pool = Pool::new(read, recipe.epsilons.len(), sizes.iter().copied().enumerate());
        let widen = |(leaf, &value): (&Leaf, &Inexact)| match leaf.summary {
            Summary::StdDev(x) if pool.rows().len() <= FEW_ROWS => {
                let [min, max] = extremes(&pool, x, pool.rows());
                let deviation = max / 2.0 - min / 2.0;
                Inexact { deviation, error: value.error + 32.0 * f64::EPSILON * deviation, ..value }
            }
            _ => value,
        };
        recipe.leaves.iter().zip(leaves).map(widen).collect()
    }

    /// The leaves as a statistic's own code has them: each rounded to one number.
    pub fn plain_leaves(&self) -> Vec<Inexact> {
        self.leaves.iter().map(|leaf| leaf.joined()).collect()
    }
}
