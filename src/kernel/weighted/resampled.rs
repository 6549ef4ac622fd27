//! The weights of the rows in bootstrap resamples.

use fearless_simd::{Simd, prelude::*, u8x64};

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
                        weights.fill([0; LANES]);
                        for (lane, done) in batch.clone().enumerate() {
                            let rows = drawer.draw(rng, state, len - 1 - done);
                            rows.iter().for_each(|&row| weights[row as usize][lane] += 1);
                        }
                    }
                    _ => unreachable!("a tally, and only a tally, has large weights"),
                }
            }
        };
        weighing.record(len, fill, &mut || ticker.tick())
    })
}

/// Turns one run of bytes for each lane into the lanes of each unit.
fn interleave(bytes: &[u8], units: &mut Vec<[u8; LANES]>) {
    let len = bytes.len() / LANES;
    units.resize(len, [0; LANES]);
    let (whole, rest) = units.as_chunks_mut::<64>();
    vectorized!(simd => for (tile, out) in whole.iter_mut().enumerate() {
        let mut runs = [u8x64::splat(simd, 0); LANES];
        for (lane, run) in runs.iter_mut().enumerate() {
            *run = u8x64::from_slice(simd, &bytes[lane * len + 64 * tile..][..64]);
        }
        // Three perfect shuffles turn eight runs inside out.
        for (run, out) in riffle(riffle(riffle(runs))).iter().zip(out.as_flattened_mut().as_chunks_mut().0) {
            run.store_array(out);
        }
    });
    for (unit, lanes) in (len / 64 * 64..).zip(rest) {
        *lanes = std::array::from_fn(|lane| bytes[lane * len + unit]);
    }
}

#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn riffle<S: Simd>([a, b, c, d, e, f, g, h]: [u8x64<S>; LANES]) -> [u8x64<S>; LANES] {
    let ((a, e), (b, f), (c, g), (d, h)) =
        (a.interleave(e), b.interleave(f), c.interleave(g), d.interleave(h));
    [a, e, b, f, c, g, d, h]
}
