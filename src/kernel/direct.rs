//! Statistics of one data set as it stands, accurate at any offset and scale.
//!
//! All return NaN for too few rows, or for rows that hold NaN.

use std::array;

use super::lanes::{any, sum_by};
use super::select::isolate;
pub(crate) use super::select::sorted_ranks;

/// A power of two that brings `magnitude` near 1, or 1 if its square is already far from
/// overflow and underflow.
pub(super) fn safe_scale(magnitude: f64) -> f64 {
    if magnitude == 0.0 || (1e-70..1e70).contains(&magnitude) {
        return 1.0;
    }
    let biased_exponent = (magnitude.to_bits() >> 52).clamp(1, 2045);
    f64::from_bits((2046 - biased_exponent) << 52)
}

fn scales<T, const K: usize>(rows: &[T], values: impl Fn(&T) -> [f64; K]) -> [f64; K] {
    array::from_fn(|k| safe_scale(rows.iter().map(|row| values(row)[k].abs()).fold(0.0, f64::max)))
}

pub(crate) fn means<T, const K: usize>(rows: &[T], values: impl Fn(&T) -> [f64; K]) -> [f64; K] {
    let n = rows.len() as f64;
    let sums = sum_by(rows, &values);
    let rough = sums.map(|sum| sum / n);
    // Sums of counts are exact, and a second pass would only blur them.
    if sums.iter().all(|&sum| sum.abs() < 1e12 && sum == sum as i64 as f64) {
        return rough;
    }
    let misses = sum_by(rows, |row| {
        let values = values(row);
        array::from_fn::<_, K, _>(|k| values[k] - rough[k])
    });
    array::from_fn(|k| {
        let mean = rough[k] + misses[k] / n;
        // Dividing first is less accurate, but cannot overflow.
        if mean.is_finite() { mean } else { rows.iter().map(|row| values(row)[k] / n).sum() }
    })
}

pub(crate) fn mean<T>(rows: &[T], value: impl Fn(&T) -> f64) -> f64 {
    means(rows, |row| [value(row)])[0]
}

fn is_safe(squares: f64) -> bool {
    (1e-200..1e200).contains(&squares)
}

/// The variance of the values times a scale, and that scale.
fn scaled_variance<T>(rows: &[T], value: impl Fn(&T) -> f64) -> (f64, f64) {
    let n = rows.len() as f64;
    let squares = |scale: f64| {
        let centre = sum_by(rows, |row| [value(row) * scale])[0] / n;
        let [sum, squares] = sum_by(rows, |row| {
            let deviation = value(row) * scale - centre;
            [deviation, deviation * deviation]
        });
        squares - sum * sum / n
    };
    let unscaled = squares(1.0);
    if is_safe(unscaled) {
        return (unscaled / (n - 1.0), 1.0);
    }
    let [scale] = scales(rows, |row| [value(row)]);
    (squares(scale).abs() / (n - 1.0), scale)
}

pub(crate) fn variance<T>(rows: &[T], value: impl Fn(&T) -> f64) -> f64 {
    let (variance, scale) = scaled_variance(rows, value);
    variance / scale / scale
}

pub(crate) fn std_dev<T>(rows: &[T], value: impl Fn(&T) -> f64) -> f64 {
    let (variance, scale) = scaled_variance(rows, value);
    variance.sqrt() / scale
}

/// The correlation, from sums of squares and products about the means.
#[inline]
pub(super) fn correlation_from(xx: f64, yy: f64, xy: f64) -> f64 {
    if xx > 0.0 && yy > 0.0 { (xy / (xx.sqrt() * yy.sqrt())).clamp(-1.0, 1.0) } else { f64::NAN }
}

pub(crate) fn correlation<T>(rows: &[T], pair: impl Fn(&T) -> [f64; 2]) -> f64 {
    let n = rows.len() as f64;
    let products = |scales: [f64; 2]| {
        let scaled = |row: &T| {
            let [x, y] = pair(row);
            [x * scales[0], y * scales[1]]
        };
        let centres = sum_by(rows, scaled).map(|sum| sum / n);
        let [x, y, xx, yy, xy] = sum_by(rows, |row| {
            let [x, y] = scaled(row);
            let (x, y) = (x - centres[0], y - centres[1]);
            [x, y, x * x, y * y, x * y]
        });
        [xx - x * x / n, yy - y * y / n, xy - x * y / n]
    };
    let [xx, yy, xy] = match products([1.0; 2]) {
        sums @ [xx, yy, _] if is_safe(xx) && is_safe(yy) => sums,
        _ => products(scales(rows, &pair)),
    };
    correlation_from(xx, yy, xy)
}

/// Where a type 7 quantile lies among sorted values: `weight` of the way from `rank` to the next.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Position {
    pub rank: usize,
    pub weight: f64,
}

impl Position {
    #[inline]
    pub fn new(len: usize, probability: f64) -> Self {
        let position = (len - 1) as f64 * probability;
        let rank = position as usize;
        Position { rank, weight: position - rank as f64 }
    }

    /// The rank after `rank`, if it plays a part.
    #[inline]
    pub fn next_rank(self) -> usize {
        self.rank + usize::from(self.weight > 0.0)
    }

    #[inline]
    pub fn read(self, mut value_at: impl FnMut(usize) -> f64) -> f64 {
        let (low, high) = (value_at(self.rank), value_at(self.next_rank()));
        let value = low + self.weight * (high - low);
        if value.is_finite() {
            value
        } else if low == high {
            low
        } else {
            low * (1.0 - self.weight) + high * self.weight
        }
    }
}

fn has_order(values: &[f64]) -> bool {
    !values.is_empty() && !any(values, |x| x.is_nan())
}

/// Reorders `values`.
pub(crate) fn quantile(values: &mut [f64], probability: f64) -> f64 {
    if !has_order(values) || !(0.0..=1.0).contains(&probability) {
        return f64::NAN;
    }
    let position = Position::new(values.len(), probability);
    let neighbours = sorted_ranks(values, position.rank, position.next_rank());
    position.read(|rank| neighbours[rank - position.rank])
}

/// How many of `len` values a trimmed mean drops from each end.
#[inline]
pub(super) fn trimmed_count(len: usize, share: f64) -> usize {
    ((len as f64 * share) as usize).min((len - 1) / 2)
}

/// The values that a trimmed mean keeps. Reorders `values`.
pub(crate) fn trim(values: &mut [f64], share: f64) -> &[f64] {
    if !has_order(values) || !(0.0..0.5).contains(&share) {
        return &[];
    }
    let dropped = trimmed_count(values.len(), share);
    isolate(values, dropped, values.len() - 1 - dropped)
}
