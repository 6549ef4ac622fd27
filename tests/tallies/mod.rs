//! A `Tally` answers as the rows that it counts would, at any size, and `run_weighted` as `run_fn`.
//!
//! Tallies of up to 500 rows, or 16 for each distinct row, are written out. These are larger.

mod bad_input;
mod exact;
mod expanded;
mod huge;
#[cfg(feature = "serde")]
mod stored;
mod weighted;

use reshuffle::prelude::*;

fn tally_of<T: Clone + PartialOrd>(rows: &[T]) -> Tally<T> {
    Tally::new(rows.iter().map(|row| (row.clone(), 1)))
}

/// The two-sample Kolmogorov-Smirnov test, with a false alarm at most once in 10^8. Values that
/// only rounding sets apart count as equal.
#[track_caller]
fn assert_same_law(name: &str, a: &[f64], b: &[f64]) {
    let [a, b] = [a, b].map(|values| {
        let mut values = values.to_vec();
        values.sort_by(f64::total_cmp);
        values
    });
    let slack = 1e-7 * (a[a.len() * 9 / 10] - a[a.len() / 10]) + 1e-12;
    let share =
        |values: &[f64], x: f64| values.partition_point(|&v| v <= x) as f64 / values.len() as f64;
    let gap = |&x: &f64| (share(&a, x + slack) - share(&b, x + slack)).abs();
    let widest = a.iter().chain(&b).map(gap).fold(0.0, f64::max);
    let limit = (2e8f64.ln() / 2.0 * (1.0 / a.len() as f64 + 1.0 / b.len() as f64)).sqrt();
    assert!(widest <= limit, "{name}: the laws differ by {widest}, over {limit}");
}

/// The same estimate and acceleration, and the same law and default interval but for simulation
/// error. An end gets six standard errors, a false alarm once in 10^8, and one step of a lattice.
#[track_caller]
fn assert_same_bootstrap(name: &str, actual: &Replicates, expected: &Replicates, skew: f64) {
    let near = |what: &str, a: f64, b: f64, distance: f64| {
        assert!((a - b).abs() <= distance, "{name}: {what} {a} is not {b}\n{actual}\n{expected}");
    };
    let error = expected.standard_error();
    near("estimate", actual.estimate(), expected.estimate(), 1e-9 * error + 1e-12);
    near("acceleration", actual.acceleration(), expected.acceleration(), skew);
    assert_same_law(name, actual.values(), expected.values());
    match (actual.interval(0.95), expected.interval(0.95)) {
        (Ok(a), Ok(b)) => {
            let mut values = expected.values().to_vec();
            values.sort_by(f64::total_cmp);
            let central = &values[values.len() / 200..values.len() * 199 / 200];
            let step = central.windows(2).map(|pair| pair[1] - pair[0]).fold(1e-12, f64::max);
            // The standard error of a normal law's 2.5% point, with that of BCa's bias term.
            let noise = error * (2.0 * (7.2 + 6.3) / values.len() as f64).sqrt();
            near("low end", a.low(), b.low(), 6.0 * noise + step);
            near("high end", a.high(), b.high(), 6.0 * noise + step);
        }
        (Err(a), Err(b)) if std::mem::discriminant(&a) == std::mem::discriminant(&b) => {}
        (a, b) => panic!("{name}: {a:?} is not {b:?}"),
    }
}
