//! One quantile of each of two permuted samples, from the few rows near that quantile of the pool.
//!
//! The number of the first sample's rows below a pivot among the sorted rows is hypergeometric.
//! From there the rows are dealt one at a time, upward and downward, each with its exact chance,
//! until both samples have reached the ranks that are read. The other rows need not be dealt.
//!
//! That walk is long if one sample is very small. Its rows' places are then drawn directly.

use crate::design::rearrangement::Rearrangement;
use crate::kernel::sampler::Sampler;
use crate::kernel::terms::ranked::SortedNear;
use crate::numeric::order::Position;
use crate::plan::{summary::Summary, values::Series};
use crate::random::pmf::{FOR_SAMPLING, Pmf};
use crate::random::{stream::Stream, words::uniform_below};
use crate::rounding::profiled::Profiled;

pub(crate) struct PermutedQuantiles {
    column: usize,
    sizes: [usize; 2],
    positions: [Position; 2],
    pivot: usize,
    /// About how far from the pivot the smaller sample's quantile lies.
    steps: f64,
}

/// Drawing and sorting the place of one row costs about as much as this many steps.
const STEPS_PER_ROW: f64 = 4.0;

impl PermutedQuantiles {
    /// `None` unless the plan asks for nothing else, and masks of all rows would take longer.
    pub fn new(profiled: &Profiled, design: &Rearrangement) -> Option<Self> {
        let Rearrangement::Partition(partition) = design else { return None };
        let summary @ Summary::Quantile(column, share) = profiled.measures.first()?.1.summary
        else {
            return None;
        };
        let sizes: [usize; 2] = partition.shares[..].try_into().ok()?;
        let (rows, fewer) = (sizes[0] + sizes[1], sizes[0].min(sizes[1]) as f64);
        let steps = rows as f64 * ((share * (1.0 - share) / fewer).sqrt() + 1.0 / fewer);
        let is_alone = profiled.measures.iter().all(|(_, measure)| measure.summary == summary);
        let is_short = steps.min(STEPS_PER_ROW * fewer) <= 30.0 + rows as f64 / 20.0;
        (is_alone && partition.units.unit_of.is_none() && is_short).then(|| {
            let (positions, pivot) =
                (sizes.map(|size| Position::new(size, share)), Position::new(rows, share).rank);
            PermutedQuantiles { column, sizes, positions, pivot, steps }
        })
    }

    pub fn sampler<'a>(self, profiled: &'a Profiled) -> Sampler<'a> {
        let (rows, reach) = (self.sizes[0] + self.sizes[1], 16 + (7.0 * self.steps) as usize);
        let sorted = SortedNear::new(
            &profiled.pool,
            self.column,
            self.pivot.saturating_sub(reach)..=self.pivot + reach,
        );
        let [all, under, first] = [rows, self.pivot, self.sizes[0]].map(|count| count as u64);
        let listing = STEPS_PER_ROW * self.sizes[0].min(self.sizes[1]) as f64;
        let first_below = (self.steps <= listing)
            .then(|| Pmf::hypergeometric(all, under, first, FOR_SAMPLING).alias_table());
        Sampler::new(20.0 + 3.0 * self.steps.min(listing), move |rng, len, _| {
            let (mut values, mut few) =
                ([Vec::with_capacity(len), Vec::with_capacity(len)], Vec::new());
            for _ in 0..len {
                let places = match first_below.as_ref().map(|law| law.draw(rng) as usize) {
                    Some(below) => self.deal(rng, [below, self.pivot - below]),
                    None => self.place_few(rng, &mut few),
                };
                for ((values, position), places) in
                    values.iter_mut().zip(self.positions).zip(places)
                {
                    values.push(position.read(|rank| sorted.at(places[rank - position.rank])));
                }
            }
            let series = profiled
                .measures
                .iter()
                .map(|(_, own)| Series::new(0.0, values[own.sample].clone()));
            Ok(series.collect())
        })
    }

    /// Where in the pool each sample has its two ranks. `few` is space for the places of the smaller.
    fn place_few(&self, rng: &mut Stream, few: &mut Vec<u32>) -> [[usize; 2]; 2] {
        let (small, rows) =
            (usize::from(self.sizes[1] < self.sizes[0]), self.sizes[0] + self.sizes[1]);
        few.clear();
        while few.len() < self.sizes[small] {
            few.resize_with(self.sizes[small], || uniform_below(rng, rows as u32));
            few.sort_unstable();
            few.dedup();
        }
        // A rank of the larger sample moves up by one for each place that is taken before it.
        let free = |rank| {
            few.iter().fold(rank, |place, &taken| place + usize::from(taken as usize <= place))
        };
        [0, 1].map(|sample| {
            let position = self.positions[sample];
            [position.rank, position.next_rank()]
                .map(|rank| if sample == small { few[rank] as usize } else { free(rank) })
        })
    }

    /// Where in the pool each sample has its two ranks, given its number of rows below the pivot.
    #[inline]
    fn deal(&self, rng: &mut Stream, below: [usize; 2]) -> [[usize; 2]; 2] {
        let ranks = self.positions.map(|position| [position.rank, position.next_rank()]);
        let above = [0, 1].map(|sample| self.sizes[sample] - below[sample]);
        // On each side, the count of a sample's rows at which a rank is met. It is 0 on the other side.
        let up = [0, 1].map(|s| ranks[s].map(|rank| (rank + 1).saturating_sub(below[s])));
        let down = [0, 1].map(|s| ranks[s].map(|rank| below[s].saturating_sub(rank)));
        let [up, down] = [steps_to(rng, above, up), steps_to(rng, below, down)];
        let place = |up: usize, down: usize| self.pivot + up - down - usize::from(up > 0);
        [0, 1].map(|s| [0, 1].map(|end| place(up[s][end], down[s][end])))
    }
}

/// Deals from `rows` of each sample, and gives the steps after which each has each of two counts.
#[inline(always)]
fn steps_to(rng: &mut Stream, rows: [usize; 2], counts: [[usize; 2]; 2]) -> [[usize; 2]; 2] {
    let (mut dealt, mut steps) = ([0; 2], [[0; 2]; 2]);
    let most = counts.map(|[a, b]| a.max(b));
    while (dealt[0] < most[0]) | (dealt[1] < most[1]) {
        for (sample, end) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            steps[sample][end] += usize::from(dealt[sample] < counts[sample][end]);
        }
        let left = rows[0] + rows[1] - dealt[0] - dealt[1];
        let is_first = (uniform_below(rng, left as u32) as usize) < rows[0] - dealt[0];
        dealt = [dealt[0] + usize::from(is_first), dealt[1] + usize::from(!is_first)];
    }
    steps
}
