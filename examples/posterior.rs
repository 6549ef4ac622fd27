//! A rate of 0.25 observed over 0 to 49 trials: the posterior narrows around it.

mod common;

use reshuffle::prelude::*;

const BAR_WIDTH: u32 = 40;

/// Shows the posterior of a rate narrowing as trials accumulate.
#[derive(clap::Parser)]
struct Args {}

fn main() -> std::process::ExitCode {
    common::run(posterior)
}

fn posterior(_: Args) -> common::Result {
    println!("One trial in four succeeds. What should we believe, from a uniform prior?\n");
    println!("{:>8}  {:>5}  {:14}  0{:>39}", "data", "mode", "95% interval", 1);
    let mut steps = Vec::new();
    for trials in [0, 4, 8, 12, 16, 24, 32, 40, 49] {
        let data = Count::new(trials / 4, trials)?;
        let posterior = BetaBinomial::uniform().update(data);
        let mode = posterior.mode().map_or("none".to_owned(), |mode| format!("{mode:.3}"));
        let interval = posterior.credible_interval(0.95)?;
        let (low, high) = (interval.low(), interval.high());
        println!("{:>8}  {mode:>5}  {low:.3} to {high:.3}  {}", data.to_string(), bar(interval));
        steps.push(posterior);
    }
    let last = steps[steps.len() - 1];
    println!("\n{last:.6}");
    if let Some(mode) = last.mode() {
        println!("The most likely rate is {mode:.6}.");
    }

    #[cfg(feature = "plot")]
    {
        let figure = reshuffle::Figure::posterior(steps).true_value(0.25);
        common::save("posterior", figure.title("Belief narrows over 49 trials"))?;
    }
    Ok(())
}

/// The interval on a scale from 0 to 1.
fn bar(interval: Interval) -> String {
    (0..BAR_WIDTH)
        .map(|cell| (f64::from(cell) + 0.5) / f64::from(BAR_WIDTH))
        .map(|rate| if interval.contains(rate) { '#' } else { '.' })
        .collect()
}
