//! The discrete Fourier transform, with one order of arithmetic on every processor.

use num_complex::Complex64;
use std::f64::consts::TAU;

const COARSE_BITS: u32 = 12;

/// The roots of unity of one order, as products from two tables small enough to stay in cache.
pub(super) struct Roots {
    order: usize,
    coarse: Vec<Complex64>,
    fine: Vec<Complex64>,
    fine_bits: u32,
}

impl Roots {
    pub(super) fn new(order: usize) -> Roots {
        let root = |power: usize| {
            // Angles just short of a full turn keep more digits as small negative ones.
            let signed = power as f64 - if 2 * power > order { order as f64 } else { 0.0 };
            Complex64::cis(TAU * signed / order as f64)
        };
        let fine_bits = order.ilog2().saturating_sub(COARSE_BITS);
        let coarse = (0..order).step_by(1 << fine_bits).map(root).collect();
        Roots { order, coarse, fine: (0..1 << fine_bits).map(root).collect(), fine_bits }
    }

    /// exp(2πi power / order), for a power below the order.
    pub(super) fn get(&self, power: usize) -> Complex64 {
        self.coarse[power >> self.fine_bits] * self.fine[power & (self.fine.len() - 1)]
    }

    /// Replaces `data[t]` by the sum of `data[x]` exp(2πi t x / order). The length is the order,
    /// a power of two above 1.
    pub(super) fn transform(&self, data: &mut [Complex64]) {
        let levels = self.order.ilog2();
        for index in 0..self.order {
            let reversed = index.reverse_bits() >> (usize::BITS - levels);
            if index < reversed {
                data.swap(index, reversed);
            }
        }
        for level in 0..levels {
            let half = 1 << level;
            let roots: Vec<_> = (0..half).map(|k| self.get(k << (levels - level - 1))).collect();
            for block in data.chunks_exact_mut(2 * half) {
                let (evens, odds) = block.split_at_mut(half);
                for ((even, odd), root) in evens.iter_mut().zip(odds).zip(&roots) {
                    let turned = *odd * root;
                    (*even, *odd) = (*even + turned, *even - turned);
                }
            }
        }
    }
}
