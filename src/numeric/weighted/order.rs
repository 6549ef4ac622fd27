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
    order.sort_unstable();
    for alike in order.chunk_by_mut(|a, b| a ^ b <= row_bits).filter(|alike| alike.len() > 1) {
        alike.sort_by_key(|own| to_key(values[(own & row_bits) as usize]));
    }
    order.into_iter().map(|own| (own & row_bits) as u32).collect()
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
