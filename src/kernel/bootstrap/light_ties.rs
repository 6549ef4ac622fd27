//! Shares draws out among ties that are too small to be worth a binomial draw each.
//!
//! The ties take Poisson counts in stages. A stage is kept only if its total fits in the draws that
//! are left, and uniform draws make up the rest. Each part is multinomial given its total, and so
//! is their sum.

use std::sync::Arc;

use crate::kernel::terms::sums::Sums;
use crate::kernel::terms::ties::{Tie, TieIndex};
use crate::numeric::lanes::dot;
use crate::random::pmf::{AliasTable, FOR_SAMPLING, Pmf};
use crate::random::sets::multinomial::margin;
use crate::random::{picks::Picks, stream::Stream, words::Radix};

/// Rough costs in nanoseconds, which only steer the choice of method.
pub(crate) const TIE_NS: f64 = 4.0;
const PICK_NS: f64 = 2.0;

#[derive(Default)]
pub(crate) struct TieScratch {
    counts: Vec<u32>,
    trial: Vec<u32>,
    weights: Vec<f64>,
    picks: Picks,
}

pub(crate) struct LightTies {
    pub units: usize,
    radix: Radix,
    index: TieIndex,
    /// Each term of every tie.
    terms: Vec<Vec<f64>>,
    /// Each stage has the least number of draws that it is tried on, and a law for each tie. The
    /// first takes nearly all draws, and the later ones most of what it leaves.
    stages: Vec<(usize, Vec<Arc<AliasTable>>)>,
}

impl LightTies {
    /// `variance` is that of the number of draws that the ties get.
    pub fn new(ties: &[Tie], variance: f64) -> Self {
        let units: usize = ties.iter().map(|tie| tie.size).sum();
        let laws = |total: f64| {
            // Ties of one size share a law, so that the tables stay in cache.
            let laws = ties.chunk_by(|a, b| a.size == b.size).flat_map(|same| {
                let law = Pmf::poisson(total * same[0].size as f64 / units as f64, FOR_SAMPLING);
                std::iter::repeat_n(Arc::new(law.alias_table()), same.len())
            });
            laws.collect()
        };
        let sd = (units as f64 + variance).sqrt();
        let stage_ns = TIE_NS * ties.len() as f64;
        let first = (units as f64 - margin(sd, stage_ns)).max(0.1 * units as f64);
        // Even with so few draws, one try in 16 fits.
        let least = (first - 1.5 * first.sqrt()).max(1.0);
        let mut stages = vec![(least as usize, laws(first))];
        let later = [3.0, 2.0, 1.4, 1.0, 0.7, 0.5].map(|share| share * sd).into_iter();
        for total in later.filter(|total| PICK_NS * total > 1.3 * stage_ns && *total < first) {
            stages.push(((total + total.sqrt()) as usize, laws(total)));
        }
        let term = |term| ties.iter().map(|tie| tie.terms[term]).collect();
        let terms = (0..ties[0].terms.len()).map(term).collect();
        LightTies { units, radix: Radix::new(units), index: TieIndex::new(ties), terms, stages }
    }

    /// Adds `draws` of the ties' units to one replicate.
    pub fn add_drawn(
        &self,
        rng: &mut Stream,
        scratch: &mut TieScratch,
        mut draws: usize,
        sums: &mut Sums,
        replicate: usize,
    ) {
        let TieScratch { counts, trial, weights, picks } = scratch;
        counts.clear();
        counts.resize(self.stages[0].1.len(), 0);
        while let Some((_, laws)) = self.stages.iter().find(|(least, _)| *least <= draws) {
            trial.clear();
            trial.extend(laws.iter().map(|law| law.draw(rng) as u32));
            if let Some(left) = draws.checked_sub(trial.iter().sum::<u32>() as usize) {
                counts.iter_mut().zip(&*trial).for_each(|(count, more)| *count += more);
                draws = left;
            }
        }
        for &pick in picks.take(rng, &self.radix, draws, (sums.len - 1 - replicate) * draws) {
            counts[self.index.find(pick).0] += 1;
        }
        weights.clear();
        weights.extend(counts.iter().map(|&count| f64::from(count)));
        for (term, values) in self.terms.iter().enumerate() {
            sums.row_mut(term)[replicate] += dot(weights, values);
        }
    }
}
