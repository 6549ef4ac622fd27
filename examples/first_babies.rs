//! Are first pregnancies longer than others, and more variable?

mod common;

use std::path::{Path, PathBuf};

use common::{Sampling, table::Table};
use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};
use reshuffle::prelude::*;

/// Compares the lengths of first pregnancies with those of later ones.
#[derive(clap::Parser)]
struct Args {
    /// CSV file with columns birth_order and pregnancy_weeks [default: simulated data]
    file: Option<PathBuf>,
    #[command(flatten)]
    sampling: Sampling,
}

fn main() -> std::process::ExitCode {
    common::run(first_babies)
}

fn first_babies(Args { file, sampling: Sampling { seed, resamples } }: Args) -> common::Result {
    let weeks = match &file {
        Some(file) => read(file)?,
        None => simulate(seed),
    };
    for (name, sample) in [("first", weeks.a()), ("others", weeks.b())] {
        let [mean, sd] = (Mean, StdDev).estimate(sample);
        println!("  {name:7}{} pregnancies, mean {mean:.3} weeks, SD {sd:.3}", sample.len());
    }

    let gaps = (Difference(Mean), Difference(StdDev));
    let greater = || HypothesisTest::new(&weeks, Permutation).alternative(Alternative::Greater);
    let [longer, more_variable] = greater().resamples(resamples).seed(seed).run(gaps)?;
    let [mean_gap, sd_gap] = Bootstrap::new(&weeks).resamples(resamples).seed(seed).run(gaps)?;

    println!("\nAre first pregnancies longer? Difference of means, in weeks:");
    println!("  {mean_gap}\n  {longer}");
    // Whole weeks allow an exact answer, although the arrangements are far too many to list.
    if let Ok(exact) = greater().exact().run(Difference(Mean)) {
        println!("  {exact}");
    }
    println!("\nAre they more variable? Difference of standard deviations, in weeks:");
    println!("  {sd_gap}\n  {more_variable}");

    #[cfg(feature = "plot")]
    for (name, test, question, statistic) in [
        ("first_babies_mean", &longer, "longer", "Mean"),
        ("first_babies_sd", &more_variable, "more variable", "SD"),
    ] {
        let note = if file.is_none() { " (simulated data)" } else { "" };
        let figure = reshuffle::Figure::test(test)
            .title(format!("Are first pregnancies {question}?{note}"))
            .x_label(format!("{statistic} of first pregnancies minus that of others (weeks)"));
        common::save(name, figure)?;
    }
    Ok(())
}

fn read(file: &Path) -> common::Result<TwoSample<f64>> {
    let Table { numbers: [order, weeks], dropped, .. } =
        Table::read(file, ["birth_order", "pregnancy_weeks"], [])?;
    let [firsts, others] = [true, false].map(|is_first| {
        let rows = order.iter().zip(&weeks).filter(|&(&order, _)| (order == 1.0) == is_first);
        Vec::from_iter(rows.map(|(_, &weeks)| weeks))
    });
    if firsts.len().min(others.len()) < 2 {
        let needs = "needs two rows with birth_order 1, and two with another";
        return Err(format!("{} {needs}", file.display()).into());
    }
    println!("{}: {dropped} rows with a missing value dropped.", file.display());
    Ok(TwoSample::new(&firsts, &others))
}

fn simulate(seed: u64) -> TwoSample<f64> {
    println!("Simulated data, matched to the summary of the CDC's NSFG survey of 2013-2015.");
    let mut rng = Stream::new(seed);
    let firsts = whole_weeks(3_067, 38.571, 2.729, &mut rng);
    TwoSample::new(&firsts, &whole_weeks(3_422, 38.369, 2.557, &mut rng))
}

/// One birth in eight is early, which gives a long left tail and an excess kurtosis near 9.5.
fn whole_weeks(count: usize, mean: f64, sd: f64, rng: &mut Stream) -> Vec<f64> {
    let draw = |_| {
        let early = 2.6 * (rng.sample::<f64, _>(Exp1) + rng.sample::<f64, _>(Exp1));
        1.6 * rng.sample::<f64, _>(StandardNormal)
            - if rng.random_bool(0.125) { early } else { 0.0 }
    };
    let shape: Vec<f64> = (0..count).map(draw).collect();
    let [centre, spread] = (Mean, StdDev).estimate(&shape[..]);
    // Rounding will add a variance of 1/12.
    let scale = (sd * sd - 1.0 / 12.0).sqrt() / spread;
    shape.iter().map(|x| (mean + scale * (x - centre)).round()).collect()
}
