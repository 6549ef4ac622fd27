//! The contingency table of weighted rows.

use std::array;
use std::hash::Hash;

use fearless_simd::{Simd, f64x8, prelude::*};
use foldhash::HashMap;

use super::weights::{LANES, Line, Weight, total_weight};

/// Numbers keys from 0 in order of appearance, so that no result depends on the hasher.
pub(crate) fn number_keys<K: Hash + Eq>(
    keys: impl Iterator<Item = K>,
    seen: &mut HashMap<K, u32>,
) -> Vec<u32> {
    let number = |key| {
        let next = seen.len() as u32;
        // Moving the keys to a larger table is most of the work, so it grows by large steps.
        if seen.len() == seen.capacity() && seen.len() < 1 << 16 {
            seen.reserve(7 * seen.len());
        }
        *seen.entry(key).or_insert(next)
    };
    keys.map(number).collect()
}

/// The cells that hold any rows.
pub(crate) struct Cells {
    cell_of: Vec<u32>,
    /// The two categories of each cell.
    categories: Vec<[u32; 2]>,
    /// How many categories each column has.
    shape: [usize; 2],
}

impl Cells {
    /// Equal numbers in a column stand for one category.
    pub fn new(x: &[f64], y: &[f64]) -> Self {
        let [(x, x_count), (y, y_count)] = [x, y].map(|column| {
            let mut seen = HashMap::default();
            (number_keys(column.iter().map(|code| code.to_bits()), &mut seen), seen.len())
        });
        let mut seen = HashMap::default();
        let cell_of = number_keys(x.into_iter().zip(y).map(<[u32; 2]>::from), &mut seen);
        let mut categories = vec![[0; 2]; seen.len()];
        seen.into_iter().for_each(|(pair, cell)| categories[cell as usize] = pair);
        Cells { cell_of, categories, shape: [x_count, y_count] }
    }

    /// Cramér's V among the categories that occur, or 0 if a column has only one. `space` is empty
    /// space to work in.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn cramers_v<S: Simd>(
        &self,
        simd: S,
        weights: &[impl Weight],
        space: &mut Vec<Line>,
    ) -> [f64; LANES] {
        space.resize(self.categories.len() + self.shape[0] + self.shape[1], Line::default());
        let (counts, margins) = space.split_at_mut(self.categories.len());
        let (across, down) = margins.split_at_mut(self.shape[0]);
        for (weight, &cell) in weights.iter().zip(&self.cell_of) {
            counts[cell as usize].0 =
                (counts[cell as usize].0.load(simd) + weight.load(simd)).to_array();
        }
        for (count, &[x, y]) in counts.iter().zip(&self.categories) {
            for margin in [&mut across[x as usize], &mut down[y as usize]] {
                margin.0 = (margin.0.load(simd) + count.0.load(simd)).to_array();
            }
        }
        let size = total_weight(simd, weights);
        let [mut chi_squared, mut listed] = [f64x8::splat(simd, 0.0); 2];
        for (count, &[x, y]) in counts.iter().zip(&self.categories) {
            let expected = across[x as usize].0.load(simd) * down[y as usize].0.load(simd) / size;
            let gap = count.0.load(simd) - expected;
            chi_squared += gap * gap / expected.max(f64x8::splat(simd, 1e-300));
            listed += expected;
        }
        // A cell that is not listed is empty, and adds its expected count.
        let (size, chi_squared, listed) =
            (size.to_array(), chi_squared.to_array(), listed.to_array());
        array::from_fn(|l| {
            let occurring = |margins: &[Line]| margins.iter().filter(|own| own.0[l] > 0.0).count();
            let freedom = occurring(across).min(occurring(down)) as f64 - 1.0;
            let unlisted =
                Some(size[l] - listed[l]).filter(|&rest| rest > 1e-14 * size[l]).unwrap_or(0.0);
            if freedom > 0.0 {
                ((chi_squared[l] + unlisted) / size[l] / freedom).sqrt().min(1.0)
            } else {
                0.0
            }
        })
    }
}
