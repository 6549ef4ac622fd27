//! Bootstrap quantiles in constant time, for independent rows when nothing else is asked of them.
//!
//! A resample is n uniform numbers mapped to the sorted rows, so its kth value is the row at the
//! kth smallest uniform. The gaps between sorted uniforms are exactly Gamma draws over their sum.

use std::sync::OnceLock;

use rand_distr::{Distribution, Gamma};

use super::leave_out::{LeftOut, Share, VisitLeftOut};
use super::sample_kernel::SampleKernel;
use crate::kernel::terms::set::Terms;
use crate::numeric::order::{Position, sorted_ranks};
use crate::plan::{columns::Columns, summary::Summary, values::Series};
use crate::random::stream::Stream;

/// One column, and the number and probability of each measure that is a quantile of it.
type Wanted = (usize, Vec<(usize, f64)>);

pub(crate) struct Quantiles<'a> {
    terms: Terms<'a>,
    wanted: Wanted,
    rows: usize,
    /// The ranks that the quantiles read, ascending, and the laws of the gaps around them.
    ranks: Vec<usize>,
    gaps: Vec<Gamma<f64>>,
    /// The sorted values from `first_near` on, as far as resamples are likely to reach.
    near: Vec<f64>,
    first_near: usize,
    all: OnceLock<Vec<f64>>,
}

fn ranks_read(rows: usize, quantiles: &[(usize, f64)]) -> Vec<usize> {
    let positions = quantiles.iter().map(|&(_, probability)| Position::new(rows, probability));
    let mut ranks: Vec<usize> = positions.flat_map(|at| [at.rank, at.next_rank()]).collect();
    ranks.sort_unstable();
    ranks.dedup();
    ranks
}

impl<'a> Quantiles<'a> {
    /// The quantiles, if the measures are nothing else and all of one column.
    pub fn wanted_by(terms: &Terms) -> Option<Wanted> {
        let Summary::Quantile(column, _) = terms.profiled.measures.first()?.1.summary else {
            return None;
        };
        let quantiles =
            terms.profiled.measures.iter().map(|&(number, measure)| match measure.summary {
                Summary::Quantile(x, probability) if x == column => Some((number, probability)),
                _ => None,
            });
        Some((column, quantiles.collect::<Option<_>>()?))
    }

    pub fn new(terms: Terms<'a>, wanted: Wanted) -> Self {
        let rows = terms.pool.rows().len();
        let ranks = ranks_read(rows, &wanted.1);
        let bounds: Vec<usize> =
            [0].into_iter().chain(ranks.iter().map(|r| r + 1)).chain([rows + 1]).collect();
        let gap =
            |pair: &[usize]| Gamma::new((pair[1] - pair[0]) as f64, 1.0).expect("ranks ascend");

        let reach = |rank: usize| {
            16 + (7.0 * (rank as f64 * (rows - rank) as f64 / rows as f64).sqrt()) as usize
        };
        let (lowest, highest) = (ranks[0], ranks[ranks.len() - 1]);
        let first_near = lowest.saturating_sub(reach(lowest));
        let last_near = (highest + reach(highest)).min(rows - 1);
        let near =
            sorted_ranks(&mut terms.pool.to_vec(wanted.0, 0..rows), first_near, last_near).to_vec();
        let gaps = bounds.windows(2).map(gap).collect();
        Quantiles { terms, wanted, rows, ranks, gaps, near, first_near, all: OnceLock::new() }
    }

    #[inline]
    fn value_at(&self, rank: usize) -> f64 {
        self.near
            .get(rank.wrapping_sub(self.first_near))
            .copied()
            .unwrap_or_else(|| self.far_value_at(rank))
    }

    #[cold]
    fn far_value_at(&self, rank: usize) -> f64 {
        let sort_all = || {
            let mut values = self.terms.pool.to_vec(self.wanted.0, 0..self.rows);
            values.sort_unstable_by(f64::total_cmp);
            values
        };
        self.all.get_or_init(sort_all)[rank]
    }
}

impl SampleKernel for Quantiles<'_> {
    fn terms(&self) -> &Terms<'_> {
        &self.terms
    }

    fn cost(&self) -> f64 {
        8.0 * self.gaps.len() as f64
    }

    fn draw(&self, rng: &mut Stream, len: usize, measures: &mut [Series<'static>]) {
        // Row g holds, for each replicate, the sum of the gaps up to and including gap g.
        let mut ends = Vec::with_capacity(self.gaps.len() * len);
        for gap in &self.gaps {
            ends.extend((0..len).map(|_| gap.sample(rng)));
        }
        (len..ends.len()).for_each(|i| ends[i] += ends[i - len]);
        let (ends, totals) = ends.split_at(self.ranks.len() * len);
        for &(number, probability) in &self.wanted.1 {
            let position = Position::new(self.rows, probability);
            let ends = &ends[self.ranks.partition_point(|&rank| rank < position.rank) * len..];
            let quantile = |replicate: usize| {
                let scale = self.rows as f64 / totals[replicate];
                position.read(|rank| {
                    let row = ends[(rank - position.rank) * len + replicate] * scale;
                    self.value_at((row as usize).min(self.rows - 1))
                })
            };
            measures[number] = Series::new(0.0, (0..len).map(quantile).collect());
        }
    }

    fn jackknife(&self, share: Share, measures: &mut [Series<'static>], visit: &mut VisitLeftOut) {
        // Leaving a row out moves the ranks from its own upward, so all rows between two of the
        // ranks that are read give the same quantiles.
        let mut lasts = ranks_read(self.rows - 1, &self.wanted.1);
        lasts.push(self.rows - 1);
        let steps = lasts.windows(2).map(|pair| pair[1] - pair[0]);
        let copies: Vec<f64> = [lasts[0] + 1].into_iter().chain(steps).map(|n| n as f64).collect();
        for tile in share.batches(lasts.len()) {
            for &(number, probability) in &self.wanted.1 {
                let position = Position::new(self.rows - 1, probability);
                let without = |&gone: &usize| {
                    position.read(|rank| self.value_at(rank + usize::from(rank >= gone)))
                };
                measures[number] =
                    Series::new(0.0, lasts[tile.clone()].iter().map(without).collect());
            }
            visit(LeftOut { measures, strata: &[(0, 0..tile.len())], copies: Some(&copies[tile]) });
        }
    }
}
