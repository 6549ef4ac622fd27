//! Estimates, intervals and tests from buckets are about the users.

use reshuffle::prelude::*;

use crate::{Outcome, filled, study};

#[test]
fn means_are_over_the_rows_of_the_log() -> Outcome {
    // The mean of the two users' own means would be 6.
    let spend = filled(&[(1, [1.0]), (1, [2.0]), (1, [3.0]), (2, [10.0])]);
    assert_eq!(Bootstrap::new(&spend).run(Mean)?.estimate(), 4.0);

    let log = filled(&[(1, [1.0, 4.0]), (1, [0.0, 6.0]), (2, [2.0, 5.0]), (2, [3.0, 9.0])]);
    let all = of_means(|[clicks, views]| [clicks, views, clicks / views]);
    assert_eq!(Bootstrap::new(&log).run(all)?.map(|boot| boot.estimate()), [1.5, 6.0, 0.25]);
    Ok(())
}

/// Half of 100,000 users spend 0 and half 2, so the standard error is 1 / √100,000 however often
/// each row repeats. Buckets and resamples blur it by 1.3%, and 7% is a false alarm once in 10^7.
#[test]
fn repeating_a_users_rows_adds_no_precision() -> Outcome {
    let mut spend = Buckets::new();
    for row in 0..500_000 {
        spend.add(&format!("user {}", row % 100_000), [row % 2 * 2])?;
    }
    let error = Bootstrap::new(&spend).run(Mean)?.standard_error();
    assert!((error * 100_000f64.sqrt() - 1.0).abs() < 0.07, "{error}");
    Ok(())
}

/// Of the 20 ways to split six users in half, two are as far apart as these.
#[test]
fn a_permutation_moves_whole_users() -> Outcome {
    let arm = |users: [u64; 3]| {
        filled(&Vec::from_iter(users.repeat(50).into_iter().map(|user| (user, [user as f64]))))
    };
    let ab = arm([11, 12, 14]).versus(arm([1, 2, 4]));
    let test = HypothesisTest::new(&ab, Permutation).run(Studentized(Difference(Mean)))?;
    assert!(test.is_exact() && (test.p_value() - 0.1).abs() < 1e-12, "{test}");
    // Welch's t on the six users is 10 / √(7/9 + 7/9).
    assert!((test.observed() - 30.0 / 14f64.sqrt()).abs() < 1e-6, "{test}");
    Ok(())
}

/// At the 94% that the bench measures, under 265 of 300 is a false alarm once in 20,000. A study's
/// widths differ by about 5%, so the band for their mean ratio is ten standard errors.
#[test]
fn intervals_cover_and_are_as_wide_as_those_of_users() -> Outcome {
    let all = (0..300).map(|seed| study::intervals(2_000, seed)).collect::<Result<Vec<_>, _>>()?;
    let covered = all.iter().filter(|[by_bucket, _]| by_bucket.contains(study::RATE)).count();
    let widths: f64 = all.iter().map(|[a, b]| (a.high() - a.low()) / (b.high() - b.low())).sum();
    assert!(covered >= 265, "{covered} of 300");
    assert!((widths / 300.0 - 1.0).abs() < 0.03, "{widths}");
    Ok(())
}

/// At a true 5%, over 35 of 300 is a false alarm about once in 10^6.
#[test]
fn a_test_of_unequal_arms_holds_its_level() -> Outcome {
    let all = (0..300).map(|seed| study::rejects(20_000, 10, seed).map(u32::from));
    let rejected = all.sum::<Result<u32, _>>()?;
    assert!(rejected <= 35, "{rejected} of 300");
    Ok(())
}
