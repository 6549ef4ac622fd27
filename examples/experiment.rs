//! An online experiment at full size: four metrics, a million users an arm.

mod common;

use std::io::{IsTerminal, stderr};
use std::ops::ControlFlow;
use std::time::Instant;

use common::Sampling;
use rand::RngExt;
use rand_distr::StandardNormal;
use reshuffle::Progress;
use reshuffle::prelude::*;

/// Users were randomized, so a row is a user: their page views are not independent of each other.
#[derive(Clone)]
struct User {
    revenue: f64,
    clicks: u32,
    views: u32,
    latency: f64,
}

/// Analyses a simulated experiment: conversion, revenue, clicks per view and p99 latency.
#[derive(clap::Parser)]
struct Args {
    /// Users in each arm
    #[arg(long, default_value_t = 1_000_000, value_parser = 1_000..=10_000_000)]
    users: i64,
    #[command(flatten)]
    sampling: Sampling,
}

fn main() -> std::process::ExitCode {
    common::run(experiment)
}

fn experiment(Args { users, sampling }: Args) -> common::Result {
    println!("Simulated data: {users} users an arm. In truth the treatment lifts conversion and");
    println!("revenue by 3% and latency by 1%, and leaves clicks per view alone.\n");
    let mut rng = Stream::new(sampling.seed);
    let mut arm =
        |conversion, latency| (0..users).map(|_| simulate(conversion, latency, &mut rng)).collect();
    let arms = TwoSample::from([arm(1.03, 1.01), arm(1.0, 1.0)]);

    let click_rate = from_means(|u: &User| [u.clicks, u.views], |[clicks, views]| clicks / views);
    let metrics = [
        analyse("conversion", Of(Mean, |u: &User| u.revenue > 0.0), &arms, sampling)?,
        analyse("revenue", Of(Mean, |u: &User| u.revenue), &arms, sampling)?,
        analyse("clicks per view", click_rate, &arms, sampling)?,
        analyse("p99 latency", Of(Quantile(0.99), |u: &User| u.latency), &arms, sampling)?,
    ];
    let adjusted = reshuffle::holm(&metrics.each_ref().map(|metric| metric.test.p_value()))?;

    println!("{:17}{:9}{:21}{:10}{:10}seconds", "metric", "lift", "95% interval", "p", "Holm p");
    for (Metric { name, lift, test, seconds }, adjusted) in metrics.iter().zip(adjusted) {
        let interval = lift.interval(0.95)?;
        let [lift, low, high] = [lift.estimate(), interval.low(), interval.high()]
            .map(|share| format!("{:+.2}%", 100.0 * share));
        let [p, adjusted] = [test.p_value(), adjusted].map(common::precisely);
        println!(
            "{name:17}{lift:9}{:21}{p:10}{adjusted:10}{seconds:.2}",
            format!("{low} to {high}")
        );
    }

    #[cfg(feature = "plot")]
    {
        let figure = reshuffle::Figure::intervals(metrics.iter().map(|own| (own.name, &own.lift)))
            .title("Lift in each metric (simulated data)")
            .x_label("Treatment / control - 1");
        common::save("experiment", figure)?;
    }
    Ok(())
}

struct Metric {
    name: &'static str,
    lift: Replicates,
    test: TestResult,
    seconds: f64,
}

fn analyse(
    name: &'static str,
    metric: impl Estimator<[User], Output = f64> + Copy,
    arms: &TwoSample<User>,
    Sampling { seed, resamples }: Sampling,
) -> common::Result<Metric> {
    let start = Instant::now();
    let bootstrap = Bootstrap::new(arms).resamples(resamples).seed(seed);
    let lift =
        bootstrap.on_progress(|progress| show(name, "interval", progress)).run(Lift(metric))?;
    let test = HypothesisTest::new(arms, Permutation).resamples(resamples).seed(seed);
    let test = test.on_progress(|progress| show(name, "test", progress)).run(Difference(metric))?;
    Ok(Metric { name, lift, test, seconds: start.elapsed().as_secs_f64() })
}

/// Draws a bar on a terminal, and wipes it at the end. Returning `Break` would cancel the run.
fn show(metric: &str, stage: &str, Progress { done, total, .. }: Progress) -> ControlFlow<()> {
    if stderr().is_terminal() {
        let bar = format!("[{:30}] {metric}: {stage}", "#".repeat(30 * done / total));
        eprint!("{:60}\r", if done < total { &bar } else { "" });
    }
    ControlFlow::Continue(())
}

fn simulate(conversion_factor: f64, latency_factor: f64, rng: &mut Stream) -> User {
    let mut log_normal =
        |median: f64, spread: f64| median * (spread * rng.sample::<f64, _>(StandardNormal)).exp();
    let (basket, latency) = (log_normal(30.0, 0.8), log_normal(120.0 * latency_factor, 0.5));
    let (views, keenness) = (log_normal(4.0, 0.7).ceil() as u32, log_normal(0.08, 0.6).min(1.0));
    let clicks = (0..views).map(|_| u32::from(rng.random_bool(keenness))).sum();
    let revenue = if rng.random_bool(0.03 * conversion_factor) { basket } else { 0.0 };
    User { revenue, clicks, views, latency }
}
