//! The studentized difference of a ratio of means within strata, written out from its definition.

use std::collections::BTreeMap;

use reshuffle::TwoSample;

use super::design::Row;
use crate::common::mean;

pub fn stratified_t(ab: &TwoSample<Row>, terms: fn(&Row) -> [f64; 2]) -> f64 {
    let sides = [ab.a(), ab.b()];
    // For each stratum, the totals of both terms and of the rows, and its clusters on each side.
    let mut strata = BTreeMap::<usize, ([f64; 3], [f64; 2])>::new();
    let mut side_of = BTreeMap::new();
    for (side, row) in (0..2).flat_map(|side| sides[side].iter().map(move |row| (side, row))) {
        let ([x, y], (sums, clusters)) = (terms(row), strata.entry(row.stratum).or_default());
        *sums = [sums[0] + x, sums[1] + y, sums[2] + 1.0];
        clusters[side] += f64::from(side_of.insert(row.cluster, side).is_none());
    }
    let overall = [0, 1, 2].map(|k| strata.values().map(|own| own.0[k]).sum::<f64>());
    let centred = |row: &Row| {
        let own = strata[&row.stratum].0;
        [0, 1].map(|k| terms(row)[k] - own[k] / own[2] + overall[k] / overall[2])
    };

    let all = side_of.len() as f64;
    let [a, b] = [0, 1].map(|side| {
        let rows = sides[side];
        let [x, y] = [0, 1].map(|k| mean(&Vec::from_iter(rows.iter().map(|row| centred(row)[k]))));
        let mut residuals = BTreeMap::<_, f64>::new();
        for row in rows {
            let own = centred(row);
            *residuals.entry((row.stratum, row.cluster)).or_default() +=
                (own[0] - x / y * own[1]) / y / rows.len() as f64;
        }
        let count = residuals.len() as f64;
        let weighted = residuals.iter().map(|((stratum, _), residual)| {
            let clusters = strata[stratum].1;
            let n = clusters[0] + clusters[1];
            let pull = clusters[1 - side] / n * all / (all - count);
            (pull * residual).powi(2) * n / (n - 1.0).max(1.0) * (all - 1.0) / all
        });
        (x / y, weighted.sum::<f64>() * count / (count - 1.0))
    });
    // What is 0 on paper must not decide the quotient by its rounding.
    let on_paper = |value: f64| if value.abs() < 1e-12 { 0.0 } else { value };
    let (gap, error) = (on_paper(a.0 - b.0), on_paper((a.1 + b.1).sqrt()));
    if gap == 0.0 { 0.0 } else { gap / error }
}
