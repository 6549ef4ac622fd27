//! Is a coin biased? A Belgian euro, spun on its edge 250 times, came up heads 140 times.

mod common;

use common::Sampling;
use reshuffle::prelude::*;

/// Tests a coin for bias, by simulation and exactly, and then asks what to believe about it.
#[derive(clap::Parser)]
struct Args {
    /// Spins that came up heads
    #[arg(default_value_t = 140, requires = "spins")]
    heads: u64,
    /// Spins in all
    #[arg(default_value_t = 250)]
    spins: u64,
    #[command(flatten)]
    sampling: Sampling,
}

fn main() -> std::process::ExitCode {
    common::run(euro)
}

fn euro(Args { heads, spins, sampling: Sampling { seed, resamples } }: Args) -> common::Result {
    let data = Count::new(heads, spins)?;
    let fair = || HypothesisTest::new(&data, SuccessRate(0.5)).resamples(resamples).seed(seed);
    let test = fair().run(Successes)?;
    let (centre, deviation) = mean_and_absolute_deviation(&test);
    println!("{data} spins came up heads. Could a fair coin do that?");
    println!("It averages {centre:.1} heads, with a mean absolute deviation of {deviation:.2}.\n");

    println!("{:20}{:20}exact p", "", "simulated p");
    for (name, tail) in [
        ("this many or more", Alternative::Greater),
        ("this many or fewer", Alternative::Less),
        ("two-sided", Alternative::TwoSided),
    ] {
        let simulated = fair().alternative(tail).monte_carlo().run(Successes)?;
        let exact = fair().alternative(tail).exact().run(Successes)?;
        let (p, error) = (simulated.p_value(), simulated.monte_carlo_error());
        println!("{name:20}{p:.4} ± {error:.4}     {}", common::precisely(exact.p_value()));
    }

    let posterior = BetaBinomial::uniform().update(data);
    println!("\nWhat is its rate of heads?\n  {posterior}");
    println!("  Heads are the likelier side with probability {:.4}.", posterior.sf(0.5));

    println!("\nBayes factor for a biased coin against a fair one (over 1 favours bias):");
    for (belief, prior) in [
        ("any rate is as likely, Beta(1, 1)", BetaBinomial::uniform()),
        ("it would be slight, Beta(55, 55)", BetaBinomial::new(55.0, 55.0)?),
    ] {
        println!("  {} if {belief}", common::precisely(prior.bayes_factor(data, 0.5)?));
    }

    #[cfg(feature = "plot")]
    {
        use reshuffle::Figure;
        let title = format!("Could a fair coin give {heads} heads in {spins} spins?");
        common::save("euro_test", Figure::test(&test).title(title).x_label("Heads"))?;
        let figure = Figure::posterior([BetaBinomial::uniform(), posterior]);
        common::save("euro_posterior", figure.title("The coin's rate of heads"))?;
    }
    Ok(())
}

/// Any summary of the null distribution can be read from a result.
fn mean_and_absolute_deviation(test: &TestResult) -> (f64, f64) {
    let probabilities = test.null_probabilities();
    let outcomes = || test.null_values().iter().zip(&probabilities);
    let mean: f64 = outcomes().map(|(value, p)| value * p).sum();
    (mean, outcomes().map(|(value, p)| (value - mean).abs() * p).sum())
}
