//! Which arm of an experiment converts best? The Bayesian answer beside the frequentist one.

mod common;

use common::Sampling;
use reshuffle::prelude::*;

/// Compares the conversion rates of two or more arms. The first is the control.
#[derive(clap::Parser)]
struct Args {
    /// Each arm's counts, such as 120/2400 151/2380 [default: made-up counts]
    #[arg(value_name = "SUCCESSES/TRIALS", value_parser = count)]
    arms: Vec<Count>,
    #[command(flatten)]
    sampling: Sampling,
}

fn count(text: &str) -> Result<Count, String> {
    match text.split_once('/').map(|(successes, trials)| (successes.parse(), trials.parse())) {
        Some((Ok(successes), Ok(trials))) => {
            Count::new(successes, trials).map_err(|e| e.to_string())
        }
        _ => Err("write two whole numbers, such as 120/2400".into()),
    }
}

fn main() -> std::process::ExitCode {
    common::run(ab_test)
}

fn ab_test(Args { mut arms, sampling }: Args) -> common::Result {
    if arms.is_empty() {
        println!("Made-up counts. Give your own as: ab_test 120/2400 151/2380\n");
        arms = vec![Count::new(120, 2400)?, Count::new(151, 2380)?, Count::new(131, 2410)?];
    } else if arms.len() == 1 {
        return Err("give at least two arms, such as 120/2400 151/2380".into());
    }
    let posteriors: Vec<_> = arms.iter().map(|&arm| BetaBinomial::uniform().update(arm)).collect();
    let best = BetaBinomial::probability_best(&posteriors)?;
    for (number, (posterior, best)) in (1..).zip(posteriors.iter().zip(best)) {
        println!("Arm {number}: {posterior}; best with probability {best:.4}");
    }

    let control = &posteriors[0];
    for (number, (&counts, arm)) in (1..).zip(arms.iter().zip(&posteriors)).skip(1) {
        println!("\nArm {number} against arm 1\n  Bayesian, from uniform priors");
        println!("    probability of a higher rate  {:.4}", arm.probability_greater_than(control));
        println!("    expected loss if chosen       {:.2e}", arm.expected_loss(control));
        println!("    difference                    {}", arm.difference_interval(control, 0.95)?);
        println!("    lift                          {}", arm.lift_interval(control, 0.95)?);
        println!("  Frequentist");
        if let Err(cause) = frequentist(counts, arms[0], sampling) {
            println!("    left out: {cause}");
        }
    }
    if arms.len() > 2 {
        println!("\nEach p-value is for its pair alone; `reshuffle::holm` adjusts for several.");
    }

    #[cfg(feature = "plot")]
    {
        let names = (1..).zip(&arms).map(|(number, arm)| format!("arm {number}, {arm}"));
        let figure = reshuffle::Figure::arms(names.zip(posteriors)).x_label("Conversion rate");
        common::save("ab_test", figure.title("Which arm converts best?"))?;
    }
    Ok(())
}

fn frequentist(
    arm: Count,
    control: Count,
    Sampling { seed, resamples }: Sampling,
) -> common::Result {
    let converted = arm.versus(control);

    // This is Fisher's exact test. Past about 10^10 trials it is simulated.
    let test = HypothesisTest::new(&converted, Permutation).resamples(resamples).seed(seed);
    println!("    test                          {}", test.run(Difference(Mean))?);
    let boot = Bootstrap::new(&converted).resamples(resamples).seed(seed);
    println!("    difference                    {}", boot.run(Difference(Mean))?.interval(0.95)?);
    Ok(())
}
