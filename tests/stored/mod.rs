//! The stored format. The files beside this one must open, unchanged, in every release.

use reshuffle::prelude::*;
use reshuffle::{Error, Power, PowerEstimate, Predictive};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, from_value, json, to_value};

fn sample(name: &str) -> Value {
    serde_json::from_str::<Value>(include_str!("format_1.json")).unwrap()[name].take()
}

/// Opens a sample, and checks that nothing of it was lost.
fn open<T: Serialize + DeserializeOwned>(name: &str) -> T {
    let value: T = from_value(sample(name)).unwrap();
    assert_eq!(to_value(&value).unwrap(), sample(name), "{name}");
    value
}

#[test]
fn format_1_opens_whole() -> Result<(), Error> {
    assert_eq!(open::<Count>("count"), Count::new(140, 250)?);
    let posterior = BetaBinomial::jeffreys().update(Count::new(12, 49)?);
    assert_eq!(open::<BetaBinomial>("posterior"), posterior);
    assert_eq!(open::<Predictive>("predictive"), posterior.predictive(10)?);
    let interval: Interval = open("interval");
    assert_eq!([interval.low(), interval.high(), interval.level()], [1.5, 2.5, 0.9]);
    assert_eq!(open::<PowerEstimate>("power").power(), 0.8);

    let ratio: Replicates = open("ratio");
    let middle_half = ratio.interval_with(0.5, Method::Percentile)?;
    assert_eq!([middle_half.low(), middle_half.high()], [2.0, 4.0]);
    assert_eq!(ratio.interval(0.5), Err(Error::DenominatorNearZero));
    let studentized: Replicates = open("studentized");
    let middle_half = studentized.interval(0.5)?;
    assert_eq!([middle_half.low(), middle_half.high()], [2.0, 3.5]);
    let refused: Vec<Replicates> = open("refused");
    assert_eq!(refused[0].interval(0.5), Err(Error::TooFewUnits { sample: 1, units: 4 }));
    assert!(refused.iter().all(|boot| boot.interval(0.5).is_err() && boot.interval_with(0.5, Method::Bca).is_ok()));

    let [simulated, enumerated, computed, _]: [TestResult; 4] = open("tests");
    assert_eq!(
        (simulated.observed(), simulated.p_value(), simulated.is_exact()),
        (f64::INFINITY, 0.5, false)
    );
    assert_eq!(enumerated.null_probabilities(), [0.25, 0.5, 0.25]);
    assert_eq!(computed.alternative(), Alternative::Less);
    Ok(())
}

/// Bootstraps as the release that wrote them stored them, with the answers that it gave.
const ANSWERED: [(&str, &str); 2] =
    [("v1", include_str!("format_1_answers.json")), ("v2", include_str!("format_2_answers.json"))];

#[test]
fn each_format_gives_the_intervals_that_it_gave() {
    for (version, text) in ANSWERED {
        let cases: serde_json::Map<String, Value> = serde_json::from_str(text).unwrap();
        for (name, case) in cases {
            let boot: Replicates = from_value(case["stored"].clone()).unwrap();
            assert!(case["stored"].get(version).is_some(), "{name}");
            assert_eq!(to_value(&boot).unwrap(), case["stored"], "{name}");
            // Another maths library may change the last bits.
            let is_near = |a: f64, b: f64| (a - b).abs() <= 1e-12 * b.abs();
            let error = case["standard_error"].as_f64().unwrap();
            assert!(is_near(boot.standard_error(), error), "{version} {name}");
            let given: [Option<[f64; 2]>; 2] = from_value(case["intervals"].clone()).unwrap();
            for (level, given) in [0.8, 0.95].into_iter().zip(given) {
                let is_same = match (boot.interval(level), given) {
                    (Ok(now), Some([low, high])) => {
                        is_near(now.low(), low) && is_near(now.high(), high)
                    }
                    (now, given) => now.is_err() && given.is_none(),
                };
                assert!(is_same, "{version} {name} at {level}: {boot} was {given:?}");
            }
        }
    }
}

#[test]
fn format_2_is_validated() {
    let cases: Value = serde_json::from_str(ANSWERED[1].1).unwrap();
    for (pointer, value, cause) in [
        ("/v2/rule/guarded/unseen/1", json!(-1), "a distance of the guard"),
        ("/v2/rule/guarded/degrees_of_freedom", json!(0), "freedom"),
        ("/v2/rule/guarded/standard_error", json!({"a": "1"}), "a number"),
        ("/v2/range", json!([1, 0]), "range"),
        ("/v2/error_factor", json!(0.5), "error factor"),
        ("/v2/pole_share", json!(2), "pole"),
    ] {
        let mut stored = cases["mean"]["stored"].clone();
        *stored.pointer_mut(pointer).unwrap() = value;
        let message = from_value::<Replicates>(stored).expect_err(pointer).to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn deep_nesting_is_an_error_and_does_not_overflow_the_stack() {
    let cases: Value = serde_json::from_str(ANSWERED[0].1).unwrap();
    let boot: Replicates = from_value(cases["mean"]["stored"].clone()).unwrap();
    // In postcard it ends with a byte for no companion and one for no blocks. A 1 is a denominator.
    let one = postcard::to_stdvec(&boot).unwrap();
    let level = [&one[..one.len() - 2], &[1]].concat();
    let nested = |depth| [level.repeat(depth), one.clone(), vec![0; depth]].concat();
    assert!(postcard::from_bytes::<Replicates>(&nested(1)).is_ok());
    for depth in [2, 50_000] {
        assert!(postcard::from_bytes::<Replicates>(&nested(depth)).is_err());
    }
}

fn survives<T: Serialize + DeserializeOwned + PartialEq + std::fmt::Debug>(value: T) {
    assert_eq!(serde_json::from_str::<T>(&serde_json::to_string(&value).unwrap()).unwrap(), value);
    // A format that does not describe itself.
    assert_eq!(postcard::from_bytes::<T>(&postcard::to_stdvec(&value).unwrap()).unwrap(), value);
}

#[test]
fn fresh_results_survive_text_and_binary_formats() -> Result<(), Error> {
    let ab = TwoSample::new(&[0.1, 0.1, 0.1, 0.1, 0.7], &[-0.3, 0.1, 0.2, 0.1, 0.4]);
    let boot = Bootstrap::new(&ab).resamples(999).drop_undefined();
    survives(boot.run(Ratio(Mean))?);
    survives(boot.run(Studentized(Ratio(Mean)))?);
    survives(boot.run(Difference(Quantile(0.9)))?);
    survives(boot.run(Difference(Mean))?.interval(0.9)?);
    survives(Bootstrap::new(ab.a()).run(Studentized(Mean))?);
    survives(Bootstrap::new(ab.b()).blocks(4).run(Mean)?);
    let apart = TwoSample::new(&[1, 1, 1], &[2, 2, 2]);
    survives(HypothesisTest::new(&apart, Permutation).run(Studentized(Difference(Mean)))?);
    survives(HypothesisTest::new(&ab, Permutation).monte_carlo().run(Difference(Median))?);
    survives(HypothesisTest::new(&Count::new(5, 1 << 40)?, SuccessRate(0.3)).run(Successes)?);
    survives(Power::new(0.05).studies(2).run(|_| HypothesisTest::new(ab.b(), SignFlip).run(Mean))?);
    survives(BetaBinomial::new(0.3, 7.0)?.update(Count::new(1, 1 << 40)?));
    Ok(())
}

/// The message for a sample in which the value at `pointer` was replaced.
fn complaint<T: DeserializeOwned>(name: &str, pointer: &str, value: Value) -> String {
    let mut stored = sample(name);
    *stored.pointer_mut(pointer).unwrap() = value;
    from_value::<T>(stored).err().expect(pointer).to_string()
}

#[test]
fn reading_validates() {
    type Tests = Vec<TestResult>;
    let cases = [
        (complaint::<Count>("count", "/v1/successes", json!(251)), "cannot come from 250"),
        (complaint::<Count>("count", "", json!({"v2": {}})), "expected `v1`"),
        (complaint::<BetaBinomial>("posterior", "/v1/prior_beta", json!(-1)), "beta"),
        (complaint::<Predictive>("predictive", "/v1/trials", json!(u64::MAX)), "trials"),
        (complaint::<Interval>("interval", "/v1/low", json!(3)), "lower end"),
        (complaint::<Interval>("interval", "/v1/level", json!(90)), "level"),
        (complaint::<PowerEstimate>("power", "/v1/rejections", json!(1001)), "rejections"),
        (complaint::<Replicates>("ratio", "/v1/values", json!([1])), "replicates"),
        (complaint::<Replicates>("ratio", "/v1/shape/degrees_of_freedom", json!(0)), "freedom"),
        (
            complaint::<Replicates>("ratio", "/v1/companion/denominator/v1/tolerance", json!(-1)),
            "tolerance",
        ),
        (
            complaint::<Replicates>("studentized", "/v1/companion/studentized/pivots", json!([])),
            "pivots",
        ),
        (complaint::<Tests>("tests", "/0/v1/p_value", json!(0)), "p-value"),
        (complaint::<Tests>("tests", "/0/v1/observed", json!("NaN")), "a number"),
        (
            complaint::<Tests>("tests", "/1/v1/distribution/weights", json!([0, 0, 0])),
            "total weight",
        ),
    ];
    for (message, cause) in cases {
        assert!(message.contains(cause), "{message}");
    }
}
