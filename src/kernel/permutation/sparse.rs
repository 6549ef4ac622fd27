//! Chooses a small share of many units, as a list, when one group is far smaller than the other.
//!
//! The gaps between chosen units take far fewer random bits than their indices. Geometric gaps
//! choose each unit independently, at a rate set a little high. A list that comes out short is
//! drawn again and a long one loses entries at random, which leaves a uniform subset.
//! Short lists draw indices instead, and draw again those that repeat.

use fearless_simd::{Simd, prelude::*, u8x64, u32x16};

use crate::kernel::terms::by_unit::{ABREAST, TermsByUnit};
use crate::kernel::terms::sums::Sums;
use crate::numeric::lanes::vectorized;
use crate::plan::columns::Columns;
use crate::random::byte_law::{ByteLaw, Draws};
use crate::random::picks::{Picks, Radix};
use crate::random::{shuffle::shuffle_tail, stream::Stream};

/// A gap that only says: pass this many units, and choose none.
const PASS: u8 = u8::MAX;

pub(crate) struct Sparse {
    rows: TermsByUnit,
    units: usize,
    wanted: usize,
    radix: Radix,
    /// `None` where gaps would be too long or too few to pay, and indices are drawn.
    gaps: Option<ByteLaw>,
}

impl Sparse {
    pub fn new(source: &impl Columns, units: usize, wanted: usize, by_gaps: bool) -> Self {
        let gaps = by_gaps.then(|| {
            let margin = 0.16 * f64::from(wanted.ilog2()) * (wanted as f64).sqrt();
            let rate = (wanted as f64 + margin) / units as f64;
            let passing = std::iter::successors(Some(1.0), |chance| Some(chance * (1.0 - rate)));
            let passing: Vec<f64> = passing.take(256).collect();
            ByteLaw::new(|gap| passing[usize::from(gap)] * if gap == PASS { 1.0 } else { rate })
        });
        Sparse {
            rows: TermsByUnit::new(source, 0..units),
            units,
            wanted,
            radix: Radix::new(units),
            gaps,
        }
    }

    pub fn cost(&self) -> f64 {
        0.7 * self.wanted as f64
    }

    /// Adds a fresh subset to every replicate of `sums`.
    pub fn add_drawn(&self, rng: &mut Stream, sums: &mut Sums) {
        let Some(law) = &self.gaps else { return self.add_by_index(rng, sums) };
        let (mut list, mut draws) = (Vec::new(), Draws::default());
        for replicate in 0..sums.len {
            let (mut found, repeats) = (0, sums.len - replicate);
            while found < self.wanted {
                found = vectorized!(simd => self.by_gaps(simd, rng, law, &mut draws, &mut list, repeats));
            }
            shuffle_tail(rng, &mut list[..found], found - self.wanted);
            self.rows.add_list(&list[..self.wanted], sums, replicate);
        }
    }

    /// Draws indices, and draws again the few that repeat.
    fn add_by_index(&self, rng: &mut Stream, sums: &mut Sums) {
        let (mut picks, mut lists) = (Picks::default(), vec![[0; ABREAST]; self.wanted]);
        // For each unit, the last replicate that drew it. A chunk has far fewer than 65,535.
        let mut holders = vec![u16::MAX; self.units];
        for first in (0..sums.len).step_by(ABREAST) {
            let ahead = self.wanted * (sums.len - first);
            lists.as_flattened_mut().copy_from_slice(picks.take(
                rng,
                &self.radix,
                self.wanted * ABREAST,
                ahead,
            ));
            for lane in 0..ABREAST {
                let replicate = (first + lane) as u16;
                for entry in &mut lists {
                    while std::mem::replace(&mut holders[entry[lane] as usize], replicate)
                        == replicate
                    {
                        entry[lane] = picks.take(rng, &self.radix, 1, ahead)[0];
                    }
                }
            }
            self.rows.add_abreast(0..self.units, self.units, &lists, self.wanted, sums, first);
        }
    }

    /// Lists independently chosen units, and returns their number.
    #[inline(always)]
    fn by_gaps<S: Simd>(
        &self,
        simd: S,
        rng: &mut Stream,
        law: &ByteLaw,
        draws: &mut Draws,
        list: &mut Vec<u32>,
        repeats: usize,
    ) -> usize {
        const STEP: usize = 64;
        let (mut found, units) = (0, self.units as u32);
        let mut passed = u32x16::splat(simd, 0);
        while passed[0] < units {
            if list.len() < found + STEP {
                list.resize(2 * (found + STEP), 0);
            }
            let bytes = &draws.take(rng, law, STEP, repeats * self.wanted / STEP)[..STEP];
            // Unless units are very sparse, nearly every gap chooses one, and none need be squeezed out.
            if !u8x64::from_slice(simd, bytes).simd_eq(PASS).any_true() {
                let mut last = passed[0].wrapping_sub(1);
                for (place, &gap) in list[found..found + STEP].iter_mut().zip(bytes) {
                    last = last.wrapping_add(u32::from(gap) + 1);
                    *place = last;
                }
                passed = u32x16::splat(simd, last + 1);
                found += if last < units {
                    STEP
                } else {
                    list[found..found + STEP].partition_point(|&unit| unit < units)
                };
                continue;
            }
            for bytes in bytes.as_chunks::<16>().0 {
                let mut gaps = [0; 16];
                gaps.iter_mut().zip(bytes).for_each(|(gap, &byte)| *gap = u32::from(byte));
                let gaps = u32x16::load_array(simd, gaps);
                let chooses = gaps.simd_lt(u32::from(PASS));
                let ends = running_totals(chooses.select(gaps + 1, gaps));
                let places = passed + ends - 1;
                passed += ends[15];
                let kept = chooses & places.simd_lt(units);
                places.compress(kept).store_slice(&mut list[found..found + 16]);
                found += kept.to_bitmask().count_ones() as usize;
            }
        }
        found
    }
}

#[cfg_attr(not(target_family = "wasm"), inline(always))]
#[cfg_attr(target_family = "wasm", inline)]
fn running_totals<S: Simd>(mut values: u32x16<S>) -> u32x16<S> {
    values += values.shift_elements_right::<1>(0);
    values += values.shift_elements_right::<2>(0);
    values += values.shift_elements_right::<4>(0);
    values + values.shift_elements_right::<8>(0)
}
