//! Tests whose p-value, or the line that it prints, could mislead.

use reshuffle::prelude::*;

use crate::common::*;
use crate::rules::assert_fails;

type Row = (u8, f64);

fn in_strata(strata: [&[f64]; 2]) -> Vec<Row> {
    (0..).zip(strata).flat_map(|(key, values)| values.iter().map(move |&x| (key, x))).collect()
}

#[test]
fn a_studentized_test_is_centred_within_its_strata() -> Outcome {
    let welch = Studentized(Difference(Of(Mean, |row: &Row| row.1)));
    // `a` wins outright in both strata, but has more of its rows in the low one.
    let first = (
        in_strata([&[12.0, 12.5, 13.0, 13.5, 14.0, 14.5], &[23.0, 24.0]]),
        in_strata([&[10.0, 11.0], &[19.0, 19.5, 20.0, 20.5, 21.0, 21.5]]),
        28.0 * 28.0,
    );
    let second = (
        in_strata([&[5.0, 5.4, 5.9, 6.1, 6.6], &[907.0, 908.0]]),
        in_strata([&[1.0, 1.3], &[900.0, 900.4, 901.1, 901.5]]),
        21.0 * 15.0,
    );
    for (a, b, arrangements) in [first, second] {
        let ab = TwoSample::new(&a, &b);
        let test = || HypothesisTest::new(&ab, Permutation).stratify_by(|row| row.0);
        let upper = test().alternative(Alternative::Greater).run(welch)?;
        assert_eq!(upper.p_value(), 1.0 / arrangements);
        let default = test().run(welch)?;
        assert!(default.observed() > 0.0 && default.p_value() <= 2.0 / arrangements, "{default}");
        assert_simulates(&test().monte_carlo().run(welch)?, default.p_value());
        assert_eq!(test().run((welch, |_: &TwoSample<Row>| 0.0))?[0].p_value(), default.p_value());
    }
    Ok(())
}

#[test]
fn a_distance_must_have_its_tail_named() -> Outcome {
    let x: Vec<f64> = (1..=30).map(|i| f64::from(i).sqrt()).collect();
    let ab = TwoSample::new(&x, &x);
    let distances: [fn(&TwoSample<f64>) -> f64; 2] = [
        |ab| (mean(ab.a()) - mean(ab.b())).abs(),
        |ab| (moment(ab.a(), 2) / moment(ab.b(), 2)).ln().powi(2),
    ];
    for distance in distances {
        let test = || HypothesisTest::new(&ab, Permutation).resamples(999);
        assert_fails!(test().run(distance), TailNeeded);
        assert_eq!(test().alternative(Alternative::Greater).run(distance)?.p_value(), 1.0);
    }
    assert_fails!(HypothesisTest::new(&x, SignFlip).run_fn(|x| mean(x).abs()), TailNeeded);
    Ok(())
}

#[test]
fn a_closure_may_assume_the_sizes_of_the_samples() -> Outcome {
    let ab = TwoSample::new(&[7.0, 8.0, 9.0], &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    let test = HypothesisTest::new(&ab, Permutation);
    let gap = test.run_fn(|ab| mean(ab.a()) - mean(&ab.b()[..6]))?;
    assert_close(gap.p_value(), 2.0 / 84.0, 1e-12);
    assert_eq!(test.run_fn(|ab| ab.a().to_vec())?.len(), 3);
    Ok(())
}

#[test]
fn a_p_value_at_its_floor_prints_as_a_bound() -> Outcome {
    // Only 2 of 155 million arrangements are as extreme.
    let (a, b): (Vec<f64>, Vec<f64>) = (0..15).map(f64::from).map(|i| (100.0 + i, i)).unzip();
    let ab = TwoSample::new(&a, &b);
    let test = || HypothesisTest::new(&ab, Permutation);
    for (test, bound) in [
        (test(), "p ≤ 0.0002 "),
        (test().resamples(99).alternative(Alternative::Greater), "p ≤ 0.01 "),
        (test().exact(), "p = 1.289e-8 "),
    ] {
        let text = test.run(Difference(Mean))?.to_string();
        assert!(text.contains(bound), "{text}");
    }
    Ok(())
}

#[test]
fn an_exact_test_that_cannot_reach_the_usual_level_says_so() -> Outcome {
    let x = [1.0, -2.0, 3.0, 4.0, -5.0, 6.5];
    let text = |len| HypothesisTest::new(&x[..len], SignFlip).run(Mean).map(|own| own.to_string());
    assert!(text(4)?.contains("cannot reach 0.05: the smallest possible p is 0.125"));
    assert!(text(5)?.contains("cannot reach 0.05: the smallest possible p is 0.0625"));
    assert!(!text(6)?.contains("cannot reach"));
    Ok(())
}

#[test]
fn a_studentized_test_prints_the_null_that_it_tests() -> Outcome {
    let x = normal(12, 1);
    let ab = TwoSample::new(&x[..5], &x[5..]);
    let welch = HypothesisTest::new(&ab, Permutation).run(Studentized(Difference(Mean)))?;
    assert!(welch.to_string().ends_with("null: equal means"), "{welch}");
    let t = HypothesisTest::new(&x, SignFlip).run(Studentized(Mean))?;
    assert!(t.to_string().ends_with("null: mean 0"), "{t}");
    Ok(())
}
