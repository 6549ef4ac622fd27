//! Coverage and error rates on simulated data whose truth is known.
//!
//! Each check raises a false alarm at most once in 1,000; see [`assert_rate`].

use std::f64::consts::{PI, SQRT_2};

use rand::RngExt;
use reshuffle::{Error, prelude::*};
use statrs::distribution::{ContinuousCDF, Normal};

use crate::decisions::support::*;

const SETS: u64 = 2_000;

macro_rules! boot {
    ($data:expr, $rng:expr) => {
        Bootstrap::new($data).resamples(999).seed($rng.random())
    };
}

/// A refusal counts as a miss. Prints the shares covered and refused, and the mean width.
#[track_caller]
fn assert_covers(
    name: &str,
    (truth, least): (f64, f64),
    run: impl Fn(&mut Stream) -> Result<Replicates, Error> + Sync,
) -> Result<f64, Error> {
    let ([covered, refused, _], sets) = study(name, SETS, |rng| {
        let interval = run(rng)?.interval(0.95);
        Ok(interval.map_or([0.0, 1.0, 0.0], |own| [own.contains(truth).into(), 0.0, width(own)]))
    })?;
    assert_rate(covered, [least, 0.99], sets);
    Ok(refused)
}

#[test]
fn auc_with_thirty_positives() -> Outcome {
    for (auc, negatives) in [(0.75, 30), (0.75, 170), (0.9, 30), (0.9, 170)] {
        let shift = SQRT_2 * Normal::standard().inverse_cdf(auc);
        assert_covers(&format!("AUC {auc}, {negatives} negatives"), (auc, 0.93), |rng| {
            let row = |i| (normal(rng) + shift * f64::from(i < 30), i < 30);
            let scored = Vec::from_iter((0..30 + negatives).map(row));
            boot!(&scored, rng).run(Auc)
        })?;
    }
    Ok(())
}

#[test]
fn auc_with_eight_positives() -> Outcome {
    assert_covers("AUC, 8 positives in 100", (Normal::standard().cdf(1.0 / SQRT_2), 0.93), |rng| {
        let scored = Vec::from_iter((0..100).map(|i| (normal(rng) + f64::from(i < 8), i < 8)));
        boot!(&scored, rng).run(Auc)
    })
    .map(drop)
}

#[test]
fn spearman_of_twenty_pairs() -> Outcome {
    for rho in [0.0, 0.5, 0.8f64] {
        let truth = 6.0 / PI * (rho / 2.0).asin();
        assert_covers(&format!("Spearman, correlation {rho}"), (truth, 0.93), |rng| {
            let xs = normals(20, rng);
            let pair = |x| (x, rho * x + (1.0 - rho * rho).sqrt() * normal(rng));
            let pairs = Vec::from_iter(xs.into_iter().map(pair));
            boot!(&pairs, rng).run(Spearman)
        })?;
    }
    Ok(())
}

#[test]
fn cohens_d() -> Outcome {
    for (d, sizes) in [(0.5, [10, 10]), (1.5, [15, 45])] {
        assert_covers(&format!("Cohen's d {d}, {sizes:?}"), (d, 0.93), |rng| {
            let a = Vec::from_iter((0..sizes[0]).map(|_| normal(rng) + d));
            let ab = TwoSample::new(&a, &normals(sizes[1], rng));
            boot!(&ab, rng).run(CohensD)
        })?;
    }
    Ok(())
}

/// Exponential rows, so that both samples have a standard deviation of 1.
#[test]
fn cohens_d_of_skewed_rows() -> Outcome {
    for (d, len) in [(0.5, 15), (1.5, 40)] {
        assert_covers(&format!("Cohen's d {d}, {len} skewed rows each"), (d, 0.93), |rng| {
            let row = |rng: &mut Stream| rng.sample::<f64, _>(rand_distr::Exp1);
            let sample = |shift| Vec::from_iter((0..len).map(|_| row(rng) + shift));
            let ab = TwoSample::from([d, 0.0].map(sample));
            boot!(&ab, rng).run(CohensD)
        })?;
    }
    Ok(())
}

type Row = (f64, f64, usize);

fn slope(boot: Bootstrap<[Row]>) -> Result<Replicates, Error> {
    Ok(boot.run(least_squares(|r: &Row| [r.0], |r: &Row| r.1))?.remove(1))
}

/// The predictor is lognormal, and the noise is in proportion to a power of it.
#[test]
fn slope_with_unequal_variances_and_high_leverage() -> Outcome {
    for power in [0.0, 0.5, 1.0] {
        assert_covers(&format!("slope, noise x^{power}"), (2.0, 0.93), |rng| {
            let xs = lognormals(30, rng).into_iter();
            let rows = Vec::from_iter(xs.map(|x| (x, 2.0 * x + x.powf(power) * normal(rng), 0)));
            slope(boot!(&rows, rng))
        })?;
    }
    Ok(())
}

#[test]
fn treatment_of_a_fifth_with_a_skewed_response() -> Outcome {
    assert_covers("30 of 150 lognormal rows treated", (1.0, 0.92), |rng| {
        let row = |i| (f64::from(i < 30), f64::from(i < 30) + normal(rng).exp(), 0);
        let rows = Vec::from_iter((0..150).map(row));
        slope(boot!(&rows, rng))
    })
    .map(drop)
}

#[test]
fn treatment_of_four_in_twelve_unequal_clusters() -> Outcome {
    let sizes = [5, 8, 10, 12, 15, 20, 25, 30, 40, 50, 70, 100];
    for (treated, spread) in [([0, 4, 7, 11], 1.0), ([0, 4, 7, 11], 2.0), ([0, 1, 2, 3], 2.0)] {
        let name = format!("clusters {treated:?} treated, with {spread} times the spread");
        let refused = assert_covers(&name, (1.0, 0.92), |rng| {
            let mut rows = Vec::new();
            for (cluster, size) in sizes.into_iter().enumerate() {
                let (x, shared) = (f64::from(treated.contains(&cluster)), 0.5 * normal(rng));
                let scale = spread * x + 1.0 - x;
                rows.extend((0..size).map(|_| (x, x + scale * (shared + normal(rng)), cluster)));
            }
            slope(boot!(&rows, rng).cluster_by(|r| r.2))
        })?;
        assert_eq!(refused, 0.0);
    }
    Ok(())
}

#[test]
fn welchs_f_holds_its_level_where_plain_f_does_not() -> Outcome {
    for design in [[(10, 4.0), (20, 2.0), (40, 1.0)], [(8, 3.0), (30, 1.0), (30, 1.0)]] {
        let ([welch, plain], sets) = study(&format!("Welch and F, {design:?}"), SETS, |rng| {
            let group = |(len, sd)| Vec::from_iter((0..len).map(|_| sd * normal(rng)));
            let groups = Groups::new(design.map(group));
            let test = HypothesisTest::new(&groups, Permutation).resamples(499).seed(rng.random());
            let tests = [test.run(Studentized(FStatistic))?, test.run(FStatistic)?];
            Ok(tests.map(|test| f64::from(test.p_value() <= 0.05)))
        })?;
        assert_rate(welch, [0.035, 0.065], sets);
        assert!(plain > 0.15);
    }
    Ok(())
}

/// At most 5% of all data sets may get an interval that misses. Prints the shares answered and
/// missed.
#[track_caller]
fn assert_seldom_misleads(
    name: &str,
    truth: f64,
    run: impl Fn(&mut Stream) -> Result<Replicates, Error> + Sync,
) -> Outcome {
    let ([_, missed], sets) = study(&format!("{name} of {truth:.3}"), SETS / 2, |rng| {
        let interval = run(rng)?.interval(0.95);
        Ok(interval.map_or([0.0; 2], |own| [1.0, f64::from(!own.contains(truth))]))
    })?;
    assert_rate(missed, [0.0, 0.05], sets);
    Ok(())
}

#[test]
fn kolmogorov_smirnov_distances() -> Outcome {
    for shift in [0.0, 0.25, 0.5, 1.5] {
        let truth = 2.0 * Normal::standard().cdf(shift / 2.0) - 1.0;
        assert_seldom_misleads("Kolmogorov-Smirnov", truth, |rng| {
            let a = Vec::from_iter((0..60).map(|_| normal(rng) + shift));
            let ab = TwoSample::new(&a, &normals(60, rng));
            boot!(&ab, rng).run(KolmogorovSmirnov)
        })?;
    }
    Ok(())
}

/// If the second half copies the first with chance v and is otherwise independent, V is v.
#[test]
fn cramers_distances() -> Outcome {
    for (kinds, v) in [2, 4].into_iter().flat_map(|k| [0.0, 0.1, 0.2, 0.5].map(|v| (k, v))) {
        assert_seldom_misleads(&format!("{kinds} by {kinds}, Cramér's V"), v, |rng| {
            let pair = |_| {
                let [x, y]: [u8; 2] = [(); 2].map(|()| rng.random_range(0..kinds));
                (x, if rng.random_bool(v) { x } else { y })
            };
            let pairs = Vec::from_iter((0..120).map(pair));
            boot!(&pairs, rng).run(CramersV)
        })?;
    }
    Ok(())
}
