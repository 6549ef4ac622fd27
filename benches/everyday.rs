//! Our side of the jobs that `everyday_rivals.py` gives to Python's libraries, on one thread.

mod timing;

use rand::RngExt;
use rand_distr::StandardNormal;
use reshuffle::prelude::*;
use timing::{three_digits, time};

fn report<T>(name: &str, call: impl Fn() -> Result<T, reshuffle::Error> + Sync) {
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let turn = |_| one_thread.install(|| time(|| call().unwrap()).1);
    println!("{name}: {} ms", three_digits((0..3).map(turn).fold(f64::INFINITY, f64::min)));
}

fn main() {
    let mut rng = Stream::new(1);
    let scored = Vec::from_iter((0..100_000).map(|_| {
        let label = rng.random_bool(0.3);
        (rng.sample::<f64, _>(StandardNormal) + f64::from(label), label)
    }));
    report("auc", || Bootstrap::new(&scored).resamples(999).run(Auc)?.interval(0.95));

    let table = Tally::new((0..12).map(|cell| ((cell / 4, cell % 4), 500 + 9 * cell)));
    report("table", || HypothesisTest::new(&table, Independence).run(CramersV));

    type Row = (u32, [f64; 3]);
    let rows =
        Vec::from_iter((0..50_000).map(|i| (i % 50, [(); 3].map(|()| rng.sample(StandardNormal)))));
    let fit = least_squares(|row: &Row| [row.1[0], row.1[1]], |row: &Row| row.1[2]);
    report("clusters", || {
        Bootstrap::new(&rows).cluster_by(|row| row.0).run(fit)?[1]
            .p_value(0.0, Alternative::TwoSided)
    });
}
