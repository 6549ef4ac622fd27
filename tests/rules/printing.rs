//! Results print as a line for a report.

use reshuffle::prelude::*;

use crate::common::*;

#[test]
fn a_test_names_its_tail_and_its_null() -> Outcome {
    let ab = TwoSample::new(&[5, 6, 8], &[1, 2]);
    let test = HypothesisTest::new(&ab, Permutation).alternative(Alternative::Greater);
    let text = "observed 4.833, p = 0.1 (upper tail, exact, cannot reach 0.05: the smallest \
                possible p is 0.1); null: same distribution";
    assert_eq!(test.run(Difference(Mean))?.to_string(), text);
    assert!(format!("{:.1}", test.run(Difference(Mean))?).starts_with("observed 4.8,"));
    let text = HypothesisTest::new(&[2.0; 40], SignFlip).resamples(999).run_fn(mean)?.to_string();
    let floor = "the smallest that 999 resamples can show";
    assert_eq!(
        text,
        format!("observed 2, p ≤ 0.002 (two-sided, {floor}); null: symmetric about 0")
    );
    // With p = 1, two-sided, the Monte Carlo error is 1 / √resamples.
    let text = HypothesisTest::new(&[0.0; 40], SignFlip).resamples(400).run_fn(mean)?.to_string();
    assert!(text.contains("p = 1 (two-sided, 400 resamples, Monte Carlo error 0.050)"), "{text}");
    let text =
        HypothesisTest::new(&Count::new(100, 100)?, SuccessRate(0.5)).run(Successes)?.to_string();
    assert_eq!(text, "observed 100, p = 1.578e-30 (two-sided, exact); null: success rate 0.5");
    Ok(())
}

#[test]
fn a_bootstrap_shows_the_digits_that_matter_at_any_offset_and_scale() -> Outcome {
    for (offset, scale) in [(0.0, 1.0), (1e9, 1.0), (0.0, 1e-12), (5e20, 1e18), (0.0, 1e300)] {
        let x: Vec<f64> = normal(50, 1).iter().map(|x| offset + scale * x).collect();
        let boot = Bootstrap::new(&x).run(Mean)?;
        let text = boot.to_string();
        assert!(
            text.ends_with("; guarded BCa bootstrap, 9999 resamples") && text.len() < 170,
            "{text}"
        );
        let shown: Vec<f64> =
            text.split([' ', ')', ';']).filter_map(|word| word.parse().ok()).collect();
        let [low, high] = ends(boot.interval(0.95)?);
        for (place, value) in
            [boot.estimate(), boot.standard_error(), low, high].into_iter().enumerate()
        {
            assert_within(shown[place], value, (high - low) / 1000.0);
        }
    }
    Ok(())
}
