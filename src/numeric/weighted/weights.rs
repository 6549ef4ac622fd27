//! How often each row occurs in each of eight data sets.

use fearless_simd::{Simd, f32x8, f64x8, i32x8, prelude::*};

use crate::numeric::lanes::{from_bytes, from_low_byte, map_into, vectorized};

/// The data sets that are worked on together.
pub(crate) const LANES: usize = 8;

/// The weights of one sample's rows.
pub(crate) enum RowWeights {
    /// A byte for each lane. Rows that stand for themselves need no more, and stay in cache so.
    Small(Vec<[u8; LANES]>),
    Large(Vec<[f64; LANES]>),
}

impl RowWeights {
    /// The same weights in every lane: the rows' counts if they have any, and otherwise 1.
    pub fn observed(rows: usize, counts: Option<&[u64]>) -> Self {
        match counts {
            Some(counts) => RowWeights::Large(counts.iter().map(|&n| [n as f64; LANES]).collect()),
            None => RowWeights::Small(vec![[1; LANES]; rows]),
        }
    }

    /// Overwrites one lane with a weight for each row.
    pub fn set_lane(&mut self, lane: usize, weights: impl IntoIterator<Item = u64>) {
        match self {
            RowWeights::Small(rows) => rows.iter_mut().zip(weights).for_each(|(row, weight)| {
                row[lane] = weight as u8;
            }),
            RowWeights::Large(rows) => {
                rows.iter_mut().zip(weights).for_each(|(row, weight)| row[lane] = weight as f64)
            }
        }
    }

    pub fn read_lane(&self, lane: usize, out: &mut Vec<f64>) {
        match self {
            RowWeights::Small(rows) => {
                out.resize(rows.len(), 0.0);
                map_into(rows, out, move |row| {
                    from_low_byte(u64::from_le_bytes(*row) >> (8 * lane))
                });
            }
            RowWeights::Large(rows) => {
                out.clear();
                out.extend(rows.iter().map(|row| row[lane]));
            }
        }
    }
}

/// A number for each lane, in one cache line. Read at random, two lines would take twice as long.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Line(pub [f64; LANES]);

/// Split in two, this many rows have total weights whose product [`Weight::Narrow`] can hold.
pub(crate) const NARROW_ROWS: usize = 32;

/// The weights of one row.
pub(crate) trait Weight: Sized {
    /// The narrowest floats that serve for a few rows. Half the width is half the work.
    type Narrow<S: Simd>: SimdFloat<S>;

    fn narrow<S: Simd>(&self, simd: S) -> Self::Narrow<S>;

    fn narrow_splat<S: Simd>(simd: S, value: f32) -> Self::Narrow<S>;

    fn widen<S: Simd>(lanes: Self::Narrow<S>) -> f64x8<S>;

    fn lanes(&self) -> [f64; LANES];

    fn total(weights: &[Self]) -> [f64; LANES];

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> f64x8<S> {
        f64x8::load_array(simd, self.lanes())
    }
}

impl Weight for [u8; LANES] {
    type Narrow<S: Simd> = f32x8<S>;

    #[inline(always)]
    fn narrow<S: Simd>(&self, simd: S) -> f32x8<S> {
        let [a, b, c, d, e, f, g, h] = *self;
        let wide = [a as i32, b as i32, c as i32, d as i32, e as i32, f as i32, g as i32, h as i32];
        i32x8::load_array(simd, wide).to_float()
    }

    #[inline(always)]
    fn narrow_splat<S: Simd>(simd: S, value: f32) -> f32x8<S> {
        f32x8::splat(simd, value)
    }

    #[inline(always)]
    fn widen<S: Simd>(lanes: f32x8<S>) -> f64x8<S> {
        let (low, high) = lanes.widen();
        low.combine(high)
    }

    #[inline(always)]
    fn lanes(&self) -> [f64; LANES] {
        let [a, b, c, d, e, f, g, h] = self;
        [*a as f64, *b as f64, *c as f64, *d as f64, *e as f64, *f as f64, *g as f64, *h as f64]
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> f64x8<S> {
        from_bytes(simd, self)
    }

    fn total(weights: &[Self]) -> [f64; LANES] {
        // Alternate lanes get two bytes each, which 256 rows cannot overflow.
        const ALTERNATE: u64 = 0x00FF_00FF_00FF_00FF;
        let mut totals = [0.0; LANES];
        vectorized!(_ => for part in weights.chunks(256) {
            let words = part.iter().map(|row| u64::from_le_bytes(*row));
            let sums = words.fold([0; 2], |[even, odd], word| {
                [even + (word & ALTERNATE), odd + (word >> 8 & ALTERNATE)]
            });
            (0..LANES).for_each(|lane| {
                totals[lane] += f64::from((sums[lane % 2] >> (lane / 2 * 16)) as u16)
            });
        });
        totals
    }
}

impl Weight for [f64; LANES] {
    type Narrow<S: Simd> = f64x8<S>;

    #[inline(always)]
    fn narrow<S: Simd>(&self, simd: S) -> f64x8<S> {
        self.load(simd)
    }

    #[inline(always)]
    fn narrow_splat<S: Simd>(simd: S, value: f32) -> f64x8<S> {
        f64x8::splat(simd, value.into())
    }

    #[inline(always)]
    fn widen<S: Simd>(lanes: f64x8<S>) -> f64x8<S> {
        lanes
    }

    #[inline(always)]
    fn lanes(&self) -> [f64; LANES] {
        *self
    }

    #[inline(always)]
    fn total(weights: &[Self]) -> [f64; LANES] {
        weights
            .iter()
            .fold([0.0; LANES], |sum, row| std::array::from_fn(|lane| sum[lane] + row[lane]))
    }
}

#[inline(always)]
pub(crate) fn total_weight<S: Simd>(simd: S, weights: &[impl Weight]) -> f64x8<S> {
    Weight::total(weights).load(simd)
}
