//! The benchmark's jobs. Each is timed from data to answer, set-up included.

mod everyday;
mod intervals;
mod loops;
mod tests;

use std::sync::Arc;

use rand::RngExt;
use rand_distr::StandardNormal;
use reshuffle::Stream;

/// Returns the width of an interval, or a p-value.
pub type Call = Box<dyn Fn() -> f64 + Send + Sync>;

pub struct Rivals {
    pub ours: Call,
    pub by_hand: Call,
}

pub struct Job {
    pub name: String,
    pub prepare: Box<dyn FnOnce() -> Rivals>,
}

pub fn all() -> Vec<Job> {
    let mut jobs = Vec::new();
    intervals::add(&mut jobs);
    tests::add(&mut jobs);
    everyday::add(&mut jobs);
    jobs
}

pub fn threads(count: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap()
}

/// `ours` and `by_hand` get the data and the number of resamples.
fn job<D: Send + Sync + 'static>(
    name: String,
    resamples: usize,
    data: impl FnOnce(&mut Stream) -> D + 'static,
    ours: impl Fn(&D, usize) -> Result<f64, reshuffle::Error> + Send + Sync + 'static,
    by_hand: impl Fn(&D, usize) -> f64 + Send + Sync + 'static,
) -> Job {
    let prepare = move || {
        let data = Arc::new(data(&mut Stream::new(1)));
        let same = Arc::clone(&data);
        Rivals {
            ours: Box::new(move || ours(&data, resamples).unwrap()),
            by_hand: Box::new(move || by_hand(&same, resamples)),
        }
    };
    Job { name: format!("{name}, {resamples} resamples"), prepare: Box::new(prepare) }
}

fn normal(rng: &mut Stream) -> f64 {
    rng.sample(StandardNormal)
}

/// Makes `len` rows.
fn rows<T>(
    len: usize,
    row: impl Fn(&mut Stream) -> T + Copy,
) -> impl Fn(&mut Stream) -> Vec<T> + Copy {
    move |rng| (0..len).map(|_| row(rng)).collect()
}
