//! The characteristic function of the sum, over the outcomes that keep the required number.
//!
//! For independent coins it is a product with one factor a value. It has a frequency
//! for the sum and one for the number kept; averaging over the second picks out subsets of the
//! right size. A cheap bound shows most frequencies to be negligible, and those are skipped.

use fearless_simd::{Level, dispatch};
use num_complex::Complex64;
use std::f64::consts::TAU;
use std::ops::Range;

use super::tilt::{Coins, Tilt};
use super::{event::Draw, fft::Roots};

/// Probabilities below exp(-NEGLIGIBLE) may be dropped or wrap around the grid.
pub(super) const NEGLIGIBLE: f64 = 40.0;

/// A tail below exp(-UNDERFLOW) is 0, and is never inverted.
const UNDERFLOW: f64 = 746.0;

/// A bound on the share of sum frequencies that cannot be skipped, under any tilt.
pub(super) fn unskipped_share(coins: &Coins) -> f64 {
    // By Pinsker's inequality, a tilt that takes more from the count's variance underflows.
    let keep = coins.untilted_chance();
    let least_variance = coins.len as f64 * keep * (1.0 - keep) - UNDERFLOW / 2.0;
    if least_variance <= NEGLIGIBLE {
        return 1.0;
    }
    // Parseval's identity limits how often the alignment can be as large as is needed.
    let mean_square: f64 =
        coins.groups.iter().map(|group| (group.count as f64 / 4.0).powi(2)).sum();
    (mean_square / (least_variance - NEGLIGIBLE).powi(2)).min(1.0)
}

pub(super) struct Characteristic {
    /// Entry b lists the value and chance of each group whose count has bit b set, so that all
    /// groups are raised to their powers by one run of squarings.
    factors_by_bit: Vec<Vec<(usize, f64)>>,
    count_variance: f64,
    count_frequencies: usize,
    count_roots: Roots,
    required_count: usize,
    level: Level,
}

impl Characteristic {
    pub(super) fn new(coins: &Coins, tilt: Tilt) -> Characteristic {
        let most_repeats = coins.groups.iter().map(|group| group.count).max().unwrap_or(1);
        let factors_of = |bit| {
            let factors = coins.chances(tilt).filter(|(group, _)| group.count >> bit & 1 == 1);
            factors.map(|(group, keep)| (group.value as usize, keep)).collect()
        };
        let count_variance: f64 =
            coins.chances(tilt).map(|(group, keep)| group.count as f64 * keep * (1.0 - keep)).sum();
        let count_frequencies = match coins.draw {
            Draw::CoinFlips => 1,
            // Counts this far from the required one are negligible by Bernstein's bound, or
            // impossible.
            Draw::Subset(chosen) => {
                let third = NEGLIGIBLE / 3.0;
                let reach = third + (third * third + 2.0 * NEGLIGIBLE * count_variance).sqrt();
                (reach as usize).min(chosen.max(coins.len - chosen)) + 1
            }
        };
        Characteristic {
            factors_by_bit: (0..=most_repeats.ilog2()).map(factors_of).collect(),
            count_variance,
            count_frequencies,
            count_roots: Roots::new(count_frequencies),
            required_count: coins.draw.required_count(),
            level: Level::new(),
        }
    }

    /// The function at the frequency where each value has the phase `turn(value)`. `alignment` is
    /// the sum of those phases, weighted by the variances of their coins.
    pub(super) fn at(&self, alignment: Complex64, turn: impl Fn(usize) -> Complex64) -> Complex64 {
        let frequencies = self.frequencies_that_matter(alignment);
        let total = match self.count_frequencies {
            1 => self.sum_over::<1>(frequencies, turn),
            _ => dispatch!(self.level, _ => self.sum_over::<16>(frequencies, turn)),
        };
        total / self.count_frequencies as f64
    }

    /// At count frequency u the modulus is at most exp(Re(alignment × e^iu) - count variance).
    fn frequencies_that_matter(&self, alignment: Complex64) -> Range<i64> {
        let (needed, available) = (self.count_variance - NEGLIGIBLE, alignment.norm_sqr().sqrt());
        if needed >= available {
            return 0..0;
        }
        if needed <= -available {
            return 0..self.count_frequencies as i64;
        }
        let (centre, reach) = (-alignment.arg(), (needed / available).acos());
        let index = |angle: f64| (angle / TAU * self.count_frequencies as f64).ceil() as i64;
        let first = index(centre - reach);
        first..index(centre + reach).min(first + self.count_frequencies as i64)
    }

    /// Takes `LANES` count frequencies at a time, with real and imaginary parts kept apart so that
    /// the compiler can vectorize. Lanes never mix, so every instruction set gives the same bits.
    #[inline(always)]
    fn sum_over<const LANES: usize>(
        &self,
        frequencies: Range<i64>,
        turn: impl Fn(usize) -> Complex64,
    ) -> Complex64 {
        let root =
            |power: i64| self.count_roots.get(power.rem_euclid(self.count_frequencies as i64) as _);
        let mut total = Complex64::ZERO;
        for first in frequencies.clone().step_by(LANES) {
            let roots: [_; LANES] = std::array::from_fn(|lane| root(first + lane as i64));
            let (cos, sin) = (roots.map(|root| root.re), roots.map(|root| root.im));
            let (mut re, mut im) = ([1.0; LANES], [0.0; LANES]);
            for factors in self.factors_by_bit.iter().rev() {
                for (re, im) in re.iter_mut().zip(&mut im) {
                    (*re, *im) = (*re * *re - *im * *im, 2.0 * *re * *im);
                }
                for &(value, keep) in factors {
                    let kept = turn(value) * keep;
                    for lane in 0..LANES {
                        let factor = kept * Complex64::new(cos[lane], sin[lane]) + (1.0 - keep);
                        let product = Complex64::new(re[lane], im[lane]) * factor;
                        (re[lane], im[lane]) = (product.re, product.im);
                    }
                }
            }
            for (lane, frequency) in (first..frequencies.end).take(LANES).enumerate() {
                let unwind = root(-frequency * self.required_count as i64);
                total += Complex64::new(re[lane], im[lane]) * unwind;
            }
        }
        total
    }
}
