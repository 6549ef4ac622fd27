//! Rank statistics of weighted rows. Each is one or two passes over rows that were sorted once.

use std::array;
use std::ops::Range;

use fearless_simd::{Simd, f64x8, prelude::*};

use super::order::sorted_rows;
use super::weights::{LANES, Line, Weight, total_weight};
use crate::numeric::moments::correlation_from;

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
        let (mut rows, mut mixed) = (Vec::with_capacity(scores.len()), Vec::new());
        for tie in Ascent::new(scores, is_marked).ties() {
            let parts = [false, true].map(|class| {
                let (start, own) = (rows.len(), tie.iter().filter(|step| step.is_marked == class));
                rows.extend(own.map(|step| (step.row, f32::from(class))));
                start..rows.len()
            });
            mixed.extend((!parts.iter().any(Range::is_empty)).then_some(parts));
        }
        Classes { rows, mixed }
    }

    /// The chance that a marked row lies above an unmarked one, where a tie counts half. It is one
    /// half if either kind is missing.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn auc<S: Simd>(&self, simd: S, weights: &[impl Weight]) -> [f64; LANES] {
        let zero = f64x8::splat(simd, 0.0);
        let (mut unmarked, mut wins) = (zero, zero);
        for &(row, class) in &self.rows {
            let weight = weights[row as usize].load(simd);
            let own = weight * f64::from(class);
            (wins, unmarked) = (wins + own * unmarked, unmarked + (weight - own));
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
        let (wins, pairs) =
            (wins.to_array(), ((total_weight(simd, weights) - unmarked) * unmarked).to_array());
        array::from_fn(|l| if pairs[l] > 0.0 { (wins[l] / pairs[l]).min(1.0) } else { 0.5 })
    }
}

/// The rows in the orders of two columns.
pub(crate) struct RankPairs {
    by_x: Ascent,
    by_y: Ascent,
    /// For each row in the order of y, the number of its tie in x.
    x_ties: Vec<u32>,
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
            by_x,
            by_y,
        }
    }

    /// Spearman's correlation. `x_ranks` is empty space to work in.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn correlation<S: Simd>(
        &self,
        simd: S,
        weights: &[impl Weight],
        x_ranks: &mut Vec<Line>,
    ) -> [f64; LANES] {
        // Ranks are counted from the middle, so their mean is 0.
        let (zero, lowest) = (f64x8::splat(simd, 0.0), total_weight(simd, weights) * -0.5);
        let [mut below, mut tied, mut xx] = [lowest, zero, zero];
        for step in &self.by_x.0 {
            tied += weights[step.row as usize].load(simd);
            if step.ends_tie {
                let rank = below + tied * 0.5;
                x_ranks.push(Line(rank.to_array()));
                (xx, below, tied) = (xx + tied * rank * rank, below + tied, zero);
            }
        }
        let [mut below, mut x_sum, mut yy, mut xy] = [lowest, zero, zero, zero];
        for (step, &tie) in self.by_y.0.iter().zip(&self.x_ties) {
            let weight = weights[step.row as usize].load(simd);
            (tied, x_sum) = (tied + weight, x_sum + weight * x_ranks[tie as usize].0.load(simd));
            if step.ends_tie {
                let rank = below + tied * 0.5;
                (yy, xy) = (yy + tied * rank * rank, xy + x_sum * rank);
                (below, tied, x_sum) = (below + tied, zero, zero);
            }
        }
        let (xx, yy, xy) = (xx.to_array(), yy.to_array(), xy.to_array());
        array::from_fn(|l| correlation_from(xx[l], yy[l], xy[l]))
    }
}
