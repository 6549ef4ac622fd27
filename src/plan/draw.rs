//! How a scheme or a null model describes itself to the kernels.

use std::borrow::Cow;
use std::ops::Range;

/// Rows grouped into units (rows or clusters), and units into strata.
#[derive(Debug, Clone)]
pub struct Units {
    /// The unit of each row, unless each row is the unit of its own number.
    pub(crate) unit_of: Option<Vec<u32>>,
    /// The units of each stratum. They follow one another, smallest stratum first.
    pub(crate) strata: Vec<Range<usize>>,
    pub(crate) rows: usize,
}

impl Units {
    pub(crate) fn independent(rows: usize) -> Self {
        Units { unit_of: None, strata: std::iter::once(0..rows).collect(), rows }
    }

    pub(crate) fn count(&self) -> usize {
        self.strata.last().map_or(0, |stratum| stratum.end)
    }

    pub(crate) fn is_clustered(&self) -> bool {
        self.count() < self.rows
    }

    #[inline]
    pub(crate) fn of_row(&self, row: usize) -> usize {
        self.unit_of.as_ref().map_or(row, |unit_of| unit_of[row] as usize)
    }
}

/// Joins neighbouring strata of one size, and gives their units and that size.
pub(crate) fn runs_of(strata: &[Range<usize>]) -> impl Iterator<Item = (Range<usize>, usize)> {
    strata
        .chunk_by(|a, b| a.len() == b.len())
        .map(|same| (same[0].start..same[same.len() - 1].end, same[0].len()))
}

/// How one sample is bootstrapped.
#[derive(Debug, Clone)]
pub(crate) struct Resampling {
    /// What is drawn with replacement or, under blocks, just what the jackknife leaves out.
    pub units: Units,
    /// The length of circular blocks, if those are drawn.
    pub block: Option<usize>,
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

    pub(crate) fn strata(&self) -> impl Iterator<Item = (Range<usize>, &[usize])> {
        self.units.strata.iter().cloned().zip(self.shares.chunks(self.groups))
    }
}

/// What a null model does to data whose owned form is `O`.
pub enum Draw<'a, O> {
    /// Only its own code knows.
    Opaque,
    Partition(Cow<'a, Partition>),
    /// A fair coin for each unit picks its rows as observed, or as they are in `flipped`.
    Flips {
        flipped: O,
        units: Cow<'a, Units>,
    },
    /// The second halves of pairs are shuffled.
    Pairing,
    Binomial {
        successes: u64,
        trials: u64,
        rate: f64,
    },
}

impl<'a, O> Draw<'a, O> {
    /// The units, where they are not simply the rows.
    pub(crate) fn keyed_units(&self) -> Option<&Units> {
        let units = match self {
            Draw::Partition(partition) => &partition.units,
            Draw::Flips { units, .. } => units,
            _ => return None,
        };
        units.unit_of.is_some().then_some(units)
    }

    /// The draw without its data, and that data.
    pub(crate) fn split(self) -> (Draw<'a, ()>, Option<O>) {
        match self {
            Draw::Flips { flipped, units } => (Draw::Flips { flipped: (), units }, Some(flipped)),
            Draw::Opaque => (Draw::Opaque, None),
            Draw::Partition(partition) => (Draw::Partition(partition), None),
            Draw::Pairing => (Draw::Pairing, None),
            Draw::Binomial { successes, trials, rate } => {
                (Draw::Binomial { successes, trials, rate }, None)
            }
        }
    }
}
