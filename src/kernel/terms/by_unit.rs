//! The terms of units, stored by unit, and their sums over lists of units.

use std::ops::Range;

use fearless_simd::{Simd, f64x4, f64x8, prelude::*};

use super::sums::Sums;
use crate::numeric::lanes::{total, vectorized};
use crate::numeric::tiles::tiles;
use crate::plan::columns::Columns;

/// The sums that are kept in registers side by side.
pub(crate) const ABREAST: usize = 8;

/// Up to eight neighbouring terms of every unit, padded to a width that one instruction adds.
struct Band {
    terms: Range<usize>,
    width: usize,
    storage: Vec<f64>,
    /// Where in `storage` the values lie: from a cache line on, so that no unit straddles two.
    used: Range<usize>,
}

pub(crate) struct TermsByUnit {
    bands: Vec<Band>,
}

/// For each of eight sums, its eight terms.
type Totals = [[f64; 8]; ABREAST];

impl TermsByUnit {
    pub fn new(source: &impl Columns, units: Range<usize>) -> Self {
        let band = |terms: Range<usize>| {
            let mut band = Band::zeros(terms.clone(), units.len());
            let (width, values) = (band.width, band.values_mut());
            for (place, term) in terms.clone().enumerate() {
                source.for_each_tile(term, units.clone(), |start, tile| {
                    let rows = values[(start - units.start) * width..].chunks_exact_mut(width);
                    rows.zip(tile).for_each(|(row, &value)| row[place] = value);
                });
            }
            band
        };
        TermsByUnit { bands: tiles(0..source.width(), 8).map(band).collect() }
    }

    /// Adds to eight replicates, from `first` on, one unit each for each entry of `picks`. The picks
    /// come `draws` to a stratum, and count from the start of their stratum of `size` units.
    pub fn add_abreast(
        &self,
        units: Range<usize>,
        size: usize,
        picks: &[[u32; ABREAST]],
        draws: usize,
        sums: &mut Sums,
        first: usize,
    ) {
        for band in &self.bands {
            let totals = band.gather(units.clone(), size, picks, draws);
            for (place, term) in band.terms.clone().enumerate() {
                let out = &mut sums.row_mut(term)[first..first + ABREAST];
                out.iter_mut().zip(&totals).for_each(|(sum, totals)| *sum += totals[place]);
            }
        }
    }

    /// Adds the listed units to one replicate.
    #[inline]
    pub fn add_list(&self, list: &[u32], sums: &mut Sums, replicate: usize) {
        let (whole, rest) = list.as_chunks();
        for band in &self.bands {
            let units = band.used.len() / band.width;
            let totals = band.gather(0..units, units, whole, whole.len().max(1));
            for (place, term) in band.terms.clone().enumerate() {
                let sum = total(std::array::from_fn(|lane| totals[lane][place]));
                let value = |&unit: &u32| band.values()[unit as usize * band.width + place];
                sums.row_mut(term)[replicate] += rest.iter().map(value).fold(sum, |a, b| a + b);
            }
        }
    }
}

impl Band {
    fn zeros(terms: Range<usize>, units: usize) -> Self {
        let width = terms.len().next_power_of_two();
        let storage = vec![0.0; units * width + 8];
        let start = storage.as_ptr().align_offset(64).min(8);
        Band { terms, width, storage, used: start..start + units * width }
    }

    #[inline(always)]
    fn values(&self) -> &[f64] {
        &self.storage[self.used.clone()]
    }

    fn values_mut(&mut self) -> &mut [f64] {
        &mut self.storage[self.used.clone()]
    }
    #[inline(always)]
    fn gather(
        &self,
        units: Range<usize>,
        size: usize,
        picks: &[[u32; ABREAST]],
        draws: usize,
    ) -> Totals {
        let values = &self.values()[units.start * self.width..units.end * self.width];
        match self.width {
            1 => gather_narrow::<1>(values, size, picks, draws),
            2 => gather_narrow::<2>(values, size, picks, draws),
            4 => {
                vectorized!(simd => gather_wide::<_, f64x4<_>, 4>(simd, values, size, picks, draws))
            }
            _ => {
                vectorized!(simd => gather_wide::<_, f64x8<_>, 8>(simd, values, size, picks, draws))
            }
        }
    }
}

#[inline(always)]
fn gather<T: Copy, const WIDTH: usize>(
    values: &[f64],
    size: usize,
    picks: &[[u32; ABREAST]],
    draws: usize,
    zero: T,
    add: impl Fn(T, &[f64; WIDTH]) -> T,
) -> [T; ABREAST] {
    let mut totals = [zero; ABREAST];
    let (mut units, mut picks) = (values.as_chunks().0, picks);
    while let (Some(stratum), Some(drawn)) = (units.split_off(..size), picks.split_off(..draws)) {
        for picks in drawn {
            for lane in 0..ABREAST {
                totals[lane] = add(totals[lane], &stratum[picks[lane] as usize]);
            }
        }
    }
    totals
}

#[inline(always)]
fn gather_narrow<const WIDTH: usize>(
    values: &[f64],
    size: usize,
    picks: &[[u32; ABREAST]],
    draws: usize,
) -> Totals {
    let add = |sum: [f64; WIDTH], unit: &[f64; WIDTH]| std::array::from_fn(|k| sum[k] + unit[k]);
    let mut totals = [[0.0; 8]; ABREAST];
    for (total, sum) in totals.iter_mut().zip(gather(values, size, picks, draws, [0.0; WIDTH], add))
    {
        total[..WIDTH].copy_from_slice(&sum);
    }
    totals
}

#[inline(always)]
fn gather_wide<S: Simd, V: SimdFloat<S, Element = f64>, const WIDTH: usize>(
    simd: S,
    values: &[f64],
    size: usize,
    picks: &[[u32; ABREAST]],
    draws: usize,
) -> Totals {
    let sums = gather(
        values,
        size,
        picks,
        draws,
        V::splat(simd, 0.0),
        #[inline(always)]
        |sum: V, unit: &[f64; WIDTH]| sum + V::from_slice(simd, unit),
    );
    let mut totals = [[0.0; 8]; ABREAST];
    for (total, sum) in totals.iter_mut().zip(sums) {
        sum.store_slice(&mut total[..WIDTH]);
    }
    totals
}
