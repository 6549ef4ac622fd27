//! Your own estimator, test statistic and null model: one method each.

mod common;

use common::Sampling;
use rand::seq::SliceRandom;
use reshuffle::prelude::*;

/// Made-up response times of a server, in milliseconds, in the order measured.
const TIMES: [f64; 24] = [
    102.0, 98.0, 105.0, 97.0, 110.0, 108.0, 131.0, 142.0, 138.0, 151.0, 127.0, 119.0, 104.0, 99.0,
    96.0, 101.0, 107.0, 95.0, 124.0, 136.0, 129.0, 113.0, 100.0, 103.0,
];

/// An estimator works in the bootstrap and in tests.
struct GeometricMean;

impl Estimator<[f64]> for GeometricMean {
    type Output = f64;

    fn estimate(&self, times: &[f64]) -> f64 {
        (times.iter().map(|time| time.ln()).sum::<f64>() / times.len() as f64).exp()
    }
}

/// How often a series crosses a level. It estimates nothing, so it is only a test statistic, and
/// the compiler keeps it out of the bootstrap.
struct Crossings(f64);

impl TestStatistic<[f64]> for Crossings {
    type Output = f64;

    fn evaluate(&self, times: &[f64]) -> f64 {
        times.windows(2).filter(|pair| (pair[0] > self.0) != (pair[1] > self.0)).count() as f64
    }
}

/// The null hypothesis that every order of the values is as likely.
struct AnyOrder;

impl NullModel<[f64]> for AnyOrder {
    fn simulate(&self, observed: &[f64], rng: &mut Stream, out: &mut Vec<f64>) {
        out.copy_from_slice(observed);
        out.shuffle(rng);
    }
}

/// Runs a test and a bootstrap on a statistic, a null model and an estimator of its own.
#[derive(clap::Parser)]
struct Args {
    #[command(flatten)]
    sampling: Sampling,
}

fn main() -> std::process::ExitCode {
    common::run(custom_traits)
}

fn custom_traits(Args { sampling: Sampling { seed, resamples } }: Args) -> common::Result {
    println!("{} made-up response times, in the order measured.", TIMES.len());

    let streaks = HypothesisTest::new(&TIMES, AnyOrder)
        .alternative(Alternative::Less)
        .resamples(resamples)
        .seed(seed)
        .run(Crossings(Median.estimate(&TIMES[..])))?;
    println!("\nDo slow responses come in streaks? Crossings of the median:\n  {streaks}");

    // Blocks keep the streaks together.
    let typical =
        Bootstrap::new(&TIMES).blocks(4).resamples(resamples).seed(seed).run(GeometricMean)?;
    println!("\nWhat is a typical time? Geometric mean, in ms:\n  {typical:.1}");

    #[cfg(feature = "plot")]
    {
        let figure = reshuffle::Figure::test(&streaks).x_label("Crossings of the median");
        common::save(
            "custom_traits",
            figure.title("Do slow responses come in streaks? (made-up data)"),
        )?;
    }
    Ok(())
}
