//! Bootstrap quantiles in constant time, for independent rows when nothing else is asked of them.
//!
//! A resample is n uniform numbers mapped to the sorted rows, so its kth value is the row at the
//! kth smallest uniform. Each such uniform lies a Beta share of the way from the one before it to 1.

use super::leave_out::{LeftOut, Share, VisitLeftOut};
use super::sample_kernel::SampleKernel;
use crate::kernel::terms::{ranked::SortedNear, set::Terms};
use crate::numeric::order::Position;
use crate::plan::{summary::Summary, values::Series};
use crate::random::{beta::BetaLaw, stream::Stream};

/// One column, and the number and probability of each measure that is a quantile of it.
type Wanted = (usize, Vec<(usize, f64)>);

pub(crate) struct Quantiles<'a> {
    terms: Terms<'a>,
    wanted: Wanted,
    rows: usize,
    /// The ranks that the quantiles read, ascending, and the laws of those shares.
    ranks: Vec<usize>,
    shares: Vec<BetaLaw>,
    sorted: SortedNear<'a>,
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
        let passed = [0].into_iter().chain(ranks.iter().map(|rank| rank + 1));
        let shares = passed
            .zip(&ranks)
            .map(|(passed, rank)| BetaLaw::new(rank + 1 - passed, rows - rank))
            .collect();

        let reach = |rank: usize| {
            16 + (7.0 * (rank as f64 * (rows - rank) as f64 / rows as f64).sqrt()) as usize
        };
        let (lowest, highest) = (ranks[0], ranks[ranks.len() - 1]);
        let likely = lowest.saturating_sub(reach(lowest))..=highest + reach(highest);
        let sorted = SortedNear::new(terms.pool, wanted.0, likely);
        Quantiles { terms, wanted, rows, ranks, shares, sorted }
    }
}

impl SampleKernel for Quantiles<'_> {
    fn terms(&self) -> &Terms<'_> {
        &self.terms
    }

    fn cost(&self) -> f64 {
        10.0 * self.shares.len() as f64
    }

    fn draw(&self, rng: &mut Stream, len: usize, measures: &mut [Series<'static>]) {
        // Row k holds, for each replicate, the uniform of the kth rank that is read.
        let mut ends = Vec::with_capacity(self.shares.len() * len);
        for share in &self.shares {
            ends.extend((0..len).map(|_| share.draw(rng)));
        }
        (len..ends.len()).for_each(|i| ends[i] = ends[i - len] + (1.0 - ends[i - len]) * ends[i]);
        for &(number, probability) in &self.wanted.1 {
            let position = Position::new(self.rows, probability);
            let ends = &ends[self.ranks.partition_point(|&rank| rank < position.rank) * len..];
            let quantile = |replicate: usize| {
                position.read(|rank| {
                    let row = ends[(rank - position.rank) * len + replicate] * self.rows as f64;
                    self.sorted.at((row as usize).min(self.rows - 1))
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
                    position.read(|rank| self.sorted.at(rank + usize::from(rank >= gone)))
                };
                measures[number] =
                    Series::new(0.0, lasts[tile.clone()].iter().map(without).collect());
            }
            visit(LeftOut { measures, strata: &[(0, 0..tile.len())], copies: Some(&copies[tile]) });
        }
    }
}
