//! Estimates, intervals and tests from buckets are about the users.

use rayon::prelude::*;
use reshuffle::prelude::*;

use super::{Outcome, filled, study};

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

/// How many A/A tests reject at 5%, with 50, 20, 10 and 2 percent of the users in the smaller arm.
fn rejections(studies: u64) -> [u32; 4] {
    [50, 20, 10, 2].map(|percent| {
        let rejects = |study| study::rejects(8_000, percent, 10_000 * percent as u64 + study);
        (0..studies).into_par_iter().map(|study| u32::from(rejects(study).unwrap())).sum()
    })
}

/// At a true 5%, over 24 of 200 is a false alarm once in 40,000 at each split.
#[test]
fn the_default_test_holds_its_level_at_any_split() {
    let rejected = rejections(200);
    assert!(rejected.iter().all(|&count| count <= 24), "{rejected:?} of 200");
}

/// At a true 5%, over 6% of 3,000 is a false alarm once in 150 at each split.
#[test]
#[ignore = "takes a minute"]
fn the_default_test_rejects_at_most_six_percent() {
    let rejected = rejections(3_000);
    println!("{rejected:?} of 3,000");
    assert!(rejected.iter().all(|&count| count <= 180));
}
