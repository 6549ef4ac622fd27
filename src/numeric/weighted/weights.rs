//! How often each row occurs in each of eight data sets.

use fearless_simd::{Simd, f64x8, prelude::*};

use crate::numeric::lanes::map_into;

/// The data sets that are worked on together.
pub(crate) const LANES: usize = 8;

/// The weights of one sample's rows.
pub(crate) enum RowWeights {
    /// A byte for each lane. Rows that stand for themselves need no more, and stay in cache so.
    Small(Vec<u64>),
    Large(Vec<[f64; LANES]>),
}

impl RowWeights {
    /// The same weights in every lane: the rows' counts if they have any, and otherwise 1.
    pub fn observed(rows: usize, counts: Option<&[u64]>) -> Self {
        match counts {
            Some(counts) => RowWeights::Large(counts.iter().map(|&n| [n as f64; LANES]).collect()),
            None => RowWeights::Small(vec![u64::from_le_bytes([1; LANES]); rows]),
        }
    }

    /// Overwrites one lane with a weight for each row.
    pub fn set_lane(&mut self, lane: usize, weights: impl IntoIterator<Item = u64>) {
        match self {
            RowWeights::Small(rows) => rows.iter_mut().zip(weights).for_each(|(row, weight)| {
                *row = *row & !(255 << (8 * lane)) | weight << (8 * lane);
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
                map_into(rows, out, |row| f64::from((row >> (8 * lane)) as i32 & 255));
            }
            RowWeights::Large(rows) => {
                out.clear();
                out.extend(rows.iter().map(|row| row[lane]));
            }
        }
    }
}

/// The weights of one row.
pub(crate) trait Weight: Copy {
    fn lanes(self) -> [f64; LANES];

    #[inline(always)]
    fn load<S: Simd>(self, simd: S) -> f64x8<S> {
        f64x8::load_array(simd, self.lanes())
    }
}

impl Weight for u64 {
    #[inline(always)]
    fn lanes(self) -> [f64; LANES] {
        let [a, b, c, d, e, f, g, h] = self.to_le_bytes();
        [a as f64, b as f64, c as f64, d as f64, e as f64, f as f64, g as f64, h as f64]
    }
}

impl Weight for [f64; LANES] {
    #[inline(always)]
    fn lanes(self) -> [f64; LANES] {
        self
    }
}
