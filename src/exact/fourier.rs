//! The law of a sum of integers, by inverting its characteristic function.

use num_complex::Complex64;
use std::ops::RangeInclusive;

use super::characteristic::{Characteristic, NEGLIGIBLE, unskipped_share};
use super::event::{Draw, OUTLINE_POINTS, Tail};
use super::fft::Roots;
use super::tilt::{Coins, Tilt};

pub(super) const MAX_GRID: usize = 1 << 22;

/// Limits on frequencies × factors, under the tilt that lets the fewest be skipped.
const MAX_SUBSET_WORK: f64 = (1 << 27) as f64;
const MAX_COIN_FLIP_WORK: f64 = (1u64 << 31) as f64;

/// Inversion has a fixed absolute error, so tails below this are tilted to keep their digits.
const SMALL_TAIL: f64 = 0.1;

pub(super) struct Fourier {
    coins: Coins,
    support: RangeInclusive<i64>,
    grid: usize,
    untilted: Masses,
}

/// The chances that the coins give each sum from `first` on, and keep the required number.
#[derive(Default)]
struct Masses {
    first: i64,
    masses: Vec<f64>,
}

impl Fourier {
    /// The share of this method's limit that the values need.
    pub(super) fn load(sorted: &[i64], draw: Draw) -> f64 {
        let grid = grid(sorted, draw) as f64;
        let coins = Coins::new(sorted, draw);
        let factors: f64 = coins.groups.iter().map(|group| group.count.count_ones() as f64).sum();
        let max_work = match draw {
            Draw::Subset(_) => MAX_SUBSET_WORK,
            Draw::CoinFlips => MAX_COIN_FLIP_WORK,
        };
        (grid / MAX_GRID as f64).max(grid * unskipped_share(&coins) * factors / max_work)
    }

    pub(super) fn new(sorted: &[i64], draw: Draw) -> Fourier {
        let mut fourier = Fourier {
            coins: Coins::new(sorted, draw),
            support: support(sorted, draw),
            grid: grid(sorted, draw) as usize,
            untilted: Masses::default(),
        };
        fourier.untilted = fourier.invert(Tilt::default());
        fourier
    }

    pub(super) fn tail(&self, tail: Tail, threshold: i64) -> f64 {
        let (&least, &greatest) = (self.support.start(), self.support.end());
        match tail {
            Tail::Lower if threshold < least => return 0.0,
            Tail::Upper if threshold > greatest => return 0.0,
            Tail::Lower if threshold >= greatest => return 1.0,
            Tail::Upper if threshold <= least => return 1.0,
            _ => {}
        }
        let total: f64 = self.untilted.masses.iter().sum();
        let untilted = self.untilted.tail(tail, threshold, 0.0) / total;
        if untilted >= SMALL_TAIL {
            return untilted.min(1.0);
        }
        let tilt = self.coins.tilt_to(tail, threshold);
        let ratio = self.coins.log_likelihood_ratio(tilt, threshold).exp();
        if ratio == 0.0 {
            return 0.0;
        }
        (self.invert(tilt).tail(tail, threshold, tilt.slope) / total * ratio).max(0.0)
    }

    /// Sums measured from `origin`, with weights.
    pub(super) fn outline(&self, origin: i64) -> Vec<(f64, f64)> {
        let Masses { first, masses } = &self.untilted;
        let peak = masses.iter().copied().fold(0.0, f64::max);
        let noise = peak * (f64::EPSILON * self.coins.len as f64).max(1e-12);
        let place = |index: usize| (first - origin + index as i64) as f64;
        let atoms: Vec<usize> = (0..masses.len()).filter(|&index| masses[index] > noise).collect();
        if atoms.len() <= OUTLINE_POINTS {
            return atoms.into_iter().map(|index| (place(index), masses[index])).collect();
        }
        let bulk = &masses[atoms[0]..=atoms[atoms.len() - 1]];
        let width = bulk.len().div_ceil(OUTLINE_POINTS);
        let centre = |bin| place(atoms[0] + bin * width) + (width - 1) as f64 / 2.0;
        let weights = bulk.chunks(width).map(|bin| bin.iter().sum::<f64>().max(0.0));
        weights.enumerate().map(|(bin, weight)| (centre(bin), weight)).collect()
    }

    fn invert(&self, tilt: Tilt) -> Masses {
        let roots = Roots::new(self.grid);
        let characteristic = Characteristic::new(&self.coins, tilt);
        let mut spectrum = vec![Complex64::ZERO; self.grid];
        for (group, keep) in self.coins.chances(tilt) {
            spectrum[group.value as usize % self.grid] += group.count as f64 * keep * (1.0 - keep);
        }
        roots.transform(&mut spectrum);
        for frequency in 0..=self.grid / 2 {
            // The grid is a power of two, so wrapping does no harm.
            let turn = |value: usize| roots.get(frequency.wrapping_mul(value) & (self.grid - 1));
            let height = characteristic.at(spectrum[frequency], turn) / self.grid as f64;
            spectrum[(self.grid - frequency) & (self.grid - 1)] = height;
            spectrum[frequency] = height.conj();
        }
        roots.transform(&mut spectrum);

        let grid = self.grid as i64;
        let centred = self.coins.mean_sum(tilt) as i64 - grid / 2;
        let first = centred.min(self.support.end() + 1 - grid).max(*self.support.start());
        let sums = first..(first + grid).min(self.support.end() + 1);
        Masses { first, masses: sums.map(|sum| spectrum[(sum & (grid - 1)) as usize].re).collect() }
    }
}

impl Masses {
    /// The mass in the tail, with a tilt of this slope undone relative to the threshold.
    fn tail(&self, tail: Tail, threshold: i64, slope: f64) -> f64 {
        (self.first - threshold..)
            .zip(&self.masses)
            .filter(|(excess, _)| excess * tail as i64 >= 0)
            .map(|(excess, mass)| mass * (-slope * excess as f64).exp())
            .sum()
    }
}

fn support(sorted: &[i64], draw: Draw) -> RangeInclusive<i64> {
    match draw {
        Draw::Subset(chosen) => {
            sorted[..chosen].iter().sum()..=sorted[sorted.len() - chosen..].iter().sum()
        }
        Draw::CoinFlips => 0..=sorted.iter().sum(),
    }
}

/// Enough points to hold all but a negligible part of the law under any tilt, by Hoeffding's bound.
fn grid(sorted: &[i64], draw: Draw) -> u64 {
    let centre = match draw {
        Draw::Subset(_) => sorted.iter().sum::<i64>() as f64 / sorted.len() as f64,
        Draw::CoinFlips => 0.0,
    };
    let squares: f64 = sorted.iter().map(|&value| (value as f64 - centre).powi(2)).sum();
    let plausible = (2.0 * NEGLIGIBLE * squares).sqrt() as u64;
    let support = support(sorted, draw);
    (plausible.min(support.end().abs_diff(*support.start())) + 2).next_power_of_two()
}
