//! A program that `.ci/as-a-user` builds with serde_json's `arbitrary_precision` feature.

use reshuffle::prelude::*;
use serde_json::{Value, from_str, from_value, to_string, to_value};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    assert_eq!(from_str::<Value>("0.10")?.to_string(), "0.10", "the feature is off");

    // Both hold infinite numbers among the finite ones.
    let boot = Bootstrap::new(&[0.1, 0.1, 0.1, 0.1, 0.7]).resamples(99).run(Studentized(Mean))?;
    let ab = TwoSample::new(&[1, 1, 1], &[2, 2, 2]);
    let test = HypothesisTest::new(&ab, Permutation).run(Studentized(Difference(Mean)))?;
    let huge = HypothesisTest::new(&[1e30, 3e30, 1e-30], SignFlip).run(Mean)?;
    let results = (boot, test, huge);
    assert_eq!(results, from_str(&to_string(&results)?)?);
    assert_eq!(results, from_value(to_value(&results)?)?);

    let overflowing = to_string(&results.1)?.replace("\"inf\"", "1e999");
    assert!(from_str::<TestResult>(&overflowing).is_err());
    Ok(())
}
