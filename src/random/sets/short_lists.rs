//! Lists a few distinct units for each of 32 replicates at once (Floyd's algorithm).
//!
//! Step k draws from the first units, and each step from one more. A unit that is already listed
//! gives way to that newest one, which cannot be. Every subset is then equally likely. Comparing
//! with the whole list takes no branch, so a vector lane can stand for a replicate.

use fearless_simd::{Simd, prelude::*, u16x32, u32x16};

use crate::numeric::lanes::vectorized;
use crate::random::stream::Stream;
use crate::random::words::{Radix, Row, WORDS};

/// The replicates that are listed together.
const LISTS: usize = 2 * WORDS;

/// The comparisons grow with the square of the length. By their count, swapping wins from about here.
const LONGEST: usize = 48;

pub(crate) struct ShortLists {
    units: usize,
    wanted: usize,
    words: Vec<Radix>,
}

impl ShortLists {
    pub fn new(units: usize, wanted: usize) -> Option<Self> {
        (wanted <= LONGEST && units <= 1 << 16).then_some(())?;
        let bounds = Vec::from_iter((units - wanted + 1..=units).map(|bound| bound as u32));
        Some(ShortLists { units, wanted, words: Radix::sequence(&bounds) })
    }

    /// Tells `visit` the first of each eight replicates, up to `len`, and their lists side by side.
    pub fn draw(&self, rng: &mut Stream, len: usize, mut visit: impl FnMut(usize, &[[u16; 8]])) {
        let ShortLists { units, wanted, .. } = *self;
        let (mut rows, mut eights) = ([[0; WORDS]; 2 * LONGEST], [[[0; 8]; LONGEST]; LISTS / 8]);
        vectorized!(simd => {
            let mut listed = [u16x32::splat(simd, 0); LONGEST];
            for first in (0..len).step_by(LISTS) {
                Radix::fill_sequence(&self.words, rng, &mut rows[..2 * wanted], wanted);
                // Two steps at a time keep the processor busy. An odd one over is not used.
                for step in (0..wanted).step_by(2) {
                    let [a, b] = [join(simd, &rows[step..], wanted), join(simd, &rows[step + 1..], wanted)];
                    let mut are_listed = [a.simd_lt(0); 2];
                    for &earlier in &listed[..step] {
                        are_listed = [are_listed[0] | a.simd_eq(earlier), are_listed[1] | b.simd_eq(earlier)];
                    }
                    let newest = u16x32::splat(simd, (units - wanted + step) as u16);
                    let a = are_listed[0].select(newest, a);
                    (listed[step], listed[step + 1]) = (a, (are_listed[1] | b.simd_eq(a)).select(newest + 1, b));
                }
                for (step, lanes) in listed[..wanted].iter().enumerate() {
                    for (list, eight) in eights.iter_mut().zip(lanes.as_slice().as_chunks().0) {
                        list[step] = *eight;
                    }
                }
                for (start, lists) in (first..len).step_by(8).zip(&eights) {
                    visit(start, &lists[..wanted]);
                }
            }
        });
    }
}

/// The indices of the first row, and of the one that lies `apart` from it.
#[inline(always)]
fn join<S: Simd>(simd: S, rows: &[Row], apart: usize) -> u16x32<S> {
    (u32x16::load_array_ref(simd, &rows[0]) | u32x16::load_array_ref(simd, &rows[apart]) << 16)
        .bitcast()
}
