//! Quantiles and trimming, by finding the values of some ranks without sorting the rest.

use fearless_simd::prelude::*;

use super::lanes::{any, bits_where, vectorized};
use super::tiles::{AnyNumbers, floats, probes};
use super::{moments::mean_from, scratch::with_buffer};

/// An integer that sorts as the float does. Integers are the faster to compare.
#[inline(always)]
pub(crate) fn to_key(value: f64) -> u64 {
    value.to_bits() ^ (((value.to_bits() as i64 >> 63) as u64) | 1 << 63)
}

#[inline(always)]
fn from_key(key: u64) -> f64 {
    f64::from_bits(key ^ (((!key as i64 >> 63) as u64) | 1 << 63))
}

fn write_keys(values: &[f64], keys: &mut Vec<u64>) {
    keys.resize(values.len(), 0);
    for (key, &value) in keys.iter_mut().zip(values) {
        *key = to_key(value);
    }
}

/// Calls `work` on the keys of the values of ranks `first..=last`, sorted.
fn with_ranks<R>(values: &[f64], first: usize, last: usize, work: impl FnOnce(&[u64]) -> R) -> R {
    let near = bracket(values, first, last);
    let (below, values) = near.as_ref().map_or((0, values), |(below, near)| (*below, near));
    with_buffer(|keys| {
        write_keys(values, keys);
        let window = isolate(keys, first - below, last - below);
        window.sort_unstable();
        work(window)
    })
}

/// Reorders `keys` so that ranks `first..=last` hold the keys of those ranks, in some order.
fn isolate(keys: &mut [u64], first: usize, last: usize) -> &mut [u64] {
    // Cutting off the larger side first leaves less for the second selection.
    if first >= keys.len() - last {
        keys.select_nth_unstable(first);
        keys[first..].select_nth_unstable(last - first);
    } else {
        keys.select_nth_unstable(last);
        keys[..=last].select_nth_unstable(first);
    }
    &mut keys[first..=last]
}

/// The values of ranks `first..=last`, sorted.
pub(crate) fn sorted_ranks(values: &[f64], first: usize, last: usize) -> Vec<f64> {
    with_ranks(values, first, last, |keys| keys.iter().map(|&key| from_key(key)).collect())
}

/// A short list that holds ranks `first..=last`, and the number of values below it.
///
/// A small sample suggests bounds, and one pass keeps what lies between them (Floyd and Rivest).
/// `None` if that would save little, or the bounds missed.
fn bracket(values: &[f64], first: usize, last: usize) -> Option<(usize, Vec<f64>)> {
    let n = values.len();
    if n < 768 || last - first > n / 8 {
        return None;
    }
    let count = 2 * n.isqrt();
    let mut sample: Vec<u64> = probes(0..n, count, 1).map(|i| to_key(values[i])).collect();
    let mut bound = |rank: usize, side: f64| {
        let place = rank as f64 / n as f64 * count as f64;
        let place = place + side * (3.0 * (place * (1.0 - place / count as f64)).sqrt() + 2.0);
        if place < 0.0 || place >= count as f64 {
            return side * f64::INFINITY;
        }
        from_key(*sample.select_nth_unstable(place as usize).1)
    };
    let (low, high) = (bound(first, -1.0), bound(last, 1.0));

    let (mut below, mut near, mut tile) = (0, Vec::with_capacity(n / 8), [0.0; 1024 + 8]);
    let (whole, rest) = values.as_chunks::<64>();
    vectorized!(simd => for blocks in whole.chunks(16) {
        let mut kept = 0;
        for block in blocks {
            let under = bits_where(simd, block, #[inline(always)] |values| values.simd_lt(low));
            let mut within = bits_where(simd, block, #[inline(always)] |values| values.simd_le(high)) & !under;
            let end = kept + within.count_ones() as usize;
            // Copying eight, needed or not, seldom leaves a branch to mispredict.
            while kept < end {
                for place in &mut tile[kept..kept + 8] {
                    *place = block[within.trailing_zeros() as usize % 64];
                    within &= within.wrapping_sub(1);
                }
                kept += 8;
            }
            (kept, below) = (end, below + under.count_ones() as usize);
        }
        near.extend_from_slice(&tile[..kept]);
    });
    below += rest.iter().filter(|&&value| value < low).count();
    near.extend(rest.iter().filter(|value| (low..=high).contains(value)));
    (below <= first && last < below + near.len()).then_some((below, near))
}

/// The number of values below `low`, and half that of those from `low` to `high`.
pub(crate) fn count_below(values: &[f64], low: f64, high: f64) -> f64 {
    let mut halves = 0;
    vectorized!(_ => for &value in values {
        halves += u64::from(value < low) + u64::from(value <= high);
    });
    halves as f64 / 2.0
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

pub(crate) fn quantile(values: &[f64], probability: f64) -> f64 {
    if !has_order(values) || !(0.0..=1.0).contains(&probability) {
        return f64::NAN;
    }
    let position = Position::new(values.len(), probability);
    let (first, last) = (position.rank, position.next_rank());
    with_ranks(values, first, last, |keys| position.read(|rank| from_key(keys[rank - first])))
}

/// How many of `len` values a trimmed mean drops from each end.
#[inline]
pub(crate) fn trimmed_count(len: usize, share: f64) -> usize {
    ((len as f64 * share) as usize).min((len - 1) / 2)
}

/// The values that a trimmed mean keeps. Writes over `values`.
pub(crate) fn trim(values: &mut [f64], share: f64) -> &[f64] {
    if !has_order(values) || !(0.0..0.5).contains(&share) {
        return &[];
    }
    let dropped = trimmed_count(values.len(), share);
    with_buffer(|keys| {
        write_keys(values, keys);
        let kept = isolate(keys, dropped, values.len() - 1 - dropped);
        values.iter_mut().zip(&*kept).for_each(|(value, &key)| *value = from_key(key));
        &values[..kept.len()]
    })
}

pub(crate) fn quantile_of(x: &AnyNumbers, probability: f64) -> f64 {
    x.on_copy(|values| quantile(values, probability))
}

/// The trimmed mean minus `origin`.
pub(crate) fn trimmed_mean_from(x: &AnyNumbers, share: f64, origin: f64) -> f64 {
    x.on_copy(|values| mean_from(&floats(trim(values, share)), origin))
}
