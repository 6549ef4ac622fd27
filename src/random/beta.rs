//! Many draws from one Beta distribution whose shapes are at least 1, as for order statistics.
//!
//! The density has one peak, so on each of many narrow strips it lies between its values at the
//! strip's ends. A point is drawn under the upper steps and kept if it is under the density, which
//! the lower steps nearly always settle.

use rand::{Rng, RngExt};
use rand_distr::Exp1;

use super::pmf::{AliasTable, FOR_SAMPLING, Pmf};
use super::stream::Stream;

/// The strips in one standard deviation.
const FINENESS: f64 = 16.0;

pub(crate) enum BetaLaw {
    /// The first shape is 1, and this is the reciprocal of the second.
    Least(f64),
    Peaked(Strips),
}

pub(crate) struct Strips {
    powers: [f64; 2],
    mode: f64,
    start: f64,
    width: f64,
    /// The density at the edges of the strips, over that at the mode. The mode is on an edge.
    heights: Vec<f64>,
    strips: AliasTable,
}

impl BetaLaw {
    pub fn new(a: usize, b: usize) -> Self {
        if a == 1 {
            return BetaLaw::Least(1.0 / b as f64);
        }
        let [a, b] = [a, b].map(|shape| shape as f64);
        let (powers, mode) = ([a - 1.0, b - 1.0], (a - 1.0) / (a + b - 2.0));
        let width = (a * b / (a + b + 1.0)).sqrt() / (a + b) / FINENESS;
        let side = |sign: f64| {
            let heights =
                (1..).map(|edge| height(powers, mode, mode + sign * f64::from(edge) * width));
            Vec::from_iter(heights.take_while(|&height| height > FOR_SAMPLING).chain([0.0]))
        };
        let (below, above) = (side(-1.0), side(1.0));
        let heights = Vec::from_iter(below.iter().rev().chain(&[1.0]).chain(&above).copied());
        let masses = heights.windows(2).map(|ends| ends[0].max(ends[1])).collect();
        let (start, strips) =
            (mode - below.len() as f64 * width, Pmf { first: 0, masses }.alias_table());
        BetaLaw::Peaked(Strips { powers, mode, start, width, heights, strips })
    }

    #[inline]
    pub fn draw(&self, rng: &mut Stream) -> f64 {
        let Strips { powers, mode, start, width, heights, strips } = match self {
            BetaLaw::Least(scale) => return -(-scale * rng.sample::<f64, _>(Exp1)).exp_m1(),
            BetaLaw::Peaked(strips) => strips,
        };
        loop {
            let (strip, word) = (strips.draw(rng) as usize, rng.next_u64());
            let [across, up] = [word as u32, (word >> 32) as u32]
                .map(|half| (f64::from(half) + 0.5) / (1u64 << 32) as f64);
            let (x, ends) =
                (start + (strip as f64 + across) * width, [heights[strip], heights[strip + 1]]);
            let y = up * ends[0].max(ends[1]);
            if y < ends[0].min(ends[1]) || y < height(*powers, *mode, x) {
                return x;
            }
        }
    }
}

/// The density over that at the mode.
fn height([a, b]: [f64; 2], mode: f64, x: f64) -> f64 {
    if x <= 0.0 || x >= 1.0 {
        return 0.0;
    }
    let right = if b > 0.0 { b * ((mode - x) / (1.0 - mode)).ln_1p() } else { 0.0 };
    (a * ((x - mode) / mode).ln_1p() + right).exp()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::special::beta_cdf;

    /// By the inequality of Dvoretzky, Kiefer and Wolfowitz, each case fails by chance once in 1e8.
    #[test]
    fn draws_follow_the_distribution_function() {
        const DRAWS: usize = 1_000_000;
        for (a, b) in [(1, 7), (2, 1), (2, 2), (3, 500), (500, 2), (99_000, 1_001)] {
            let (law, rng) = (BetaLaw::new(a, b), &mut Stream::new(0));
            let mut draws = Vec::from_iter((0..DRAWS).map(|_| law.draw(rng)));
            for rank in [950, 750, 500, 250, 50].map(|per_mille| per_mille * DRAWS / 1000) {
                draws.select_nth_unstable_by(rank, f64::total_cmp);
                let gap = beta_cdf(a as f64, b as f64, draws[rank]) - rank as f64 / DRAWS as f64;
                assert!(gap.abs() < (19.1 / 2.0 / DRAWS as f64).sqrt(), "Beta({a}, {b}): {gap}");
                draws.truncate(rank);
            }
        }
    }
}
