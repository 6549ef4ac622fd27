//! The posterior's answers from 0 trials to a billion. `bayes_scipy.py` times SciPy on the same.

mod timing;

use std::hint::black_box;

use reshuffle::prelude::*;
use timing::{three_digits, time};

/// A name, then the successes and trials of each arm, under Jeffreys' prior.
const EXPERIMENTS: [(&str, [[u64; 2]; 2]); 9] = [
    ("0", [[0, 0], [0, 1]]),
    ("50", [[12, 49], [20, 50]]),
    ("1e3", [[120, 1_000], [150, 1_000]]),
    ("1e4", [[1_200, 10_000], [1_250, 10_000]]),
    ("1e6", [[100_000, 1_000_000], [100_500, 1_000_000]]),
    ("1e9", [[100_000_000, 1_000_000_000], [100_020_000, 1_000_000_000]]),
    ("1e9_rare", [[2, 1_000_000_000], [5, 1_000_000_000]]),
    ("1e9_none", [[0, 1_000_000_000], [2, 1_000_000_000]]),
    ("1e3_to_1e9", [[110, 1_000], [100_000_000, 1_000_000_000]]),
];

/// Microseconds a call. A hundred are timed together, since one is too short for the clock.
fn cell<T>(answer: impl Fn() -> T) -> String {
    three_digits(10.0 * time(|| (0..100).for_each(|_| drop(black_box(answer())))).1)
}

fn main() {
    println!("| Trials | 95% interval | HDI | P(b > a) | Expected loss | Difference |");
    println!("|---|--:|--:|--:|--:|--:|");
    for (size, arms) in EXPERIMENTS {
        let arms = arms.map(|[k, n]| BetaBinomial::jeffreys().update(Count::new(k, n).unwrap()));
        let [a, b] = [0, 1].map(|arm| move || black_box(arms[arm]));
        let cells = [
            cell(|| a().credible_interval(0.95).unwrap()),
            // With no data the first arm is U-shaped, and has no such interval.
            cell(|| a().hdi(0.95).or_else(|_| b().hdi(0.95)).unwrap()),
            cell(|| b().probability_greater_than(&a())),
            cell(|| b().expected_loss(&a())),
            cell(|| b().difference_interval(&a(), 0.95).unwrap()),
        ];
        println!("| {size} | {} |", cells.join(" | "));
    }
}
