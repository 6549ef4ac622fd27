//! Meeting in the middle: every sum is a partial sum from each half of the values, and two sorted
//! lists of those are matched in one pass.

use std::ops::RangeInclusive;

use super::event::{Draw, OUTLINE_POINTS, Tail};

const MAX_PARTIAL_SUMS: f64 = 35e6;

/// So few values are cheaper to enumerate than to split.
const FEW_VALUES: usize = 8;

/// The most pairs of distinct partial sums that are listed in search of a drawing's atoms.
const MAX_LISTED_PAIRS: u64 = 1 << 18;

pub(super) struct Halves {
    /// Each outcome is one entry from each of the two ascending lists of one block.
    blocks: Vec<[Vec<i64>; 2]>,
}

impl Halves {
    /// The share of this method's limit that `len` values need.
    pub(super) fn load(len: usize, draw: Draw) -> f64 {
        let partial_sums = match draw {
            Draw::CoinFlips => ((len / 2) as f64).exp2() + (len.div_ceil(2) as f64).exp2(),
            // Even the smallest halves have 2^chosen subsets each.
            Draw::Subset(chosen) if chosen as f64 > MAX_PARTIAL_SUMS.log2() => f64::INFINITY,
            Draw::Subset(chosen) => partial_sums_needed(len, chosen),
        };
        partial_sums / MAX_PARTIAL_SUMS
    }

    pub(super) fn new(sorted: &[i64], draw: Draw) -> Halves {
        let mut halves = Halves { blocks: Vec::new() };
        match draw {
            Draw::Subset(chosen) => halves.add_subsets(sorted, chosen),
            Draw::CoinFlips => {
                let (low, high) = sorted.split_at(sorted.len() / 2);
                halves.blocks.push([low, high].map(|half| subset_sums(half, 0..=half.len())));
            }
        }
        halves
    }

    fn add_subsets(&mut self, values: &[i64], chosen: usize) {
        if chosen > values.len() {
            return;
        }
        if chosen == 1 || values.len() <= FEW_VALUES {
            return self.blocks.push([subset_sums(values, chosen..=chosen), vec![0]]);
        }
        let (low, high) = values.split_at(values.len() / 2);
        for (from_low, from_high) in shares(values.len(), chosen) {
            let shared = [(low, from_low), (high, from_high)];
            self.blocks.push(shared.map(|(half, size)| subset_sums(half, size..=size)));
        }
        // For a small group, the subsets within one half would be by far the longest lists.
        self.add_subsets(low, chosen);
        self.add_subsets(high, chosen);
    }

    pub(super) fn tail(&self, tail: Tail, threshold: i64) -> f64 {
        let outcomes: u64 = self.blocks.iter().map(|[a, b]| a.len() as u64 * b.len() as u64).sum();
        let hits = match tail {
            Tail::Lower => self.count_at_most(threshold),
            Tail::Upper => outcomes - self.count_at_most(threshold.saturating_sub(1)),
        };
        hits as f64 / outcomes as f64
    }

    fn count_at_most(&self, threshold: i64) -> u64 {
        let mut count = 0;
        for [low, high] in &self.blocks {
            let mut partners = high.len();
            for sum in low {
                while partners > 0 && sum + high[partners - 1] > threshold {
                    partners -= 1;
                }
                count += partners as u64;
            }
        }
        count
    }

    /// Sums measured from `origin`, with weights. Sums within `tie_slack` are one atom.
    pub(super) fn outline(&self, origin: i64, tie_slack: i64) -> Vec<(f64, f64)> {
        self.atoms(origin, tie_slack).unwrap_or_else(|| self.histogram(origin))
    }

    fn atoms(&self, origin: i64, tie_slack: i64) -> Option<Vec<(f64, f64)>> {
        let distinct = |sums: &[i64]| sums.chunk_by(i64::eq).count() as u64;
        if self.blocks.iter().map(|[a, b]| distinct(a) * distinct(b)).sum::<u64>()
            > MAX_LISTED_PAIRS
        {
            return None;
        }
        let mut sums = Vec::new();
        self.for_each_pair(1, |sum, weight| sums.push((sum - origin, weight)));
        sums.sort_unstable_by_key(|&(sum, _)| sum);
        let atoms: Vec<_> = sums
            .chunk_by(|low, high| high.0 - low.0 <= tie_slack)
            .map(|tied| (tied[0].0 as f64, tied.iter().map(|(_, weight)| weight).sum()))
            .collect();
        (atoms.len() <= OUTLINE_POINTS).then_some(atoms)
    }

    /// Bins each half before pairing them, which blurs a sum by less than one bin.
    fn histogram(&self, origin: i64) -> Vec<(f64, f64)> {
        let (least, greatest) =
            self.blocks.iter().fold((i64::MAX, 0), |(least, greatest), [a, b]| {
                (least.min(a[0] + b[0]), greatest.max(a[a.len() - 1] + b[b.len() - 1]))
            });
        let width = (greatest - least) / (OUTLINE_POINTS as i64 - 2) + 1;
        let first = least / width - 1;
        let mut weights = vec![0.0; (greatest / width - first + 1) as usize];
        self.for_each_pair(width, |bin, weight| weights[(bin - first) as usize] += weight);
        let bins = (first..).zip(weights).filter(|&(_, weight)| width > 1 || weight > 0.0);
        bins.map(|(bin, weight)| ((bin * width + width - 1 - origin) as f64, weight)).collect()
    }

    /// Visits the total bin number and count of each pairing of occupied bins of this width.
    fn for_each_pair(&self, width: i64, mut visit: impl FnMut(i64, f64)) {
        for block in &self.blocks {
            let [low, high] = block.each_ref().map(|sums| binned(sums, width));
            for (low_bin, low_count) in low {
                for (high_bin, high_count) in &high {
                    visit(low_bin + high_bin, low_count * high_count);
                }
            }
        }
    }
}

fn binned(mut sorted: &[i64], width: i64) -> Vec<(i64, f64)> {
    let mut bins = Vec::new();
    while let Some(first) = sorted.first() {
        let bin = first / width;
        let count = sorted.iter().take_while(|&&sum| sum < (bin + 1) * width).count();
        bins.push((bin, count as f64));
        sorted = &sorted[count..];
    }
    bins
}

/// The ways for both halves of `len` values to contribute to a subset.
fn shares(len: usize, chosen: usize) -> impl Iterator<Item = (usize, usize)> {
    let splits = (1..chosen).map(move |from_low| (from_low, chosen - from_low));
    splits.filter(move |&(from_low, from_high)| from_low <= len / 2 && from_high <= len - len / 2)
}

/// An upper bound on what `add_subsets` stores.
fn partial_sums_needed(len: usize, chosen: usize) -> f64 {
    if chosen == 1 || len <= FEW_VALUES {
        return binomial(len, chosen);
    }
    let (low, high) = (len / 2, len.div_ceil(2));
    let shared: f64 = shares(len, chosen).map(|(a, b)| binomial(low, a) + binomial(high, b)).sum();
    shared + 2.0 * partial_sums_needed(high, chosen)
}

fn binomial(len: usize, chosen: usize) -> f64 {
    (0..chosen)
        .fold(1.0, |ways, taken| ways * len.saturating_sub(taken) as f64 / (taken + 1) as f64)
}

/// The sums of all subsets of these sizes, ascending.
fn subset_sums(values: &[i64], sizes: RangeInclusive<usize>) -> Vec<i64> {
    fn extend(sums: &mut Vec<i64>, values: &[i64], size: usize, so_far: i64) {
        match size {
            0 => sums.push(so_far),
            1 => sums.extend(values.iter().map(|value| so_far + value)),
            _ => (size - 1..values.len())
                .for_each(|last| extend(sums, &values[..last], size - 1, so_far + values[last])),
        }
    }
    let count: f64 = sizes.clone().map(|size| binomial(values.len(), size)).sum();
    let mut sums = Vec::with_capacity(count as usize);
    sizes.for_each(|size| extend(&mut sums, values, size, 0));
    sums.sort_unstable();
    sums
}
