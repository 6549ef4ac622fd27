//! The size, spread and rounding error of one column.

use std::ops::Range;

use crate::numeric::{lanes::extremes_of, moments::safe_scale, tiles::probes};
use crate::plan::columns::{Columns, map_parts};

/// Binary fractions down to this one were more likely meant than left by rounding.
const FINEST_EXACT_BIT: f64 = 1.0 / 4096.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Profile {
    pub(crate) min: f64,
    pub(crate) max: f64,
    /// Subtracted before summing, so that an offset costs no digits: 0, or a central value.
    pub(crate) centre: f64,
    /// A power of two that keeps squares within the range of `f64`.
    pub(crate) scale: f64,
    /// A typical distance between values, blind to outliers and to rounding noise.
    spread: f64,
    epsilon: f64,
    /// The error inherited from larger numbers of which the values are differences.
    inherited: f64,
    whole: bool,
}

pub(crate) fn extremes(
    data: &(impl Columns + ?Sized),
    column: usize,
    rows: Range<usize>,
) -> [f64; 2] {
    let widen = |[low, high]: [f64; 2], [min, max]: [f64; 2]| [low.min(min), high.max(max)];
    let of_part = |part| {
        let mut all = extremes_of(&[]);
        data.for_each_tile(column, part, |_, tile| all = widen(all, extremes_of(tile)));
        all
    };
    map_parts(rows, of_part).into_iter().fold(extremes_of(&[]), widen)
}

fn upper_median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| *values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// The value of the last 1 in the binary digits of `x`.
fn last_bit(x: f64) -> f64 {
    let bits = x.abs().to_bits();
    if bits << 12 == 0 { x.abs() } else { x.abs() - f64::from_bits(bits & (bits - 1)) }
}

impl Profile {
    pub(crate) fn new(
        data: &(impl Columns + ?Sized),
        column: usize,
        rows: usize,
        epsilon: f64,
    ) -> Self {
        let [min, max] = extremes(data, column, 0..rows);
        let mut some = vec![0.0; rows.min(64)];
        let run = if rows <= 64 { rows.max(1) } else { 2 };
        for (start, out) in probes(0..rows, some.len() / run, run).zip(some.chunks_mut(run)) {
            data.read(column, start, out);
        }

        let median = upper_median(some.iter().copied()).unwrap_or(0.0);
        let distances =
            |over: f64| some.iter().map(|x| (x - median).abs()).filter(move |&d| d > over);
        let nearest = upper_median(distances(0.0)).unwrap_or(0.0);
        // A difference of two large numbers ends in zero bits, where their precision gave out.
        // Values with a short fraction, like 2.5 or 99999.125, are taken to be exact.
        let is_long = |x: &&f64| last_bit(**x) < FINEST_EXACT_BIT.min(1e-5 * x.abs());
        let grain = upper_median(some.iter().filter(is_long).map(|&x| last_bit(x))).unwrap_or(0.0);
        let noise = (4.0 * grain).max(1e-14 * median.abs());
        let spread = upper_median(distances(noise)).unwrap_or(nearest).min(f64::MAX);
        let inherited = if grain < 1e-5 * spread { grain } else { 0.0 };
        Profile {
            min,
            max,
            centre: if median.abs() <= 4.0 * nearest { 0.0 } else { median },
            scale: safe_scale(min.abs().max(max.abs())),
            spread,
            epsilon,
            inherited: (2.0 * inherited).max(1e-12 * spread),
            whole: some.iter().all(|&x| x.abs() * epsilon < 2.0 && x == x as i64 as f64),
        }
    }

    pub fn of_slice(values: &[f64], epsilon: f64) -> Self {
        Profile::new(values, 0, values.len(), epsilon)
    }

    /// Whether the column is, as far as was probed, all 0 and 1.
    pub fn is_zero_or_one(&self) -> bool {
        self.whole && [self.min, self.max].iter().all(|&end| end == 0.0 || end == 1.0)
    }

    /// How many typical distances the farthest value lies from the centre, or 0 if none is known.
    pub fn reach_in_spreads(&self) -> f64 {
        let reach = (self.max - self.centre).max(self.centre - self.min);
        if self.spread > 0.0 { reach / self.spread } else { 0.0 }
    }

    /// How far a value of about this size may be from what it is on paper.
    fn rounding_near(&self, value: f64) -> f64 {
        let rounding = self.epsilon * value.abs();
        if self.whole {
            // Whole numbers are most likely exact, so allow only what can do no harm.
            rounding.min(1e-9 * self.spread)
        } else if self.spread > 0.0 {
            // Past this share of the spread, the data is taken at face value.
            rounding.max(self.inherited).min(self.spread / 64.0)
        } else {
            rounding
        }
    }

    /// Whether two values of the column, `low` not over `high`, are equal on paper.
    pub fn ties(&self, low: f64, high: f64) -> bool {
        if self.whole && low.fract() == 0.0 && high.fract() == 0.0 {
            return low == high;
        }
        // What cancellation leaves has few bits. A tiny value with many is tiny on paper too.
        let own = |x: f64| (4.0 * last_bit(x)).max(1e-13 * x.abs());
        high - low <= self.rounding_near(low).min(own(low).max(own(high)))
    }

    pub(crate) fn rounding(&self) -> f64 {
        self.rounding_near(self.min.abs().max(self.max.abs()))
    }

    /// What is left of the data's rounding in an average over `rows`, where much of it cancels.
    pub(crate) fn averaged_rounding(&self, rows: f64) -> f64 {
        self.rounding() * (4.0 / rows.sqrt()).min(1.0)
    }

    /// The error of a mean: the data's own, and that of adding it up.
    pub(crate) fn mean_error(&self, rows: f64) -> f64 {
        let reach = self.centred(self.max).abs().max(self.centred(self.min).abs());
        self.averaged_rounding(rows) + 4.0 * f64::EPSILON * reach / self.scale
    }

    /// The error of a quantile, which outliers do not touch.
    pub(crate) fn quantile_error(&self, value: f64) -> f64 {
        2.0 * self.rounding_near(value.abs().max(self.spread)) + f64::EPSILON * value.abs()
    }

    #[inline(always)]
    pub(crate) fn centred(&self, x: f64) -> f64 {
        x * self.scale - self.centre * self.scale
    }
}
