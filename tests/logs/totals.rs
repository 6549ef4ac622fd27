//! What lands in the buckets.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use reshuffle::prelude::*;

use super::{Outcome, filled};

/// Whether the buckets show the drivers what these totals would.
fn hold(buckets: &Buckets<1>, totals: &[(u64, u64, [f64; 1])]) -> bool {
    let ab = buckets.versus(Buckets::from_totals("", totals.iter().copied()).unwrap());
    ab.a() == ab.b()
}

fn sums_to(values: &[f64], sum: f64) -> bool {
    let rows = Vec::from_iter(values.iter().map(|&value| (7, [value])));
    hold(&filled(&rows), &[(0, values.len() as u64, [sum])])
}

#[test]
fn any_order_split_and_merge_gives_the_same_buckets() -> Outcome {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    // The wider ranges reach past what a sum keeps, where the order would show first.
    for decades in [1, 15, 30, 60, 289] {
        let value = |rng: &mut Xoshiro256PlusPlus| {
            let x = rng.random_range(-1.0..1.0) * 10f64.powi(rng.random_range(-decades..=decades));
            // Whole numbers have a path of their own, which must leave the same state.
            if rng.random() { x.round() } else { x }
        };
        let row = |_| (rng.random_range(0..200), [value(&mut rng), value(&mut rng).max(0.0)]);
        let mut rows = Vec::from_iter((0..3_000).map(row));
        let whole = filled(&rows);
        for part in [3_000, 1_100, 170] {
            rows.shuffle(&mut rng);
            let mut merged = Buckets::new();
            rows.chunks(part).try_for_each(|rows| merged.merge(&filled(rows)))?;
            assert_eq!(merged, whole, "{decades} decades in parts of {part}");
        }
    }
    Ok(())
}

#[test]
fn a_sum_is_rounded_once() {
    let [half, tiny] = [f64::EPSILON / 2.0, 2f64.powi(-110)];
    assert!(sums_to(&[0.1; 10], 1.0));
    assert!(sums_to(&[1e16, 1.0, -1e16], 1.0));
    assert!(sums_to(&[1.0, half], 1.0), "a tie goes to the even neighbour");
    assert!(sums_to(&[1.0, half, tiny], 1.0 + f64::EPSILON));
    assert!(sums_to(&[-1.0, -half, -tiny], -1.0 - f64::EPSILON));
    for edge in [2f64.powi(51), -2f64.powi(51), 2f64.powi(52)] {
        assert!(sums_to(&[1.0, edge - 1.0, edge - 0.5, edge + 1.0, -3.0 * edge], 0.5));
    }
    assert!(sums_to(&[5e-324, 5e-324, -0.0], 1e-323));
    assert!(sums_to(&[1e290, 1e290, -1e290], 1e290));
}

/// An `i128` holds these sums exactly, and Rust rounds it to the nearest float.
#[test]
fn sums_agree_with_integer_arithmetic_at_every_scale() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    for exponent in (-1020..800).step_by(7) {
        let term = |_| {
            let size = rng.random_range(1i128 << 52..1 << 53) << rng.random_range(0..64);
            if rng.random() { size } else { -size }
        };
        let terms = Vec::from_iter((0..20).map(term));
        let scaled = |term: i128| term as f64 * 2f64.powi(exponent);
        let values = Vec::from_iter(terms.iter().copied().map(scaled));
        assert!(sums_to(&values, scaled(terms.iter().sum())), "at 2^{exponent}");
    }
}

/// The tests above compare with loaded sums, so they rely on this.
#[test]
fn one_value_comes_back_as_it_went_in() {
    for value in [0.0, 5e-324, -f64::MIN_POSITIVE, 1e-200, -0.1, 1.0, 4.5e15, 1e19, -1e290] {
        let ab = filled(&[(7, [value])]).versus(Buckets::new());
        assert_eq!(Mean.estimate(ab.a()), value);
    }
}

#[test]
fn an_outlier_costs_other_buckets_no_precision() {
    // Units 7 and 0 fall in buckets 494 and 1,969.
    let buckets = filled(&[(0, [1e290]), (7, [1e-290]), (7, [1e-290])]);
    assert!(hold(&buckets, &[(494, 2, [2e-290]), (1_969, 1, [1e290])]));
}

#[test]
fn rows_added_after_a_run_count_in_the_next() -> Outcome {
    let mut buckets = filled(&[(7, [1.0])]);
    assert!(hold(&buckets, &[(0, 1, [1.0])]));
    buckets.add(7, [2.0])?;
    assert!(hold(&buckets, &[(0, 2, [3.0])]));
    buckets.merge(&buckets.clone())?;
    assert!(hold(&buckets, &[(0, 4, [6.0])]));
    assert_eq!(buckets.to_string(), "4 rows in 1 buckets");
    Ok(())
}

#[test]
fn loaded_totals_add_up_within_a_load_and_across_loads() -> Outcome {
    let (monday, tuesday) = ([(5, 2, [10]), (9, 0, [0])], [(5, 1, [-3]), (4_095, 4, [8])]);
    let mut merged = Buckets::from_totals("md5", monday)?;
    merged.merge(&Buckets::from_totals("md5", tuesday)?)?;
    assert_eq!(merged, Buckets::from_totals("md5", [monday, tuesday].concat())?);
    assert!(hold(&merged, &[(5, 3, [7.0]), (4_095, 4, [8.0])]));
    Ok(())
}
