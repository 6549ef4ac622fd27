//! Repeats an experiment on many data sets and counts the outcomes.

use rand::{Rng as _, SeedableRng};
use rayon::prelude::*;
use reshuffle::{Error, Interval};

/// The source of data: not the generator under test.
pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

pub const LEVEL: f64 = 0.95;

/// Runs `trial` on each data set's own generator and resampling seed.
pub fn repeat<T: Send>(data_sets: u64, trial: impl Fn(&mut Rng, u64) -> T + Sync) -> Vec<T> {
    let run = |number| {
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
    /// Of all data sets, those that gave an error.
    pub refused: Rate,
}

impl Coverage {
    pub fn of<'a>(
        truth: f64,
        intervals: impl Iterator<Item = &'a Result<Interval, Error>> + Clone,
    ) -> Coverage {
        Coverage {
            covered: Rate::of(intervals.clone().flatten().map(|ci| ci.contains(truth))),
            refused: Rate::of(intervals.map(Result::is_err)),
        }
    }
}
