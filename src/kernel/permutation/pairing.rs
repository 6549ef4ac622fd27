//! A correlation of shuffled pairs, for a test of independence that asks for nothing else.
//!
//! It shuffles as the plain path does. Only the sum of products changes, so only that is added up.

use crate::kernel::sampler::Sampler;
use crate::kernel::terms::set::{Term, Terms};
use crate::numeric::weighted::ranks::Ascent;
use crate::numeric::{lanes::dot, moments::correlation_from};
use crate::plan::summary::{Measure, Scanned, Summary};
use crate::plan::{columns::Columns, recipe::Recipe, values::Series};
use crate::random::{shuffle::shuffle_from, stream::Stream};
use crate::rounding::profiled::Profiled;

/// Reading the last values that were written, as vectors, would stall the processor.
const JUST_WRITTEN: usize = 128;

/// Fewer pairs than this stay in cache, and are faster to add up in one go.
const LEAST_UNCACHED: usize = 50_000;

/// `None` unless the plan is a correlation of a pair's first half with its second: Pearson's,
/// Spearman's, or the AUC, which is linear in the ranks of one class.
pub(crate) fn paired_anew<'a>(recipe: &Recipe, profiled: &'a Profiled) -> Option<Sampler<'a>> {
    let [(_, Measure { summary, .. })] = profiled.measures[..] else { return None };
    let (Summary::Correlation(x, y) | Summary::Scanned(Scanned::Spearman | Scanned::Auc, x, y)) =
        summary
    else {
        return None;
    };
    ([x, y].map(|column| recipe.columns[column].half) == [Some(0), Some(1)]).then_some(())?;
    let Summary::Scanned(kind, ..) = summary else { return Some(pearson(profiled, x, y)) };

    let [xs, ys] = [x, y].map(|column| profiled.pool.to_vec(column, profiled.pool.rows()));
    let ranks = |values: &[f64]| Ascent::new(values, |_| false).centred_ranks();
    let (xs, ys) = (ranks(&xs), if kind == Scanned::Auc { ys } else { ranks(&ys) });
    let (x_squares, y_squares) = (dot(&xs, &xs), dot(&ys, &ys));
    let value = move |sum: f64, rows: f64| match kind {
        Scanned::Auc => 0.5 + sum / (y_squares * (rows - y_squares)),
        _ => correlation_from(x_squares, y_squares, sum),
    };
    Some(Sampler::new(xs.len() as f64, move |rng, len, _| {
        let values =
            shuffled_products(rng, &xs, &ys).take(len).map(|sum| value(sum, xs.len() as f64));
        Ok(vec![Series::new(0.0, values.collect())])
    }))
}

fn shuffled_products(rng: &mut Stream, xs: &[f64], ys: &[f64]) -> impl Iterator<Item = f64> {
    let mut ys = ys.to_vec();
    std::iter::repeat_with(move || {
        // The sum takes the ys from the end as they settle, which hides the time to fetch the xs.
        let (mut sum, mut done) = (0.0, 0);
        shuffle_from(
            rng,
            &mut ys,
            0,
            #[inline(always)]
            |settled| {
                let new = (settled.len() - done).saturating_sub(JUST_WRITTEN) / 8 * 8;
                if new > 0 && xs.len() >= LEAST_UNCACHED {
                    sum += dot(&xs[done..], &settled[settled.len() - done - new..][..new]);
                    done += new;
                }
            },
        );
        sum + dot(&xs[done..], &ys)
    })
}

fn pearson<'a>(profiled: &'a Profiled, x: usize, y: usize) -> Sampler<'a> {
    let terms = Terms::new(profiled);
    let [xs, ys] =
        [x, y].map(|column| terms.to_vec(terms.number(Term::Value(column)), terms.pool.rows()));
    Sampler::new(xs.len() as f64, move |rng, len, _| {
        let mut sums = terms.sums(len, xs.len()).starting_at(&terms.totals[0]);
        let products = sums.row_mut(terms.number(Term::Product(x, y)))[..len].iter_mut();
        products.zip(shuffled_products(rng, &xs, &ys)).for_each(|(sum, own)| *sum = own);
        let mut measures = Series::blanks(1);
        terms.write_measures(0, &sums, &mut measures);
        Ok(measures)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A few pairs lost among so many would hardly move the law.
    #[test]
    fn each_x_and_each_y_is_used_once() {
        let len = LEAST_UNCACHED + 13;
        let (rising, ones) = (Vec::from_iter((0..len).map(|row| row as f64)), vec![1.0; len]);
        for (xs, ys) in [(&rising, &ones), (&ones, &rising)] {
            for sum in shuffled_products(&mut Stream::new(0), xs, ys).take(3) {
                assert_eq!(sum, (len * (len - 1) / 2) as f64);
            }
        }
    }
}
