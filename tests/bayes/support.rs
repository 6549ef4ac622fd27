//! Reading references and comparing with them.

use reshuffle::prelude::*;

pub fn beta(alpha: f64, beta: f64) -> BetaBinomial {
    BetaBinomial::new(alpha, beta).unwrap()
}

pub fn count(successes: u64, trials: u64) -> Count {
    Count::new(successes, trials).unwrap()
}

/// The rows under the header of a numeric table. An empty cell is NaN.
pub fn table<const COLUMNS: usize>(text: &str) -> Vec<[f64; COLUMNS]> {
    let number = |cell: &str| if cell.is_empty() { f64::NAN } else { cell.parse().unwrap() };
    let row = |line: &str| line.split(',').map(number).collect::<Vec<_>>().try_into().unwrap();
    let rows: Vec<_> = text.lines().skip(1).map(row).collect();
    assert!(!rows.is_empty());
    rows
}

pub fn relative_error(actual: f64, expected: f64) -> f64 {
    if actual == expected { 0.0 } else { (actual / expected - 1.0).abs() }
}

#[track_caller]
pub fn assert_close(actual: f64, expected: f64, relative: f64) {
    assert!(relative_error(actual, expected) <= relative, "{actual:e} is not {expected:e}");
}

/// Checks the worst of some errors, each with its row. `--nocapture` shows it.
#[track_caller]
pub fn assert_worst<const COLUMNS: usize>(
    name: &str,
    rows: &[[f64; COLUMNS]],
    limit: f64,
    error: impl Fn([f64; COLUMNS]) -> f64,
) {
    let errors = rows.iter().map(|&row| (error(row).abs(), row));
    let (worst, row) = errors.max_by(|p, q| p.0.total_cmp(&q.0)).unwrap();
    println!("{name}: worst error of {} rows is {worst:.1e}", rows.len());
    assert!(worst <= limit, "{name} is off by {worst:e} at {row:?}");
}
