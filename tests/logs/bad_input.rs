//! Bad input gets a typed error and changes nothing.

use reshuffle::Error;
use reshuffle::prelude::*;

use super::{Outcome, filled};

#[track_caller]
fn assert_out_of_range<T: std::fmt::Debug>(result: Result<T, Error>, expected: &str) {
    let is_due = matches!(result, Err(Error::OutOfRange { name, .. }) if name == expected);
    assert!(is_due, "{result:?} does not refuse {expected}");
}

#[test]
fn a_row_with_one_bad_value_is_refused_whole() {
    let before = filled(&[(1, [2.0, 3.0])]);
    let mut buckets = before.clone();
    for bad in [f64::NAN, f64::INFINITY, f64::MIN, 1.1e290] {
        assert_out_of_range(buckets.add(1, [5.0, bad]), "a value");
    }
    assert_out_of_range(buckets.add("ann", [5, 1u64 << 53]), "an integer");
    assert_eq!((buckets.to_string(), buckets), (before.to_string(), before));
}

#[test]
fn buckets_that_could_split_a_unit_do_not_merge() -> Outcome {
    let before = filled(&[(1, [2.0])]);
    let (mut buckets, mut salted) = (before.clone(), Buckets::with_salt("week 12"));
    salted.add(1, [4.0])?;
    let mut loaded = Buckets::from_totals("reshuffle", [(0, 1, [4.0])])?;
    assert_eq!(buckets.merge(&salted), Err(Error::DifferentSalts));
    assert_eq!(buckets.merge(&loaded), Err(Error::LoadedBuckets));
    assert_eq!(buckets, before);

    assert_eq!(loaded.merge(&buckets), Err(Error::LoadedBuckets));
    assert_eq!(loaded.add(1, [4.0]), Err(Error::LoadedBuckets));
    let other_query = Buckets::from_totals("md5", [(0, 1, [4.0])])?;
    assert_eq!(loaded.merge(&other_query), Err(Error::DifferentSalts));
    Ok(())
}

#[test]
fn the_largest_log_neither_overflows_nor_grows() -> Outcome {
    let mut buckets = filled(&[(1, [1e290]), (2, [1e290])]);
    // 2^49 is the last power of two under 1e15.
    (1..49).try_for_each(|_| buckets.merge(&buckets.clone()))?;
    let before = buckets.clone();
    assert_out_of_range(buckets.merge(&before), "the number of rows");
    assert_eq!(buckets, before);
    assert!((Bootstrap::new(&buckets).run(Mean)?.estimate() / 1e290 - 1.0).abs() < 1e-15);
    Ok(())
}

#[test]
fn impossible_totals_are_not_loaded() {
    let load = |bucket, rows, sum| Buckets::from_totals("", [(0, 1, [1.0]), (bucket, rows, [sum])]);
    assert_out_of_range(load(4_096, 1, 1.0), "a bucket");
    assert_out_of_range(load(1 << 32, 1, 1.0), "a bucket");
    assert_out_of_range(load(-5i64 as u64, 1, 1.0), "a bucket");
    assert_out_of_range(load(1, 1, f64::NAN), "a sum");
    assert_out_of_range(load(1, 0, 1.0), "the sum of no rows");
    assert_out_of_range(load(0, u64::MAX, 1.0), "the number of rows");
}

#[test]
fn many_rows_do_not_make_up_for_few_users() -> Outcome {
    let of_users = |users: u64| {
        filled(&Vec::from_iter((0..1_000 * users).map(|row| (row % users, [row as f64]))))
    };
    for users in [0, 1] {
        let result = Bootstrap::new(&of_users(users)).run(Mean);
        assert!(matches!(result, Err(Error::TooFewRows { .. })), "{result:?}");
    }
    let interval = Bootstrap::new(&of_users(4)).run(Mean)?.interval(0.95);
    assert_eq!(interval, Err(Error::TooFewUnits { sample: 0, units: 4 }));
    Ok(())
}

#[test]
fn a_rate_of_no_views_is_an_error() {
    let buckets = filled(&[(1, [0.0, 0.0]), (2, [0.0, 0.0])]);
    let result = Bootstrap::new(&buckets).run(of_means(|[clicks, views]| clicks / views));
    assert!(matches!(result, Err(Error::NonFiniteStatistic { .. })), "{result:?}");
}
