//! Textbook answers on real data. `--nocapture` shows the simulated ones.
//!
//! The ignored tests read data that may not be shipped, from the folder named by `RESHUFFLE_DATA`.
//! Simulated values get five standard errors: a false alarm once in a million.

use reshuffle::prelude::*;

use crate::common::*;

fn reference(file: &str) -> String {
    let folder = std::env::var("RESHUFFLE_DATA").expect("RESHUFFLE_DATA names the data's folder");
    std::fs::read_to_string(std::path::Path::new(&folder).join(file)).unwrap()
}

/// The rows under the header that have a number in each of these columns.
fn columns<const N: usize>(csv: &str, columns: [usize; N]) -> Vec<[f64; N]> {
    let row = |line: &str| {
        let cells = columns.iter().map(|&column| line.split(',').nth(column)?.parse().ok());
        cells.collect::<Option<Vec<f64>>>()?.try_into().ok()
    };
    csv.lines().skip(1).filter_map(row).collect()
}

#[track_caller]
fn assert_standard_error(boot: &Replicates, expected: f64) {
    println!("{boot}");
    assert_close(boot.standard_error(), expected, 5.0 / (2.0 * boot.values().len() as f64).sqrt());
}

#[test]
fn the_euro_and_the_crooked_die() -> Outcome {
    for (successes, trials, rate, tail, p_value) in [
        (140, 250, 0.5, Alternative::Greater, 0.0332105756),
        (140, 250, 0.5, Alternative::TwoSided, 0.0664211512),
        (63, 300, 1.0 / 6.0, Alternative::Greater, 0.0290664472),
        (63, 300, 1.0 / 6.0, Alternative::FartherFrom(50.0), 0.0523000203),
        (63, 300, 1.0 / 6.0, Alternative::TwoSided, 0.0581328944),
    ] {
        let count = Count::new(successes, trials)?;
        let test = HypothesisTest::new(&count, SuccessRate(rate)).alternative(tail);
        assert_within(test.run(Successes)?.p_value(), p_value, 5e-11);
        assert_within(test.run_fn(|count| count.successes() as f64)?.p_value(), p_value, 5e-11);
        assert_simulates(&test.monte_carlo().resamples(99_999).run(Successes)?, p_value);
    }
    Ok(())
}

#[test]
fn heights_of_nhanes_men() -> Outcome {
    let heights = columns(include_str!("../../examples/data/nhanes_men.csv"), [1]).concat();
    let boot = Bootstrap::new(&heights).resamples(99_999).run(Mean)?;
    assert_within(boot.estimate(), 173.42096, 5e-6);
    assert_standard_error(&boot, 0.1548);
    Ok(())
}

#[test]
fn extra_sleep() -> Outcome {
    let hours = columns(include_str!("../../examples/data/sleep.csv"), [1, 2]);
    let differences: Vec<f64> = hours.iter().map(|[first, second]| second - first).collect();
    assert_eq!(HypothesisTest::new(&differences, SignFlip).run(Mean)?.p_value(), 4.0 / 1024.0);
    Ok(())
}

#[test]
fn twelve_of_forty_nine() -> Outcome {
    let posterior = BetaBinomial::uniform().update(Count::new(12, 49)?);
    let interval = posterior.credible_interval(0.95)?;
    assert_within(posterior.mode().unwrap(), 0.244898, 5e-7);
    assert_within(interval.low(), 0.146301, 5e-7);
    assert_within(interval.high(), 0.381691, 5e-7);
    Ok(())
}

#[test]
fn exact_tests_of_continuous_data_reach_twenty_and_twenty() -> Outcome {
    // Each value is over the sum of all before it, so subset sums are in the order of binary numbers.
    let powers: Vec<f64> = (0..40).map(|k| 1.7 * 2f64.powi(k) + f64::from(k).sin() / 4.0).collect();
    let in_a = |k: usize| matches!(k % 4, 0 | 3);
    let side = |wanted| Vec::from_iter((0..40).filter(|&k| in_a(k) == wanted).map(|k| powers[k]));
    let ways = |n: usize, k: usize| statrs::function::factorial::binomial(n as u64, k as u64);
    let smaller: f64 = (0..40).filter(|&k| in_a(k)).zip(1..).map(|(k, place)| ways(k, place)).sum();
    let ab = TwoSample::new(&side(true), &side(false));
    let test = HypothesisTest::new(&ab, Permutation).alternative(Alternative::Less).exact();
    assert_close(test.run(Difference(Mean))?.p_value(), (smaller + 1.0) / ways(40, 20), 1e-9);

    let ab = TwoSample::new(&normal(20, 1), &normal(20, 2));
    let test = || HypothesisTest::new(&ab, Permutation).resamples(999_999);
    let start = std::time::Instant::now();
    let exact = test().exact().run(Difference(Mean))?;
    println!("{exact} in {:?}", start.elapsed());
    assert_simulates(&test().run(Difference(Mean))?, exact.p_value());
    Ok(())
}

#[test]
#[ignore = "needs RESHUFFLE_DATA"]
fn first_babies_in_the_nsfg() -> Outcome {
    let births = columns(&reference("nsfg_pregnancies.csv"), [0, 1]);
    let weeks =
        |first| Vec::from_iter(births.iter().filter(|b| (b[0] == 1.0) == first).map(|b| b[1]));
    let ab = TwoSample::new(&weeks(true), &weeks(false));
    let test = || HypothesisTest::new(&ab, Permutation).alternative(Alternative::Greater);
    let start = std::time::Instant::now();
    let exact = test().exact().run(Difference(Mean))?;
    println!("{} in {:?}", exact.p_value(), start.elapsed());
    assert_within(exact.p_value(), 0.001030966, 5e-10);

    let [means, spreads] = test().resamples(99_999).run((Difference(Mean), Difference(StdDev)))?;
    println!("{means:.7}\n{spreads:.7}");
    assert_within(means.observed(), 0.2021598, 5e-8);
    assert_within(spreads.observed(), 0.1712871, 5e-8);
    assert_simulates(&means, 0.001031);
    assert_simulates(&spreads, 0.0627);
    Ok(())
}

#[test]
#[ignore = "needs RESHUFFLE_DATA"]
fn heights_of_brfss_men() -> Outcome {
    let heights = columns(&reference("brfss_men.csv"), [1]).concat();
    let [mean, variation] =
        Bootstrap::new(&heights).resamples(99_999).run((Mean, CoefficientOfVariation))?;
    assert_within(mean.estimate(), 178.00658, 5e-6);
    assert_standard_error(&mean, 0.1241);
    assert_standard_error(&variation, 0.000600);
    let interval = mean.interval_with(0.90, Method::Percentile)?;
    println!("{interval}");
    // An end's standard error is 0.0008, and the reference is rounded.
    assert_within(interval.low(), 177.803, 0.0047);
    assert_within(interval.high(), 178.211, 0.0047);
    Ok(())
}

#[test]
#[ignore = "needs RESHUFFLE_DATA"]
fn certified_values_of_nist() -> Outcome {
    let certified = reference("nist/certified.csv");
    let names = certified.lines().skip(1).map(|line| line.split(',').next().unwrap());
    let sets = columns(&certified, [1, 2, 3]);
    assert_eq!(sets.len(), 9);
    for (name, [len, mean, sd]) in names.zip(sets) {
        let text = reference(&format!("nist/{name}.txt"));
        let values: Vec<f64> = text.split_whitespace().map(|x| x.parse().unwrap()).collect();
        assert_eq!(values.len() as f64, len);
        let ours = Bootstrap::new(&values).resamples(2).run((Mean, StdDev))?.map(|b| b.estimate());
        println!("{name}: errors {:.1e} and {:.1e}", ours[0] / mean - 1.0, ours[1] / sd - 1.0);
        // Reading a value into f64 moves it by up to half a unit in its last place.
        let input_error = f64::EPSILON / 2.0 * (mean / sd).abs();
        assert_close(ours[0], mean, 5e-15);
        assert_close(ours[1], sd, input_error.clamp(5e-15, 1e-8));
    }
    Ok(())
}
