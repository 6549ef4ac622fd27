//! The studentized difference of a ratio of means within strata, written out from its definition.

use reshuffle::TwoSample;

use super::design::Row;
use crate::common::mean;

pub fn stratified_t(ab: &TwoSample<Row>, terms: fn(&Row) -> [f64; 2]) -> f64 {
    let sides = [ab.a(), ab.b()];
    let ids =
        sides.into_iter().flatten().fold(0, |most, row| most.max(row.cluster).max(row.stratum)) + 1;
    // For each stratum, the totals of both terms and of the rows, and its clusters on each side.
    let (mut strata, mut is_seen) = (vec![([0.0; 3], [0.0; 2]); ids], vec![false; ids]);
    let (mut overall, mut all) = ([0.0; 3], 0.0);
    for (side, rows) in sides.into_iter().enumerate() {
        for row in rows {
            let ([x, y], (sums, clusters)) = (terms(row), &mut strata[row.stratum]);
            *sums = [sums[0] + x, sums[1] + y, sums[2] + 1.0];
            overall = [overall[0] + x, overall[1] + y, overall[2] + 1.0];
            let is_new = f64::from(!std::mem::replace(&mut is_seen[row.cluster], true));
            (clusters[side], all) = (clusters[side] + is_new, all + is_new);
        }
    }
    let centred = |row: &Row, k: usize| {
        let own = strata[row.stratum].0;
        terms(row)[k] - own[k] / own[2] + overall[k] / overall[2]
    };

    let [a, b] = [0, 1].map(|side| {
        let rows = sides[side];
        let [x, y] = [0, 1].map(|k| mean(&Vec::from_iter(rows.iter().map(|row| centred(row, k)))));
        let mut residuals = vec![None; ids];
        for row in rows {
            residuals[row.cluster].get_or_insert((row.stratum, 0.0)).1 +=
                (centred(row, 0) - x / y * centred(row, 1)) / y / rows.len() as f64;
        }
        let count = residuals.iter().flatten().count() as f64;
        let weighted = residuals.iter().flatten().map(|&(stratum, residual)| {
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
