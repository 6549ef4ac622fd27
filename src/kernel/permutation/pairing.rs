//! The correlation of shuffled pairs, for a test of independence that asks for nothing else.
//!
//! It shuffles as the plain path does. Only the sum of products changes, so only that is added up.

use crate::kernel::sampler::Sampler;
use crate::kernel::terms::set::{Term, Terms};
use crate::numeric::lanes::dot;
use crate::plan::summary::{Measure, Summary};
use crate::plan::{columns::Columns, recipe::Recipe, values::Series};
use crate::random::shuffle::shuffle;
use crate::rounding::profiled::Profiled;

/// `None` unless the plan is the correlation of a pair's first half with its second.
pub(crate) fn paired_anew<'a>(recipe: &Recipe, profiled: &'a Profiled) -> Option<Sampler<'a>> {
    let [(_, Measure { summary: Summary::Correlation(x, y), .. })] = profiled.measures[..] else {
        return None;
    };
    ([x, y].map(|column| recipe.columns[column].half) == [Some(0), Some(1)]).then_some(())?;
    let terms = Terms::new(profiled);
    let [xs, ys] =
        [x, y].map(|column| terms.to_vec(terms.number(Term::Value(column)), terms.pool.rows()));
    Some(Sampler::new(xs.len() as f64, move |rng, len, _| {
        let (mut sums, mut ys) =
            (terms.sums(len, xs.len()).starting_at(&terms.totals[0]), ys.clone());
        for sum in &mut sums.row_mut(terms.number(Term::Product(x, y)))[..len] {
            shuffle(rng, &mut ys);
            *sum = dot(&xs, &ys);
        }
        let mut measures = Series::blanks(1);
        terms.write_measures(0, &sums, &mut measures);
        Ok(measures)
    }))
}
