//! Means, spreads and correlations of one data set, accurate at any offset and scale.
//!
//! All return NaN for too few numbers, or for numbers that hold NaN.

use super::lanes::{SHORT, each, total, vectorized};
use super::tiles::{AnyNumbers, Numbers, floats, tiles};

/// A power of two that brings `magnitude` near 1, or 1 if its square is already far from
/// overflow and underflow.
pub(crate) fn safe_scale(magnitude: f64) -> f64 {
    if magnitude == 0.0 || (1e-70..1e70).contains(&magnitude) {
        return 1.0;
    }
    let biased_exponent = (magnitude.to_bits() >> 52).clamp(1, 2045);
    f64::from_bits((2046 - biased_exponent) << 52)
}

/// The sums of M terms of K columns. It adds in the same order as [`sum_by`].
#[expect(clippy::needless_range_loop, reason = "each index serves all columns")]
fn sum<const K: usize, const M: usize>(
    columns: [&AnyNumbers; K],
    terms: impl Fn([f64; K]) -> [f64; M],
) -> [f64; M] {
    let (len, mut space, mut lanes) = (columns[0].len, [const { None }; K], [[0.0; 8]; M]);
    let mut sums = [0.0; M];
    for rows in tiles(0..len, 256) {
        let mut tile: [&[f64]; K] = [&[]; K];
        for (k, space) in space.iter_mut().enumerate() {
            tile[k] = columns[k].tile::<256>(rows.clone(), space);
        }
        let eights = if len < SHORT { 0 } else { rows.len() / 8 };
        if eights > 0 {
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
        }
        if rows.end == len {
            sums = each(|m| total(lanes[m]));
            for row in 8 * eights..rows.len() {
                let terms = terms(each(|k| tile[k][row]));
                sums = each(|m| sums[m] + terms[m]);
            }
        }
    }
    sums
}

/// The numbers as a slice if they are few, so that they are read once for all passes.
fn held<'s>(
    x: &'s AnyNumbers,
    space: &'s mut Option<[f64; SHORT]>,
) -> Numbers<'s, impl Fn(usize, &mut [f64])> {
    let slice = if x.len <= SHORT { Some(x.tile(0..x.len, space)) } else { x.slice };
    Numbers { len: x.len, slice, read: &x.read }
}

fn scale_of(x: &AnyNumbers) -> f64 {
    safe_scale(x.on_copy(|x| x.iter().map(|x| x.abs()).fold(0.0, f64::max)))
}

/// The mean minus `origin`. An origin near the mean keeps digits that the mean itself has no
/// room for.
pub(crate) fn mean_from(x: &AnyNumbers, origin: f64) -> f64 {
    let space = &mut None;
    let x = &held(x, space);
    let ([total], n) = (sum([x], |x| x), x.len as f64);
    let rough = total / n;
    // Sums of counts are exact, and a second pass would only blur them.
    let is_count = total.abs() < 1e12 && total == total as i64 as f64;
    let miss = if is_count { rough.mul_add(-n, total) } else { sum([x], |[x]| [x - rough])[0] } / n;
    let (mean, distance) = (rough + miss, (rough - origin) + miss);
    if !mean.is_finite() {
        // Dividing first is less accurate, but cannot overflow.
        return sum([x], |[x]| [x / n])[0] - origin;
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
    let (n, space) = (x.len as f64, &mut None);
    let x = &held(x, space);
    let squares = |scale: f64| {
        let centre = sum([x], |[x]| [x * scale])[0] / n;
        let [sum, squares] = sum([x], |[x]| {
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
    let (n, [x_space, y_space]) = (columns[0].len as f64, &mut [None; 2]);
    let columns: [&AnyNumbers; 2] = [&held(columns[0], x_space), &held(columns[1], y_space)];
    let products = |[a, b]: [f64; 2]| {
        let totals = sum(columns, |[x, y]| [x * a, y * b]);
        let centres = [totals[0] / n, totals[1] / n];
        let [x, y, xx, yy, xy] = sum(columns, |[x, y]| {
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
