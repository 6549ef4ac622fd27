//! The terms of units, stored by unit, and their sums over lists of units.

use std::ops::Range;

use fearless_simd::{Simd, f64x4, f64x8, prelude::*};

use super::sums::Sums;
use crate::numeric::column::Column;
use crate::numeric::lanes::{each, total, vectorized};
use crate::numeric::tiles::{TILE, tiles};
use crate::plan::columns::Columns;
use crate::random::sets::scatter::Scatter;
use crate::random::stream::Stream;

/// The sums that are kept in registers side by side.
pub(crate) const ABREAST: usize = 8;

/// Up to twelve neighbouring terms of every unit, padded to whole vectors.
struct Band {
    terms: Range<usize>,
    width: usize,
    /// A unit of zeros comes first, for the entries of a list that stand for none.
    values: Column,
}

pub(crate) struct TermsByUnit {
    bands: Vec<Band>,
}

impl TermsByUnit {
    pub fn new(source: &impl Columns, units: Range<usize>) -> Self {
        let band = |terms: Range<usize>| {
            let mut band = Band::zeros(terms.clone(), units.len() + 1);
            let (width, values) = (band.width, &mut band.values[band.width..]);
            if width == 1 {
                let parts = units.clone().step_by(TILE).zip(values.chunks_mut(TILE));
                parts.for_each(|(start, out)| source.read(terms.start, start, out));
                return band;
            }
            for (place, term) in terms.clone().enumerate() {
                source.for_each_tile(term, units.clone(), |start, tile| {
                    let rows = values[(start - units.start) * width..].chunks_exact_mut(width);
                    rows.zip(tile).for_each(|(row, &value)| row[place] = value);
                });
            }
            band
        };
        // Each band reads the picks again, so a short one joins the one before it.
        let last = source.width().saturating_sub(5) / 8 * 8;
        let bands = tiles(0..last, 8).chain(tiles(last..source.width(), 12));
        TermsByUnit { bands: bands.map(band).collect() }
    }

    /// Adds to eight replicates, from `first` on, one unit each for each entry of `picks`. The picks
    /// come `draws` to a stratum, and count from the start of their stratum of `size` units.
    pub fn add_abreast(
        &self,
        units: Range<usize>,
        size: usize,
        picks: &[[impl Copy + Into<u32>; ABREAST]],
        draws: usize,
        sums: &mut Sums,
        first: usize,
    ) {
        for band in &self.bands {
            band.gather(
                units.start + 1..units.end + 1,
                size,
                picks,
                draws,
                #[inline(always)]
                |term, totals| {
                    let out = &mut sums.row_mut(term)[first..first + ABREAST];
                    out.iter_mut().zip(totals).for_each(|(sum, total)| *sum += total);
                },
            );
        }
    }

    /// Adds the listed units to one replicate. They are numbered from 1, and 0 stands for none.
    pub fn add_list<I: Copy + Into<u32>>(&self, list: &[I], sums: &mut Sums, replicate: usize) {
        let (whole, rest) = list.as_chunks();
        for band in &self.bands {
            let units = band.values.len() / band.width;
            band.gather(0..units, units, whole, whole.len().max(1), |term, totals| {
                let place = term - band.terms.start;
                let value = |&unit: &I| band.values[unit.into() as usize * band.width + place];
                sums.row_mut(term)[replicate] +=
                    rest.iter().map(value).fold(total(totals), |a, b| a + b);
            });
        }
    }
}

/// The terms of units that a [`Scatter`] draws.
pub(crate) struct Scattered {
    scatter: Scatter,
    stretches: Vec<TermsByUnit>,
}

impl Scattered {
    pub fn new(source: &impl Columns, scatter: Scatter) -> Self {
        let stretches = scatter.stretches().map(|units| TermsByUnit::new(source, units)).collect();
        Scattered { scatter, stretches }
    }

    /// Adds fresh draws to every replicate of `sums`.
    pub fn add_drawn(&self, rng: &mut Stream, sums: &mut Sums) {
        let mut scratch = self.scatter.scratch();
        for replicate in 0..sums.len {
            let lists = self.scatter.draw(rng, &mut scratch, sums.len - replicate);
            self.stretches
                .iter()
                .zip(lists)
                .for_each(|(terms, list)| terms.add_list(list, sums, replicate));
        }
    }
}

impl Band {
    fn zeros(terms: Range<usize>, units: usize) -> Self {
        let width = if terms.len() <= 2 { terms.len() } else { terms.len().next_multiple_of(4) };
        Band { terms, width, values: Column::zeros(units * width) }
    }

    /// Tells `visit` each term's number, and its eight sums.
    #[inline(always)]
    fn gather(
        &self,
        units: Range<usize>,
        size: usize,
        picks: &[[impl Copy + Into<u32>; ABREAST]],
        draws: usize,
        visit: impl FnMut(usize, [f64; ABREAST]),
    ) {
        let values = &self.values[units.start * self.width..units.end * self.width];
        match self.width {
            1 => gather_narrow::<1>(values, size, picks, draws, &self.terms, visit),
            2 => gather_narrow::<2>(values, size, picks, draws, &self.terms, visit),
            width => vectorized!(simd => match width {
                4 => gather_wide::<_, 4>(simd, values, size, picks, draws, &self.terms, visit),
                8 => gather_wide::<_, 8>(simd, values, size, picks, draws, &self.terms, visit),
                _ => gather_wide::<_, 12>(simd, values, size, picks, draws, &self.terms, visit),
            }),
        }
    }
}

/// The sums of N of the lanes, from `first` on.
#[inline(always)]
fn gather<T: Copy, const WIDTH: usize, const N: usize>(
    values: &[f64],
    size: usize,
    (picks, first): (&[[impl Copy + Into<u32>; ABREAST]], usize),
    draws: usize,
    zero: T,
    add: impl Fn(T, &[f64; WIDTH]) -> T,
) -> [T; N] {
    let mut totals = [zero; N];
    let (mut units, mut picks) = (values.as_chunks().0, picks);
    while let (Some(stratum), Some(drawn)) = (units.split_off(..size), picks.split_off(..draws)) {
        for picks in drawn {
            for lane in 0..N {
                totals[lane] = add(totals[lane], &stratum[picks[first + lane].into() as usize]);
            }
        }
    }
    totals
}

#[inline(always)]
fn gather_narrow<const WIDTH: usize>(
    values: &[f64],
    size: usize,
    picks: &[[impl Copy + Into<u32>; ABREAST]],
    draws: usize,
    terms: &Range<usize>,
    mut visit: impl FnMut(usize, [f64; ABREAST]),
) {
    let add = |sum: [f64; WIDTH], unit: &[f64; WIDTH]| each(|k| sum[k] + unit[k]);
    let sums: [_; ABREAST] = gather(values, size, (picks, 0), draws, [0.0; WIDTH], add);
    for (place, term) in (0..WIDTH).zip(terms.start..) {
        visit(term, each(|lane| sums[lane][place]));
    }
}

#[inline(always)]
fn gather_wide<S: Simd, const WIDTH: usize>(
    simd: S,
    values: &[f64],
    size: usize,
    picks: &[[impl Copy + Into<u32>; ABREAST]],
    draws: usize,
    terms: &Range<usize>,
    mut visit: impl FnMut(usize, [f64; ABREAST]),
) {
    let mut totals = [[0.0; WIDTH]; ABREAST];
    let (has_eight, has_four) = (WIDTH >= 8, WIDTH % 8 == 4);
    // Four sums at a time fit AVX2's registers.
    for (part, totals) in totals.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        let sums: [_; 4] = gather(
            values,
            size,
            (picks, 4 * part),
            draws,
            (f64x8::splat(simd, 0.0), f64x4::splat(simd, 0.0)),
            #[inline(always)]
            |(eight, four), unit: &[f64; WIDTH]| {
                (
                    if has_eight { eight + f64x8::from_slice(simd, &unit[..8]) } else { eight },
                    if has_four {
                        four + f64x4::from_slice(simd, &unit[WIDTH - 4..])
                    } else {
                        four
                    },
                )
            },
        );
        for lane in 0..4 {
            if has_eight {
                sums[lane].0.store_slice(&mut totals[lane][..8]);
            }
            if has_four {
                sums[lane].1.store_slice(&mut totals[lane][WIDTH - 4..]);
            }
        }
    }
    for (place, term) in (0..WIDTH).zip(terms.clone()) {
        visit(term, each(|lane| totals[lane][place]));
    }
}
