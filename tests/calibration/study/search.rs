//! Populations, designs and closures to which the default interval was not tuned.

use rand::RngExt;
use rand_distr::{Gamma, Poisson, StudentT};
use reshuffle::prelude::*;

use super::designs::{self, Design, bootstrap, one_sample};
use super::hard::{Clustered, value};
use super::population::{EXPONENTIAL, LOGNORMAL, NORMAL, Population, autoregressive, normal};
use super::trials::Rng;

/// A population of which only the mean and the variance are asked.
const fn population(
    name: &'static str,
    [mean, variance]: [f64; 2],
    draw: fn(&mut Rng) -> f64,
) -> Population {
    Population { name, mean, median: f64::NAN, variance, draw }
}

const GAMMA: Population =
    population("gamma(0.2)", [0.2, 0.2], |rng| rng.sample(Gamma::new(0.2, 1.0).unwrap()));
const PARETO: Population =
    population("Pareto(3)", [1.5, 0.75], |rng| (1.0 - rng.random::<f64>()).powf(-1.0 / 3.0));
const STUDENT: Population =
    population("t(5)", [0.0, 5.0 / 3.0], |rng| rng.sample(StudentT::new(5.0).unwrap()));
const COUNTS: Population =
    population("Poisson(0.5)", [0.5, 0.5], |rng| rng.sample(Poisson::new(0.5).unwrap()));
const STALLS: Population = population("2% stalled", [1.0, 50.0], |rng| {
    normal(rng) + 50.0 * f64::from(rng.random_bool(0.02))
});

pub fn populations() -> Vec<Design> {
    let each = [GAMMA, PARETO, STUDENT, COUNTS, STALLS].into_iter().flat_map(|population| {
        [30, 200].into_iter().flat_map(move |rows| {
            [designs::mean(population, rows), designs::std_dev(population, rows)]
        })
    });
    each.collect()
}

pub fn closures() -> Vec<Design> {
    let (e, third) = (std::f64::consts::E, |x: &[f64]| {
        let (mean, sd) = (Mean.estimate(x), StdDev.estimate(x));
        x.iter().map(|x| ((x - mean) / sd).powi(3)).sum::<f64>() / x.len() as f64
    });
    let gini = |x: &[f64]| {
        let mut sorted = x.to_vec();
        sorted.sort_by(f64::total_cmp);
        let n = x.len() as f64;
        let weighted: f64 =
            (1..).zip(&sorted).map(|(rank, x)| (2.0 * f64::from(rank) - n - 1.0) * x).sum();
        weighted / n / sorted.iter().sum::<f64>()
    };
    let tail = |share: f64, rows| {
        let closure = move |x: &[f64]| Quantile(share).estimate(x);
        one_sample(
            &format!("Closure for p{}", 100.0 * share),
            closure,
            -(1.0 - share).ln(),
            EXPONENTIAL,
            rows,
        )
    };
    vec![
        one_sample(
            "Closure for the variance",
            |x: &[f64]| Variance.estimate(x),
            LOGNORMAL.variance,
            LOGNORMAL,
            30,
        ),
        one_sample(
            "Closure for the CV",
            |x: &[f64]| CoefficientOfVariation.estimate(x),
            (e - 1.0).sqrt(),
            LOGNORMAL,
            30,
        ),
        one_sample("Closure for the skewness", third, 2.0, EXPONENTIAL, 50),
        one_sample("Closure for Gini's index", gini, 0.520_499_877_813_046_5, LOGNORMAL, 30),
        one_sample("Closure for the median", |x: &[f64]| Median.estimate(x), 1.0, LOGNORMAL, 30),
        tail(0.9, 15),
        tail(0.95, 50),
        tail(0.99, 150),
        tail(0.99, 300),
        entropy(),
        calibration_error(),
    ]
}

/// 100 draws from 30 labels, whose shares fall as 1 / k.
pub fn entropy() -> Design {
    let of_weights = |weights: &[f64]| {
        let total: f64 = weights.iter().sum();
        -weights.iter().filter(|&&w| w > 0.0).map(|w| w / total * (w / total).ln()).sum::<f64>()
    };
    let weights: Vec<f64> = (1..=30).map(|k| 1.0 / f64::from(k)).collect();
    let law = rand_distr::weighted::WeightedIndex::new(&weights).unwrap();
    Design::new("Closure for the entropy of 100 labels", of_weights(&weights), move |rng, s| {
        bootstrap!(Vec::from_iter((0..100).map(|_| rng.sample(&law))), s).run_fn(
            |labels: &[usize]| {
                let mut counts = [0.0; 30];
                labels.iter().for_each(|&label| counts[label] += 1.0);
                of_weights(&counts)
            },
        )
    })
}

/// A model whose ten stated probabilities are each 0.02 too high.
pub fn calibration_error() -> Design {
    Design::new("Closure for the calibration error of 200 forecasts", 0.02, |rng, s| {
        let stated = |bin: usize| 0.05 + bin as f64 / 10.0;
        let bins: Vec<usize> = (0..200).map(|_| rng.random_range(0..10)).collect();
        let rows: Vec<_> =
            bins.into_iter().map(|bin| (bin, rng.random_bool(stated(bin) - 0.02))).collect();
        bootstrap!(rows, s).run_fn(|rows: &[(usize, bool)]| {
            let mut gaps = [0.0; 10];
            rows.iter().for_each(|&(bin, happened)| gaps[bin] += f64::from(happened) - stated(bin));
            gaps.iter().map(|gap| gap.abs()).sum::<f64>() / rows.len() as f64
        })
    })
}

/// Rows of users with lognormal levels, whose keys are `keys`. The mean is that of the lognormal.
fn users(rng: &mut Rng, levels: &[f64], keys: std::ops::Range<usize>) -> Vec<Clustered> {
    let keys: Vec<usize> = keys.flat_map(|key| vec![key; rng.random_range(1..=4)]).collect();
    keys.into_iter().map(|key| (key, levels[key] + normal(rng))).collect()
}

/// `shared` of 30 users a side are the same on both sides.
pub fn overlapping_clusters(shared: usize) -> Design {
    Design::new(
        format!("Mean difference, {shared} of 30 clusters on both sides"),
        0.0,
        move |rng, s| {
            let levels = LOGNORMAL.sample(rng, 60);
            let ab = TwoSample::new(
                &users(rng, &levels, 0..30),
                &users(rng, &levels, 30 - shared..60 - shared),
            );
            bootstrap!(ab, s).cluster_by(|row| row.0).run(Difference(Of(Mean, value)))
        },
    )
}

/// The mean of recalls of 0.85 on 8 rows and 0.95 on 100.
pub fn balanced_accuracy(by_closure: bool) -> Design {
    let name = format!(
        "{} of 8 and 100 cases",
        if by_closure { "Closure for balanced accuracy" } else { "Balanced accuracy" }
    );
    Design::new(name, 0.9, move |rng, s| {
        let rows: Vec<_> =
            (0..108).map(|i| (i < 8, rng.random_bool(if i < 8 { 0.85 } else { 0.95 }))).collect();
        let balanced = from_means(
            |&(positive, right): &(bool, bool)| {
                [positive && right, positive, !positive && right, !positive]
            },
            |[found, positives, cleared, negatives]| {
                (found / positives + cleared / negatives) / 2.0
            },
        );
        let boot = bootstrap!(rows, s).stratify_by(|row| row.0);
        if by_closure { boot.run_fn(|rows| balanced.estimate(rows)) } else { boot.run(balanced) }
    })
}

/// Two models that disagree on 3% of 100 cases one way, and 1% the other.
pub fn paired_accuracy() -> Design {
    Design::new("Difference of paired accuracies, 4 of 100 expected to differ", 0.02, |rng, s| {
        let pair = |_| match rng.random_range(0..100) {
            0..3 => (true, false),
            3 => (false, true),
            other => (other < 80, other < 80),
        };
        bootstrap!(Vec::from_iter((0..100).map(pair)), s).run(Difference(Mean))
    })
}

fn series(
    name: &str,
    truth: f64,
    statistic: impl Estimator<[f64], Output = f64> + Copy + 'static,
    draw: fn(&mut Rng) -> Vec<f64>,
) -> Design {
    Design::new(format!("{name}, automatic blocks"), truth, move |rng, s| {
        bootstrap!(draw(rng), s).auto_blocks().run(statistic)
    })
}

pub fn volatile_series() -> Design {
    series("SD of 2,000 GARCH(0.05, 0.1, 0.85) values", 1.0, StdDev, |rng| {
        let next = |(variance, last): &mut (f64, f64), _| {
            *variance = 0.05 + 0.1 * *last * *last + 0.85 * *variance;
            *last = variance.sqrt() * normal(rng);
            Some(*last)
        };
        (0..2200).scan((1.0, 0.0), next).skip(200).collect()
    })
}

pub fn spiky_series() -> Design {
    series("Median of 2,000 AR(0.8) timings with spikes", 50.0, Median, |rng| {
        let calm = autoregressive(rng, 2000, 0.8);
        calm.iter().map(|x| (50.0 + x) * if rng.random_bool(0.002) { 100.0 } else { 1.0 }).collect()
    })
}

pub fn clustered_tail(users: usize) -> Design {
    let truth = 1.644_853_627 * 1.09f64.sqrt();
    Design::new(format!("p95 over {users} clusters of 50"), truth, move |rng, s| {
        let levels = NORMAL.sample(rng, users);
        let rows: Vec<_> =
            (0..50 * users).map(|i| (i % users, 0.3 * levels[i % users] + normal(rng))).collect();
        bootstrap!(rows, s).cluster_by(|row| row.0).run(Of(Quantile(0.95), value))
    })
}

pub fn other_designs() -> Vec<Design> {
    let of_users =
        Design::new("Mean over 15 clusters with lognormal levels", LOGNORMAL.mean, |rng, s| {
            let levels = LOGNORMAL.sample(rng, 15);
            bootstrap!(users(rng, &levels, 0..15), s).cluster_by(|row| row.0).run(Of(Mean, value))
        });
    let ratio = |name, truth, statistic: Ratio<StdDev>| {
        Design::new(name, truth, move |rng, s| {
            bootstrap!(
                TwoSample::new(&EXPONENTIAL.sample(rng, 30), &EXPONENTIAL.sample(rng, 30)),
                s
            )
            .run(statistic)
        })
    };
    let closure = |x: &[f64]| Median.estimate(x);
    vec![
        designs::mean(NORMAL, 3),
        designs::mean_difference(NORMAL, 3),
        one_sample("Trimmed mean", TrimmedMean(0.2), 0.0, STUDENT, 10),
        ratio("Ratio of the SDs of 30 exponential values a side", 1.0, Ratio(StdDev)),
        of_users,
        overlapping_clusters(15),
        overlapping_clusters(30),
        balanced_accuracy(false),
        balanced_accuracy(true),
        paired_accuracy(),
        clustered_tail(12),
        clustered_tail(60),
        volatile_series(),
        spiky_series(),
        series("Median of 100 AR(0.8) values", 0.0, Median, |rng| autoregressive(rng, 100, 0.8)),
        series("Closure for the median of 100 AR(0.8) values", 0.0, closure, |rng| {
            autoregressive(rng, 100, 0.8)
        }),
        series("SD of 100 AR(0.8) values", 1.0 / 0.6, StdDev, |rng| autoregressive(rng, 100, 0.8)),
        series("Mean of 500 AR(0.98) values in as much noise", 0.0, Mean, |rng| {
            autoregressive(rng, 500, 0.98).iter().map(|x| x + 5.0 * normal(rng)).collect()
        }),
    ]
}
