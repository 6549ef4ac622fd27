//! From an event log of any size to a lift in click rate, in one pass and constant memory.
//!
//! The scripts in `event_logs/` make the same summary with DuckDB and on Spark.

mod common;
#[path = "event_logs/input.rs"]
mod input;
#[path = "event_logs/simulated.rs"]
mod simulated;

use std::collections::BTreeMap;
use std::io::{BufWriter, IsTerminal, Write};
use std::path::PathBuf;

use common::{Result, Sampling};
use reshuffle::prelude::*;

/// The clicks and views of each arm. It is stored as one line of JSON.
type Summary = BTreeMap<String, Buckets<2>>;

/// Compares click rates between the arms of an experiment, with users as the units.
/// With no command, it runs on a simulated log.
#[derive(clap::Parser)]
struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Prints the summary of CSV logs with the columns user_id, arm, clicks and views
    Summarise {
        #[command(flatten)]
        inputs: Inputs,
        /// Decides which users share a bucket; use one for all parts of a log
        #[arg(long, default_value = "reshuffle")]
        salt: String,
    },
    /// Prints the summary of CSV totals with the columns arm, bucket, events, clicks and views
    Load {
        #[command(flatten)]
        inputs: Inputs,
        /// A name for the hash and salt that the query used
        #[arg(long)]
        salt: String,
    },
    /// Merges summaries into one, and prints it
    Merge(Inputs),
    /// Merges summaries, and compares each arm with the control
    Report {
        #[command(flatten)]
        inputs: Inputs,
        /// The arm that the others are compared with
        #[arg(long, value_name = "ARM", default_value = "control")]
        control: String,
        #[command(flatten)]
        sampling: Sampling,
    },
    /// Prints a simulated log as CSV
    Simulate {
        #[arg(long, default_value_t = 1_000_000)]
        rows: u64,
    },
}

#[derive(clap::Args)]
struct Inputs {
    /// Files to read [default: standard input]
    files: Vec<PathBuf>,
}

fn main() -> std::process::ExitCode {
    common::run(|Args { command }| match command {
        None => demonstrate(),
        Some(Command::Summarise { inputs, salt }) => print(&input::logs(&inputs.files, &salt)?),
        Some(Command::Load { inputs, salt }) => print(&input::totals(&inputs.files, &salt)?),
        Some(Command::Merge(inputs)) => print(&input::summaries(&inputs.files)?),
        Some(Command::Report { inputs, control, sampling }) => {
            report(&input::summaries(&inputs.files)?, &control, sampling)
        }
        Some(Command::Simulate { rows }) => simulate(rows),
    })
}

fn print(summary: &Summary) -> Result {
    Ok(writeln!(std::io::stdout(), "{}", serde_json::to_string(summary)?)?)
}

fn report(summary: &Summary, control: &str, Sampling { seed, resamples }: Sampling) -> Result {
    let Some(baseline) = summary.get(control) else {
        let arms = Vec::from_iter(summary.keys());
        return Err(format!("no arm is named {control}; pass one of {arms:?} to --control").into());
    };
    let rate = of_means(|[clicks, views]| clicks / views);
    for (arm, buckets) in summary {
        println!("{arm}: {buckets}");
        let boot = Bootstrap::new(buckets).resamples(resamples).seed(seed).run(rate);
        println!("  clicks per view: {}", boot.map_err(|cause| format!("arm {arm}: {cause}"))?);
    }
    for (arm, buckets) in summary.iter().filter(|(arm, _)| *arm != control) {
        let ab = buckets.versus(baseline);
        println!("\n{arm} against {control}:");
        let lift = Bootstrap::new(&ab).resamples(resamples).seed(seed).run(Lift(rate))?;
        println!("  lift: {lift}");
        let test = HypothesisTest::new(&ab, Permutation).resamples(resamples).seed(seed);
        println!("  difference: {}", test.run(Difference(rate))?);
    }
    Ok(())
}

fn simulate(rows: u64) -> Result {
    let mut out = BufWriter::new(std::io::stdout().lock());
    writeln!(out, "user_id,arm,clicks,views")?;
    for (_, event) in (0..rows).zip(simulated::events(rows.div_ceil(20))) {
        let simulated::Event { user, arm, clicks, views } = event;
        writeln!(out, "{user},{},{clicks},{views}", simulated::ARMS[arm])?;
    }
    Ok(out.flush()?)
}

fn demonstrate() -> Result {
    const STEPS: usize = 40;
    const ROWS_A_STEP: usize = 500_000;
    println!("A simulated log of a million users, whose true lift is {}.", simulated::LIFT);
    println!("For your own log, see --help.\n");

    let mut arms = [Buckets::new(), Buckets::new()];
    let mut events = simulated::events(1_000_000);
    for step in 1..=STEPS {
        for event in events.by_ref().take(ROWS_A_STEP) {
            arms[event.arm].add(event.user, [event.clicks, event.views])?;
        }
        // A bar is redrawn in place, which only a terminal can do. A file gets the last one.
        if std::io::stderr().is_terminal() || step == STEPS {
            eprint!("\r[{:STEPS$}] {} rows", "#".repeat(step), step * ROWS_A_STEP);
        }
    }
    eprintln!("\n");
    let summary = simulated::ARMS.map(str::to_owned).into_iter().zip(arms).collect();
    report(&summary, simulated::ARMS[0], Sampling { seed: 0, resamples: 9_999 })
}
