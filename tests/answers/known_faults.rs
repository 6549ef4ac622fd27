//! One input for each kind of fault reported against other libraries. The file's bands for
//! simulated values are five standard errors wide: a false alarm once in a million.

use reshuffle::Error;
use reshuffle::prelude::*;
use serde_json::Value;

use super::json::*;
use crate::common::*;

const XY: [&str; 2] = ["x", "y"];

/// The input and what is expected.
fn case(id: &str) -> (Value, Value) {
    let cases: Value = serde_json::from_str(include_str!("../known_faults.json")).unwrap();
    let case = list(&cases).iter().find(|case| case["id"] == id).unwrap();
    (case["input"].clone(), case["expected"].clone())
}

#[track_caller]
fn assert_expected(actual: f64, expected: &Value) {
    let value = number(&expected["value"]);
    if let Some(distance) = expected["abs_tol"].as_f64() {
        assert_within(actual, value, distance);
    } else if let Some(relative) = expected["rel_tol"].as_f64() {
        assert_close(actual, value, relative);
    } else {
        let band = numbers(&expected["accept"]);
        assert_close(actual, actual.clamp(band[0], band[1]), 1e-9);
    }
}

#[track_caller]
fn assert_tails(expected: &Value, test: impl Fn(Alternative) -> Result<TestResult, Error>) {
    let names = ["p_greater", "p_less", "p_two_sided_doubled", "p_two_sided_abs"];
    assert!(expected.get(names[0]).is_some());
    for (tail, name) in TAILS.into_iter().zip(names).filter(|(_, name)| !expected[name].is_null()) {
        assert_expected(test(tail).unwrap().p_value(), &expected[name]);
    }
}

#[track_caller]
fn assert_interval(boot: &Replicates, method: Method, expected: &Value) {
    let interval = boot.interval_with(0.95, method).unwrap();
    assert_expected(interval.low(), &expected["low"]);
    assert_expected(interval.high(), &expected["high"]);
}

fn mean_gap(ab: &TwoSample<f64>) -> f64 {
    mean(ab.a()) - mean(ab.b())
}

#[track_caller]
fn assert_exact_mean_difference(ab: &TwoSample<f64>, expected: &Value) {
    let test = |tail| HypothesisTest::new(ab, Permutation).alternative(tail).exact();
    assert_tails(expected, |tail| test(tail).run(Difference(Mean)));
    assert_tails(expected, |tail| test(tail).run_fn(mean_gap));
    let arrangements = test(Alternative::Less).run(Difference(Mean)).unwrap().null_values().len();
    assert_eq!(arrangements as f64, number(&expected["arrangements"]));
}

/// The built-in mean and a closure.
fn both_means(x: &[f64], resamples: usize) -> [Replicates; 2] {
    let boot = Bootstrap::new(x).resamples(resamples);
    [boot.run(Mean).unwrap(), boot.run_fn(mean).unwrap()]
}

fn repeated(input: &Value) -> Vec<f64> {
    let run = |run: &Value| vec![number(&run["value"]); number(&run["count"]) as usize];
    list(&input["x_repeated"]).iter().flat_map(run).collect()
}

#[test]
fn float_ties() {
    let (input, expected) = case("01");
    assert_exact_mean_difference(&two_samples(&input, XY), &expected);
    assert_exact_mean_difference(&two_samples(&input, ["x_tiny", "y_tiny"]), &expected);
}

#[test]
fn strict_tail_p_above_one_and_two_sided_rule() {
    for (input, expected) in ["02", "04", "05"].map(case) {
        assert_exact_mean_difference(&two_samples(&input, XY), &expected);
    }
}

#[test]
fn p_zero() {
    let (input, expected) = case("03");
    let ab = two_samples(&input, XY);
    let test = |tail| HypothesisTest::new(&ab, Permutation).alternative(tail).resamples(999);
    assert_tails(&expected, |tail| test(tail).run(Difference(Mean)));
    assert_tails(&expected, |tail| test(tail).run_fn(mean_gap));
}

#[test]
fn nan_input() {
    let (input, _) = case("06");
    for (names, at) in [(XY, 0), (["y", "x"], 1)] {
        let ab = two_samples(&input, names);
        let test = HypothesisTest::new(&ab, Permutation).run(Difference(Mean));
        for error in [test.err(), Bootstrap::new(&ab).run(Difference(Mean)).err()] {
            assert!(
                matches!(error, Some(Error::NonFiniteData { sample, position: 1, .. }) if sample == at)
            );
        }
    }
}

#[test]
fn count_overflow() -> Outcome {
    let (input, expected) = case("07");
    let x = numbers(&input["x"]);
    let test = || HypothesisTest::new(&x, SignFlip).alternative(Alternative::Greater);
    assert_expected(test().exact().run(Mean)?.p_value(), &expected["exact_p_greater"]);
    assert_eq!(test().exact().run_fn(mean), Err(Error::TooManyArrangements));
    for test in [test().resamples(99_999).run(Mean)?, test().resamples(99_999).run_fn(mean)?] {
        assert!(!test.is_exact());
        assert_expected(test.p_value(), &expected["random_p_greater"]);
    }
    Ok(())
}

#[test]
fn paired_float_diffs() {
    let (input, expected) = case("08");
    let pairs = pairs(&input);
    let differences: Vec<f64> = pairs.iter().map(|(x, y)| x - y).collect();
    let flip = |tail| HypothesisTest::new(&differences, SignFlip).alternative(tail);
    assert_tails(&expected, |tail| flip(tail).run(Mean));
    assert_tails(&expected, |tail| flip(tail).run_fn(mean));
    let swap = |tail| HypothesisTest::new(&pairs, PairSwap).alternative(tail);
    assert_tails(&expected, |tail| swap(tail).run(Difference(Mean)));
}

#[test]
fn large_offset() -> Outcome {
    let (input, expected) = case("09");
    let (ab, welch) = (two_samples(&input, XY), Studentized(Difference(Mean)));
    let test = |tail| HypothesisTest::new(&ab, Permutation).alternative(tail);
    assert_tails(&expected["welch"], |tail| test(tail).run(welch));
    assert_tails(&expected["mean_difference"], |tail| test(tail).run(Difference(Mean)));
    assert_expected(test(Alternative::Less).run(welch)?.observed(), &expected["welch_t"]);
    assert_expected(Variance.estimate(ab.a()), &expected["variance_x"]);
    for boot in both_means(ab.a(), 99_999) {
        assert_expected(boot.standard_error(), &expected["bootstrap_se_of_mean_x"]);
    }
    Ok(())
}

#[test]
fn monte_carlo_ties() -> Outcome {
    let (input, expected) = case("10");
    let counts: Vec<u64> = numbers(&input["counts"]).iter().map(|&count| count as u64).collect();
    let rates = CategoryRates::new([1.0; 5])?;
    let test = || HypothesisTest::new(&counts, &rates);
    assert_close(test().run(ChiSquared(&rates))?.p_value(), 215394821.0 / 1220703125.0, 1e-12);
    let simulated = test().monte_carlo().resamples(99_999).run(ChiSquared(&rates))?;
    assert_expected(simulated.p_value(), &expected["p_greater"]);
    Ok(())
}

#[test]
fn bca_constant() {
    for boot in both_means(&numbers(&case("11").0["x"]), 99_999) {
        for method in METHODS {
            let Err(Error::NoVariation { value }) = boot.interval_with(0.95, method) else {
                panic!("{method:?} gave no `NoVariation`");
            };
            assert_close(value, 0.1, 1e-15);
        }
    }
}

#[test]
fn bca_median_flat_jackknife() -> Outcome {
    let (input, expected) = case("12");
    let x = numbers(&input["x"]);
    let boot = Bootstrap::new(&x).resamples(99_999);
    for boot in [boot.run(Median)?, boot.run_fn(|x| Median.estimate(x))?] {
        assert_eq!([boot.estimate(), boot.acceleration()], [number(&expected["estimate"]), 0.0]);
        assert_interval(&boot, Method::Bca, &expected["bca"]);
    }
    Ok(())
}

#[test]
fn bca_bias_ties() {
    let (input, expected) = case("13");
    for (sign, name) in [(1.0, "bca"), (-1.0, "bca_of_negated_x")] {
        let x: Vec<f64> = numbers(&input["x"]).iter().map(|x| sign * x).collect();
        for boot in both_means(&x, 99_999) {
            assert_expected(sign * boot.acceleration(), &expected["acceleration"]);
            assert_interval(&boot, Method::Bca, &expected[name]);
        }
    }
}

#[test]
fn bca_b_below_n_and_jackknife_quadratic() {
    for (input, expected) in ["14", "15"].map(case) {
        let [built_in, closure] = both_means(&repeated(&input), 999);
        assert_expected(built_in.acceleration(), &expected["acceleration"]);
        for boot in [built_in, closure] {
            assert_expected(boot.estimate(), &expected["estimate"]);
            assert_interval(&boot, Method::Bca, &expected["bca"]);
        }
    }
}

#[test]
fn undefined_on_resample() -> Outcome {
    let (input, expected) = case("16");
    let pairs = pairs(&input);
    let boot = || Bootstrap::new(&pairs).resamples(99_999);
    let kept = boot().drop_undefined().run(Correlation)?;
    let error = Error::UndefinedResamples { undefined: kept.dropped(), resamples: 99_999 };
    assert_eq!(boot().run(Correlation), Err(error));
    for boot in [kept, boot().drop_undefined().run_fn(|pairs| Correlation.estimate(pairs))?] {
        assert_expected(boot.estimate(), &expected["estimate"]);
        assert_expected(boot.dropped() as f64 / 99_999.0, &expected["undefined_share"]);
        assert_interval(&boot, Method::Percentile, &expected["percentile_over_defined"]);
    }
    Ok(())
}

#[test]
fn bca_two_sample_unequal() -> Outcome {
    let (input, expected) = case("17");
    for (names, sign, name) in [(XY, 1.0, "bca"), (["y", "x"], -1.0, "bca_swapped")] {
        let ab = two_samples(&input, names);
        let boot = Bootstrap::new(&ab).resamples(99_999);
        for boot in [boot.run(Difference(Mean))?, boot.run_fn(mean_gap)?] {
            assert_expected(sign * boot.estimate(), &expected["estimate"]);
            assert_expected(sign * boot.acceleration(), &expected["acceleration"]);
            assert_interval(&boot, Method::Bca, &expected[name]);
        }
    }
    Ok(())
}

#[test]
fn studentized_scale() -> Outcome {
    let (input, expected) = case("18");
    let boot = Bootstrap::new(&numbers(&input["x"])).resamples(99_999).run(Studentized(Mean))?;
    let interval = boot.interval(0.95)?;
    assert_expected(interval.low(), &expected["studentized"]["low"]);
    assert_expected(interval.high(), &expected["studentized"]["high"]);
    Ok(())
}

#[test]
fn seed_vs_threads() {
    let (input, expected) = case("19");
    let ab = two_samples(&input, XY);
    let run =
        |seed| Bootstrap::new(&ab).resamples(10_007).seed(seed).run(Difference(Mean)).unwrap();
    for threads in [1, 2, 3, 8] {
        assert_eq!(on_threads(threads, || run(7)), run(7));
    }
    assert_ne!(run(7).values(), run(8).values());
    assert_interval(&run(7), Method::Percentile, &expected["percentile"]);
}

#[test]
fn binomial_huge_n() -> Outcome {
    let (input, expected) = case("20");
    let count = Count::new(number(&input["successes"]) as u64, number(&input["trials"]) as u64)?;
    let null = SuccessRate(number(&input["p0"]));
    assert_tails(&expected, |tail| {
        HypothesisTest::new(&count, null).alternative(tail).run(Successes)
    });
    Ok(())
}
