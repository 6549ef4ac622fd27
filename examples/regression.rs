//! Engel's law: do richer households spend a smaller share of their income on food?

mod common;

use common::{Sampling, table::Table};
use reshuffle::prelude::*;

#[derive(Clone)]
struct Household {
    income: f64,
    food: f64,
}

/// Regresses spending on food on income, for Belgian households of 1857.
#[derive(clap::Parser)]
struct Args {
    #[command(flatten)]
    sampling: Sampling,
}

fn main() -> std::process::ExitCode {
    common::run(regression)
}

fn regression(Args { sampling: Sampling { seed, resamples } }: Args) -> common::Result {
    let Table { numbers: [income, food], .. } =
        Table::parse(include_str!("data/engel.csv"), ["income", "food"], [])?;
    let households =
        Vec::from_iter(income.iter().zip(&food).map(|(&income, &food)| Household { income, food }));
    println!("{} Belgian working-class households, from Engel (1857).", households.len());
    let bootstrap = Bootstrap::new(&households).resamples(resamples).seed(seed);

    // The intercept comes first, and then a slope for each predictor.
    let francs =
        bootstrap.run(least_squares(|h: &Household| [h.income], |h: &Household| h.food))?;
    println!("\nFrancs spent on food out of each extra franc of income:\n  {:.3}", francs[1]);
    println!("  Spending varies more among the rich, and one of them has great leverage.");

    let logs = least_squares(|h: &Household| [h.income.ln()], |h: &Household| h.food.ln());
    let elasticity = &bootstrap.run(logs)?[1];
    println!("\nPercent more spent on food for 1% more income:\n  {elasticity:.3}");
    let p = common::precisely(elasticity.p_value(1.0, Alternative::Less)?);
    println!("  Is it under 1, so that the share of food falls? p = {p}");

    #[cfg(feature = "plot")]
    {
        let figure = reshuffle::Figure::bootstrap(elasticity)
            .title("Spending on food grows more slowly than income")
            .x_label("Slope of log food on log income");
        common::save("regression", figure)?;
    }
    Ok(())
}
