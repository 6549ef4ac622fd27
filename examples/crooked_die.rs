//! Is a die crooked? It shows 63 threes in 300 rolls, where a fair one averages 50.

mod common;

use common::Sampling;
use reshuffle::prelude::*;

/// Tests 63 threes in 300 rolls, under three meanings of "at least as extreme".
#[derive(clap::Parser)]
struct Args {
    #[command(flatten)]
    sampling: Sampling,
}

fn main() -> std::process::ExitCode {
    common::run(crooked_die)
}

fn crooked_die(Args { sampling: Sampling { seed, resamples } }: Args) -> common::Result {
    let threes = Count::new(63, 300)?;
    let fair = |tail| HypothesisTest::new(&threes, SuccessRate(1.0 / 6.0)).alternative(tail);
    println!("{threes} rolls were threes. Could a fair die do that?\n");

    println!("{:32}{:20}exact p", "as extreme means", "simulated p");
    for (meaning, tail) in [
        ("63 or more", Alternative::Greater),
        ("13 or more away from 50", Alternative::FartherFrom(50.0)),
        ("the smaller tail, doubled", Alternative::TwoSided),
    ] {
        let simulated = fair(tail).monte_carlo().resamples(resamples).seed(seed).run(Successes)?;
        let exact = fair(tail).run(Successes)?;
        let (p, error) = (simulated.p_value(), simulated.monte_carlo_error());
        println!("{meaning:32}{p:.4} ± {error:.4}     {:.6}", exact.p_value());
    }
    println!("\nThe last two differ because the count is skewed. Choose before you see the data.");

    #[cfg(feature = "plot")]
    {
        let figure = reshuffle::Figure::test(&fair(Alternative::FartherFrom(50.0)).run(Successes)?);
        let title = "Could a fair die give 63 threes in 300 rolls?";
        common::save("crooked_die", figure.title(title).x_label("Threes"))?;
    }
    Ok(())
}
