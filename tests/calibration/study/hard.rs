//! Ordinary data that is hard for the bootstrap.

use rand::RngExt;
use reshuffle::prelude::*;

use super::designs::{Design, bootstrap, one_sample};
use super::population::{EXPONENTIAL, LOGNORMAL, Population, normal};

/// Rows that are 1 at this rate, and otherwise 0.
pub fn rare_events(rows: usize, rate: f64) -> Design {
    let name = format!("Rate, {} events expected in {rows} rows", rate * rows as f64);
    Design::new(name, rate, move |rng, s| {
        bootstrap!(Vec::from_iter((0..rows).map(|_| rng.random_bool(rate))), s).run(Mean)
    })
}

/// One row in 40 buys, for a lognormal amount.
pub const REVENUE: Population = Population {
    name: "mostly-zero revenue",
    mean: LOGNORMAL.mean / 40.0,
    median: 0.0,
    variance: (LOGNORMAL.variance + LOGNORMAL.mean * LOGNORMAL.mean * 39.0 / 40.0) / 40.0,
    draw: |rng| if rng.random_ratio(1, 40) { (LOGNORMAL.draw)(rng) } else { 0.0 },
};

/// A comparison of two samples of [`REVENUE`] that is 0 when they are alike.
pub fn revenue_comparison(
    name: &str,
    statistic: impl Estimator<TwoSample<f64>, Output = f64> + Copy + 'static,
    rows: usize,
) -> Design {
    let name = format!("{name} of mean revenue, {} buyers expected an arm", rows / 40);
    Design::new(name, 0.0, move |rng, s| {
        let ab = TwoSample::new(&REVENUE.sample(rng, rows), &REVENUE.sample(rng, rows));
        bootstrap!(ab, s).drop_undefined().run(statistic)
    })
}

fn exponential_quantile(probability: f64) -> f64 {
    -(1.0 - probability).ln()
}

pub fn p99(rows: usize) -> Design {
    one_sample("p99", Quantile(0.99), exponential_quantile(0.99), EXPONENTIAL, rows)
}

pub fn p99_by_closure(rows: usize) -> Design {
    let p99 = |x: &[f64]| Quantile(0.99).estimate(x);
    one_sample("Closure for p99", p99, exponential_quantile(0.99), EXPONENTIAL, rows)
}

/// Rounding down keeps order, so the median rounds down too.
pub fn tied_median(rows: usize) -> Design {
    let whole = |x: f64| (3.0 * x).floor();
    let name = format!("Median of {rows} small whole numbers");
    Design::new(name, whole(EXPONENTIAL.median), move |rng, s| {
        bootstrap!(Vec::from_iter(EXPONENTIAL.sample(rng, rows).into_iter().map(whole)), s)
            .run(Median)
    })
}

/// The logarithms correlate at 0.5.
pub fn lognormal_correlation(rows: usize) -> Design {
    let truth = 0.5f64.exp_m1() / 1f64.exp_m1();
    Design::new(format!("Correlation of {rows} lognormal pairs"), truth, move |rng, s| {
        let pair = |_| {
            let x = normal(rng);
            (x.exp(), (0.5 * x + 0.75f64.sqrt() * normal(rng)).exp())
        };
        bootstrap!(Vec::from_iter((0..rows).map(pair)), s).run(Correlation)
    })
}

pub type Clustered = (usize, f64);

pub fn value(row: &Clustered) -> f64 {
    row.1
}

/// Half of the variance is shared within a cluster, and the true mean is 0.
pub fn dominant_cluster(
    name: &str,
    statistic: impl Estimator<[Clustered], Output = f64> + Copy + 'static,
    clusters: usize,
) -> Design {
    let name = format!("{name} over {clusters} clusters, one with half the rows");
    Design::new(name, 0.0, move |rng, s| {
        let mut rows = Vec::new();
        for cluster in 0..clusters {
            let (size, shared) = (if cluster == 0 { 3 * (clusters - 1) } else { 3 }, normal(rng));
            rows.extend((0..size).map(|_| (cluster, shared + normal(rng))));
        }
        bootstrap!(rows, s).cluster_by(|row| row.0).run(statistic)
    })
}
