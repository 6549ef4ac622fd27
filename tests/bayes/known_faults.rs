//! Inputs on which other libraries are wrong, slow or silent.

use reshuffle::Error;
use reshuffle::prelude::*;
use serde_json::Value;

use super::support::*;

struct Case {
    input: Value,
    expected: Value,
}

fn case(kind: &str) -> Case {
    let cases: Vec<Value> = serde_json::from_str(include_str!("../known_faults.json")).unwrap();
    let case = cases.iter().find(|case| case["kind"] == kind).unwrap();
    Case { input: case["input"].clone(), expected: case["expected"].clone() }
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn shapes(value: &Value) -> BetaBinomial {
    beta(number(&value["alpha"]), number(&value["beta"]))
}

#[track_caller]
fn check(actual: f64, expected: &Value) {
    let value = number(&expected["value"]);
    let allowed =
        expected["abs_tol"].as_f64().unwrap_or_else(|| number(&expected["rel_tol"]) * value);
    assert!((actual - value).abs() <= allowed, "{actual:e} is not {expected}");
}

#[test]
fn beta_huge_shapes() {
    let Case { input, expected } = case("beta_huge_shapes");
    check(shapes(&input).cdf(number(&input["cdf_at"])), &expected["cdf"]);
    let interval = shapes(&input).credible_interval(number(&input["level"])).unwrap();
    check(interval.low(), &expected["equal_tailed_low"]);
    check(interval.high(), &expected["equal_tailed_high"]);
}

#[test]
fn beta_tail_quantile() {
    let Case { input, expected } = case("beta_tail_quantile");
    for (index, point) in input["points"].as_array().unwrap().iter().enumerate() {
        check(shapes(point).quantile(number(&point["p"])).unwrap(), &expected["quantiles"][index]);
    }
}

#[test]
fn hdi_boundary() {
    let Case { input, expected } = case("hdi_boundary");
    for (index, posterior) in input["posteriors"].as_array().unwrap().iter().enumerate() {
        let hdi = shapes(posterior).hdi(number(&input["level"]));
        let expected = &expected["hdi"][index];
        if expected["error"].is_string() {
            assert!(matches!(hdi, Err(Error::UShaped { .. })));
        } else {
            let hdi = hdi.unwrap();
            check(hdi.low(), &expected["low"]);
            check(hdi.high(), &expected["high"]);
        }
    }
}

#[test]
fn compare_big_counts() {
    let Case { input, expected } = case("compare_big_counts");
    let prior = beta(number(&input["prior"][0]), number(&input["prior"][1]));
    let [a, b] = ["a", "b"].map(|arm| {
        let [successes, trials] =
            ["successes", "trials"].map(|key| input[arm][key].as_u64().unwrap());
        prior.update(count(successes, trials))
    });
    check(b.probability_greater_than(&a), &expected["p_b_beats_a"]);
    check(a.probability_greater_than(&b), &expected["p_a_beats_b"]);
    check(a.expected_loss(&b), &expected["expected_loss_choosing_a"]);
    check(b.expected_loss(&a), &expected["expected_loss_choosing_b"]);
}
