//! Adjusted p-values, power and ranks.

use rand::RngExt;
use reshuffle::prelude::*;
use reshuffle::{Error, Power, benjamini_hochberg, holm, max_t, ranks, signed_ranks};

use super::assert_fails;
use crate::common::*;

#[test]
fn adjustments_check_their_p_values() -> Outcome {
    for adjust in [holm, benjamini_hochberg] {
        assert_eq!((adjust(&[])?, adjust(&[0.3])?), (vec![], vec![0.3]));
        for bad in [-0.1, 1.1, f64::NAN] {
            assert_fails!(adjust(&[0.5, bad]), OutOfRange { .. });
        }
    }
    Ok(())
}

/// Rows of three metrics. The first `len` of them form `a`, where the metrics are raised.
fn metrics(len: usize) -> TwoSample<[f64; 3]> {
    let noise = normal(6 * len, 1);
    let row = |i: usize| [0, 1, 2].map(|k| noise[3 * i + k] + f64::from(i < len) * k as f64);
    let rows: Vec<_> = (0..2 * len).map(row).collect();
    TwoSample::new(&rows[..len], &rows[len..])
}

#[test]
fn max_t_steps_down_through_the_largest_statistics() -> Outcome {
    let ab = metrics(6);
    let each = [0, 1, 2].map(|k| Studentized(Difference(Of(Mean, move |row: &[f64; 3]| row[k]))));
    let tests = HypothesisTest::new(&ab, Permutation).run(each)?;
    let size = |k: usize| tests[k].observed().abs();
    let single_step = |k: usize| {
        let rivals = || (0..3).filter(|&j| size(j) <= size(k));
        let is_hit =
            |&i: &usize| rivals().any(|j| tests[j].null_values()[i].abs() >= size(k) - 1e-9);
        (0..924).filter(is_hit).count() as f64 / 924.0
    };
    let stepped = |k| (0..3).filter(|&j| size(j) >= size(k)).map(single_step).fold(0.0, f64::max);
    assert_eq!(max_t(&tests)?, [0, 1, 2].map(stepped));
    Ok(())
}

#[test]
fn max_t_charges_nothing_for_copies_of_one_metric_in_other_units() -> Outcome {
    let ab = metrics(15);
    let copies =
        [1.0, 1e-6, 3e7].map(|unit| Difference(Of(Mean, move |row: &[f64; 3]| row[1] * unit)));
    let tests =
        HypothesisTest::new(&ab, Permutation).alternative(Alternative::Greater).run(copies)?;
    assert_eq!(max_t(&tests)?, [tests[0].p_value(); 3]);
    Ok(())
}

#[test]
fn max_t_needs_shared_resamples() -> Outcome {
    let x = normal(30, 2);
    let test = |seed| HypothesisTest::new(&x, SignFlip).seed(seed);
    for other in [test(1).run(Mean)?, test(0).run(Median)?, test(0).resamples(99).run(Mean)?] {
        assert_fails!(max_t(&[test(0).run(Mean)?, other]), ResamplesNotShared);
    }
    assert_fails!(max_t(&test(0).exact().run((Mean, Mean))?), ResamplesNotShared);
    assert_eq!(max_t(&[])?, [0.0; 0]);
    Ok(())
}

#[test]
fn power_is_the_chance_of_rejecting() -> Outcome {
    // Of ten trials, only 9 or 10 successes reach the 5% level.
    let study = |rng: &mut Stream| {
        let count = Count::new((0..10).filter(|_| rng.random_bool(0.8)).count() as u64, 10)?;
        HypothesisTest::new(&count, SuccessRate(0.5)).run(Successes)
    };
    let expected = 0.8f64.powi(10) + 2.0 * 0.8f64.powi(9);
    let error = (expected * (1.0 - expected) / 4000.0).sqrt();
    let power = Power::new(0.05).studies(4000).run(study)?;
    assert_within(power.power(), expected, 5.0 * error);
    assert_close(power.monte_carlo_error(), error, 0.03);
    assert!(power.to_string().contains("at the 5% level (4000 studies, "));

    let at_the_level = |_: &mut Stream| HypothesisTest::new(&[1, 2, 3], SignFlip).run(Mean);
    assert_eq!(Power::new(0.25).run(at_the_level)?.power(), 1.0);
    for level in [0.0, 0.95, f64::NAN] {
        assert_fails!(Power::new(level).run(study), OutOfRange { .. });
    }
    assert_fails!(Power::new(0.05).studies(0).run(study), OutOfRange { .. });
    assert_fails!(Power::new(0.05).run(|_| Err(Error::Cancelled)), Cancelled);
    Ok(())
}

#[test]
fn ranks_tie_what_is_equal_on_paper_and_nothing_else() -> Outcome {
    let changes =
        [78.4 - 78.5, 75.9 - 75.8, 78.5 - 78.3, 76.4 - 76.2, 0.3 - (0.1 + 0.2), 76.3 - 76.0];
    assert_eq!(signed_ranks(&changes)?, [-1.5, 1.5, 3.5, 3.5, 0.0, 5.0]);
    assert_eq!(ranks(&[1e9 + 0.001, 1e9, 1e9 + 0.002, 1e300])?, [2.0, 1.0, 3.0, 4.0]);
    assert_eq!(ranks(&[1u64 << 52, (1 << 52) + 1, 0])?, [2.0, 3.0, 1.0]);
    assert_eq!(ranks(&[0.1f32, 0.100001, 0.7])?, [1.0, 2.0, 3.0]);
    // P-values, say, span many orders of magnitude.
    let tiny = [1e-40, 1e-30, 1e-20, 0.013, 0.27, 0.41, 0.58, 0.77];
    assert_eq!(ranks(&tiny)?, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]);
    assert_eq!(ranks(&[0.0; 0])?, [0.0; 0]);
    Ok(())
}
