//! A huge offset, or an arm of one user, gives the right answer or a typed error.

use rand::RngExt;
use reshuffle::Error;
use reshuffle::prelude::*;

use super::Outcome;

/// Standard normal values about `offset`, one to three for each user.
fn arm(users: u64, offset: f64) -> Buckets<1> {
    let (mut rng, mut buckets) = (Stream::new(users), Buckets::new());
    for user in (0..users).flat_map(|user| std::iter::repeat_n(user, 1 + user as usize % 3)) {
        buckets.add(user, [offset + rng.sample::<f64, _>(rand_distr::StandardNormal)]).unwrap();
    }
    buckets
}

/// The default and the studentized p-value, and the ends of the interval.
fn answers(offset: f64) -> [Result<f64, Error>; 4] {
    let ab = arm(1_000, offset + 0.03).versus(arm(30_000, offset));
    let test = HypothesisTest::new(&ab, Permutation).resamples(999);
    let boot = Bootstrap::new(&ab).resamples(999).run(Difference(Mean));
    let interval = boot.and_then(|boot| boot.interval(0.95));
    [
        test.run(Difference(Mean)).map(|test| test.p_value()),
        test.run(Studentized(Difference(Mean))).map(|test| test.p_value()),
        interval.clone().map(|interval| interval.low()),
        interval.map(|interval| interval.high()),
    ]
}

/// A difference of means ignores an offset, and the same seed draws the same buckets.
#[test]
fn an_offset_changes_no_answer() -> Outcome {
    let plain = answers(0.0).map(Result::unwrap);
    for power in 3..=12 {
        for (answer, plain) in answers(10f64.powi(power)).into_iter().zip(plain) {
            if power <= 7 || answer != Err(Error::PrecisionLost) {
                assert!((answer.clone()? - plain).abs() < 0.0025, "1e{power}: {answer:?}, {plain}");
            }
        }
    }
    Ok(())
}

/// Each bucket holds the mean of its rows, give or take 1 / √rows. The arms differ by 3 standard
/// errors, which has the normal p-value 0.0027. Five standard errors of that are 0.0026.
#[test]
fn unequal_arms_of_a_huge_log_keep_their_standard_error() -> Outcome {
    let arm = |rows: u64, mean: f64| {
        let n = rows as f64;
        let sum = |bucket: u64| n * mean + n.sqrt() * [1.0, -1.0][bucket as usize % 2];
        Buckets::from_totals("", (0..4_096).map(|bucket| (bucket, rows, [sum(bucket)])))
    };
    let error = ((1.0 / 2e7 + 1.0 / 1e9) / 4_096f64).sqrt();
    let ab = arm(20_000_000, 100.0 + 3.0 * error)?.versus(arm(1_000_000_000, 100.0)?);
    let test = HypothesisTest::new(&ab, Permutation).run(Difference(Mean))?;
    assert!((test.p_value() - 0.0027).abs() < 0.0026, "{test}");
    Ok(())
}

#[test]
fn an_arm_of_one_user_is_refused() {
    let ab = arm(30_000, 0.0).versus(arm(1, 0.0));
    let due = Err(Error::TooFewRows { sample: 1, rows: 1, needed: 2 });
    assert_eq!(HypothesisTest::new(&ab, Permutation).run(Difference(Mean)).map(drop), due);
    assert_eq!(Bootstrap::new(&ab).run(Difference(Mean)).map(drop), due);
}

/// Of the 20 ways to split six users in half, two are as far apart as constant arms.
#[test]
fn constant_arms_need_no_standard_error() -> Outcome {
    let arm = |value: f64| super::filled(&[1, 2, 2, 3].map(|user| (user, [value])));
    for (other, p_value) in [(0.1, 1.0), (0.0, 0.1)] {
        let ab = arm(0.1).versus(arm(other));
        let test = HypothesisTest::new(&ab, Permutation).run(Difference(Mean))?;
        assert!((test.p_value() - p_value).abs() < 1e-12, "{test}");
    }
    Ok(())
}
