//! Rows, or whole clusters, that trade samples.

use std::borrow::Cow;

use super::model::NullModel;
use crate::data::kinds::Grouped;
use crate::design::keys::Keys;
use crate::design::rearrangement::{Partition, Rearrangement, next_order};
use crate::numeric::scratch::with_buffer;
use crate::random::{shuffle::shuffle, stream::Stream};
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
        if out.groups().len() != observed.groups().len() {
            out.clone_from(observed);
        }
        let [pool, others @ ..] = out.groups_mut() else { return };
        pool.clear();
        observed.groups().iter().for_each(|group| pool.extend_from_slice(group));
        shuffle(rng, pool);
        for (group, original) in others.iter_mut().zip(&observed.groups()[1..]) {
            group.clear();
            group.extend(pool.drain(pool.len() - original.len()..));
        }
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

    fn outcome_count(&self, observed: &D) -> Option<u64> {
        Some(Partition::unrestricted(observed.sizes()).arrangements())
    }

    fn enumerate(&self, observed: &D, visit: &mut dyn FnMut(&D, f64)) {
        enumerate(&Partition::unrestricted(observed.sizes()), observed, visit);
    }

    fn rearrangement(&self, observed: &D, _: Seal) -> Rearrangement<'_> {
        Rearrangement::Partition(Cow::Owned(Partition::unrestricted(observed.sizes())))
    }
}

fn deal<D: Grouped>(partition: &Partition, labels: &[u32], observed: &D, out: &mut D) {
    let groups = out.groups_mut();
    groups.iter_mut().for_each(Vec::clear);
    observed.groups().iter().flatten().enumerate().for_each(|(row, value)| {
        groups[labels[partition.units.of_row(row)] as usize].push(value.clone());
    });
}

fn enumerate<D: Grouped>(partition: &Partition, observed: &D, visit: &mut dyn FnMut(&D, f64)) {
    let (mut labels, mut out) = (Vec::from_iter(partition.sorted_labels()), observed.clone());
    loop {
        deal(partition, &labels, observed, &mut out);
        visit(&out, 1.0);
        if !partition.units.strata.iter().any(|units| next_order(&mut labels[units.clone()])) {
            return;
        }
    }
}

/// [`Permutation`] within the strata, or of the clusters, of one data set.
#[derive(Debug, Clone)]
pub struct Restricted {
    keys: Keys,
    partition: Result<Partition, Error>,
    labels: Vec<u32>,
}

/// A permutation null that can be restricted further.
pub trait Permuting {
    fn into_keys(self) -> Keys;
}

impl Permuting for Permutation {
    fn into_keys(self) -> Keys {
        Keys::default()
    }
}

impl Permuting for Restricted {
    fn into_keys(self) -> Keys {
        self.keys
    }
}

impl Restricted {
    pub(crate) fn new(keys: Keys, sizes: &[usize]) -> Self {
        let partition = keys.partition(sizes);
        Restricted {
            labels: partition.iter().flat_map(Partition::sorted_labels).collect(),
            partition,
            keys,
        }
    }
}

impl<D: Grouped> NullModel<D> for Restricted {
    fn simulate(&self, observed: &D, rng: &mut Stream, out: &mut D) {
        let Ok(partition) = &self.partition else { return };
        with_buffer(|labels| {
            labels.extend_from_slice(&self.labels);
            partition
                .units
                .strata
                .iter()
                .for_each(|units| shuffle(rng, &mut labels[units.clone()]));
            deal(partition, labels, observed, out);
        });
    }

    fn name(&self) -> String {
        let units = self.partition.as_ref().map(|partition| &partition.units);
        let clusters =
            if units.is_ok_and(|units| units.is_clustered()) { " of clusters" } else { "" };
        let strata =
            if units.is_ok_and(|units| units.strata.len() > 1) { " within strata" } else { "" };
        format!("same distribution{clusters}{strata}")
    }

    fn check(&self, observed: &D) -> Result<(), Error> {
        Permutation.check(observed)?;
        match self.partition.as_ref().map_err(Error::clone)?.arrangements() {
            1 => Err(Error::NothingToPermute),
            _ => Ok(()),
        }
    }

    fn outcome_count(&self, _: &D) -> Option<u64> {
        self.partition.as_ref().ok().map(Partition::arrangements)
    }

    fn enumerate(&self, observed: &D, visit: &mut dyn FnMut(&D, f64)) {
        self.partition.iter().for_each(|partition| enumerate(partition, observed, visit));
    }

    fn rearrangement(&self, _: &D, _: Seal) -> Rearrangement<'_> {
        self.partition.as_ref().map_or(Rearrangement::Opaque, |partition| {
            Rearrangement::Partition(Cow::Borrowed(partition))
        })
    }
}
