//! Means, spreads and correlations of one data set, accurate at any offset and scale.
//!
//! All return NaN for too few numbers, or for numbers that hold NaN.

use super::lanes::{SHORT, each, total, vectorized};
use super::tiles::{AnyNumbers, floats, tiles};

/// A power of two that brings `magnitude` near 1, or 1 if its square is already far from
/// overflow and underflow.
pub(crate) fn safe_scale(magnitude: f64) -> f64 {
    if magnitude == 0.0 || (1e-70..1e70).contains(&magnitude) {
        return 1.0;
    }
    let biased_exponent = (magnitude.to_bits() >> 52).clamp(1, 2045);
    f64::from_bits((2046 - biased_exponent) << 52)
}

/// K columns of one length, to be read in several passes.
struct Passes<'a, const K: usize> {
    columns: [&'a AnyNumbers<'a>; K],
    /// Their numbers, if they are few. Those are read only once.
    few: [&'a [f64]; K],
}

impl<'a, const K: usize> Passes<'a, K> {
    #[inline(always)]
    fn new(columns: [&'a AnyNumbers<'a>; K], space: &'a mut [[f64; SHORT]; K]) -> Self {
        let (len, mut few) = (columns[0].len, [&[] as &[f64]; K]);
        if len < SHORT {
            for (k, space) in space.iter_mut().enumerate() {
                few[k] = columns[k].tile(0..len, space);
            }
        }
        Passes { columns, few }
    }

    /// The sums of M terms. It adds in the same order as [`sum_by`].
    #[inline(always)]
    fn sum<const M: usize>(&self, terms: impl Fn([f64; K]) -> [f64; M]) -> [f64; M] {
        if self.columns[0].len < SHORT {
            return add_in_turn([0.0; M], self.few, 0, &terms);
        }
        sum_in_lanes(self.columns, terms)
    }
}

/// Adds the terms of the rows from `first` on.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "each index serves all columns")]
fn add_in_turn<const K: usize, const M: usize>(
    mut sums: [f64; M],
    columns: [&[f64]; K],
    first: usize,
    terms: &impl Fn([f64; K]) -> [f64; M],
) -> [f64; M] {
    for row in first..columns[0].len() {
        let terms = terms(each(|k| columns[k][row]));
        sums = each(|m| sums[m] + terms[m]);
    }
    sums
}

#[expect(clippy::needless_range_loop, reason = "each index serves all columns")]
fn sum_in_lanes<const K: usize, const M: usize>(
    columns: [&AnyNumbers; K],
    terms: impl Fn([f64; K]) -> [f64; M],
) -> [f64; M] {
    let (len, mut space, mut lanes) = (columns[0].len, [[0.0; 256]; K], [[0.0; 8]; M]);
    let mut sums = [0.0; M];
    for rows in tiles(0..len, 256) {
        let (eights, mut tile) = (rows.len() / 8, [&[] as &[f64]; K]);
        for (k, space) in space.iter_mut().enumerate() {
            tile[k] = columns[k].tile(rows.clone(), space);
        }
        vectorized!(_ => {
            let (mut sums, mut whole) = (lanes, [&[] as &[[f64; 8]]; K]);
            for k in 0..K {
                whole[k] = &tile[k].as_chunks().0[..eights];
            }
            for eight in 0..eights {
                for lane in 0..8 {
                    let terms = terms(each(|k| whole[k][eight][lane]));
                    for m in 0..M {
                        sums[m][lane] += terms[m];
                    }
                }
            }
            lanes = sums;
        });
        if rows.end == len {
            sums = add_in_turn(each(|m| total(lanes[m])), tile, 8 * eights, &terms);
        }
    }
    sums
}

fn scale_of(x: &AnyNumbers) -> f64 {
    safe_scale(x.on_copy(|x| x.iter().map(|x| x.abs()).fold(0.0, f64::max)))
}

/// The mean minus `origin`. An origin near the mean keeps digits that the mean itself has no
/// room for.
pub(crate) fn mean_from(x: &AnyNumbers, origin: f64) -> f64 {
    let space = &mut [[0.0; SHORT]];
    let passes = Passes::new([x], space);
    let ([total], n) = (passes.sum(|x| x), x.len as f64);
    let rough = total / n;
    // Sums of counts are exact, and a second pass would only blur them.
    let is_count = total.abs() < 1e12 && total == total as i64 as f64;
    let miss =
        if is_count { rough.mul_add(-n, total) } else { passes.sum(|[x]| [x - rough])[0] } / n;
    let (mean, distance) = (rough + miss, (rough - origin) + miss);
    if !mean.is_finite() {
        // Dividing first is less accurate, but cannot overflow.
        return passes.sum(|[x]| [x / n])[0] - origin;
    }
    // Adding the origin back rounds a second time, and must still give the mean.
    [distance, distance.next_up(), distance.next_down()]
        .into_iter()
        .find(|distance| origin + distance == mean)
        .unwrap_or(distance)
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    mean_from(&floats(values), 0.0)
}

fn is_safe(squares: f64) -> bool {
    (1e-200..1e200).contains(&squares)
}

/// The variance of the numbers times a scale, and that scale.
pub(crate) fn scaled_variance(x: &AnyNumbers) -> (f64, f64) {
    let (n, space) = (x.len as f64, &mut [[0.0; SHORT]]);
    let passes = Passes::new([x], space);
    let squares = |scale: f64| {
        let centre = passes.sum(|[x]| [x * scale])[0] / n;
        let [sum, squares] = passes.sum(|[x]| {
            let deviation = x * scale - centre;
            [deviation, deviation * deviation]
        });
        squares - sum * sum / n
    };
    let unscaled = squares(1.0);
    if is_safe(unscaled) {
        return (unscaled / (n - 1.0), 1.0);
    }
    let scale = scale_of(x);
    (squares(scale).abs() / (n - 1.0), scale)
}

pub(crate) fn std_dev_of(x: &AnyNumbers) -> f64 {
    let (variance, scale) = scaled_variance(x);
    variance.sqrt() / scale
}

pub(crate) fn std_dev(values: &[f64]) -> f64 {
    std_dev_of(&floats(values))
}

/// The correlation, from sums of squares and products about the means.
#[inline]
pub(crate) fn correlation_from(xx: f64, yy: f64, xy: f64) -> f64 {
    if xx > 0.0 && yy > 0.0 { (xy / (xx.sqrt() * yy.sqrt())).clamp(-1.0, 1.0) } else { f64::NAN }
}

pub(crate) fn correlation(columns: [&AnyNumbers; 2]) -> f64 {
    let (n, space) = (columns[0].len as f64, &mut [[0.0; SHORT]; 2]);
    let passes = Passes::new(columns, space);
    let products = |[a, b]: [f64; 2]| {
        let totals = passes.sum(|[x, y]| [x * a, y * b]);
        let centres = [totals[0] / n, totals[1] / n];
        let [x, y, xx, yy, xy] = passes.sum(|[x, y]| {
            let (x, y) = (x * a - centres[0], y * b - centres[1]);
            [x, y, x * x, y * y, x * y]
        });
        [xx - x * x / n, yy - y * y / n, xy - x * y / n]
    };
    let [xx, yy, xy] = match products([1.0; 2]) {
        sums @ [xx, yy, _] if is_safe(xx) && is_safe(yy) => sums,
        _ => products(columns.map(scale_of)),
    };
    correlation_from(xx, yy, xy)
}
