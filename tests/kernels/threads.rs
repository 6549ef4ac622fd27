//! The same bits on any number of threads, in jobs long enough to be shared out.

use rand::RngExt;
use reshuffle::Power;
use reshuffle::prelude::*;

use super::design::*;
use super::plain_bootstrap::{each_kind_alone, each_kind_plainly};
use crate::common::*;

/// Results compare equal only if all their replicates do.
#[track_caller]
fn assert_repeats<R: PartialEq + Send>(work: impl Fn() -> R + Sync) {
    let alone = on_threads(1, &work);
    assert!(alone == on_threads(2, &work) && alone == on_threads(7, &work));
}

#[test]
fn every_scheme() {
    for design in KEYED.into_iter().chain([Design::Blocks(3)]) {
        let rows = design.rows(Shape::Mixed, 1200, 1);
        assert_repeats(|| each_kind_alone(&rows, design, 3001));
        assert_repeats(|| each_kind_plainly(&rows, design, 501));
    }
}

#[test]
fn large_samples_quantiles_and_models() {
    let values = Shape::Continuous.values(600_000, 2);
    let ab = TwoSample::new(&values[..250_000], &values[250_000..]);
    assert_repeats(|| Bootstrap::new(&ab).resamples(41).run(Ratio(Mean)).unwrap());
    let boot = || Bootstrap::new(&values[..500]);
    assert_repeats(|| boot().resamples(100_001).run(Median).unwrap());
    assert_repeats(|| boot().run(Studentized(Mean)).unwrap());
    let uniform = |_: &[f64], rng: &mut Stream, out: &mut Vec<f64>| out.fill_with(|| rng.random());
    assert_repeats(|| boot().resamples(2001).parametric(uniform).run(Mean).unwrap());
}

#[test]
fn every_permutation() {
    for design in KEYED {
        let rows = design.rows(Shape::Mixed, 1200, 3);
        let (a, b): (Vec<Row>, Vec<Row>) = rows.iter().partition(|row| row.cluster % 3 == 0);
        let ab = TwoSample::new(&a, &b);
        assert_repeats(|| permute!(&ab, design, 20_001, Difference(Of(Mean, X))));
        assert_repeats(|| permute!(&ab, design, 10_001, Difference(Of(Median, X))));
        assert_repeats(|| permute!(&ab, design, 1001, |ab: &TwoSample<Row>| ab.a()[0].x));
    }
    let groups = Groups::new([200, 300, 400].map(|len| normal(len, 4)));
    assert_repeats(|| HypothesisTest::new(&groups, Permutation).run(FStatistic).unwrap());
}

#[test]
fn every_other_null() -> Outcome {
    let values = normal(1200, 5);
    let pairs: Vec<(f64, f64)> = values.iter().copied().zip(normal(1200, 6)).collect();
    assert_repeats(|| HypothesisTest::new(&values, SignFlip).run(Mean).unwrap());
    assert_repeats(|| HypothesisTest::new(&values, SignFlip).run_fn(|x| x[7]).unwrap());
    assert_repeats(|| HypothesisTest::new(&pairs, PairSwap).run(Difference(Median)).unwrap());
    assert_repeats(|| HypothesisTest::new(&pairs, Independence).run(Correlation).unwrap());

    let (count, rates) = (Count::new(140, 250)?, CategoryRates::new([1.0, 2.0, 3.0])?);
    let coin = || HypothesisTest::new(&count, SuccessRate(0.5)).monte_carlo().resamples(200_001);
    assert_repeats(|| coin().run(Successes).unwrap());
    let die = || HypothesisTest::new(&[900u64, 2000, 3100], &rates).resamples(30_001);
    assert_repeats(|| die().run(ChiSquared(&rates)).unwrap());

    // It builds on what `out` held, which shows any state that leaks between chunks.
    let drift = |_: &[f64], rng: &mut Stream, out: &mut Vec<f64>| out[0] += rng.random::<f64>();
    let drifting = || HypothesisTest::new(&values, Simulation::new("drift", drift));
    assert_repeats(|| drifting().run_fn(|x| x[0]).unwrap());
    let study =
        |rng: &mut Stream| HypothesisTest::new(&normal(8, rng.random()), SignFlip).run(Mean);
    assert_repeats(|| Power::new(0.5).run(study).unwrap());
    Ok(())
}

#[cfg(feature = "parallel")]
#[test]
fn a_long_job_does_use_several_threads() {
    let (values, seen) = (normal(2000, 7), std::sync::Mutex::new(std::collections::HashSet::new()));
    let slow_mean = |x: &[f64]| {
        seen.lock().unwrap().insert(std::thread::current().id());
        std::thread::yield_now();
        mean(x)
    };
    on_threads(7, || Bootstrap::new(&values).run(slow_mean).unwrap());
    assert!(seen.into_inner().unwrap().len() > 1);
}
