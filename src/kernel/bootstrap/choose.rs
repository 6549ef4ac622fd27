//! Chooses the kernel for each sample of a bootstrap, and runs them together.

use super::leave_out::{LeftOut, Share, Subtractor, VisitLeftOut};
use super::{blocks::Blocks, quantiles::Quantiles, sample_kernel::SampleKernel, strata::Strata};
use crate::design::units::Resampling;
use crate::engine::threads::map_on_threads;
use crate::kernel::sampler::Sampler;
use crate::kernel::terms::{set::Terms, table::Table};
use crate::numeric::tiles::TILE;
use crate::plan::values::{Inexact, Series};
use crate::plan::{columns::PART, recipe::Recipe};
use crate::rounding::profiled::Profiled;

/// The kernel that suits a sample.
///
/// The thresholds follow from these gains, each a kernel's speed over the next best path's. They
/// come from timing whole calls with that kernel turned off, on one thread of an AMD Zen 5 with AVX2.
///
/// | Kernel | Gain |
/// |---|---|
/// | Quantiles over counts | 2.3 at 30 rows, 17 at 1,000 |
/// | Counts over indices | 1.0 at 250 rows (with walks, at 100), 1.2 at 300, 3.4 at 100,000 |
/// | Indices over counts | 4.2 at 30 rows, 1.6 at 100 |
/// | Listed runs over single indices | 1.4 at 30 rows, 2.2 in strata of 4 |
/// | Counted indices over the plain path | 6.5 for a median in strata of 4 |
/// | Counts in pieces over whole strata | 1.5 at 4 million rows |
/// | Ties within counts | 6.3 on 60 distinct values |
/// | Blocks over the plain path | 17 for a mean of 100 rows, 7.9 for a median |
/// | Scattered blocks over indices | 1.3 at 100,000 rows |
fn choose<'a>(
    mut terms: Terms<'a>,
    sample: usize,
    schemes: &'a [Resampling],
) -> Box<dyn SampleKernel + 'a> {
    let Resampling { units, block, .. } = &schemes[sample];
    if let (None, None, Some(quantiles)) = (block, &units.unit_of, Quantiles::wanted_by(&terms)) {
        return Box::new(Quantiles::new(terms, quantiles));
    }
    terms.prepare_walks();
    if let Some(length) = *block {
        return Box::new(Blocks::new(terms, sample, units, length));
    }
    let least_counted = if terms.has_walks() { 96 } else { 257 };
    Box::new(Strata::new(terms, sample, schemes, least_counted))
}

pub(crate) struct Resampler<'a> {
    kernels: Vec<Box<dyn SampleKernel + 'a>>,
    schemes: &'a [Resampling],
    /// The measures as the observed totals give them. The jackknife subtracts from those totals,
    /// so it must measure change from here for their rounding to cancel.
    pub whole: Vec<Inexact>,
}

impl<'a> Resampler<'a> {
    /// Adds the kernels' own rounding to the errors of `measures`. `None` if one row so dwarfs the
    /// rest that sums without it would lose their digits.
    pub fn new(
        recipe: &Recipe,
        pools: &'a [Profiled],
        schemes: &'a [Resampling],
        measures: &mut [Inexact],
    ) -> Option<Self> {
        let work_ns = schemes.iter().map(|scheme| 2.0 * scheme.units.rows as f64).sum();
        let terms = map_on_threads(pools.iter().collect(), work_ns, Terms::new);
        terms.iter().all(|terms| terms.survives_subtraction(recipe)).then_some(())?;
        let mut summed = Series::blanks(measures.len());
        for (sample, terms) in terms.iter().enumerate() {
            terms.add_cancellation(measures);
            terms.write_measures(sample, &terms.observed_sums(sample), &mut summed);
        }
        let whole = measures.iter().zip(summed).map(|(&measure, summed)| Inexact {
            deviation: summed.deviations.first().copied().unwrap_or(measure.deviation),
            ..measure
        });
        let samples = terms.into_iter().enumerate().collect();
        let kernels =
            map_on_threads(samples, work_ns, |(sample, terms)| choose(terms, sample, schemes));
        Some(Resampler { kernels, schemes, whole: whole.collect() })
    }

    pub fn cost(&self) -> f64 {
        self.kernels.iter().map(|kernel| kernel.cost()).sum()
    }

    pub fn sampler(&self) -> Sampler<'_> {
        let mut sampler = Sampler::new(self.cost(), |rng, len, _| {
            let mut measures = Series::blanks(self.whole.len());
            for kernel in &self.kernels {
                // Samples that share their units draw them from copies of one stream.
                let mut copy = self.schemes[0].is_shared.then(|| rng.clone());
                kernel.draw(copy.as_mut().unwrap_or(rng), len, &mut measures);
            }
            Ok(measures)
        });
        // Counting the outputs twice would make the chunks too short to be worth their set-up.
        sampler.counts_outputs = self.schemes[0].block.is_none()
            && self.kernels.iter().all(|kernel| !kernel.terms().has_walks());
        sampler
    }

    /// The shares into which the jackknife of so many units is split.
    pub fn shares(&self, units: usize) -> impl Iterator<Item = Share> + use<> {
        let count = units.saturating_mul(self.whole.len()).div_ceil(PART).clamp(1, 16);
        (0..count).map(move |number| Share { number, count })
    }

    /// Leaves out each unit of one share of one sample in turn, or of all that share their units.
    pub fn jackknife(&self, sample: usize, share: Share, visit: &mut VisitLeftOut) {
        let Resampling { units, is_shared, .. } = &self.schemes[sample];
        let repeated = |whole: &Inexact| {
            Series::new(
                whole.offset,
                vec![whole.deviation; TILE.min(units.count().div_ceil(share.count))],
            )
        };
        let measures = &mut Vec::from_iter(self.whole.iter().map(repeated));
        if !is_shared {
            return self.kernels[sample].jackknife(share, measures, visit);
        }
        let samples = Vec::from_iter(self.kernels.iter().zip(self.schemes).enumerate().map(
            |(sample, (kernel, own))| {
                let terms = kernel.terms();
                (
                    Subtractor::new(terms, sample, &own.units, share),
                    Table::of_units(terms, &own.units, true),
                )
            },
        ));
        for (stratum, all) in units.strata.iter().enumerate() {
            for tile in
                share.batches(all.len()).map(|tile| all.start + tile.start..all.start + tile.end)
            {
                samples.iter().for_each(|(subtractor, table)| {
                    subtractor.write(table, tile.clone(), measures)
                });
                visit(LeftOut { measures, strata: &[(stratum, 0..tile.len())], copies: None });
            }
        }
    }
}
