//! The weights of the rows in bootstrap resamples.

use std::array;

use super::batches::Weighing;
use crate::design::resampled_rows::{DrawerState, RowDrawer};
use crate::design::units::{Resampling, Units};
use crate::kernel::bootstrap::counts::{CountScratch, CountedStratum, Piece};
use crate::kernel::sampler::Sampler;
use crate::kernel::terms::table::Table;
use crate::numeric::lanes::vectorized;
use crate::numeric::weighted::weights::{LANES, RowWeights};
use crate::plan::columns::Source;
use crate::random::counts::redraw;

/// Strata of this many units are faster to count than to draw by index.
const LEAST_COUNTED: usize = 128;

/// How one sample's weights are drawn.
enum Drawing<'a> {
    /// For each stratum of a tally, its rows and their counts, with the largest last.
    Tally(Vec<(Vec<usize>, Vec<u64>)>),
    /// The counts of the units of large strata.
    Units(&'a Units, Vec<CountedStratum>),
    /// The very rows that the plain path would draw.
    Rows(RowDrawer<'a>),
}

impl<'a> Drawing<'a> {
    fn new(scheme: &'a Resampling, counts: Option<&[u64]>) -> Self {
        let units = &scheme.units;
        if let Some(counts) = counts {
            let stratum = |mut rows: Vec<usize>| {
                rows.sort_by_key(|&row| counts[row]);
                rows.into_iter().map(|row| (row, counts[row])).unzip()
            };
            return Drawing::Tally(units.rows_by_stratum().into_iter().map(stratum).collect());
        }
        if scheme.block.is_some() || scheme.is_shared || units.strata[0].len() < LEAST_COUNTED {
            return Drawing::Rows(RowDrawer::new(scheme));
        }
        let no_terms = &Table::new(0);
        let pieces =
            units.strata.iter().flat_map(|stratum| Piece::all(no_terms, stratum.clone(), false));
        Drawing::Units(
            units,
            pieces
                .map(|piece| CountedStratum::new(no_terms, piece, false, &mut Table::new(0)))
                .collect(),
        )
    }
}

/// Draws the weights of every sample.
pub(crate) fn resampled_weights<'a>(
    weighing: &'a Weighing,
    schemes: &'a [Resampling],
    source: &dyn Source,
) -> Sampler<'a> {
    let drawing = |(sample, scheme)| Drawing::new(scheme, source.counts(sample));
    let drawings: Vec<_> = schemes.iter().enumerate().map(drawing).collect();
    Sampler::new(weighing.cost(), move |rng, len, ticker| {
        let mut states = Vec::from_iter(schemes.iter().map(|scheme| DrawerState::new(scheme, rng)));
        let (mut scratch, mut bytes, mut by_unit) =
            (CountScratch::default(), Vec::new(), Vec::new());
        let fill = &mut |batch: std::ops::Range<usize>, weights: &mut [RowWeights]| {
            for ((drawing, state), weights) in drawings.iter().zip(&mut states).zip(weights) {
                match (drawing, weights) {
                    (Drawing::Tally(strata), RowWeights::Large(weights)) => {
                        for (lane, (rows, counts)) in (0..batch.len())
                            .flat_map(|lane| strata.iter().map(move |own| (lane, own)))
                        {
                            rows.iter()
                                .zip(redraw(rng, counts))
                                .for_each(|(&row, count)| weights[row][lane] = count as f64);
                        }
                    }
                    (Drawing::Units(units, pieces), RowWeights::Small(weights)) => {
                        bytes.resize(LANES * units.count(), 0);
                        for piece in pieces {
                            piece.draw_counts(
                                rng,
                                &mut scratch,
                                bytes.chunks_mut(units.count()).take(batch.len()),
                            );
                        }
                        interleave(
                            &bytes,
                            if units.unit_of.is_some() { &mut by_unit } else { &mut *weights },
                        );
                        let rows = weights.iter_mut().zip(units.unit_of.iter().flatten());
                        rows.for_each(|(weight, &unit)| *weight = by_unit[unit as usize]);
                    }
                    (Drawing::Rows(drawer), RowWeights::Small(weights)) => {
                        weights.fill(0);
                        for (lane, done) in batch.clone().enumerate() {
                            drawer.draw(rng, state, len - 1 - done, 2048, |rows, _, _| {
                                rows.iter()
                                    .for_each(|&row| weights[row as usize] += 1 << (8 * lane));
                            });
                        }
                    }
                    _ => unreachable!("a tally, and only a tally, has large weights"),
                }
            }
        };
        weighing.record(len, fill, &mut || ticker.tick())
    })
}

/// Turns one run of bytes for each lane into one word for each unit.
fn interleave(bytes: &[u8], words: &mut Vec<u64>) {
    let len = bytes.len() / LANES;
    words.resize(len, 0);
    let (words, lanes): (_, [&[u8]; LANES]) =
        (&mut words[..len], array::from_fn(|lane| &bytes[lane * len..][..len]));
    vectorized!(_ => for (unit, word) in words.iter_mut().enumerate() {
        *word = (0..LANES).fold(0, |word, lane| word | u64::from(lanes[lane][unit]) << (8 * lane));
    });
}
