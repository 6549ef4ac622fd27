//! The jackknife of a tally, which lowers counts where that of rows leaves rows out.

use std::ops::Range;

use crate::bootstrap::influence::{Influence, Powers};
use crate::design::units::Resampling;
use crate::numeric::weighted::weights::RowWeights;
use crate::random::{counts::take_some, stream::Stream};

/// Past this many distinct rows, random subsets stand in for them, so that time stays linear.
/// Below it, they would take longer than the exact way.
const MOST_SINGLY: usize = 16_384;
const SUBSETS: usize = 200;

/// One row among very many changes too few digits. So up to this share of a count goes, and the
/// change is divided by the number that went.
const PER_ROW_REMOVED: u64 = 256;

struct Thinning {
    sample: usize,
    stratum: usize,
    /// The row whose count is lowered, or else the stratum loses rows at random.
    row: Option<usize>,
    removed: u64,
    /// The change is divided by this.
    divisor: f64,
    /// The units that it stands for.
    copies: f64,
}

pub(crate) struct Thinnings<'a> {
    counts: &'a [&'a [u64]],
    /// The rows of each stratum of each sample.
    strata: Vec<Vec<Vec<usize>>>,
    /// The first removes nothing, and the others are measured from it.
    list: Vec<Thinning>,
}

impl<'a> Thinnings<'a> {
    pub fn new(schemes: &[Resampling], counts: &'a [&'a [u64]]) -> Self {
        let strata = Vec::from_iter(schemes.iter().map(|scheme| scheme.units.rows_by_stratum()));
        let whole =
            Thinning { sample: 0, stratum: 0, row: Some(0), removed: 0, divisor: 1.0, copies: 1.0 };
        let mut list = Vec::from([Thinning { ..whole }]);
        for (sample, own) in counts.iter().enumerate() {
            for (stratum, (rows, &size)) in
                strata[sample].iter().zip(&schemes[sample].sizes).enumerate()
            {
                let subsets = (SUBSETS * rows.len() / own.len()).max(2);
                if own.len() > MOST_SINGLY && rows.len() > subsets {
                    // Subsets that may overlap vary a little less than those of a partition.
                    let (removed, divisor) =
                        (size / subsets as u64, (1.0 - 1.0 / subsets as f64).sqrt());
                    list.extend((0..subsets).map(|_| Thinning {
                        sample,
                        stratum,
                        row: None,
                        removed,
                        divisor,
                        ..whole
                    }));
                    continue;
                }
                list.extend(rows.iter().map(|&row| {
                    let removed = own[row].div_ceil(PER_ROW_REMOVED);
                    Thinning {
                        sample,
                        stratum,
                        row: Some(row),
                        removed,
                        divisor: removed as f64,
                        copies: own[row] as f64,
                    }
                }));
            }
        }
        Thinnings { counts, strata, list }
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    /// Writes some of the thinned tallies, one into each lane.
    pub fn fill(&self, rng: &mut Stream, numbers: Range<usize>, weights: &mut [RowWeights]) {
        for (lane, thinning) in self.list[numbers].iter().enumerate() {
            for (sample, weights) in weights.iter_mut().enumerate() {
                let mut counts = self.counts[sample].to_vec();
                match thinning.row {
                    _ if sample != thinning.sample => {}
                    Some(row) => counts[row] -= thinning.removed,
                    None => {
                        let rows = &self.strata[sample][thinning.stratum];
                        let mut kept = Vec::from_iter(rows.iter().map(|&row| counts[row]));
                        take_some(rng, &mut kept, &mut Vec::new(), thinning.removed);
                        rows.iter().zip(kept).for_each(|(&row, kept)| counts[row] = kept);
                    }
                }
                weights.set_lane(lane, counts);
            }
        }
    }

    /// Adds each formula's values on the thinned tallies to its influence, which is centred on 0.
    pub fn add(&self, series: &[Vec<f64>], influences: &mut [Influence]) {
        for (influence, values) in influences.iter_mut().zip(series) {
            for (own, value) in self.list.iter().zip(values).skip(1) {
                let mut powers = Powers::NONE;
                influence.add(
                    &mut powers,
                    &[(value - values[0]) / own.divisor],
                    Some(&[own.copies]),
                );
                influence.powers[own.sample][own.stratum].merge(powers);
            }
        }
    }
}
