//! Single samples on which the default interval must be wide enough, in range, or refused.

use reshuffle::Error;
use reshuffle::prelude::*;

use crate::common::*;
use crate::rules::assert_fails;

type Pair = (f64, f64);

fn entropy(labels: &[usize]) -> f64 {
    let mut shares = [0.0f64; 30];
    labels.iter().for_each(|&label| shares[label] += 1.0 / labels.len() as f64);
    -shares.iter().filter(|&&share| share > 0.0).map(|share| share * share.ln()).sum::<f64>()
}

#[test]
fn a_statistic_that_resampling_biases_gets_no_narrow_interval() -> Outcome {
    for (counts, repeats) in [(&[1, 2, 3, 4, 5, 6][..], 5), (&[2, 3, 7], 7)] {
        let tally = counts.repeat(repeats).into_iter().enumerate();
        let labels: Vec<usize> = tally.flat_map(|(label, count)| vec![label; count]).collect();
        let boot = Bootstrap::new(&labels).run_fn(entropy)?;
        match boot.interval(0.95) {
            // Miller and Madow's correction is the least by which the truth is expected to be higher.
            Ok(interval) => {
                let bias = (counts.len() * repeats - 1) as f64 / 2.0 / labels.len() as f64;
                assert!(interval.contains(boot.estimate() + bias), "{boot}");
            }
            refusal => assert_fails!(refusal, EstimateOutsideReplicates { .. }),
        }
    }
    Ok(())
}

#[test]
fn a_closure_for_an_extreme_quantile_is_caught_by_its_replicates() -> Outcome {
    for (rows, share) in [(50, 0.99), (120, 0.005)] {
        let x = normal(rows, 3);
        let boot = Bootstrap::new(&x).resamples(999).run_fn(|x| Quantile(share).estimate(x))?;
        assert_fails!(boot.interval(0.95), DecidedByExtremes { .. });
    }
    Ok(())
}

#[test]
fn a_rise_from_a_negative_baseline_is_a_positive_lift() -> Outcome {
    let a = [-5.0, -4.0, -6.0, -5.5, -4.5, -5.0];
    for (gap, lift) in [(5.0, 0.5), (15.0, 0.75)] {
        let ab = TwoSample::new(&a, &a.map(|x| x - gap));
        for boot in Bootstrap::new(&ab).run((Lift(Mean), Lift(TrimmedMean(0.2))))? {
            assert_close(boot.estimate(), lift, 1e-12);
            assert!(boot.interval(0.95)?.low() > 0.0 && boot.interval(0.95)?.contains(lift));
        }
        let test = HypothesisTest::new(&ab, Permutation).alternative(Alternative::Greater);
        assert_eq!(test.run(Lift(Mean))?.p_value(), 1.0 / 924.0);
    }
    Ok(())
}

#[test]
fn a_function_of_means_that_may_divide_by_zero_is_refused() -> Outcome {
    let cost = [90.0, 110.0, 100.0, 95.0, 105.0, 120.0, 80.0, 100.0];
    // Its t is 0.22, so Fieller's set is unbounded.
    let gain = [1.01, -0.79, 0.51, -1.19, 0.91, -0.39, 1.11, -0.59];
    type Formula = fn([f64; 2]) -> f64;
    let formulas: [(f64, Formula); 2] =
        [(0.0, |[cost, gain]| cost / gain), (7.0, |[cost, gain]| 3.0 + cost / (7.0 - gain))];
    for (pole, formula) in formulas {
        let ratio = from_means(|row: &Pair| [row.0, row.1], formula);
        let interval = |shift: f64| -> Result<_, Error> {
            let rows: Vec<Pair> = cost.into_iter().zip(gain.map(|x| x + pole + shift)).collect();
            let boot = Bootstrap::new(&rows).drop_undefined();
            Ok([boot.run(ratio)?, boot.run(Studentized(ratio))?].map(|boot| boot.interval(0.95)))
        };
        assert_eq!(interval(0.0)?, [const { Err(Error::DenominatorNearZero) }; 2]);
        assert!(interval(4.0)?.iter().all(Result::is_ok));
    }
    Ok(())
}

#[test]
fn a_subgroup_with_no_variation_still_adds_uncertainty() -> Outcome {
    type Case = (bool, bool);
    let balanced = from_means(
        |&(positive, right): &Case| [positive && right, positive, !positive && right, !positive],
        |[found, positives, cleared, negatives]| (found / positives + cleared / negatives) / 2.0,
    );
    // Jeffreys' priors give low ends of 0.84 and 0.76. Taking the subgroup for certain gives 0.95.
    for (positives, errors, limit) in [(8, 5, 0.9), (5, 4, 0.87)] {
        let case = |i| (i < positives, !(positives..positives + errors).contains(&i));
        let rows: Vec<Case> = (0..positives + 100).map(case).collect();
        let boot = Bootstrap::new(&rows).stratify_by(|row| row.0).run(balanced)?;
        assert!(boot.interval(0.95)?.low() < limit, "{boot}");
    }
    Ok(())
}

#[test]
fn a_few_pairs_that_lean_one_way_do_not_exclude_zero() -> Outcome {
    // The exact two-sided p-values are 0.25 and 0.125.
    for (pairs, wins) in [(100, 3), (400, 4)] {
        let rows: Vec<_> = (0..pairs).map(|i| (i < 80, i < 80 - wins)).collect();
        let boot = Bootstrap::new(&rows).run(Difference(Mean))?;
        assert!(boot.interval(0.95)?.contains(0.0), "{boot}");
    }
    Ok(())
}

#[test]
fn an_interval_stays_within_what_its_type_or_statistic_allows() -> Outcome {
    let scores = [99u32, 98, 97, 99, 100, 96, 98, 40];
    assert_eq!(Bootstrap::new(&scores).run(Studentized(Mean))?.interval(0.95)?.low(), 0.0);
    let bytes = [3u8, 1, 2, 4, 2, 3, 1, 120];
    assert_eq!(Bootstrap::new(&bytes).run(Studentized(Mean))?.interval(0.95)?.high(), 255.0);
    assert!(Bootstrap::new(&scores).run(StdDev)?.interval(0.99)?.low() >= 0.0);
    let pairs: Vec<Pair> = normal(8, 1).into_iter().zip(normal(8, 2)).collect();
    let [low, high] = ends(Bootstrap::new(&pairs).run(Correlation)?.interval(0.999)?);
    assert!(-1.0 <= low && high <= 1.0);
    Ok(())
}

/// A standard deviation of 9,999 replicates is known to 0.7%, so 3.5% is a false alarm once in 1e6.
#[test]
fn the_standard_error_of_few_units_is_that_of_survey_software() -> Outcome {
    let rows: Vec<u32> = (0..100).collect();
    // Each of 50 strata has a variance of 1/2, 2 rows and a weight of 1/50.
    let strata = Bootstrap::new(&rows).stratify_by(|row| row / 2).run(Mean)?;
    assert_close(strata.standard_error(), (0.25f64 / 50.0).sqrt(), 0.035);
    // The means of 5 clusters lie 20 apart, so their variance is 1,000.
    let clusters = Bootstrap::new(&rows).cluster_by(|row| row / 20).run(Mean)?;
    assert_close(clusters.standard_error(), 200f64.sqrt(), 0.035);
    Ok(())
}

#[test]
fn a_clustered_quantile_counts_the_clusters_that_reach_its_tail() -> Outcome {
    let rows: Vec<u32> = (0..3000).collect();
    let interval = |key: fn(&u32) -> u32| {
        Bootstrap::new(&rows).cluster_by(key).resamples(199).run(Quantile(0.95))?.interval(0.95)
    };
    assert!(interval(|row| row % 60)?.contains(0.95 * 2999.0));
    // Here the 150 rows beyond it lie in 3 of the 60 clusters.
    assert_fails!(interval(|row| row / 50), QuantileTooExtreme { units: 60, .. });
    Ok(())
}
