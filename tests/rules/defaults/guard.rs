//! The default interval is its definition: on each side, the farther of expanded BCa and the guard.

use reshuffle::prelude::*;
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::common::*;

fn t_score(degrees: f64, level: f64) -> f64 {
    StudentsT::new(0.0, 1.0, degrees).unwrap().inverse_cdf(0.5 + level / 2.0)
}

fn squared_error(x: &[f64]) -> f64 {
    moment(x, 2) / (x.len() - 1) as f64
}

/// How far the guard of a mean reaches, where an unseen row would move it by `unseen`.
fn reach(x: &[f64], unseen: f64, level: f64) -> f64 {
    let t = t_score(x.len() as f64 - 1.0, level);
    t * squared_error(x).sqrt().hypot(unseen) + unseen * (t * t).max(4.0 * t.min(1.0)) / 3.0
}

#[track_caller]
fn assert_ends(boot: &Replicates, level: f64, expected: [f64; 2]) {
    let actual = ends(boot.interval(level).unwrap());
    (0..2).for_each(|side| assert_close(actual[side], expected[side], 1e-6));
}

/// Returns whether the guard decided each end.
#[track_caller]
fn assert_guarded(boot: &Replicates, level: f64, guard: [f64; 2]) -> [bool; 2] {
    let bca = ends(boot.interval_with(level, Method::ExpandedBca).unwrap());
    assert_ends(boot, level, [guard[0].min(bca[0]), guard[1].max(bca[1])]);
    [guard[0] < bca[0], guard[1] > bca[1]]
}

/// Right-skewed values. The largest power is skewed enough to meet the cap on an unseen row.
fn skewed() -> [Vec<f64>; 4] {
    [(12, 1.0), (20, 1.5), (30, 4.0), (200, 2.0)]
        .map(|(len, power)| normal(len, 1).iter().map(|z| (power * z).exp()).collect())
}

#[test]
fn a_skewed_mean_allows_for_an_unseen_row_in_its_long_tail() -> Outcome {
    for x in skewed() {
        let (n, centre) = (x.len() as f64, mean(&x));
        let squared_skewness = moment(&x, 3).powi(2) / moment(&x, 2).powi(3);
        let largest = x.iter().copied().fold(0.0, f64::max);
        let unseen = (14.0 * squared_skewness / n).min(3.0) * (largest - centre) / n;
        let boot = Bootstrap::new(&x).run(Mean)?;
        // On the short side the guard stops at the outermost replicate.
        let least = boot.values().iter().copied().fold(f64::MAX, f64::min);
        for level in [0.8, 0.95, 0.99] {
            let low = least.max(centre - reach(&x, 0.0, level));
            let decided = assert_guarded(&boot, level, [low, centre + reach(&x, unseen, level)]);
            assert!(decided.contains(&true), "this input does not show the guard");
        }
    }
    Ok(())
}

#[test]
fn a_rate_allows_for_one_more_row_of_either_kind_and_stays_in_range() -> Outcome {
    let mut decided = Vec::new();
    for (successes, n) in [(2, 20), (3, 100), (37, 40), (30, 100), (700, 1_000), (480, 1_000)] {
        let x: Vec<f64> = (0..n).map(|row| f64::from(row < successes)).collect();
        let step = |room: f64| -room * (-reach(&x, room / f64::from(n), 0.95) / room).exp_m1();
        let (rate, boot) = (mean(&x), Bootstrap::new(&x).run(Mean)?);
        decided.push(assert_guarded(&boot, 0.95, [rate - step(rate), rate + step(1.0 - rate)]));
    }
    assert!((0..2).all(|side| decided.iter().any(|ends| ends[side])), "{decided:?}");
    Ok(())
}

#[test]
fn two_to_four_units_get_students_interval() -> Outcome {
    let x = [7.9, 8.4, 9.2, 11.0];
    for (n, t) in [(2, 12.706_204_7), (3, 4.302_652_7), (4, 3.182_446_3)] {
        let (x, twice) = (&x[..n], x[..n].repeat(2));
        let expected = [-t, t].map(|t| mean(x) + t * squared_error(x).sqrt());
        assert_ends(&Bootstrap::new(x).run(Mean)?, 0.95, expected);
        assert_ends(&Bootstrap::new(&twice).cluster_by(|x| x.to_bits()).run(Mean)?, 0.95, expected);
    }
    Ok(())
}

#[test]
fn triplicates_get_welchs_interval() -> Outcome {
    let triplicates: [&[f64]; 2] = [&[7.9, 8.4, 9.2], &[5.4, 5.8, 6.2]];
    for [a, b] in [triplicates, [&[3.0, 5.5], &[10.0, 14.0, 19.0, 21.0]]] {
        let variance = squared_error(a) + squared_error(b);
        let part = |x: &[f64]| (squared_error(x) / variance).powi(2) / (x.len() - 1) as f64;
        let half = t_score(1.0 / (part(a) + part(b)), 0.95) * variance.sqrt();
        let boot = Bootstrap::new(&TwoSample::new(a, b)).run(Difference(Mean))?;
        assert_ends(&boot, 0.95, [-half, half].map(|half| mean(a) - mean(b) + half));
        assert!(boot.to_string().contains("assumes normal data"));
    }
    Ok(())
}

/// A mean, a spread, a variance, a closure, and a mean in blocks and in clusters.
fn each_scale(x: &[f64]) -> [Replicates; 6] {
    let boot = || Bootstrap::new(x).resamples(1999);
    let place = |value: &f64| x.iter().position(|own| own == value).unwrap() % 9;
    let (blocks, clusters) = (boot().blocks(2).run(Mean), boot().cluster_by(place).run(Mean));
    let spreads = (boot().run(StdDev), boot().run(Variance));
    [boot().run(Mean), spreads.0, spreads.1, boot().run_fn(mean), blocks, clusters]
        .map(Result::unwrap)
}

#[test]
fn guarded_intervals_hold_expanded_bca_and_nest_by_level() -> Outcome {
    for boot in skewed().iter().flat_map(|x| each_scale(x)) {
        let mut inner = [f64::INFINITY, f64::NEG_INFINITY];
        for level in [0.5, 0.8, 0.9, 0.95, 0.99, 0.998] {
            let [low, high] = ends(boot.interval(level)?);
            let bca = ends(boot.interval_with(level, Method::ExpandedBca)?);
            assert!(low <= inner[0].min(bca[0]) && high >= inner[1].max(bca[1]), "{boot}");
            inner = [low, high];
        }
    }
    Ok(())
}

#[test]
fn guarded_intervals_follow_shift_scale_and_negation() -> Outcome {
    for x in &skewed()[..2] {
        for (factor, shift) in [(1.0, 1e4), (1e-9, 0.0), (-1.0, 0.0), (-3e7, 5e8)] {
            let moved = each_scale(&Vec::from_iter(x.iter().map(|x| factor * x + shift)));
            for (kind, (own, moved)) in each_scale(x).iter().zip(moved).enumerate() {
                let mut expected = ends(own.interval(0.95)?).map(|end| match kind {
                    1 => end * f64::abs(factor),
                    2 => end * factor * factor,
                    _ => end * factor + shift,
                });
                expected.sort_by(f64::total_cmp);
                let (actual, width) = (ends(moved.interval(0.95)?), expected[1] - expected[0]);
                (0..2).for_each(|side| assert_within(actual[side], expected[side], 1e-5 * width));
            }
        }
    }
    Ok(())
}
