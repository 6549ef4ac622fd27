//! Exact tails of a random sum, far past where its outcomes could be listed.
//!
//! The cheaper of two methods is used, and data that suits neither is refused at once. At the
//! limits a test takes a few seconds and about 300 MB.
//!
//! **Any data** is counted by meeting in the middle, if that stores at most 35 million partial
//! sums. This allows sign flips of 48 non-zero values, or groups of up to 24 + 24, 10 + 48,
//! 5 + 270, 4 + 850, 3 + 8,000 or 2 + 1,600,000.
//!
//! **Data with a common step**, such as integers, ranks or fixed decimals, goes through Fourier
//! inversion. Its grid is the number of steps that the sum can plausibly span: 9 √n standard
//! deviations of the data (root mean squares, for sign flips) or the sum's whole range if that is
//! less, rounded up to a power of two. There are two limits:
//!
//! - The grid may have 2²² points, about 4 million.
//! - Grid × distinct values may reach 2²⁷ for two groups and 2³¹ for sign flips. A repeated value
//!   counts once for each 1 in its binary count. From about 1,800 rows of varied data in similar
//!   groups, most of the grid can be skipped and is not counted.
//!
//! So ratings go to millions of rows, and data whose standard deviation is 100 steps to at least
//! 500 + 500. Rank sums go to 420 + 420, and again from 900 + 900 to 4,000 + 4,000; signed
//! ranks go to 5,000.
//!
//! The relative error of a tail is about 1e-13, rising to 1e-10 at millions of rows.

use super::event::{Draw, Tail};
use super::{fourier::Fourier, halves::Halves, lattice::Lattice};

/// Values are held as integers below 2^57, so that sums are exact. The largest keeps all its bits,
/// and the longest sum that `Halves` accepts still fits an `i64`.
const FIXED_POINT_ONE: f64 = (1u64 << 56) as f64;

/// The distribution of a random sum S, measured from its observed value.
pub(crate) struct SumLaw {
    pub(super) method: Algorithm,
    /// The observed sum, in steps.
    observed: i64,
    /// A step is `step * magnitude` in the data's units. The product alone could underflow.
    step: f64,
    magnitude: f64,
    /// How many steps apart two sums may be that are equal on paper.
    tie_slack: f64,
    /// The same for a sum and a threshold that was itself computed from the data.
    threshold_slack: f64,
}

pub(super) enum Algorithm {
    Fourier(Fourier),
    Halves(Halves),
}

impl SumLaw {
    /// The sum of a uniformly random subset of `chosen` values, of which `values[..chosen]` was
    /// observed. Each value is within `rounding` of its value on paper. `None` if too costly.
    pub(crate) fn of_subset(values: &[f64], chosen: usize, rounding: f64) -> Option<SumLaw> {
        let mut data = FixedPoint::new(values, rounding);
        // The rest lose what the subset gains, so the smaller group can stand for either.
        let smaller = chosen.min(values.len() - chosen);
        if smaller < chosen {
            data.values.reverse();
            data.values.iter_mut().for_each(|value| *value = -*value);
        }
        let least = *data.values.iter().min()?;
        data.values.iter_mut().for_each(|value| *value -= least);
        let observed = data.values[..smaller].to_vec();
        SumLaw::new(data, observed, Draw::Subset(smaller))
    }

    /// The sum of the values that fair coins keep, where none was observed to be kept. Each value
    /// is within `rounding` of its value on paper. `None` if too costly.
    pub(crate) fn of_coin_flips(values: &[f64], rounding: f64) -> Option<SumLaw> {
        let mut data = FixedPoint::new(values, rounding);
        data.values.retain(|&value| value != 0);
        // Dropping a negative value is keeping its magnitude, up to a shift.
        let observed = data.values.iter().filter(|&&value| value < 0).map(|value| -value).collect();
        data.values.iter_mut().for_each(|value| *value = value.abs());
        SumLaw::new(data, observed, Draw::CoinFlips)
    }

    /// No value is negative, and `observed` lists those in the observed sum.
    fn new(data: FixedPoint, mut observed: Vec<i64>, draw: Draw) -> Option<SumLaw> {
        let FixedPoint { mut values, rounding, magnitude } = data;
        values.sort_unstable();
        let most_exchanged = match draw {
            Draw::Subset(chosen) => 2 * chosen,
            Draw::CoinFlips => values.len(),
        } as f64;
        let span = values.last().map_or(0.0, |&largest| largest as f64);
        let mut tie_slack = most_exchanged * rounding as f64;
        let mut threshold_slack = 4.0 * tie_slack + 32.0 * f64::EPSILON * most_exchanged * span;
        let mut step = 1.0;
        let mut fourier_load = f64::INFINITY;
        if let Some(lattice) = Lattice::find(&values, rounding) {
            values.iter_mut().chain(&mut observed).for_each(|v| *v = lattice.position(*v));
            step = lattice.step();
            tie_slack = 0.0;
            threshold_slack = (threshold_slack / step).min(0.5);
            fourier_load = Fourier::load(&values, draw);
        }

        let halves_load = Halves::load(values.len(), draw);
        let method = if halves_load.min(fourier_load) > 1.0 {
            return None;
        } else if halves_load <= fourier_load {
            Algorithm::Halves(Halves::new(&values, draw))
        } else {
            Algorithm::Fourier(Fourier::new(&values, draw))
        };
        let (observed, step) = (observed.iter().sum(), step / FIXED_POINT_ONE);
        Some(SumLaw { method, observed, step, magnitude, tie_slack, threshold_slack })
    }

    /// P(S - observed S >= distance), counting sums that reach the threshold on paper.
    pub(crate) fn at_least(&self, distance: f64) -> f64 {
        self.tail(Tail::Upper, distance)
    }

    /// P(S - observed S <= distance), counting sums that reach the threshold on paper.
    pub(crate) fn at_most(&self, distance: f64) -> f64 {
        self.tail(Tail::Lower, distance)
    }

    fn tail(&self, tail: Tail, distance: f64) -> f64 {
        let slack = if distance == 0.0 { self.tie_slack } else { self.threshold_slack };
        let steps = distance / self.magnitude / self.step;
        let nearest_hit = match tail {
            Tail::Lower => (steps + slack).floor(),
            Tail::Upper => (steps - slack).ceil(),
        };
        let threshold = self.observed.saturating_add(nearest_hit as i64);
        match &self.method {
            Algorithm::Fourier(fourier) => fourier.tail(tail, threshold),
            Algorithm::Halves(halves) => halves.tail(tail, threshold),
        }
    }

    /// Ascending pairs of S - observed S and probability, for drawing: the atoms if the bulk of the
    /// law has at most 4,096, otherwise as many bins of equal width or fewer.
    pub(crate) fn outline(&self) -> Vec<(f64, f64)> {
        let points = match &self.method {
            Algorithm::Fourier(fourier) => fourier.outline(self.observed),
            Algorithm::Halves(halves) => halves.outline(self.observed, self.tie_slack as i64),
        };
        let total: f64 = points.iter().map(|(_, weight)| weight).sum();
        let distance = |steps: f64| (steps * self.step * self.magnitude).clamp(f64::MIN, f64::MAX);
        points.into_iter().map(|(steps, weight)| (distance(steps), weight / total)).collect()
    }
}

/// Data as whole multiples of `magnitude / FIXED_POINT_ONE`.
struct FixedPoint {
    values: Vec<i64>,
    /// How far each integer may be from its value on paper.
    rounding: i64,
    magnitude: f64,
}

impl FixedPoint {
    fn new(values: &[f64], rounding: f64) -> FixedPoint {
        let largest = values.iter().fold(f64::MIN_POSITIVE, |largest, v| largest.max(v.abs()));
        // Keeping only the exponent bits leaves a power of two, which divides without error.
        let magnitude = f64::from_bits(largest.to_bits() & f64::INFINITY.to_bits());
        let scale = |value: f64| value / magnitude * FIXED_POINT_ONE;
        let loses_bits = values.iter().any(|&value| scale(value) as i64 as f64 != scale(value));
        FixedPoint {
            values: values.iter().map(|&value| scale(value) as i64).collect(),
            rounding: scale(rounding).min(4.0 * FIXED_POINT_ONE).ceil() as i64
                + i64::from(loses_bits),
            magnitude,
        }
    }
}
