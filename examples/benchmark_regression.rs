//! Did a change slow the code down? Timings drift, so neighbours must be resampled together.

mod common;

use common::Sampling;
use rand::RngExt;
use rand_distr::StandardNormal;
use reshuffle::prelude::*;

const RUNS: usize = 2_000;

/// Estimates the ratio of the medians of two simulated series of autocorrelated timings.
#[derive(clap::Parser)]
struct Args {
    #[command(flatten)]
    sampling: Sampling,
}

fn main() -> std::process::ExitCode {
    common::run(benchmark_regression)
}

fn benchmark_regression(Args { sampling: Sampling { seed, resamples } }: Args) -> common::Result {
    println!("Simulated data: {RUNS} timings before a change and after it, truly 3% slower.");
    let mut rng = Stream::new(seed);
    let (before, after) = (simulate(100.0, &mut rng), simulate(103.0, &mut rng));

    let timings = TwoSample::new(&after, &before);
    let bootstrap = || Bootstrap::new(&timings).resamples(resamples).seed(seed);
    let ratio = bootstrap().auto_blocks().run(Ratio(Median))?;
    let naive = bootstrap().run(Ratio(Median))?;

    println!("\nMedian after / median before:\n  {ratio:.4}");
    println!("Taking the timings for independent would claim too much:\n  {naive:.4}\n");
    match ratio.interval(0.95)? {
        interval if interval.contains(1.0) => println!("Verdict: no change can be shown."),
        interval if interval.low() > 1.0 => println!("Verdict: slower."),
        _ => println!("Verdict: faster."),
    }
    let within_budget = ratio.p_value(1.10, Alternative::Less)?;
    println!("Is any slowdown under 10%? p = {}", common::precisely(within_budget));

    #[cfg(feature = "plot")]
    {
        let figure = reshuffle::Figure::bootstrap(&ratio)
            .title("Did the change slow it down? (simulated data)")
            .x_label("Median after / median before");
        common::save("benchmark_regression", figure.true_value(1.03))?;
    }
    Ok(())
}

/// Each run keeps 80% of the last one's slowness, as on a machine that warms up and cools down.
fn simulate(median: f64, rng: &mut Stream) -> Vec<f64> {
    let mut slowness = 0.0;
    let next = |_| {
        slowness = 0.8 * slowness + 0.05 * rng.sample::<f64, _>(StandardNormal);
        median * f64::exp(slowness)
    };
    (0..RUNS).map(next).collect()
}
