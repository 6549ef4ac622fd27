//! Three groups of eight: do they differ, which pairs do, and was the study large enough?

mod common;

use common::Sampling;
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;
use reshuffle::prelude::*;

const NAMES: [&str; 3] = ["placebo", "low dose", "high dose"];
const TRUE_MEANS: [f64; 3] = [10.0, 11.0, 13.0];
const TRUE_SD: f64 = 2.0;

/// Tests three small simulated groups, together and in pairs, and finds the power of the design.
#[derive(clap::Parser)]
struct Args {
    #[command(flatten)]
    sampling: Sampling,
}

fn main() -> std::process::ExitCode {
    common::run(small_groups)
}

fn small_groups(Args { sampling: Sampling { seed, resamples } }: Args) -> common::Result {
    println!("Simulated data: true means {TRUE_MEANS:?}, standard deviation {TRUE_SD}.");
    let groups = simulate(8, &mut Stream::new(seed));
    for (name, group) in NAMES.iter().zip(groups.iter()) {
        println!("  {name:10} mean {:5.2} of {group:4.1?}", Mean.estimate(group));
    }

    let overall = HypothesisTest::new(&groups, Permutation)
        .resamples(resamples)
        .seed(seed)
        .run(FStatistic)?;
    println!("\nDo the groups differ at all? F statistic:\n  {overall}");

    let pairs = [(1, 0), (2, 0), (2, 1)];
    let mut tests = Vec::new();
    for (a, b) in pairs {
        let pair = TwoSample::new(&groups[a], &groups[b]);
        tests.push(HypothesisTest::new(&pair, Permutation).exact().run(Difference(Mean))?);
    }
    let adjusted = reshuffle::holm(&Vec::from_iter(tests.iter().map(TestResult::p_value)))?;
    println!("\n{:24}difference  exact p  Holm p", "Which pairs differ?");
    for (((a, b), test), adjusted) in pairs.into_iter().zip(&tests).zip(adjusted) {
        let pair = format!("{} - {}", NAMES[a], NAMES[b]);
        println!("  {pair:22}{:10.2}  {:7.4}  {adjusted:6.4}", test.observed(), test.p_value());
    }

    // The studies average out each test's Monte Carlo error, so few resamples will do.
    let study = |size: usize, rng: &mut Stream| {
        let groups = simulate(size, rng);
        let test = HypothesisTest::new(&groups, Permutation).monte_carlo().resamples(199);
        test.seed(rng.random()).run(FStatistic)
    };
    let power = Power::new(0.05).seed(seed);
    println!("\nHow often would the F test find these true differences?");
    println!("  With 8 a group: {:.3}", power.run(|rng| study(8, rng))?);
    println!("  For a power of 80%, take {} a group.", power.smallest_size(0.8, study)?);

    #[cfg(feature = "plot")]
    {
        let figure = reshuffle::Figure::test(&overall).x_label("F statistic");
        common::save("small_groups", figure.title("Do the groups differ? (simulated data)"))?;
    }
    Ok(())
}

/// Measurements to one decimal.
fn simulate(size: usize, rng: &mut impl Rng) -> Groups<f64> {
    let mut measure =
        |mean: f64| (10.0 * (mean + TRUE_SD * rng.sample::<f64, _>(StandardNormal))).round() / 10.0;
    Groups::new(TRUE_MEANS.map(|mean| Vec::from_iter((0..size).map(|_| measure(mean)))))
}
