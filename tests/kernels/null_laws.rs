//! Permuted and flipped sums against their exact distributions.

use reshuffle::prelude::*;
use statrs::function::factorial::ln_binomial;

use super::bootstrap_laws::{binomial_masses, digit, mark, watched_rows};
use super::design::*;
use super::laws::*;
use crate::common::*;

const SIZES: [usize; 11] = [9, 63, 64, 65, 255, 256, 257, 1025, 4999, 16_391, 70_001];

/// Sizes of the first group, which call for each way to draw it.
fn splits(len: usize) -> [usize; 9] {
    let sparse = |period| len.div_ceil(period);
    [1, sparse(300), sparse(140), sparse(12), len / 8, len / 4, len * 2 / 5, len / 2, len * 5 / 6]
}

/// Sizes that call for masks, for a shuffle and for labels.
const MANY_GROUPS: [&[usize]; 3] = [
    &[31, 97, 43, 5, 151, 67],
    &[211, 2, 307, 59, 1009, 401, 13, 127],
    &[4111, 3, 6067, 593, 2009, 1409, 131, 277],
];

fn hypergeometric_masses(all: usize, marked: usize, drawn: usize) -> Vec<f64> {
    let ways = |n: usize, k: usize| ln_binomial(n as u64, k as u64);
    let mass = |k| (ways(marked, k) + ways(all - marked, drawn - k) - ways(all, drawn)).exp();
    (0..=marked.min(drawn)).map(mass).collect()
}

/// The sum of the first group, from the difference of means.
pub fn first_sum(difference: f64, total: f64, first: usize, len: usize) -> f64 {
    (difference * (len - first) as f64 + total) * first as f64 / len as f64
}

fn permuted_sums(values: &[f64], first: usize, resamples: usize) -> Vec<f64> {
    let ab = TwoSample::new(&values[..first], &values[first..]);
    let test = HypothesisTest::new(&ab, Permutation).monte_carlo().resamples(resamples);
    let (test, total) = (test.run(Difference(Mean)).unwrap(), values.iter().sum());
    test.null_values().iter().map(|&d| first_sum(d, total, first, values.len())).collect()
}

#[test]
fn every_division_is_equally_likely() -> Outcome {
    let values: Vec<f64> = (0..10).map(|row| f64::from(1 << row)).collect();
    for first in 1..10 {
        let chance = (-ln_binomial(10, first as u64)).exp();
        let mass = |set: u32| if set.count_ones() as usize == first { chance } else { 0.0 };
        let masses: Vec<f64> = (0..1024).map(mass).collect();
        assert_counts_follow("kernel", permuted_sums(&values, first, 100_000).into_iter(), &masses);
        let ab = TwoSample::new(&values[..first], &values[first..]);
        let plain = HypothesisTest::new(&ab, Permutation).monte_carlo().resamples(100_000);
        let plain = plain.run_fn(|ab| ab.a().iter().sum::<f64>())?;
        assert_counts_follow("plain", plain.null_values().iter().copied(), &masses);
    }
    Ok(())
}

#[test]
fn every_very_small_group_is_equally_likely() {
    for (first, len) in [(2, 18), (3, 27)] {
        let values: Vec<f64> = (0..len).map(|row| f64::from(1 << row)).collect();
        let mut seen = std::collections::BTreeMap::new();
        for sum in permuted_sums(&values, first, 600_000) {
            *seen.entry(sum.round() as u32).or_insert(0) += 1;
        }
        let groups = ln_binomial(len, first as u64).exp();
        assert_eq!(seen.len(), groups.round() as usize);
        for (set, hits) in seen {
            assert_eq!(set.count_ones() as usize, first);
            assert_frequency("a group", hits, 600_000, 1.0 / groups);
        }
    }
}

/// The places of so few rows are drawn directly, and the other sample's ranks follow from them.
#[test]
fn the_median_of_a_very_small_group_has_its_exact_law() -> Outcome {
    let values = Vec::from_iter((0..25).map(|row| f64::from(2 * row * row)));
    // Each pair of rows, against the twelfth of the other 23. Differences are over -2000.
    let mut masses = vec![0.0; 4000];
    for (i, j) in (0..25).flat_map(|j| (0..j).map(move |i| (i, j))) {
        let middle = (0..25).filter(|&row| row != i && row != j).nth(11).unwrap();
        masses[((values[i] + values[j]) / 2.0 - values[middle] + 2000.0) as usize] += 1.0 / 300.0;
    }
    let (few, many) = values.split_at(2);
    for (ab, sign) in [(TwoSample::new(few, many), 1.0), (TwoSample::new(many, few), -1.0)] {
        let test = HypothesisTest::new(&ab, Permutation).monte_carlo().resamples(100_000);
        let test = test.run(Difference(Median))?;
        assert_counts_follow(
            "2 of 25",
            test.null_values().iter().map(|d| sign * d + 2000.0),
            &masses,
        );
    }
    Ok(())
}

/// With groups of unlike sizes, F tells which of them two marked rows have joined.
#[test]
fn two_rows_join_many_groups_at_their_rates() -> Outcome {
    for (sizes, is_alone) in
        MANY_GROUPS.into_iter().flat_map(|sizes| [(sizes, true), (sizes, false)])
    {
        let len: usize = sizes.iter().sum();
        let with_ones_in = |first: usize, second: usize| {
            let mut groups: Vec<Vec<f64>> = sizes.iter().map(|&size| vec![0.0; size]).collect();
            (groups[first][0], groups[second][sizes[second] - 1]) = (1.0, 1.0);
            Groups::new(groups)
        };
        let data = with_ones_in(0, sizes.len() - 1);
        let test = HypothesisTest::new(&data, Permutation).monte_carlo().resamples(20_000);
        // Beside another statistic, the units have several terms.
        let beside = (FStatistic, Of(FStatistic, |x: &f64| 3.0 * x));
        let test = if is_alone { test.run(FStatistic)? } else { test.run(beside)?[0].clone() };
        let mut found = 0;
        for (a, b) in (0..sizes.len()).flat_map(|a| (a..sizes.len()).map(move |b| (a, b))) {
            let f = FStatistic.estimate(&with_ones_in(a, b));
            let hits = test.null_values().iter().filter(|&&value| are_tied(value, f)).count();
            let ways = if a == b { sizes[a] * (sizes[a] - 1) } else { 2 * sizes[a] * sizes[b] };
            let rate = ways as f64 / (len * (len - 1)) as f64;
            assert_frequency(&format!("groups {a} and {b} of {sizes:?}"), hits, 20_000, rate);
            found += hits;
        }
        assert_eq!(found + test.dropped(), 20_000);
    }
    Ok(())
}

/// Under permutation, k groups explain (k - 1) / (n - 1) of the variance on average.
#[test]
fn many_groups_explain_their_share_of_the_variance() -> Outcome {
    for sizes in MANY_GROUPS {
        let groups =
            Groups::new(sizes.iter().map(|&size| Vec::from_iter((0..size).map(|row| row % 2))));
        let test = HypothesisTest::new(&groups, Permutation).monte_carlo().resamples(20_000);
        let (between, all) = ((sizes.len() - 1) as f64, (sizes.iter().sum::<usize>() - 1) as f64);
        let share = |f: &f64| f * between / (f * between + all - between);
        let shares = Vec::from_iter(test.run(FStatistic)?.null_values().iter().map(share));
        let gap = mean(&shares) - between / all;
        assert_score(&format!("{sizes:?}"), gap, moment(&shares, 2) / 20_000.0);
    }
    Ok(())
}

/// Repeats would add a ninth to the variance.
#[test]
fn a_small_group_with_several_sums_holds_no_row_twice() -> Outcome {
    let values = normal(600, 1);
    let ab = TwoSample::new(&values[..60], &values[60..]);
    let test = HypothesisTest::new(&ab, Permutation).monte_carlo().resamples(40_000);
    let [gap, _] = test.run((Difference(Mean), Difference(Variance)))?;
    let variance = moment(&values, 2) * 600.0 / 599.0 * (1.0 / 60.0 + 1.0 / 540.0);
    assert_moments("60 of 600", gap.null_values(), 0.0, variance);
    Ok(())
}

#[test]
fn each_row_joins_a_group_at_its_rate() {
    for (len, shape) in SIZES.into_iter().flat_map(|len| SHAPES.map(|shape| (len, shape))) {
        let (mut values, watched) = (shape.values(len, 1), watched_rows(len));
        mark(&mut values, &watched);
        for first in splits(len) {
            let case = format!("{first} of {len} {shape:?} rows");
            let sums = permuted_sums(&values, first, resamples_for(len, 10_000_000).min(10_000));
            for place in 0..watched.len() {
                let counts = sums.iter().map(|&sum| digit(sum, place));
                assert_counts_follow(&case, counts, &hypergeometric_masses(len, 1, first));
            }
            let total = |&sum: &f64| (0..watched.len()).map(|place| digit(sum, place)).sum();
            let masses = hypergeometric_masses(len, watched.len(), first);
            assert_counts_follow(&case, sums.iter().map(total), &masses);
        }
    }
}

#[test]
fn a_group_keeps_its_size() {
    let halves = from_means(|row: &Row| [row.x, row.y, 1.0 - row.y], |[_, y, rest]| y + rest);
    for (len, shape) in SIZES.into_iter().flat_map(|len| SHAPES.map(|shape| (len, shape))) {
        let mut rows = Design::Rows.rows(shape, len, 2);
        rows.iter_mut().for_each(|row| row.y = (row.cluster % 2) as f64);
        for first in splits(len) {
            let ab = TwoSample::new(&rows[..first], &rows[first..]);
            for &gap in permute!(&ab, Design::Rows, 100, Difference(halves)).null_values() {
                assert_within(gap, 0.0, 1e-9);
            }
        }
    }
}

#[test]
fn permuted_ones_are_hypergeometric() {
    for len in SIZES {
        for (ones, first) in [2, len / 3].into_iter().flat_map(|k| splits(len).map(|f| (k, f))) {
            let values: Vec<f64> = (0..len).map(|row| f64::from(row < ones)).collect();
            let sums = permuted_sums(&values, first, 10_000).into_iter();
            let case = format!("{first} of {len} rows with {ones} ones");
            assert_counts_follow(&case, sums, &hypergeometric_masses(len, ones, first));
        }
    }
}

#[test]
fn a_permuted_sum_has_its_exact_moments_in_any_strata() {
    for design in [Design::Rows, Design::LargeStrata, Design::TinyStrata] {
        for (len, shape) in [65, 257, 4999].into_iter().flat_map(|n| SHAPES.map(|s| (n, s))) {
            for period in [2, 3, 7, 12, 23] {
                let rows = design.rows(shape, len, 3);
                let (a, b): (Vec<Row>, Vec<Row>) =
                    rows.iter().partition(|r| r.cluster % period == 0);
                let (mut centre, mut variance) = (0.0, 0.0);
                for (stratum, units) in unit_totals(&rows).iter().enumerate() {
                    let drawn = a.iter().filter(|row| row.stratum == stratum).count() as f64;
                    let n = units.len() as f64;
                    centre += drawn * mean(units);
                    variance += drawn * (n - drawn) / (n - 1.0).max(1.0) * moment(units, 2);
                }
                let (ab, resamples) = (TwoSample::new(&a, &b), resamples_for(len, 4_000_000));
                let test = permute!(&ab, design, resamples, Difference(Of(Mean, X)));
                let total = rows.iter().map(X).sum();
                let sums = test.null_values().iter().map(|&d| first_sum(d, total, a.len(), len));
                let case = format!("{design:?}, one in {period} of {len} {shape:?} rows");
                if variance > 0.0 {
                    assert_moments(&case, &Vec::from_iter(sums), centre, variance);
                }
            }
        }
    }
}

#[test]
fn each_row_is_flipped_by_its_own_fair_coin() -> Outcome {
    for (len, shape) in SIZES.into_iter().flat_map(|len| SHAPES.map(|shape| (len, shape))) {
        let (mut values, watched) = (shape.values(len, 4), watched_rows(len));
        let (case, n) = (format!("{len} {shape:?} rows"), len as f64);
        let resamples = resamples_for(len, 40_000_000);
        let test = HypothesisTest::new(&values, SignFlip).monte_carlo().resamples(resamples);
        let variance = values.iter().map(|x| x * x).sum::<f64>() / (n * n);
        if len > 9 {
            assert_moments(&case, test.run(Mean)?.null_values(), 0.0, variance);
        }
        drop(test);

        mark(&mut values, &watched);
        let total: f64 = values.iter().sum();
        let test = HypothesisTest::new(&values, SignFlip).monte_carlo().resamples(resamples);
        let pattern = |mean: &f64| {
            let kept = (mean * n + total) / 2.0;
            (0..watched.len()).map(|place| digit(kept, place) * f64::from(1 << place)).sum()
        };
        let masses = vec![0.5f64.powi(watched.len() as i32); 1 << watched.len()];
        assert_counts_follow(&case, test.run(Mean)?.null_values().iter().map(pattern), &masses);
    }
    Ok(())
}

#[test]
fn simulated_successes_are_binomial() -> Outcome {
    for (trials, rate) in [(1, 0.5), (12, 0.1), (250, 0.5), (5000, 0.999), (200_000, 0.4)] {
        let count = Count::new(1, trials)?;
        let test = HypothesisTest::new(&count, SuccessRate(rate)).monte_carlo().resamples(40_000);
        for test in [test.run(Successes)?, test.run_fn(|count| count.successes() as f64)?] {
            let masses = binomial_masses(trials as usize, rate);
            assert_counts_follow("successes", test.null_values().iter().copied(), &masses);
        }
    }
    Ok(())
}

#[test]
fn each_simulated_category_is_binomial() -> Outcome {
    let rates = CategoryRates::new([1.0, 6.0, 3.0])?;
    let test = HypothesisTest::new(&[10u64, 20, 30], &rates).monte_carlo().resamples(40_000);
    let cells = test.run_fn(|counts| [0, 1, 2].map(|cell| counts[cell] as f64))?;
    for (cell, rate) in cells.iter().zip([0.1, 0.6, 0.3]) {
        let counts = cell.null_values().iter().copied();
        assert_counts_follow("category", counts, &binomial_masses(60, rate));
    }
    Ok(())
}
