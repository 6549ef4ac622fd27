//! The posterior's answers from 0 trials to a billion. `bayes_scipy.py` times SciPy on the same.

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use reshuffle::prelude::*;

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

fn time<T>(
    criterion: &mut Criterion,
    name: &str,
    answer: impl Fn(&BetaBinomial, &BetaBinomial) -> T,
) {
    let mut group = criterion.benchmark_group(name);
    for (size, arms) in EXPERIMENTS {
        let [a, b] = arms.map(|[k, n]| BetaBinomial::jeffreys().update(Count::new(k, n).unwrap()));
        group.bench_function(size, |bencher| bencher.iter(|| answer(black_box(&a), black_box(&b))));
    }
    group.finish();
}

fn answers(criterion: &mut Criterion) {
    time(criterion, "credible_interval", |a, _| a.credible_interval(0.95).unwrap());
    // With no data the first arm is U-shaped, and has no such interval.
    time(criterion, "hdi", |a, b| a.hdi(0.95).or_else(|_| b.hdi(0.95)).unwrap());
    time(criterion, "probability_greater", |a, b| b.probability_greater_than(a));
    time(criterion, "expected_loss", |a, b| b.expected_loss(a));
    time(criterion, "difference_interval", |a, b| b.difference_interval(a, 0.95).unwrap());
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(400))
        .sample_size(20)
        .nresamples(2_000);
    targets = answers
}
criterion_main!(benches);
