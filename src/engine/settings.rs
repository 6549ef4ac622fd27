//! The settings that the drivers share.

use std::fmt;

use super::progress::Callback;
use crate::error::Error;

/// The settings that both drivers share.
pub(crate) struct Settings<'a> {
    pub resamples: usize,
    pub seed: u64,
    pub drop_undefined: bool,
    pub on_progress: Option<Box<dyn Callback + 'a>>,
}

const MAX_RESAMPLES: usize = 100_000_000;

impl Default for Settings<'_> {
    fn default() -> Self {
        Settings { resamples: 9_999, seed: 0, drop_undefined: false, on_progress: None }
    }
}

impl Settings<'_> {
    /// `least` is 2 where a spread is to be taken, and otherwise 1.
    pub fn check(&self, name: &'static str, least: usize) -> Result<(), Error> {
        let in_range = (least..=MAX_RESAMPLES).contains(&self.resamples);
        let expected = if least == 1 { "from 1 to 1e8" } else { "from 2 to 1e8" };
        Error::require(in_range, name, self.resamples as f64, expected).map(drop)
    }

    pub fn debug(&self, driver: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(driver)
            .field("resamples", &self.resamples)
            .field("seed", &self.seed)
            .finish_non_exhaustive()
    }

    /// Tells the results of one run from those of others. It has few enough bits for formats whose
    /// numbers are all floats.
    pub fn fingerprint(&self, name: &str, observed: impl Iterator<Item = f64>) -> u64 {
        let words = name.bytes().map(u64::from).chain(observed.map(f64::to_bits));
        let mix = |hash: u64, word: u64| {
            (hash.rotate_left(29) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        };
        words.fold(mix(1, self.seed), mix) >> 11 | 1
    }

    /// Refuses undefined resamples unless they may be dropped and two or more are left.
    pub fn allow_undefined(&self, undefined: usize, resamples: usize) -> Result<(), Error> {
        if undefined == 0 || (self.drop_undefined && resamples - undefined >= 2) {
            Ok(())
        } else {
            Err(Error::UndefinedResamples { undefined, resamples })
        }
    }
}
