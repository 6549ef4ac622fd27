//! Every job beside its hand-written loop, on one thread, under criterion.

mod jobs;

use std::cell::LazyCell;
use std::time::Duration;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};

fn beside_the_loop(criterion: &mut Criterion) {
    let one_thread = jobs::threads(1);
    for job in jobs::all() {
        let rivals = LazyCell::new(job.prepare);
        let mut group = criterion.benchmark_group(job.name);
        group.sampling_mode(SamplingMode::Flat).sample_size(10);
        group.warm_up_time(Duration::from_millis(200)).measurement_time(Duration::from_secs(1));
        group.bench_function("reshuffle", |bencher| {
            let ours = &rivals.ours;
            bencher.iter(|| one_thread.install(ours));
        });
        group.bench_function("loop", |bencher| {
            let by_hand = &rivals.by_hand;
            bencher.iter(|| one_thread.install(by_hand));
        });
        group.finish();
    }
}

criterion_group!(benches, beside_the_loop);
criterion_main!(benches);
