//! A count or a bit for each unit in each of some replicates, and the sums of terms that they weigh.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*, u64x8};

use super::{sums::Sums, table::Table};
use crate::numeric::lanes::{
    add_where, add_where_next, has_avx512, times_bytes, total, vectorized,
};
use crate::numeric::tiles::tiles;
use crate::numeric::weighted::weights::Weight;

/// The weights of a batch of replicates, each padded to whole groups of eight units.
#[derive(Default)]
pub(crate) struct Weights {
    bytes: Vec<u8>,
    pub stride: usize,
    batch: usize,
}

impl Weights {
    pub fn new(stride: usize, replicates: usize) -> Self {
        let mut weights = Weights::default();
        weights.reshape(stride, replicates, 1);
        weights
    }

    /// Makes room for a batch of `stride` bytes a replicate. A batch stays in cache if it can.
    /// Old weights may remain, even on padding.
    pub fn reshape(&mut self, stride: usize, replicates: usize, terms: usize) {
        // Many terms take longer to fetch than the weights do, so more replicates share a pass.
        let batch =
            (16_384 / stride.max(1)).clamp(if terms > 4 { 32 } else { 8 }, 256).next_multiple_of(8);
        (self.stride, self.batch) = (stride, batch.min(replicates.next_multiple_of(8)));
        // Some readers take a few bytes past the last weight.
        self.bytes.resize(stride * self.batch + 16, 0);
    }

    /// Splits a chunk's replicates into batches.
    pub fn batches(&self, replicates: Range<usize>) -> impl Iterator<Item = Range<usize>> + use<> {
        tiles(replicates, self.batch)
    }

    #[inline(always)]
    pub fn of(&self, replicate: usize) -> &[u8] {
        &self.bytes[replicate * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn of_mut(&mut self, replicate: usize) -> &mut [u8] {
        &mut self.bytes[replicate * self.stride..][..self.stride]
    }

    pub fn all(&self) -> &[u8] {
        &self.bytes
    }

    pub fn all_mut(&mut self) -> &mut [u8] {
        &mut self.bytes
    }
}

impl Table {
    /// Adds each unit as often as its byte of `counts` says. The table must be padded.
    pub fn add_counted(&self, counts: &Weights, sums: &mut Sums, batch: Range<usize>) {
        vectorized!(simd => self.add_weighted::<_, 8>(simd, counts, sums, batch));
    }

    /// Adds the units whose bit of `masks` is set. The table must be padded.
    pub fn add_masked(&self, masks: &Weights, sums: &mut Sums, batch: Range<usize>) {
        vectorized!(simd => self.add_weighted::<_, 1>(simd, masks, sums, batch));
    }

    /// `BYTES` is the size of the weights of eight units.
    #[inline(always)]
    fn add_weighted<S: Simd, const BYTES: usize>(
        &self,
        simd: S,
        weights: &Weights,
        sums: &mut Sums,
        batch: Range<usize>,
    ) {
        let width = self.columns.len();
        // The columns of a pass stay in the first-level cache, and its sums in AVX2's registers.
        for tile in tiles(0..self.len / 8, if width <= 2 { 256 } else { 96 }) {
            let mut term = 0;
            while term < width {
                let place = (term, tile.clone(), batch.clone());
                term += match width - term {
                    1 => self.add_tile::<S, BYTES, 1, 4>(simd, place, weights, sums),
                    2 | 4 if has_avx512(simd) => {
                        self.add_tile::<S, BYTES, 2, 4>(simd, place, weights, sums)
                    }
                    2 | 4 => self.add_tile::<S, BYTES, 2, 2>(simd, place, weights, sums),
                    3 | 6 => self.add_tile::<S, BYTES, 3, 1>(simd, place, weights, sums),
                    _ => self.add_tile::<S, BYTES, 5, 1>(simd, place, weights, sums),
                };
            }
        }
    }

    /// Adds WIDTH terms of some groups of eight units, for N replicates at a time. Returns WIDTH.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    #[cfg_attr(target_family = "wasm", inline)]
    #[expect(
        clippy::needless_range_loop,
        reason = "indexed loops of fixed length stay in registers"
    )]
    fn add_tile<S: Simd, const BYTES: usize, const WIDTH: usize, const N: usize>(
        &self,
        simd: S,
        (first_term, eights, batch): (usize, Range<usize>, Range<usize>),
        weights: &Weights,
        sums: &mut Sums,
    ) -> usize {
        let len = eights.len();
        let mut columns: [&[[f64; 8]]; WIDTH] = [&[]; WIDTH];
        for c in 0..WIDTH {
            columns[c] = &self.columns[first_term + c].as_chunks().0[eights.start..][..len];
        }
        for first in (0..batch.len()).step_by(N) {
            let mut rows: [&[[u8; BYTES]]; N] = [&[]; N];
            for r in 0..N {
                rows[r] = &weights.of(first + r).as_chunks().0[eights.start..][..len];
            }
            let mut lanes = [[[0.0; 8]; WIDTH]; N];
            // One term of masks waits on loads, so the first replicate's bits go by another way.
            let shifted = if BYTES == 1 && WIDTH == 1 && !has_avx512(simd) { len / 8 } else { 0 };
            for (word, values) in columns[0].as_chunks::<8>().0[..shifted].iter().enumerate() {
                let mut bytes = [&[0; 8]; N];
                for r in 0..N {
                    bytes[r] = &rows[r].as_flattened().as_chunks().0[word];
                }
                let mut first = u64x8::splat(simd, u64::from_le_bytes(*bytes[0]));
                for i in 0..8 {
                    let values = values[i].load(simd);
                    add_where_next(lanes[0][0].load(simd), &mut first, values)
                        .store_array(&mut lanes[0][0]);
                    for r in 1..N {
                        add_where(lanes[r][0].load(simd), bytes[r][i], values)
                            .store_array(&mut lanes[r][0]);
                    }
                }
            }
            for i in 8 * shifted..len {
                for r in 0..N {
                    for c in 0..WIDTH {
                        add_products::<S, BYTES, WIDTH>(
                            simd,
                            &mut lanes[r][c],
                            &rows[r][i],
                            &columns[c][i],
                        );
                    }
                }
            }
            for c in 0..WIDTH {
                let out = &mut sums.row_mut(first_term + c)[batch.start + first..][..N];
                for r in 0..N {
                    out[r] += total(lanes[r][c]);
                }
            }
        }
        WIDTH
    }
}

/// Adds eight units' values, weighted by a count for each or by a byte of bits.
#[inline(always)]
fn add_products<S: Simd, const BYTES: usize, const WIDTH: usize>(
    simd: S,
    sums: &mut [f64; 8],
    weights: &[u8; BYTES],
    values: &[f64; 8],
) {
    match weights.first_chunk::<8>() {
        None => return add_where(sums.load(simd), weights[0], values.load(simd)).store_array(sums),
        // Several terms share the work of turning counts into floats.
        Some(counts) if !cfg!(unoptimised) => {
            let values = values.load(simd);
            let products =
                if WIDTH == 1 { times_bytes(values, counts) } else { counts.load(simd) * values };
            return (sums.load(simd) + products).store_array(sums);
        }
        Some(_) => {}
    }
    // The same sums. Without optimisation, calls to vector instructions take twice as long.
    macro_rules! in_lanes {
        ($($lane:literal)*) => {$(sums[$lane] += weights[$lane % BYTES] as f64 * values[$lane];)*};
    }
    in_lanes!(0 1 2 3 4 5 6 7);
}
