//! How time and peak memory grow with the rows, and what BCa adds to a percentile interval.

use std::time::Instant;

use rand::RngExt;
use reshuffle::prelude::*;

fn data(rows: usize) -> Vec<f64> {
    let mut rng = Stream::new(1);
    (0..rows).map(|_| rng.sample(rand_distr::StandardNormal)).collect()
}

/// The best of several calls, in milliseconds.
fn best<R>(calls: usize, call: impl Fn() -> R) -> f64 {
    let time = |_| {
        let start = Instant::now();
        std::hint::black_box(call());
        start.elapsed().as_secs_f64() * 1e3
    };
    (0..calls).map(time).fold(f64::INFINITY, f64::min)
}

/// The most memory that this process has held so far, as Linux reports it.
fn peak_memory() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown").trim().into()
}

fn bca_beside_percentile(name: &str, estimator: impl Estimator<[f64], Output = f64> + Copy) {
    for rows in [30, 1_000, 100_000] {
        let x = data(rows);
        let [percentile, bca] = [Method::Percentile, Method::ExpandedBca].map(|method| {
            best(if rows > 1_000 { 3 } else { 200 }, || {
                Bootstrap::new(&x).run(estimator)?.interval_with(0.95, method)
            })
        });
        println!(
            "{name} of {rows}: expanded BCa takes {:.3} times as long as percentile",
            bca / percentile
        );
    }
}

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().unwrap();
    for rows in [1_000_000, 10_000_000] {
        let x = data(rows);
        let time = best(3, || Bootstrap::new(&x).resamples(199).run(Mean)?.interval(0.95));
        println!(
            "Mean of {rows}, 199 resamples: {time:.0} ms, peak {} with the data",
            peak_memory()
        );
    }
    for rows in [1_000_000, 10_000_000] {
        let x = data(rows);
        let ab = TwoSample::new(&x[..rows / 2], &x[rows / 2..]);
        let time =
            best(3, || HypothesisTest::new(&ab, Permutation).resamples(999).run(Difference(Mean)));
        println!("Permutation of {rows}, 999 resamples: {time:.0} ms");
    }
    bca_beside_percentile("Mean", Mean);
    bca_beside_percentile("Median", Median);
}
