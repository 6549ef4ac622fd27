//! How precisely does a survey give the mean height of men, and how much heights vary?

mod common;

use std::path::PathBuf;

use common::{Sampling, table::Table};
use reshuffle::prelude::*;

/// Bootstraps the mean and the coefficient of variation of heights.
#[derive(clap::Parser)]
struct Args {
    /// CSV file with a column height_cm [default: US men, from NHANES 2017-2018]
    file: Option<PathBuf>,
    #[command(flatten)]
    sampling: Sampling,
}

fn main() -> std::process::ExitCode {
    common::run(heights)
}

fn heights(Args { file, sampling: Sampling { seed, resamples } }: Args) -> common::Result {
    let Table { numbers: [heights], dropped, .. } = match &file {
        Some(file) => Table::read(file, ["height_cm"], [])?,
        None => Table::parse(include_str!("data/nhanes_men.csv"), ["height_cm"], [])?,
    };
    let source = file.map_or("US men, NHANES 2017-2018".into(), |file| file.display().to_string());
    println!("{source}: {} heights; {dropped} missing values dropped.", heights.len());

    let bootstrap = Bootstrap::new(&heights).resamples(resamples).seed(seed);
    let [mean, variation] = bootstrap.run((Mean, CoefficientOfVariation))?;

    println!("\nMean height in cm");
    report(&mean, 4)?;
    let analytic = StdDev.estimate(&heights) / (heights.len() as f64).sqrt();
    println!("  SD / √n         {analytic:.4}, the standard error by formula");
    println!("\nCoefficient of variation");
    report(&variation, 6)?;
    println!("\nThis is sampling error alone. It says nothing of who was measured, or how.");

    #[cfg(feature = "plot")]
    for (name, replicates, title, label) in [
        ("heights_mean", &mean, "How precise is the mean height?", "Mean height (cm)"),
        ("heights_variation", &variation, "How much do heights vary?", "Coefficient of variation"),
    ] {
        let figure = reshuffle::Figure::bootstrap_with(replicates, replicates.interval(0.90)?);
        common::save(name, figure.title(title).x_label(label))?;
    }
    Ok(())
}

fn report(replicates: &Replicates, decimals: usize) -> common::Result {
    let default = replicates.interval(0.90)?;
    let percentile = replicates.interval_with(0.90, Method::Percentile)?;
    println!("  {replicates:.decimals$}");
    println!("  that method     {default:.decimals$}");
    println!("  percentile      {percentile:.decimals$}");
    Ok(())
}
