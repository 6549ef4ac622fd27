//! The bootstrap of a plan, by the kernel that suits each sample.

use super::blocks::Blocks;
use super::leave_out::{LeftOut, Share, Visit};
use super::observed::Observed;
use super::order::Quantiles;
use super::pool::{PART, TILE};
use super::strata::Strata;
use super::table::Table;
use super::terms::Terms;
use crate::engine;
use crate::plan::{Inexact, Resampling, Series};
use crate::rng::Stream;

/// Both methods write their own sample's leaves and let the others be.
pub(super) trait SampleKernel: Send + Sync {
    /// Nanoseconds a replicate, roughly.
    fn cost(&self) -> f64;

    fn draw(&self, rng: &mut Stream, len: usize, leaves: &mut [Series<'static>]);

    /// Batches hold at most [`TILE`] entries.
    fn jackknife(&self, share: Share, leaves: &mut [Series<'static>], visit: &mut Visit);
}

pub(crate) struct Resampler<'a> {
    kernels: Vec<Box<dyn SampleKernel + 'a>>,
    observed: Vec<Inexact>,
}

impl<'a> Resampler<'a> {
    pub fn new(observed: Observed<'a>, schemes: &'a [Resampling]) -> Self {
        let work_ns = schemes.iter().map(|scheme| 2.0 * scheme.units.rows as f64).sum();
        let samples = observed.samples.into_iter().enumerate().collect();
        let kernels = engine::map(
            samples,
            work_ns,
            |(sample, mut terms): (usize, Terms)| -> Box<dyn SampleKernel> {
                let Resampling { units, block } = &schemes[sample];
                if let (None, None, Some(quantiles)) =
                    (block, &units.unit_of, Quantiles::wanted_by(&terms))
                {
                    return Box::new(Quantiles::new(terms, quantiles));
                }
                terms.prepare_walks();
                match block {
                    Some(length) => Box::new(Blocks::new(terms, sample, units, *length)),
                    None if units.unit_of.is_none() => {
                        Box::new(Strata::new(terms, sample, units, None))
                    }
                    None => {
                        let totals = Table::of_units(&terms, units, units.is_clustered());
                        Box::new(Strata::new(terms, sample, units, Some(totals)))
                    }
                }
            },
        );
        Resampler { kernels, observed: observed.leaves }
    }

    pub fn cost(&self) -> f64 {
        self.kernels.iter().map(|kernel| kernel.cost()).sum()
    }

    pub fn draw(&self, rng: &mut Stream, len: usize) -> Vec<Series<'static>> {
        let mut leaves = Series::blanks(self.observed.len());
        self.kernels.iter().for_each(|kernel| kernel.draw(rng, len, &mut leaves));
        leaves
    }

    /// The shares into which the jackknife of so many units is split.
    pub fn shares(&self, units: usize) -> impl Iterator<Item = Share> + use<> {
        let count = (units * self.observed.len()).div_ceil(PART).clamp(1, 16);
        (0..count).map(move |number| Share { number, count })
    }

    /// Leaves out each unit of one share of one sample in turn.
    pub fn jackknife(
        &self,
        sample: usize,
        units: usize,
        share: Share,
        mut visit: impl FnMut(LeftOut),
    ) {
        let repeated =
            |leaf: &Inexact| Series::new(leaf.offset, vec![leaf.deviation; TILE.min(units)]);
        let mut leaves: Vec<_> = self.observed.iter().map(repeated).collect();
        self.kernels[sample].jackknife(share, &mut leaves, &mut visit);
    }
}
