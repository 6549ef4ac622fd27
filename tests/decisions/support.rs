//! Simulated data, and the counting of misses.

use rand::RngExt;
use rayon::prelude::*;
use reshuffle::{Error, prelude::*};

pub type Outcome = Result<(), Error>;

pub fn normal(rng: &mut Stream) -> f64 {
    rng.sample(rand_distr::StandardNormal)
}

pub fn normals(len: usize, rng: &mut Stream) -> Vec<f64> {
    (0..len).map(|_| normal(rng)).collect()
}

pub fn lognormals(len: usize, rng: &mut Stream) -> Vec<f64> {
    (0..len).map(|_| normal(rng).exp()).collect()
}

pub fn width(interval: Interval) -> f64 {
    interval.high() - interval.low()
}

/// The means of what `trial` returns on seeded data sets, and the number of those.
pub fn study<const K: usize>(
    name: &str,
    sets: u64,
    trial: impl Fn(&mut Stream) -> Result<[f64; K], Error> + Sync,
) -> Result<([f64; K], f64), Error> {
    let sets = std::env::var("RESHUFFLE_SETS").map_or(sets, |sets| sets.parse().unwrap());
    // With the closure's type hidden, rayon's code is not compiled again for each study.
    let run: &(dyn Fn(u64) -> _ + Sync) = &|seed| trial(&mut Stream::new(seed));
    let trials = (0..sets).into_par_iter().map(run);
    let trials: Vec<[f64; K]> = trials.collect::<Result<_, _>>()?;
    let means = std::array::from_fn(|k| trials.iter().map(|own| own[k]).sum::<f64>() / sets as f64);
    println!("{name}, {sets} sets: {means:.4?}");
    Ok((means, sets as f64))
}

/// Allows 3.3 standard errors on each side. A rate that is truly within `range` fails about once
/// in 1,000 at most.
#[track_caller]
pub fn assert_rate(rate: f64, range: [f64; 2], sets: f64) {
    let [below, above] = range.map(|rate| 3.3 * (rate * (1.0 - rate) / sets).sqrt());
    assert!(range[0] - below <= rate && rate <= range[1] + above, "{rate} is not in {range:?}");
}
