//! The calls that the API promises, written as users write them.

use reshuffle::Error;
use reshuffle::prelude::*;

#[derive(Clone)]
struct Visit {
    user: u32,
    country: String,
    clicks: f64,
    views: f64,
    spend: f64,
}

fn wavy(len: usize, phase: f64) -> Vec<f64> {
    (0..len).map(|i| 175.0 + 7.0 * (i as f64 * 1.7 + phase).sin()).collect()
}

#[test]
fn estimation() -> Result<(), Error> {
    let heights = wavy(400, 0.0);
    let boot: Replicates = Bootstrap::new(&heights).resamples(9_999).seed(7).run(Mean)?;
    let [estimate, error, bias] = [boot.estimate(), boot.standard_error(), boot.bias()];
    assert_eq!(estimate, Mean.estimate(&heights));
    assert!((error / (StdDev.estimate(&heights) / 20.0) - 1.0).abs() < 0.04 && bias.abs() < 0.02);
    assert_eq!(boot.values().len(), 9_999);
    let ci: Interval = boot.interval(0.95)?;
    assert!(
        ci.low() < estimate && estimate < ci.high() && ci.level() == 0.95 && !ci.contains(178.0)
    );
    for method in
        [Method::Percentile, Method::Basic, Method::Normal, Method::Bca, Method::ExpandedBca]
    {
        let narrow = boot.interval_with(0.90, method)?;
        assert!(ci.low() < narrow.low() && narrow.high() < ci.high());
    }
    let total = Bootstrap::new(&heights).run_fn(|x| x.iter().sum::<f64>())?;
    assert!((total.standard_error() / 400.0 / error - 1.0).abs() < 0.05);

    let all = (Median, Quantile(0.9), Variance, StdDev, CoefficientOfVariation, TrimmedMean(0.2));
    for boot in Bootstrap::new(&heights[..]).run(all)? {
        assert!(boot.interval(0.95)?.contains(boot.estimate()));
    }
    assert_eq!(Bootstrap::new(&[1u8, 2, 6]).run(Mean)?.estimate(), 3.0);
    assert_eq!(Bootstrap::new(&[true, false, true, true]).run(Mean)?.estimate(), 0.75);
    let pairs = [(1, 2.0f32), (2, 4.0), (3, 6.0)];
    assert!(Bootstrap::new(&pairs).drop_undefined().run(Correlation)?.dropped() > 0);

    let ab = TwoSample::new(&wavy(600, 1.0), &wavy(700, 2.0));
    let gap = Bootstrap::new(&ab).run(Difference(Quantile(0.99)))?;
    assert_eq!(gap.estimate(), Quantile(0.99).estimate(ab.a()) - Quantile(0.99).estimate(ab.b()));
    Ok(())
}

#[test]
fn testing() -> Result<(), Error> {
    let ab = TwoSample::new(&[5.1, 6.2, 7.3, 6.8], &[4.0, 3.1, 4.9]);
    let test: TestResult = HypothesisTest::new(&ab, Permutation)
        .alternative(Alternative::Greater)
        .resamples(9_999)
        .seed(7)
        .run(Difference(Mean))?;
    assert_eq!(
        (test.p_value(), test.is_exact(), test.monte_carlo_error()),
        (1.0 / 35.0, true, 0.0)
    );
    let closure = HypothesisTest::new(&ab, Permutation).run_fn(|d| d.a().iter().sum::<f64>())?;
    assert_eq!(closure.p_value(), 2.0 / 35.0);
    assert!(HypothesisTest::new(&ab, Permutation).exact().run(Difference(Mean))?.is_exact());
    let simulated = HypothesisTest::new(&ab, Permutation).monte_carlo().run(Difference(Mean))?;
    assert!((simulated.p_value() - 2.0 / 35.0).abs() < 5.0 * simulated.monte_carlo_error());
    let welch = HypothesisTest::new(&ab, Permutation).run(Studentized(Difference(Mean)))?;
    assert_eq!(welch.alternative(), Alternative::FartherFrom(0.0));

    let differences = vec![1.0, 2.0, 3.0];
    assert_eq!(HypothesisTest::new(&differences, SignFlip).run(Mean)?.p_value(), 0.25);
    let spins = Count::new(140, 250)?;
    assert_eq!(HypothesisTest::new(&spins, SuccessRate(0.5)).run(Successes)?.observed(), 140.0);
    let (a, b, c) = (vec![1.0, 2.0], vec![4.0, 5.0, 6.0], vec![9.0]);
    let anova = HypothesisTest::new(&Groups::new([&a, &b, &c]), Permutation).run(FStatistic)?;
    assert!((anova.observed() - 23.4).abs() < 1e-12);
    Ok(())
}

#[test]
fn records_and_dependence() -> Result<(), Error> {
    let visit = |(i, spend): (u32, f64)| Visit {
        user: i / 4,
        country: format!("c{}", i / 100),
        clicks: f64::from(i % 3),
        views: 4.0,
        spend,
    };
    let visits: Vec<Visit> = (0..).zip(wavy(300, 0.0)).map(visit).collect();
    let rate = Bootstrap::new(&visits)
        .cluster_by(|v| v.user)
        .run(from_means(|v: &Visit| [v.clicks, v.views], |[clicks, views]| clicks / views))?;
    assert!(rate.interval(0.95)?.contains(0.25));
    let spend = Bootstrap::new(&visits).stratify_by(|v| &v.country).seed(1).cluster_by(|v| v.user);
    assert!(spend.run(Of(Median, |v: &Visit| v.spend))?.interval(0.95)?.contains(175.0));

    let timings = wavy(500, 0.0);
    assert_eq!(Bootstrap::new(&timings).blocks(20).run(Mean)?.block_lengths(), [20]);
    assert_eq!(Bootstrap::new(&timings).auto_blocks().run(Median)?.block_lengths().len(), 1);
    let [mean, sd] = Bootstrap::new(&timings).run((Mean, StdDev))?;
    assert!(mean.estimate() > sd.estimate());
    Ok(())
}
