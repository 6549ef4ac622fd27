//! How the halves of pairs go together, by their order or their categories.

use std::hash::{BuildHasher, Hash};

use super::{moments::Correlation, numbers::require_numbers};
use crate::data::real::Real;
use crate::estimator::traits::{Estimator, estimate_by_plan};
use crate::plan::builder::Plan;
use crate::plan::summary::{Scanned, Summary};
use crate::{alternative::Alternative, error::Error};

/// Adds the output that scans a column from each half of the pairs.
fn plan_scan<'e, T, X: Real, Y: Real>(
    plan: &mut Plan<'e, [T]>,
    kind: Scanned,
    first: impl Fn(&T) -> X + Sync + 'e,
    second: impl Fn(&T) -> Y + Sync + 'e,
) {
    let (x, y) = (plan.column(first), plan.column(second));
    (plan.recipe.columns[x].half, plan.recipe.columns[y].half) = (Some(0), Some(1));
    let value = plan.recipe.measure(0, Summary::Scanned(kind, x, y));
    let output = plan.add_output(value);
    output.resists_outliers = kind == Scanned::Spearman;
    output.tail = if kind.is_distance() { Alternative::Greater } else { Alternative::TwoSided };
}

/// The area under the ROC curve, of rows `(score, is_positive)`.
///
/// It is the chance that a positive row scores above a negative one, where equal scores count half.
/// A resample that misses a rare class tells nothing either way, and has the value 0.5. If the study
/// fixed the number in each class, [`stratify_by`](crate::Bootstrap::stratify_by) the class. An
/// area of exactly 0 or 1, or a class of one row, shows no variation, so the default interval is
/// refused.
///
/// ```
/// # use reshuffle::prelude::*;
/// let scored = [(0.1, false), (0.4, false), (0.4, true), (0.7, false), (0.8, true), (0.9, true)];
/// assert_eq!(Bootstrap::new(&scored).run(Auc)?.estimate(), 7.5 / 9.0);
///
/// // Two models on the same cases.
/// let both = scored.map(|(score, label)| ((score, label), (1.0 - score, label)));
/// assert!(Bootstrap::new(&both).run(Difference(Auc))?.estimate() > 0.66);
/// # Ok::<(), reshuffle::Error>(())
/// ```
///
/// To test two models against each other, use the [`p_value`](crate::Replicates::p_value) of that
/// difference. [`PairSwap`](crate::PairSwap) would trade their scores, whose scales may differ.
#[derive(Debug, Clone, Copy)]
pub struct Auc;

impl<S: Real> Estimator<[(S, bool)]> for Auc {
    type Output = f64;

    fn estimate(&self, rows: &[(S, bool)]) -> f64 {
        estimate_by_plan(self, rows)
    }

    fn check(&self, rows: &[(S, bool)]) -> Result<(), Error> {
        require_numbers(rows, |row| row.0)?;
        let classes =
            [true, false].iter().filter(|&&class| rows.iter().any(|row| row.1 == class)).count();
        Error::require(classes == 2, "the number of classes in the data", classes as f64, "2")
            .map(drop)
    }

    fn plan<'e>(&'e self, _: &[(S, bool)], plan: &mut Plan<'e, [(S, bool)]>) {
        plan_scan(plan, Scanned::Auc, |row| row.0, |row| row.1);
    }
}

/// Spearman's correlation of pairs `(x, y)`: that of their ranks, which each resample has anew.
///
/// Equal values share the mean of their ranks. It is undefined when a column is constant.
///
/// ```
/// # use reshuffle::prelude::*;
/// let dose_and_growth = [(1, 0.2), (2, 0.9), (4, 0.7), (8, 3.5), (16, 40.0)];
/// assert!((Spearman.estimate(&dose_and_growth) - 0.9).abs() < 1e-15);
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Spearman;

impl<A: Real, B: Real> Estimator<[(A, B)]> for Spearman {
    type Output = f64;

    fn estimate(&self, pairs: &[(A, B)]) -> f64 {
        estimate_by_plan(self, pairs)
    }

    fn check(&self, pairs: &[(A, B)]) -> Result<(), Error> {
        Correlation.check(pairs)
    }

    fn plan<'e>(&'e self, _: &[(A, B)], plan: &mut Plan<'e, [(A, B)]>) {
        plan_scan(plan, Scanned::Spearman, |pair| pair.0, |pair| pair.1);
    }
}

/// Cramér's V of pairs of categories, from 0 for independence to 1. Its tail is the upper one.
///
/// A category is anything with `Hash` and `Eq`. Under [`Independence`](crate::Independence) this
/// is the chi-squared test with both margins fixed, which is exact for a 2 × 2 table. The default
/// interval is refused where V cannot be told from 0.
///
/// ```
/// # use reshuffle::prelude::*;
/// let table = Tally::new([
///     (("drug", "cured"), 30),
///     (("drug", "ill"), 12),
///     (("placebo", "cured"), 17),
///     (("placebo", "ill"), 25),
/// ]);
/// let test = HypothesisTest::new(&table, Independence).run(CramersV)?;
/// assert!(test.is_exact() && test.p_value() < 0.01);
/// # Ok::<(), reshuffle::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct CramersV;

/// A number that stands for a category. Only whether two are equal is ever used.
fn code(category: &impl Hash) -> f64 {
    (foldhash::quality::FixedState::default().hash_one(category) >> 11) as f64
}

impl<A: Hash + Eq, B: Hash + Eq> Estimator<[(A, B)]> for CramersV {
    type Output = f64;

    fn estimate(&self, pairs: &[(A, B)]) -> f64 {
        estimate_by_plan(self, pairs)
    }

    fn check(&self, pairs: &[(A, B)]) -> Result<(), Error> {
        Error::require_rows(0, pairs.len(), 2)?;
        let both_vary = pairs.iter().any(|pair| pair.0 != pairs[0].0)
            && pairs.iter().any(|pair| pair.1 != pairs[0].1);
        Error::require(
            both_vary,
            "the number of categories that occur on each side of the pairs",
            1.0,
            "at least 2",
        )
        .map(drop)
    }

    fn alternative(&self) -> Alternative {
        Alternative::Greater
    }

    fn plan<'e>(&'e self, _: &[(A, B)], plan: &mut Plan<'e, [(A, B)]>) {
        plan_scan(plan, Scanned::CramersV, |pair| code(&pair.0), |pair| code(&pair.1));
    }
}
