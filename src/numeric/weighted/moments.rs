//! Means, spreads and correlations of weighted rows.

use std::array;

use fearless_simd::{Simd, f64x8, prelude::*};

use super::weights::{LANES, Weight};
use crate::numeric::lanes::{extremes_of, zip};
use crate::numeric::moments::{correlation_from, safe_scale};

/// A column less its origin, times a power of two that keeps its squares in range.
pub(crate) struct Scaled {
    values: Vec<f64>,
    scale: f64,
}

impl Scaled {
    pub fn new(values: &[f64], origin: f64) -> Self {
        let [min, max] = extremes_of(values);
        let scale = safe_scale(min.abs().max(max.abs()));
        Scaled { values: zip([values], |[x]| x * scale - origin * scale), scale }
    }

    /// The total weight, and the scaled mean.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn centre<S: Simd>(&self, simd: S, weights: &[impl Weight]) -> [f64x8<S>; 2] {
        let [mut size, mut sum] = [f64x8::splat(simd, 0.0); 2];
        for (weight, &x) in weights.iter().zip(&self.values) {
            let weight = weight.load(simd);
            (size, sum) = (size + weight, sum + weight * x);
        }
        [size, sum / size]
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn mean<S: Simd>(&self, simd: S, weights: &[impl Weight]) -> [f64; LANES] {
        (self.centre(simd, weights)[1] / self.scale).to_array()
    }

    /// The total weight, and the scaled sum of products about the means.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn products<S: Simd>(
        &self,
        other: &Self,
        simd: S,
        weights: &[impl Weight],
    ) -> [[f64; LANES]; 2] {
        let ([size, x_mean], [_, y_mean]) =
            (self.centre(simd, weights), other.centre(simd, weights));
        let [mut x_sum, mut y_sum, mut products] = [f64x8::splat(simd, 0.0); 3];
        for ((weight, &x), &y) in weights.iter().zip(&self.values).zip(&other.values) {
            let (weight, dx, dy) = (weight.load(simd), x_mean - x, y_mean - y);
            (x_sum, y_sum) = (x_sum + weight * dx, y_sum + weight * dy);
            products += weight * dx * dy;
        }
        // Of a constant column, only the rounding of its mean is left.
        let (central, raw) = ((products - x_sum * y_sum / size).to_array(), products.to_array());
        let cleaned =
            |l: usize| if central[l].abs() < 1e-10 * raw[l].abs() { 0.0 } else { central[l] };
        [size.to_array(), array::from_fn(cleaned)]
    }

    /// The total weight, and the standard deviation.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn std_dev<S: Simd>(&self, simd: S, weights: &[impl Weight]) -> [[f64; LANES]; 2] {
        let [size, squares] = self.products(self, simd, weights);
        [size, array::from_fn(|l| (squares[l] / (size[l] - 1.0)).sqrt() / self.scale)]
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub fn correlation<S: Simd>(
        &self,
        other: &Self,
        simd: S,
        weights: &[impl Weight],
    ) -> [f64; LANES] {
        let mut sums = [[0.0; LANES]; 3];
        for (sum, (x, y)) in sums.iter_mut().zip([(self, self), (other, other), (self, other)]) {
            *sum = x.products(y, simd, weights)[1];
        }
        array::from_fn(|l| correlation_from(sums[0][l], sums[1][l], sums[2][l]))
    }
}
