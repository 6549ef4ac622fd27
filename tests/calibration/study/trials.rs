//! Repeats an experiment on many data sets and counts the outcomes.

use rand::{Rng as _, SeedableRng};
use rayon::prelude::*;
use reshuffle::{Error, Estimator, Interval, Median};

/// The source of data: not the generator under test.
pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

pub const LEVEL: f64 = 0.95;

/// Runs `trial` on each data set's own generator and resampling seed.
pub fn repeat<T: Send>(data_sets: u64, trial: impl Fn(&mut Rng, u64) -> T + Sync) -> Vec<T> {
    // With the closure's type hidden, rayon's code is not compiled again for each study.
    let run: &(dyn Fn(u64) -> T + Sync) = &|number| {
        let mut rng = Rng::seed_from_u64(number);
        let seed = rng.next_u64();
        trial(&mut rng, seed)
    };
    (0..data_sets).into_par_iter().map(run).collect()
}

/// How often something happened.
#[derive(Debug, Clone, Copy)]
pub struct Rate {
    pub hits: usize,
    pub trials: usize,
}

impl Rate {
    pub fn of(outcomes: impl IntoIterator<Item = bool>) -> Rate {
        outcomes.into_iter().fold(Rate { hits: 0, trials: 0 }, |rate, is_hit| Rate {
            hits: rate.hits + usize::from(is_hit),
            trials: rate.trials + 1,
        })
    }

    pub fn percent(self) -> f64 {
        100.0 * self.hits as f64 / self.trials as f64
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Coverage {
    /// Of the intervals given, those that hold the truth.
    pub covered: Rate,
    /// Of the intervals given, those wholly below the truth, and those wholly above it.
    pub missed: [Rate; 2],
    /// Of all data sets, those that gave an error.
    pub refused: Rate,
    /// The median of an interval's width over that of expanded BCa on the same replicates.
    pub relative_width: f64,
}

impl Coverage {
    /// Each interval comes with that of expanded BCa.
    pub fn of<'a>(
        truth: f64,
        pairs: impl Iterator<Item = [&'a Result<Interval, Error>; 2]> + Clone,
    ) -> Coverage {
        let given = || pairs.clone().flat_map(|[own, _]| own);
        let width =
            |ci: &Result<Interval, Error>| ci.as_ref().map_or(f64::NAN, |ci| ci.high() - ci.low());
        let ratios = pairs.clone().map(|[own, bca]| width(own) / width(bca));
        Coverage {
            covered: Rate::of(given().map(|ci| ci.contains(truth))),
            missed: [
                Rate::of(given().map(|ci| ci.high() < truth)),
                Rate::of(given().map(|ci| ci.low() > truth)),
            ],
            refused: Rate::of(pairs.clone().map(|[own, _]| own.is_err())),
            relative_width: Median
                .estimate(&Vec::from_iter(ratios.filter(|ratio| ratio.is_finite()))),
        }
    }
}
