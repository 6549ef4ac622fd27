//! The range and the symmetries of p-values.

use proptest::prelude::*;
use reshuffle::prelude::*;

use super::decimals::*;
use crate::common::*;

fn tails<const N: usize>(
    a: &[f64],
    b: &[f64],
    statistics: impl Estimator<TwoSample<f64>, Output = [f64; N]> + Copy,
) -> [[TestResult; N]; 4] {
    let ab = TwoSample::new(a, b);
    TAILS.map(|tail| {
        HypothesisTest::new(&ab, Permutation)
            .resamples(499)
            .alternative(tail)
            .run(statistics)
            .unwrap()
    })
}

/// Six standard errors of a difference: a false alarm once in 1e8.
fn assert_agree(first: &TestResult, second: &TestResult) -> Result<(), TestCaseError> {
    let errors = first.monte_carlo_error().hypot(second.monte_carlo_error());
    let allowed = if first.is_exact() { 1e-9 * first.p_value() } else { 6.0 * errors + 0.02 };
    prop_assert!((first.p_value() - second.p_value()).abs() <= allowed, "{first:?}, {second:?}");
    Ok(())
}

/// Few enough rows for a quick exact test, or too many for one.
fn samples() -> impl Strategy<Value = (Vec<i64>, Vec<i64>)> {
    let first = |len| steps_with_outlier(len, 7);
    prop_oneof![(first(2..=6), steps(2..=6)), (first(7..=60), steps(20..=60))]
}

proptest! {
    #![proptest_config(crate::guarantees::seeded(200))]

    #[test]
    fn p_values_are_above_0_and_at_most_1(
        (a, b) in samples(),
        gap in prop_oneof![Just(0.0), -1e3..1e3],
        trials in prop_oneof![1..100u64, 1..1_000_000_000_000_000u64],
        [share, rate] in [prop_oneof![Just(0.0), Just(1.0), 0.0..1.0], prop_oneof![Just(0.0), Just(1.0), 0.0..1.0]],
    ) {
        let a: Vec<f64> = a.iter().map(|&x| x as f64 + gap).collect();
        let b: Vec<f64> = b.iter().map(|&x| x as f64).collect();
        let mut tests = tails(&a, &b, (Difference(Mean), Difference(Median), Studentized(Difference(Mean)))).concat();
        let count = Count::new((trials as f64 * share) as u64, trials)?;
        for tail in TAILS {
            tests.push(HypothesisTest::new(&a, SignFlip).resamples(499).alternative(tail).run(Mean)?);
            tests.push(HypothesisTest::new(&count, SuccessRate(rate)).alternative(tail).run(Successes)?);
        }
        for test in tests {
            let least = if test.is_exact() { f64::MIN_POSITIVE } else { 1.0 / 500.0 };
            prop_assert!(least <= test.p_value() && test.p_value() <= 1.0, "{test:?}");
        }
    }

    /// Under 256 rows, the draws do not depend on the values, so simulated p-values are equal too.
    #[test]
    fn p_values_ignore_shift_and_scale(
        (a, b) in samples(),
        at in decimal(11),
        (factor, shift) in (prop_oneof![Just(1.0), 0.1..10.0], prop_oneof![Just(0.0), -1e9..1e9]),
    ) {
        let p_values = |read: &dyn Fn(&[i64]) -> Vec<f64>| {
            let (a, b) = (read(&a), read(&b));
            let means = tails(&a, &b, [Difference(Mean)]).concat();
            let orders = tails(&a, &b, (Difference(Median), Difference(TrimmedMean(0.25)))).concat();
            Vec::from_iter(means.iter().chain(&orders).map(|test| test.p_value() as f32))
        };
        let whole = p_values(&|steps| steps.iter().map(|&x| x as f64).collect());
        prop_assert_eq!(&whole, &p_values(&|steps| at.read(steps)));
        let computed = |steps: &[i64]| steps.iter().map(|&x| (x as f64 + shift) * factor * 10f64.powi(at.exponent)).collect();
        prop_assert_eq!(&whole, &p_values(&computed));
    }

    #[test]
    fn swapping_samples_mirrors_the_tails((a, b) in samples(), at in decimal(6)) {
        let (a, b) = (at.read(&a), at.read(&b));
        let statistics = (Difference(Mean), Difference(StdDev), Studentized(Difference(Mean)));
        let [greater, less, both, farther] = tails(&a, &b, statistics);
        for (tests, mirrored) in [less, greater, both, farther].iter().zip(tails(&b, &a, statistics)) {
            tests.iter().zip(&mirrored).try_for_each(|(first, second)| assert_agree(first, second))?;
        }
    }
}
