//! Bootstrapped sums and quantiles against their exact distributions.

use reshuffle::prelude::*;
use statrs::distribution::{Binomial, Discrete, DiscreteCDF};

use super::design::*;
use super::laws::*;
use crate::common::*;

const SIZES: [usize; 15] =
    [2, 3, 9, 17, 64, 127, 128, 223, 224, 256, 257, 1025, 4999, 16_391, 70_001];

pub fn binomial_masses(trials: usize, rate: f64) -> Vec<f64> {
    let law = Binomial::new(rate, trials as u64).unwrap();
    (0..=trials as u64).map(|k| law.pmf(k)).collect()
}

/// Up to eight rows at the ends, the middle and the edges of a word.
pub fn watched_rows(len: usize) -> Vec<usize> {
    let rows = [0, 1, 63, 64, len / 2, len / 2 + 1, len.saturating_sub(2), len - 1];
    let rows: std::collections::BTreeSet<_> = rows.into_iter().filter(|&row| row < len).collect();
    rows.into_iter().collect()
}

/// Makes the whole part of a sum spell out, in base 16, how often each watched row is in it.
pub fn mark(values: &mut [f64], watched: &[usize]) {
    let shrink = 0.02 / values.len() as f64;
    values.iter_mut().for_each(|value| *value *= shrink);
    (0..).zip(watched).for_each(|(place, &row)| values[row] = 16f64.powi(place));
}

pub fn digit(sum: f64, place: usize) -> f64 {
    (sum.round() as u64 >> (4 * place) & 15) as f64
}

#[test]
fn each_row_is_drawn_a_binomial_number_of_times() -> Outcome {
    for (len, shape) in SIZES.into_iter().flat_map(|len| SHAPES.map(|shape| (len, shape))) {
        let (mut values, watched) = (shape.values(len, 1), watched_rows(len));
        mark(&mut values, &watched);
        let boot = Bootstrap::new(&values).resamples(resamples_for(len, 30_000_000));
        let mut paths = vec![("kernel", boot.run(Mean)?)];
        if shape == Shape::Continuous {
            paths.push(("plain", boot.run_fn(mean)?));
        }
        for (path, boot) in paths {
            let case = format!("{path}, {len} {shape:?} rows");
            let count = |mean: f64, place| digit(mean * len as f64, place);
            let one_row = binomial_masses(len, 1.0 / len as f64);
            for place in 0..watched.len() {
                let counts = boot.values().iter().map(|&mean| count(mean, place));
                assert_counts_follow(&case, counts, &one_row[..16.min(len + 1)]);
            }
            // Rows that were drawn in step would widen the law of their total.
            let total = |&mean: &f64| (0..watched.len()).map(|place| count(mean, place)).sum();
            let all = binomial_masses(len, watched.len() as f64 / len as f64);
            assert_counts_follow(&case, boot.values().iter().map(total), &all);
        }
    }
    Ok(())
}

#[test]
fn every_resample_of_four_rows_has_its_multinomial_chance() -> Outcome {
    let mut masses = vec![0.0; 4 * 125 + 1];
    for picks in 0..256 {
        masses[(0..4).map(|i| 5usize.pow(picks >> (2 * i) & 3)).sum::<usize>()] += 1.0 / 256.0;
    }
    let boot = Bootstrap::new(&[1.0, 5.0, 25.0, 125.0]).resamples(200_000);
    for boot in [boot.run(Mean)?, boot.run_fn(mean)?] {
        assert_counts_follow("four rows", boot.values().iter().map(|mean| 4.0 * mean), &masses);
    }
    Ok(())
}

#[test]
fn a_resample_has_as_many_rows_as_the_sample() {
    let halves = from_means(|row: &Row| [row.x, row.y, 1.0 - row.y], |[_, y, rest]| y + rest);
    for (len, shape) in SIZES.into_iter().flat_map(|len| SHAPES.map(|shape| (len, shape))) {
        for design in [Design::Rows, Design::LargeStrata, Design::Blocks(len / 3 + 1)] {
            let mut rows = design.rows(shape, len, 2);
            rows.iter_mut().for_each(|row| row.y = (row.cluster % 2) as f64);
            for &total in bootstrap!(&rows, design, 200, halves).values() {
                assert_within(total, 1.0, 1e-12);
            }
        }
    }
}

#[test]
fn a_share_of_ones_is_binomial() -> Outcome {
    for len in SIZES {
        for ones in [1, len.div_ceil(50), len / 2, len - 1] {
            let rows: Vec<bool> = (0..len).map(|row| row < ones).collect();
            let boot = Bootstrap::new(&rows).resamples(40_000).run(Mean)?;
            let counts = boot.values().iter().map(|share| share * len as f64);
            let masses = binomial_masses(len, ones as f64 / len as f64);
            assert_counts_follow(&format!("{ones} of {len}"), counts, &masses);
        }
    }
    Ok(())
}

#[test]
fn a_mean_has_its_exact_moments_in_any_strata() {
    for design in [Design::Rows, Design::LargeStrata, Design::TinyStrata] {
        for (len, shape) in SIZES[4..].iter().flat_map(|&len| SHAPES.map(|shape| (len, shape))) {
            let (rows, n) = (design.rows(shape, len, 3), len as f64);
            let strata = unit_totals(&rows);
            let variance: f64 =
                strata.iter().map(|units| units.len() as f64 * moment(units, 2)).sum();
            let boot = bootstrap!(&rows, design, resamples_for(len, 20_000_000), Of(Mean, X));
            let centre = rows.iter().map(X).sum::<f64>() / n;
            let case = format!("{design:?}, {len} {shape:?} rows");
            assert_moments(&case, boot.values(), centre, variance / (n * n));
        }
    }
}

#[test]
fn a_mean_of_equal_clusters_has_its_exact_moments() {
    for (len, shape) in [16, 254, 258, 9000].into_iter().flat_map(|n| SHAPES.map(|s| (n, s))) {
        let mut rows = Design::Rows.rows(shape, len, 4);
        rows.iter_mut().for_each(|row| row.cluster %= len / 2);
        let totals = unit_totals(&rows).remove(0);
        let boot = bootstrap!(&rows, Design::Clusters, resamples_for(len, 20_000_000), Of(Mean, X));
        let variance = moment(&totals, 2) / (2 * len) as f64;
        assert_moments(&format!("{len} {shape:?}"), boot.values(), mean(&totals) / 2.0, variance);
    }
}

#[test]
fn a_mean_of_circular_blocks_has_its_exact_moments() -> Outcome {
    let sizes = [(7, 1), (7, 3), (7, 6), (60, 20), (61, 20), (1100, 2), (1100, 37), (2101, 9)];
    for (len, length) in sizes {
        let mut series = Shape::Continuous.values(len, 5);
        series.sort_by(f64::total_cmp);
        let block_variance = |length: usize| {
            let total = |start| series.iter().cycle().skip(start).take(length).sum();
            moment(&Vec::from_iter((0..len).map(total)), 2)
        };
        let variance =
            (len / length) as f64 * block_variance(length) + block_variance(len % length);
        let boot = Bootstrap::new(&series).blocks(length).resamples(20_000);
        for boot in [boot.run(Mean)?, boot.run(TrimmedMean(0.0))?, boot.run_fn(mean)?] {
            let case = format!("{len} rows in blocks of {length}");
            assert_moments(&case, boot.values(), mean(&series), variance / (len * len) as f64);
        }
    }
    Ok(())
}

#[test]
fn an_order_statistic_follows_its_binomial_law() -> Outcome {
    for len in [3, 9, 65, 129, 257, 2049] {
        let rows: Vec<usize> = (0..len).rev().collect();
        for rank in [0, 1, (len - 1) / 2, len - 2, len - 1] {
            // It is under row j when more than `rank` draws are.
            let under = |j: usize| {
                Binomial::new(j as f64 / len as f64, len as u64).unwrap().sf(rank as u64)
            };
            let masses: Vec<f64> = (0..len).map(|j| (under(j + 1) - under(j)).max(0.0)).collect();
            let quantile = Quantile(rank as f64 / (len - 1) as f64);
            let boot = Bootstrap::new(&rows).resamples(resamples_for(len, 10_000_000));
            let [beside_another, _] = boot.run([quantile, Quantile(0.3)])?;
            let [beside_a_sum, _] = boot.run((quantile, Mean))?;
            for boot in [boot.run(quantile)?, beside_another, beside_a_sum] {
                let case = format!("rank {rank} of {len}");
                assert_counts_follow(&case, boot.values().iter().copied(), &masses);
            }
        }
    }
    Ok(())
}

#[test]
fn resamples_are_independent_of_each_other() -> Outcome {
    for (len, shape) in [20, 300, 3000].into_iter().flat_map(|n| SHAPES.map(|s| (n, s))) {
        let values = shape.values(len, 6);
        let ab = TwoSample::new(&values[..len / 3], &values[len / 3..]);
        let boot = Bootstrap::new(&values).run(Mean)?;
        let test = HypothesisTest::new(&ab, Permutation).monte_carlo().run(Difference(Mean))?;
        for values in [boot.values(), test.null_values()] {
            let (centre, variance) = (mean(values), moment(values, 2));
            let scores: Vec<f64> = values.iter().map(|x| (x - centre) / variance.sqrt()).collect();
            for lag in 1..=260 {
                let sum: f64 = scores.iter().zip(&scores[lag..]).map(|(a, b)| a * b).sum();
                assert_score(&format!("lag {lag}, {len} {shape:?}"), sum, values.len() as f64);
            }
        }
    }
    Ok(())
}

/// A long sample is drawn in pieces, whose shares of the draws must vary as a whole's would.
#[test]
fn a_long_sample_is_drawn_as_one() -> Outcome {
    let (len, resamples) = (400_000, 2000);
    let rows: Vec<(usize, f64)> = normal(len, 1).into_iter().enumerate().collect();
    let terms = |&(row, x): &(usize, f64)| {
        [f64::from(row < len / 4), f64::from(row % 2 == 0), f64::from(row % 2 == 1), x]
    };
    let shares = from_means(terms, |[early, even, odd, _]| [early, even + odd]);
    let [early, all] = Bootstrap::new(&rows).resamples(resamples).run(shares)?;
    assert!(all.values().iter().all(|total| (total - 1.0).abs() < 1e-12));
    // Six standard deviations of each estimate.
    let sd = (0.25 * 0.75 / len as f64).sqrt();
    assert_within(early.bias(), 0.0, 6.0 * sd / (resamples as f64).sqrt());
    assert_close(early.standard_error(), sd, 6.0 / (2.0 * resamples as f64).sqrt());
    // A sixth of the skewness of a share of 1/4, over the root of the rows.
    assert_close(early.acceleration(), 0.5 / (6.0 * sd * len as f64), 1e-6);
    Ok(())
}
