//! Rank statistics of weighted rows. Each is one or two passes over rows that were sorted once.

use std::array;
use std::ops::Range;

use fearless_simd::{Simd, f64x8, prelude::*};

use super::order::sorted_rows;
use super::weights::{LANES, Line, NARROW_ROWS, Weight, total_weight};
use crate::numeric::{lanes::vectorized, moments::correlation_from};

/// A row in sorted order.
#[derive(Clone, Copy)]
struct Step {
    row: u32,
    /// Whether the next row has a greater value.
    ends_tie: bool,
    /// Its class, or its sample.
    is_marked: bool,
}

/// Rows in the order of one column.
pub(crate) struct Ascent(Vec<Step>);

impl Ascent {
    pub fn new(values: &[f64], is_marked: impl Fn(usize) -> bool) -> Self {
        let rows = sorted_rows(values);
        let value = |place: usize| rows.get(place).map(|&row| values[row as usize]);
        let step = |(place, &row): (usize, &u32)| Step {
            row,
            ends_tie: value(place) != value(place + 1),
            is_marked: is_marked(row as usize),
        };
        Ascent(rows.iter().enumerate().map(step).collect())
    }

    fn ties(&self) -> impl Iterator<Item = &[Step]> {
        self.0.split_inclusive(|step| step.ends_tie)
    }

    /// Each row's rank less the mean rank, where all weights are 1.
    pub fn centred_ranks(&self) -> Vec<f64> {
        let (mut ranks, mut below) = (vec![0.0; self.0.len()], self.0.len() as f64 / -2.0);
        for tie in self.ties() {
            tie.iter().for_each(|step| ranks[step.row as usize] = below + tie.len() as f64 / 2.0);
            below += tie.len() as f64;
        }
        ranks
    }

    /// The widest gap between the distribution functions of two samples. The rows of the second
    /// are the marked ones, and follow those of the first.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn widest_gap<S: Simd, W: Weight>(&self, simd: S, samples: [&[W]; 2]) -> [f64; LANES] {
        let sizes = [total_weight(simd, samples[0]), total_weight(simd, samples[1])];
        // In units of 1 / (m n) the gap is a whole number, so that equal gaps stay equal.
        let (rises, firsts) = ([sizes[1], -sizes[0]], [0, samples[0].len()]);
        let [mut gap, mut widest] = [f64x8::splat(simd, 0.0); 2];
        for step in &self.0 {
            let side = usize::from(step.is_marked);
            gap += samples[side][step.row as usize - firsts[side]].load(simd) * rises[side];
            if step.ends_tie {
                widest = widest.max(gap.abs());
            }
        }
        (widest / (sizes[0] * sizes[1])).to_array()
    }
}

/// Scored rows of two classes. Among equal scores the unmarked rows come first.
pub(crate) struct Classes {
    /// Each row in order, with 1 if it is marked and 0 if not.
    rows: Vec<(u32, f32)>,
    /// The unmarked and the marked part of each tie that has both.
    mixed: Vec<[Range<usize>; 2]>,
}

impl Classes {
    pub fn new(scores: &[f64], is_marked: impl Fn(usize) -> bool) -> Self {
        let (ascent, mut mixed, mut end) = (Ascent::new(scores, is_marked), Vec::new(), 0);
        let mut rows =
            Vec::from_iter(ascent.0.iter().map(|step| (step.row, f32::from(step.is_marked))));
        for tie in ascent.ties() {
            let start = end;
            end += tie.len();
            if tie.len() > 1 {
                rows[start..end].sort_by_key(|&(_, class)| class > 0.0);
                let middle = end - tie.iter().filter(|step| step.is_marked).count();
                mixed.extend(
                    (start < middle && middle < end).then_some([start..middle, middle..end]),
                );
            }
        }
        Classes { rows, mixed }
    }

    /// The chance that a marked row lies above an unmarked one, where a tie counts half. It is one
    /// half if either kind is missing.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn auc<S: Simd, W: Weight>(&self, simd: S, weights: &[W]) -> [f64; LANES] {
        let zero = f64x8::splat(simd, 0.0);
        let (mut marked, mut unmarked, mut wins) = (zero, zero, zero);
        for rows in self.rows.chunks(NARROW_ROWS) {
            let [mut own_marked, mut own_unmarked, mut own_wins] = [W::narrow_splat(simd, 0.0); 3];
            for &(row, class) in rows {
                let weight = weights[row as usize].narrow(simd);
                let own = weight * W::narrow_splat(simd, class);
                own_wins += own * own_unmarked;
                (own_marked, own_unmarked) = (own_marked + own, own_unmarked + (weight - own));
            }
            let own_marked = W::widen(own_marked);
            wins += W::widen(own_wins) + own_marked * unmarked;
            (marked, unmarked) = (marked + own_marked, unmarked + W::widen(own_unmarked));
        }
        // So far a tie has counted as a whole win.
        for parts in &self.mixed {
            let mut sums = [zero; 2];
            for (sum, part) in sums.iter_mut().zip(parts) {
                for &(row, _) in &self.rows[part.clone()] {
                    *sum += weights[row as usize].load(simd);
                }
            }
            wins -= sums[0] * sums[1] * 0.5;
        }
        let (wins, pairs) = (wins.to_array(), (marked * unmarked).to_array());
        array::from_fn(|l| if pairs[l] > 0.0 { (wins[l] / pairs[l]).min(1.0) } else { 0.5 })
    }
}

/// The rows in the orders of two columns.
pub(crate) struct RankPairs {
    by_x: Ascent,
    by_y: Ascent,
    /// For each row in the order of y, the number of its tie in x.
    x_ties: Vec<u32>,
    x_tie_count: usize,
}

impl RankPairs {
    pub fn new(x: &[f64], y: &[f64]) -> Self {
        let ([by_x, by_y], mut tie_of) =
            ([x, y].map(|own| Ascent::new(own, |_| false)), vec![0; x.len()]);
        (0..).zip(by_x.ties()).for_each(|(number, tie)| {
            tie.iter().for_each(|step| tie_of[step.row as usize] = number)
        });
        RankPairs {
            x_ties: by_y.0.iter().map(|step| tie_of[step.row as usize]).collect(),
            x_tie_count: by_x.ties().count(),
            by_x,
            by_y,
        }
    }

    /// Spearman's correlation. `x_ranks` is space to work in.
    pub fn correlation(&self, weights: &[impl Weight], x_ranks: &mut Vec<Line>) -> [f64; LANES] {
        x_ranks.resize(self.x_tie_count, Line::default());
        let x_ranks = &mut x_ranks[..];
        // Ranks are doubled and counted from the middle, so they are whole and their mean is 0.
        let lowest = Weight::total(weights).map(|total| -total);
        // Each pass is a function of its own, so that its sums stay in registers.
        let xx = vectorized!(simd => self.rank_x(simd, weights, lowest, x_ranks));
        let [yy, xy] = vectorized!(simd => self.rank_y(simd, weights, lowest, x_ranks));
        array::from_fn(|l| correlation_from(xx[l], yy[l], xy[l]))
    }

    /// Writes the rank of each tie in x, and returns the sum of squares.
    #[inline(always)]
    fn rank_x<S: Simd>(
        &self,
        simd: S,
        weights: &[impl Weight],
        lowest: [f64; LANES],
        ranks: &mut [Line],
    ) -> [f64; LANES] {
        let (mut below, mut squares) = (lowest.load(simd), f64x8::splat(simd, 0.0));
        let mut steps = self.by_x.0.iter();
        for out in ranks {
            let Some(mut step) = steps.next() else { break };
            let mut tied = weights[step.row as usize].load(simd);
            while let Some(next) = (!step.ends_tie).then(|| steps.next()).flatten() {
                (tied, step) = (tied + weights[next.row as usize].load(simd), next);
            }
            let rank = below + tied;
            rank.store_array(&mut out.0);
            (squares, below) = (squares + tied * rank * rank, below + (tied + tied));
        }
        squares.to_array()
    }

    /// The sum of squares of the ranks in y, and that of their products with the ranks in x.
    #[inline(always)]
    fn rank_y<S: Simd>(
        &self,
        simd: S,
        weights: &[impl Weight],
        lowest: [f64; LANES],
        x_ranks: &[Line],
    ) -> [[f64; LANES]; 2] {
        let zero = f64x8::splat(simd, 0.0);
        let (mut below, mut squares, mut products) = (lowest.load(simd), zero, zero);
        let mut steps = self.by_y.0.iter().zip(&self.x_ties);
        while let Some((mut step, &tie)) = steps.next() {
            let mut tied = weights[step.row as usize].load(simd);
            let mut x_sum = tied * x_ranks[tie as usize].0.load(simd);
            while let Some((next, &tie)) = (!step.ends_tie).then(|| steps.next()).flatten() {
                let weight = weights[next.row as usize].load(simd);
                (tied, x_sum) =
                    (tied + weight, x_sum + weight * x_ranks[tie as usize].0.load(simd));
                step = next;
            }
            let rank = below + tied;
            (squares, products) = (squares + tied * rank * rank, products + x_sum * rank);
            below += tied + tied;
        }
        [squares.to_array(), products.to_array()]
    }
}
