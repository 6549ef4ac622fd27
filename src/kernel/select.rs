//! Finds the values of some ranks without sorting the rest. No value may be NaN.

use std::borrow::Cow;

use fearless_simd::{f64x8, prelude::*};

use super::lanes::vectorized;
use super::pool::probes;

/// Reorders `values` so that ranks `first..=last` hold the values of those ranks, in some order.
pub(super) fn isolate(values: &mut [f64], first: usize, last: usize) -> &mut [f64] {
    // Cutting off the larger side first leaves less for the second selection.
    if first >= values.len() - last {
        values.select_nth_unstable_by(first, f64::total_cmp);
        values[first..].select_nth_unstable_by(last - first, f64::total_cmp);
    } else {
        values.select_nth_unstable_by(last, f64::total_cmp);
        values[..=last].select_nth_unstable_by(first, f64::total_cmp);
    }
    &mut values[first..=last]
}

/// The values of ranks `first..=last`, sorted. May reorder `values`.
pub(crate) fn sorted_ranks(values: &mut [f64], first: usize, last: usize) -> Cow<'_, [f64]> {
    fn sort(values: &mut [f64]) -> &[f64] {
        values.sort_unstable_by(f64::total_cmp);
        values
    }
    match bracket(values, first, last) {
        Some((below, mut near)) => {
            Cow::Owned(sort(isolate(&mut near, first - below, last - below)).to_vec())
        }
        None => Cow::Borrowed(sort(isolate(values, first, last))),
    }
}

/// A short list that holds ranks `first..=last`, and the number of values below it.
///
/// A small sample suggests bounds, and one pass keeps what lies between them (Floyd and Rivest).
/// `None` if that would save little, or the bounds missed.
fn bracket(values: &[f64], first: usize, last: usize) -> Option<(usize, Vec<f64>)> {
    let n = values.len();
    if n < 2048 || last - first > n / 8 {
        return None;
    }
    let count = 2 * n.isqrt();
    let mut sample: Vec<f64> = probes(0..n, count, 1).map(|i| values[i]).collect();
    let mut bound = |rank: usize, side: f64| {
        let place = rank as f64 / n as f64 * count as f64;
        let place = place + side * (3.0 * (place * (1.0 - place / count as f64)).sqrt() + 2.0);
        if place < 0.0 || place >= count as f64 {
            return side * f64::INFINITY;
        }
        *sample.select_nth_unstable_by(place as usize, f64::total_cmp).1
    };
    let (low, high) = (bound(first, -1.0), bound(last, 1.0));

    let (mut below, mut near, mut tile) = (0, Vec::new(), [0.0; 264]);
    let (whole, rest) = values.as_chunks::<8>();
    vectorized!(simd => for eights in whole.chunks(32) {
        let mut kept = 0;
        for eight in eights {
            let eight = f64x8::load_array_ref(simd, eight);
            let is_near = eight.simd_ge(low) & eight.simd_le(high);
            eight.compress(is_near).store_slice(&mut tile[kept..kept + 8]);
            kept += is_near.to_bitmask().count_ones() as usize;
            below += eight.simd_lt(low).to_bitmask().count_ones() as usize;
        }
        near.extend_from_slice(&tile[..kept]);
    });
    below += rest.iter().filter(|&&value| value < low).count();
    near.extend(rest.iter().filter(|value| (low..=high).contains(value)));
    (below <= first && last < below + near.len()).then_some((below, near))
}
