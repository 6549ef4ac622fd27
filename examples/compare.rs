//! From your own CSV file to an estimate, an interval, a test and a figure.

mod common;

use std::collections::BTreeMap;
use std::path::PathBuf;

use common::Sampling;
use common::table::{Labels, Table};
use reshuffle::Error;
use reshuffle::prelude::*;

/// More than this suggests a column of identifiers or measurements.
const MOST_GROUPS: usize = 50;

/// Compares the mean of one column between the groups that another names. Rows must be independent.
#[derive(clap::Parser)]
struct Args {
    /// CSV file with a header row [default: heights of US men by age]
    #[arg(requires_all = ["value", "group"])]
    file: Option<PathBuf>,
    /// The column of numbers
    #[arg(long, value_name = "COLUMN", requires = "file")]
    value: Option<String>,
    /// The column that names each row's group
    #[arg(long, value_name = "COLUMN", requires = "file")]
    group: Option<String>,
    #[command(flatten)]
    sampling: Sampling,
}

fn main() -> std::process::ExitCode {
    common::run(compare)
}

fn compare(Args { file, value, group, sampling }: Args) -> common::Result {
    let value = value.as_deref().unwrap_or("height_cm");
    let group = group.as_deref().unwrap_or("age_group");
    let Table { numbers: [values], labels: [labels], dropped } = match file {
        Some(file) => Table::read(file, [value], [group])?,
        None => {
            println!("Usage: compare FILE --value COLUMN --group COLUMN");
            println!("No file was given, so these are US men, from NHANES 2017-2018.\n");
            Table::parse(include_str!("data/nhanes_men.csv"), [value], [group])?
        }
    };
    let names = labels.names();
    if names.len() > MOST_GROUPS {
        let count = names.len();
        return Err(
            format!("column {group} names {count} groups, and the limit is {MOST_GROUPS}").into()
        );
    }
    let (row_count, all_equal) = (values.len(), values.iter().all(|&value| value == values[0]));
    let mut groups = split(values, labels);

    println!("Mean {value} by {group}: {row_count} rows; {dropped} with a missing value dropped.");
    for (name, rows) in &groups {
        if let [only] = rows[..] {
            println!("  {name} (1 row): {only}");
            continue;
        }
        let mean =
            Bootstrap::new(rows).resamples(sampling.resamples).seed(sampling.seed).run(Mean)?;
        report(&format!("{name} ({} rows)", rows.len()), &mean);
        #[cfg(feature = "plot")]
        if groups.len() == 1 {
            let figure = reshuffle::Figure::bootstrap(&mean).x_label(format!("Mean {value}"));
            common::save("compare_estimate", figure.title(name))?;
        }
    }

    warn_of_misspelt(&groups);

    if groups.len() == 1 {
        println!("\nThere is only one group, so there is nothing to compare.");
    } else if all_equal {
        println!("\nAll values are equal, so there is nothing to test.");
    } else if groups.len() == 2 {
        let [(a, first), (b, second)] = [(); 2].map(|()| groups.pop_first().unwrap_or_default());
        if first.len().min(second.len()) < 2 {
            return Err("each of the two groups needs at least two rows to be compared".into());
        }
        let title = format!("Mean {value}, {a} minus {b}");
        two_groups(&title, &TwoSample::from([first, second]), sampling)?;
    } else if groups.len() == row_count {
        return Err(format!("column {group} puts every row in a group of its own").into());
    } else {
        let named = groups.len();
        groups.retain(|_, rows| rows.len() >= 2);
        if groups.len() < 2 {
            return Err("at least two groups need two rows each to be compared".into());
        } else if groups.len() < named {
            println!("\nA group of one row has no spread, so the test leaves it out.");
        }
        several_groups(&Groups::new(groups.into_values()), sampling)?;
    }
    Ok(())
}

/// Takes both columns by value, so that they are freed before the resampling starts.
fn split(values: Vec<f64>, labels: Labels) -> BTreeMap<String, Vec<f64>> {
    let names = labels.names();
    let mut groups = vec![Vec::new(); names.len()];
    labels.codes.iter().zip(values).for_each(|(&code, value)| groups[code as usize].push(value));
    names.into_iter().map(str::to_owned).zip(groups).collect()
}

/// A misspelt label makes a group of its own. It may also be meant, as in genotypes AA and Aa.
fn warn_of_misspelt(groups: &BTreeMap<String, Vec<f64>>) {
    let mut seen = BTreeMap::new();
    for (name, rows) in groups {
        let plain = name.to_lowercase().replace(|c: char| c.is_whitespace() || c.is_control(), "");
        if let Some(other) = seen.insert(plain.trim_end_matches('.').to_owned(), name) {
            eprintln!("warning: '{other}' and '{name}' count as different groups");
        } else if rows.len() == 1 && groups.values().any(|rows| rows.len() >= 5) {
            eprintln!("warning: only one row is in group '{name}'; check its spelling");
        }
    }
}

fn two_groups(
    title: &str,
    pair: &TwoSample<f64>,
    Sampling { seed, resamples }: Sampling,
) -> common::Result {
    let gap = Bootstrap::new(pair).resamples(resamples).seed(seed).run(Difference(Mean))?;
    // Studentizing keeps the test fair to the means when the groups differ in spread.
    let test = HypothesisTest::new(pair, Permutation).resamples(resamples).seed(seed);
    let test = test.run(Studentized(Difference(Mean)))?;
    println!("\n{title}:");
    report("difference", &gap);
    println!("  Welch's t: {test}");

    #[cfg(feature = "plot")]
    {
        use reshuffle::Figure;
        common::save(
            "compare_estimate",
            Figure::bootstrap(&gap).title(title).x_label("Difference"),
        )?;
        common::save("compare_test", Figure::test(&test).title(title).x_label("Welch's t"))?;
    }
    Ok(())
}

fn several_groups(groups: &Groups<f64>, Sampling { seed, resamples }: Sampling) -> common::Result {
    // Plain F would take unequal spreads for unequal means.
    let test = HypothesisTest::new(groups, Permutation).resamples(resamples).seed(seed);
    let test = test.run(Studentized(FStatistic))?;
    println!("\nDo the means differ?");
    println!("  Welch's F: {test}");

    #[cfg(feature = "plot")]
    {
        let figure = reshuffle::Figure::test(&test).title("Do the means differ?");
        common::save("compare_test", figure.x_label("Welch's F"))?;
    }
    Ok(())
}

/// The library's reasons for refusing an interval are for programmers. These two are common.
fn report(name: &str, replicates: &Replicates) {
    let reason = match replicates.interval(0.95) {
        Err(Error::TooFewUnits { .. }) => "a group has too few rows",
        Err(Error::NoVariation { .. } | Error::ConstantSample { .. }) => "a group is constant",
        _ => return println!("  {name}: {replicates}"),
    };
    println!(
        "  {name}: {}; no interval, because {reason}",
        common::precisely(replicates.estimate())
    );
}
