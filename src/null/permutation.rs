//! Rows, or whole clusters, that trade samples.

use super::model::{NullModel, TakesClusters, TakesStrata};
use crate::data::kinds::Grouped;
use crate::design::{keys::Keys, rearrangement::Rearrangement, units::Units};
use crate::random::stream::Stream;
use crate::{error::Error, seal::Seal};

/// The null hypothesis that all samples come from the same distribution.
///
/// It deals the rows of a [`TwoSample`](crate::TwoSample) or [`Groups`](crate::Groups) back to the
/// samples at random. Samples that differ only in spread can make a plain difference of means look
/// significant; to ask about the means alone, test
/// [`Studentized(Difference(Mean))`](crate::Studentized).
///
/// To keep rows within strata, or clusters whole, see
/// [`HypothesisTest::stratify_by`](crate::HypothesisTest::stratify_by).
#[derive(Debug, Clone, Copy)]
pub struct Permutation;

impl<D: Grouped> NullModel<D> for Permutation {
    fn simulate(&self, observed: &D, rng: &mut Stream, out: &mut D) {
        out.clone_from(observed);
        out.shuffle(rng);
    }

    fn simulate_again(&self, _: &D, rng: &mut Stream, out: &mut D, _: Seal) {
        out.shuffle(rng);
    }

    fn name(&self) -> String {
        "same distribution".into()
    }

    fn check(&self, observed: &D) -> Result<(), Error> {
        let sizes = observed.sizes();
        Error::require(sizes.len() >= 2, "the number of groups", sizes.len() as f64, "at least 2")?;
        sizes
            .iter()
            .enumerate()
            .try_for_each(|(sample, &rows)| Error::require_rows(sample, rows, 1))?;
        Error::require_rows(0, sizes.iter().sum(), 2)
    }

    fn rearrangement(&self, observed: &D, keys: &Keys) -> Result<Rearrangement, Error> {
        keys.partition(&observed.sizes()).map(Rearrangement::Partition)
    }

    fn arrange(&self, observed: &D, units: &Units, labels: &[u32], out: &mut D) {
        let groups = out.groups_mut();
        groups.iter_mut().for_each(Vec::clear);
        for (row, value) in (0..groups.len()).flat_map(|group| observed.group(group)).enumerate() {
            groups[labels[units.of_row(row)] as usize].push(value.clone());
        }
    }

    fn mirrored(&self, data: &D, _: Seal) -> Option<D> {
        let mut mirrored = data.clone();
        mirrored.groups_mut().rotate_left(1);
        Some(mirrored)
    }
}

impl TakesClusters for Permutation {}
impl TakesStrata for Permutation {}
