//! Four means spell out a resample, so that the other statistics on it can be checked exactly.

use reshuffle::prelude::*;

use super::design::*;
use super::laws::are_tied;
use super::null_laws::first_sum;
use crate::common::*;

const BASE: u64 = 1 << 10;
const SIZES: [usize; 7] = [10, 16, 126, 130, 258, 1030, 5000];

/// The row of one of sixteen kinds. `x` is the kind plus a fraction.
fn row_of_kind(kind: usize) -> Row {
    let k = kind as f64;
    Row { x: k + (k * 0.37).fract(), y: (k * 1.1).sin() + 0.1 * k, cluster: 0, stratum: 0 }
}

fn rows(len: usize, design: Design) -> Vec<Row> {
    let row = |row: usize| {
        // Clusters are pairs, so that the number of rows stays known.
        let keys = if design == Design::Clusters { (row / 2, 0) } else { design.keys(row) };
        Row { cluster: keys.0, stratum: keys.1, ..row_of_kind(row * 7 % 16) }
    };
    (0..len).map(row).collect()
}

/// The sum of this field holds the counts of four kinds as its digits.
fn code<const PART: usize>(row: &Row) -> f64 {
    let kind = row.x as usize;
    if kind / 4 == PART { BASE.pow(kind as u32 % 4) as f64 } else { 0.0 }
}

const CODES: [Field; 4] = [code::<0>, code::<1>, code::<2>, code::<3>];

fn decode(sums: [f64; 4]) -> Vec<Row> {
    let count = |kind: usize| sums[kind / 4].round() as u64 / BASE.pow(kind as u32 % 4) % BASE;
    (0..16).flat_map(|kind| std::iter::repeat_n(row_of_kind(kind), count(kind) as usize)).collect()
}

fn with_codes<
    E: Estimator<[Row], Output = f64> + Copy,
    F: Estimator<[Row], Output = f64> + Copy,
>(
    first: E,
    second: F,
) -> impl Estimator<[Row], Output = [f64; 8]> + Copy {
    let [a, b, c, d] = CODES.map(|code| Of(Mean, code));
    (a, b, c, d, first, second, Of(StdDev, X), Of(Correlation, XY))
}

#[track_caller]
fn assert_same(case: &str, drawn: [f64; 8], recomputed: [f64; 8]) {
    let agree = drawn.iter().zip(recomputed).skip(4).all(|(&a, b)| are_tied(a, b));
    assert!(agree, "{case}: {drawn:?} is not {recomputed:?}");
}

fn check(kinds: impl Estimator<[Row], Output = [f64; 8]> + Copy) {
    for len in SIZES {
        for design in [Design::Rows, Design::LargeStrata, Design::Clusters, Design::Blocks(3)] {
            let (rows, case) = (rows(len, design), format!("{design:?}, {len} rows"));
            let boots = bootstrap!(&rows, design, 70, kinds);
            for i in 0..70 {
                let drawn = boots.each_ref().map(|boot| boot.values()[i]);
                let resample = decode([0, 1, 2, 3].map(|part| drawn[part] * len as f64));
                assert_eq!(resample.len(), len, "{case}");
                assert_same(&case, drawn, kinds.estimate(&resample));
            }
        }
        for design in [Design::Rows, Design::LargeStrata, Design::Clusters] {
            for first in [4, len / 4 * 2, len - 4] {
                let (rows, case) = (rows(len, design), format!("{design:?}, {first} of {len}"));
                let totals = CODES.map(|code| rows.iter().map(code).sum::<f64>());
                let ab = TwoSample::new(&rows[..first], &rows[first..]);
                let tests = permute!(&ab, design, 70, Difference(kinds));
                if tests.iter().any(|test| test.dropped() > 0) {
                    continue;
                }
                for i in 0..70 {
                    let drawn = tests.each_ref().map(|test| test.null_values()[i]);
                    let sums = [0, 1, 2, 3].map(|k| first_sum(drawn[k], totals[k], first, len));
                    let (a, b) = (decode(sums), decode([0, 1, 2, 3].map(|k| totals[k] - sums[k])));
                    assert_eq!([a.len(), b.len()], [first, len - first], "{case}");
                    assert_same(&case, drawn, Difference(kinds).estimate(&TwoSample::new(&a, &b)));
                }
            }
        }
    }
}

#[test]
fn sums_belong_to_one_resample() {
    check(with_codes(Of(Variance, Y), from_means(TERMS, |[x, y]| x * y)));
}

#[test]
fn order_statistics_belong_to_the_same_resample() {
    for (probability, share) in [(0.5, 0.2), (0.0, 0.49), (0.93, 0.01), (1.0, 0.25)] {
        check(with_codes(Of(Quantile(probability), X), Of(TrimmedMean(share), Y)));
    }
}

#[test]
fn quantiles_of_one_resample_are_ordered() -> Outcome {
    let values = Shape::Continuous.values(40, 1);
    let quantiles: Vec<_> = (0..=50).map(|k| Quantile(f64::from(k) / 50.0)).collect();
    for pair in Bootstrap::new(&values).resamples(500).run(quantiles)?.windows(2) {
        assert!(pair[0].values().iter().zip(pair[1].values()).all(|(low, high)| low <= high));
    }
    Ok(())
}

/// Terms are added in bands of several widths, and a function of means takes eight replicates at once.
#[test]
fn any_number_of_means_belong_to_one_resample() -> Outcome {
    let rows = normal(40, 1);
    let boot = Bootstrap::new(&rows).resamples(29);
    let multiples = |x: &f64| std::array::from_fn::<_, 20, _>(|k| x * (k + 1) as f64);
    let mut runs = vec![boot.run(from_means(multiples, |means| means))?.to_vec()];
    for width in 1..=22 {
        let means = (0..width).map(|k| Of(Mean, move |x: &f64| x * f64::from(k + 1)));
        runs.push(boot.run(Vec::from_iter(means))?);
    }
    for means in runs {
        assert!(moment(means[0].values(), 2) > 0.005, "the replicates must vary");
        for (times, own) in (1..).zip(&means) {
            for (value, first) in own.values().iter().zip(means[0].values()) {
                assert!(
                    (value - f64::from(times) * first).abs() < 1e-12,
                    "{times} of {}",
                    means.len()
                );
            }
        }
    }
    Ok(())
}
