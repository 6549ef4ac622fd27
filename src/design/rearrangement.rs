//! The ways in which built-in null models rearrange the observed data.

use std::ops::Range;

use rand::Rng;

use super::units::Units;
use crate::random::{shuffle::shuffle, stream::Stream};

/// What a null model does to the data, in terms that the kernels understand.
///
/// An arrangement is given by a *label* for each unit: the sample that it joins, whether it is
/// flipped, or the unit whose second half it takes.
pub enum Rearrangement {
    /// Only its own code knows.
    Opaque,
    Partition(Partition),
    /// A fair coin for each unit picks its rows as observed or as flipped.
    Flips(Units),
    /// The second halves of pairs are shuffled within each stratum.
    Pairing(Units),
    /// The number of successes is drawn anew.
    Binomial {
        trials: u64,
        rate: f64,
    },
}

impl Rearrangement {
    pub(crate) fn units(&self) -> Option<&Units> {
        match self {
            Rearrangement::Partition(partition) => Some(&partition.units),
            Rearrangement::Flips(units) | Rearrangement::Pairing(units) => Some(units),
            _ => None,
        }
    }

    /// The units, where clusters or strata make them more than the rows in their order.
    pub(crate) fn keyed_units(&self) -> Option<&Units> {
        self.units().filter(|units| units.unit_of.is_some())
    }

    /// What the keys add to the name of the null hypothesis.
    pub(crate) fn qualifier(&self) -> String {
        let Some(units) = self.keyed_units() else { return String::new() };
        let clusters = match self {
            _ if !units.is_clustered => "",
            Rearrangement::Flips(_) => ", cluster by cluster",
            _ => " of clusters",
        };
        format!("{clusters}{}", if units.strata.len() > 1 { " within strata" } else { "" })
    }

    /// The number of arrangements, saturating.
    pub(crate) fn count(&self) -> Option<u64> {
        let orders = |units: &Range<usize>| 1..=units.len().min(21) as u64;
        match self {
            Rearrangement::Partition(partition) => Some(partition.arrangements()),
            Rearrangement::Flips(units) => Some(2u64.saturating_pow(units.count().min(64) as u32)),
            Rearrangement::Pairing(units) => {
                Some(units.strata.iter().flat_map(orders).fold(1, u64::saturating_mul))
            }
            _ => None,
        }
    }

    /// The labels of the first arrangement.
    pub(crate) fn first_labels(&self) -> Vec<u32> {
        match self {
            Rearrangement::Partition(partition) => partition.sorted_labels().collect(),
            Rearrangement::Flips(units) => vec![0; units.count()],
            Rearrangement::Pairing(units) => (0..units.count() as u32).collect(),
            _ => Vec::new(),
        }
    }

    /// Steps to the next arrangement, and tells whether there was one.
    pub(crate) fn next_labels(&self, labels: &mut [u32]) -> bool {
        if let Rearrangement::Flips(_) = self {
            // Counting in binary: flip labels until one turns to 1.
            return labels.iter_mut().any(|label| std::mem::replace(label, 1 - *label) == 0);
        }
        self.units()
            .iter()
            .flat_map(|units| &units.strata)
            .any(|units| next_order(&mut labels[units.clone()]))
    }

    /// Turns the labels of any arrangement into those of a random one.
    pub(crate) fn shuffle_labels(&self, rng: &mut Stream, labels: &mut [u32]) {
        match self {
            Rearrangement::Flips(_) => labels.chunks_mut(64).for_each(|labels| {
                let coins = rng.next_u64();
                labels
                    .iter_mut()
                    .enumerate()
                    .for_each(|(i, label)| *label = (coins >> i & 1) as u32);
            }),
            _ => self
                .units()
                .iter()
                .flat_map(|units| &units.strata)
                .for_each(|units| shuffle(rng, &mut labels[units.clone()])),
        }
    }
}

/// The units of all samples, pooled in order, to be dealt back at random within each stratum.
#[derive(Debug, Clone)]
pub struct Partition {
    pub(crate) units: Units,
    pub(crate) groups: usize,
    /// How many units each group has in stratum 0, then in stratum 1, and so on.
    pub(crate) shares: Vec<usize>,
}

impl Partition {
    pub(crate) fn unrestricted(sizes: Vec<usize>) -> Self {
        Partition {
            units: Units::independent(sizes.iter().sum()),
            groups: sizes.len(),
            shares: sizes,
        }
    }

    pub(crate) fn arrangements(&self) -> u64 {
        let mut ways = 1u64;
        for (units, shares) in self.strata() {
            let mut free = units.len() as u64;
            for &share in shares {
                ways = ways.saturating_mul(choose(free, share as u64));
                free -= share as u64;
            }
        }
        ways
    }

    /// Each unit's group, in ascending order within each stratum.
    pub(crate) fn sorted_labels(&self) -> impl Iterator<Item = u32> {
        let labels = self.shares.iter().zip((0..self.groups as u32).cycle());
        labels.flat_map(|(&share, group)| std::iter::repeat_n(group, share))
    }

    pub(crate) fn strata(&self) -> impl Iterator<Item = (Range<usize>, &[usize])> {
        self.units.strata.iter().cloned().zip(self.shares.chunks(self.groups))
    }
}

/// The ways to choose `k` of `n`, saturating.
pub(crate) fn choose(n: u64, k: u64) -> u64 {
    let step = |ways: u64, i: u64| {
        u64::try_from(u128::from(ways) * u128::from(n - i) / u128::from(i + 1)).ok()
    };
    (0..k.min(n - k)).try_fold(1, step).unwrap_or(u64::MAX)
}

/// Steps to the next distinct order of `items`. After the last, sorts them and returns false.
fn next_order<T: Ord>(items: &mut [T]) -> bool {
    let Some(rise) = items.windows(2).rposition(|pair| pair[0] < pair[1]) else {
        items.reverse();
        return false;
    };
    let (head, tail) = items.split_at_mut(rise + 1);
    tail.reverse();
    let successor = tail.partition_point(|item| *item <= head[rise]);
    std::mem::swap(&mut head[rise], &mut tail[successor]);
    true
}
