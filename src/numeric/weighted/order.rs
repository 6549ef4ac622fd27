//! Quantiles and trimmed means of weighted rows: those of the rows written out.

use super::weights::Weight;
use crate::numeric::order::Position;

/// The rows from the least value to the greatest.
pub(crate) fn sorted_rows(values: &[f64]) -> Vec<u32> {
    // Integers that sort as the floats do, which is faster than comparing floats.
    let key = |bits: u64| bits ^ (((bits as i64 >> 63) as u64) | 1 << 63);
    let mut order: Vec<(u64, u32)> = values.iter().map(|x| key(x.to_bits())).zip(0..).collect();
    order.sort_unstable();
    order.into_iter().map(|(_, row)| row).collect()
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
