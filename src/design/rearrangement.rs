//! The ways in which built-in null models rearrange the observed data.

use std::borrow::Cow;
use std::ops::Range;

use super::units::Units;

/// What a null model does to the data, in terms that the kernels understand.
pub enum Rearrangement<'a> {
    /// Only its own code knows.
    Opaque,
    Partition(Cow<'a, Partition>),
    /// A fair coin for each unit picks its rows as observed or as flipped.
    Flips(Cow<'a, Units>),
    /// The second halves of pairs are shuffled.
    Pairing,
    /// The number of successes is drawn anew.
    Binomial {
        trials: u64,
        rate: f64,
    },
}

impl Rearrangement<'_> {
    /// The units, where clusters or strata make them more than the rows in their order.
    pub(crate) fn keyed_units(&self) -> Option<&Units> {
        let units = match self {
            Rearrangement::Partition(partition) => &partition.units,
            Rearrangement::Flips(units) => units,
            _ => return None,
        };
        units.unit_of.is_some().then_some(units)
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
pub(crate) fn next_order<T: Ord>(items: &mut [T]) -> bool {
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
