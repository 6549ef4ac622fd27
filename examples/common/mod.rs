//! What the examples share: options, error reporting, the CSV reader, and where figures go.

#![allow(dead_code, reason = "each example uses only part of this module")]

pub mod table;

use std::process::ExitCode;

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(clap::Args, Clone, Copy)]
pub struct Sampling {
    /// Seed for everything that is random
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    /// Resamples for each test and interval
    #[arg(long, default_value_t = 9_999, value_parser = resample_count)]
    pub resamples: usize,
}

fn resample_count(text: &str) -> std::result::Result<usize, &'static str> {
    let count = text.parse().ok().filter(|count| (39..=100_000_000).contains(count));
    count.ok_or("write a whole number from 39, the fewest for a 95% interval, to 100000000")
}

/// Parses the arguments and runs the example. Any failure is one line on standard error.
pub fn run<A: clap::Parser>(example: fn(A) -> Result) -> ExitCode {
    let (message, code) = match A::try_parse().map(example) {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        Ok(Err(cause)) => (format!("error: {cause}"), 1),
        Err(help) if !help.use_stderr() => help.exit(),
        Err(misuse) => {
            let text = misuse.to_string();
            (format!("{} (see --help)", text.split("\n\n").next().unwrap_or_default()), 2)
        }
    };
    eprintln!("{}", Vec::from_iter(message.lines().map(str::trim)).join(" "));
    ExitCode::from(code)
}

/// Writes `target/figures/NAME.svg`, and says so.
#[cfg(feature = "plot")]
pub fn save(name: &str, figure: reshuffle::Figure) -> Result {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("target").join("figures");
    let path = folder.join(format!("{name}.svg"));
    std::fs::create_dir_all(&folder)
        .and_then(|()| figure.save(&path))
        .map_err(|cause| format!("cannot write {}: {cause}", path.display()))?;
    println!("Figure: {}", path.display());
    Ok(())
}

/// A number for a table: six decimals, or an exponent where those would not do.
pub fn precisely(value: f64) -> String {
    if value == 0.0 || (1e-4..1e6).contains(&value.abs()) {
        format!("{value:.6}")
    } else {
        format!("{value:.2e}")
    }
}
