//! Quantiles and trimmed means of weighted rows: those of the rows written out.

use super::weights::Weight;
use crate::numeric::order::{Position, to_key};

/// The rows in the order of their values. Equal values keep the order of their rows.
pub(crate) fn sorted_rows(values: &[f64]) -> Vec<u32> {
    // With the row in place of their last bits, keys are half the size of a pair, and only the few
    // whose other bits are equal need a second look.
    let row_bits = (values.len() as u64).next_power_of_two() - 1;
    let mut order =
        Vec::from_iter(values.iter().zip(0..).map(|(&x, row)| to_key(x) & !row_bits | row));
    sort_distinct(&mut order);
    for alike in order.chunk_by_mut(|a, b| a ^ b <= row_bits).filter(|alike| alike.len() > 1) {
        alike.sort_by_key(|own| to_key(values[(own & row_bits) as usize]));
    }
    order.into_iter().map(|own| (own & row_bits) as u32).collect()
}

/// A radix sort of the first 33 bits that differ, and then a plain sort of the few keys that those
/// leave level. Between the lengths given here it measures 1.4 to 2.2 times as fast as a plain sort.
fn sort_distinct(keys: &mut Vec<u64>) {
    const BITS: u32 = 11;
    if !(1_000..500_000).contains(&keys.len()) || keys.is_sorted() {
        return keys.sort_unstable();
    }
    let varying = keys.iter().fold(0, |bits, key| bits | key ^ keys[0]);
    let ignored = (u64::BITS - varying.leading_zeros()).saturating_sub(3 * BITS);
    let digit = |key: u64, place: u32| (key >> (ignored + place * BITS)) as usize % (1 << BITS);
    let mut starts = [[0u32; 1 << BITS]; 3];
    for &key in &*keys {
        (0..3).for_each(|place| starts[place as usize][digit(key, place)] += 1);
    }
    let mut moved = vec![0; keys.len()];
    for (place, starts) in (0..).zip(&mut starts) {
        starts.iter_mut().fold(0, |before, own| before + std::mem::replace(own, before));
        for &key in &*keys {
            let start = &mut starts[digit(key, place)];
            (moved[*start as usize], *start) = (key, *start + 1);
        }
        std::mem::swap(keys, &mut moved);
    }
    keys.chunk_by_mut(|a, b| (a ^ b) >> ignored == 0).for_each(<[u64]>::sort_unstable);
}

/// A column's values in rising order, each with its row.
pub(crate) struct Sorted(Vec<(f64, u32)>);

impl Sorted {
    pub fn new(values: &[f64]) -> Self {
        Sorted(sorted_rows(values).into_iter().map(|row| (values[row as usize], row)).collect())
    }

    /// Each value with the ranks that it takes up in one lane, from the first to past the last.
    fn ranks(&self, weights: &[impl Weight], lane: usize) -> impl Iterator<Item = (f64, [f64; 2])> {
        self.0.iter().scan(0.0, move |end, &(value, row)| {
            let start = std::mem::replace(end, *end + weights[row as usize].lanes()[lane]);
            Some((value, [start, *end]))
        })
    }

    /// `size` is the total weight in the lane.
    pub fn quantile(
        &self,
        weights: &[impl Weight],
        lane: usize,
        size: f64,
        probability: f64,
    ) -> f64 {
        // Ranks stay floats, since a tally's may not fit in a `usize`.
        let (position, mut ranks) =
            ((size - 1.0) * probability, self.ranks(weights, lane).peekable());
        Position { rank: 0, weight: position.fract() }.read(|step| {
            while ranks.next_if(|(_, [_, end])| *end <= position.floor() + step as f64).is_some() {}
            ranks.peek().map_or(f64::NAN, |(value, _)| *value)
        })
    }

    /// The trimmed mean minus `origin`.
    pub fn trimmed_mean(
        &self,
        weights: &[impl Weight],
        lane: usize,
        size: f64,
        share: f64,
        origin: f64,
    ) -> f64 {
        let dropped = (size * share).min((size - 1.0) / 2.0).floor();
        let part = |(value, [start, end]): (f64, [f64; 2])| {
            let kept = end.min(size - dropped) - start.max(dropped);
            if kept > 0.0 { kept / (size - 2.0 * dropped) * (value - origin) } else { 0.0 }
        };
        self.ranks(weights, lane).map(part).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_come_in_the_order_of_a_stable_sort() {
        let shapes: [fn(f64) -> f64; 6] = [
            |x| x,
            |x| (700.0 * x).exp(),
            |x| 1e9 + 1e-3 * x,
            |x| (3.0 * x).round(),
            |x| if x > 0.999 { -1e300 } else { 1.0 + 1e-9 * x },
            |_| 2.0,
        ];
        for (shape, len) in shapes.iter().flat_map(|shape| [(shape, 100), (shape, 9_000)]) {
            let values = Vec::from_iter((0..len).map(|row| shape(f64::from(row).sin())));
            let mut rows = Vec::from_iter(0..len);
            rows.sort_by(|&a, &b| values[a as usize].total_cmp(&values[b as usize]));
            assert_eq!(sorted_rows(&values), rows);
        }
    }
}
