//! Draws from counted items, in a time that hardly depends on the counts.

use std::sync::LazyLock;

use rand::{Rng, RngExt};
use rand_distr::{Binomial, Distribution};

use super::stream::Stream;
use crate::numeric::special::stirling_error;

/// One binomial draw, for parameters that change from call to call.
pub(crate) fn draw_binomial<R: Rng + ?Sized>(rng: &mut R, trials: u64, rate: f64) -> u64 {
    if trials as f64 * rate.min(1.0 - rate) >= 10.0 {
        let rarer = draw_wide_binomial(rng, trials, rate.min(1.0 - rate));
        return if rate <= 0.5 { rarer } else { trials - rarer };
    }
    // The library works with 1 - rate, which loses a tiny rate's digits. Two stages keep them.
    if rate > 0.0 && rate < 1e-7 {
        let first = draw_binomial(rng, trials, rate.sqrt());
        return draw_binomial(rng, first, rate.sqrt());
    }
    // A rate made by division can round to just over 1.
    Binomial::new(trials, rate.clamp(0.0, 1.0)).map_or(0, |law| law.sample(rng))
}

/// Hörmann's transformed rejection (BTRS, 1993), for a mean of at least 10 and a rate of at most a
/// half. It has far less to set up than the library's method.
fn draw_wide_binomial<R: Rng + ?Sized>(rng: &mut R, trials: u64, rate: f64) -> u64 {
    let mean = trials as f64 * rate;
    let (sd, mode) = ((mean * (1.0 - rate)).sqrt(), (mean + rate) as u64);
    let width = 1.15 + 2.53 * sd;
    let tails = -0.0873 + 0.0248 * width + 0.01 * rate;
    loop {
        let (place, height) = (rng.random::<f64>() - 0.5, rng.random::<f64>());
        let to_edge = 0.5 - place.abs();
        let step = floor((2.0 * tails / to_edge + width) * place + (mean - mode as f64 + 0.5));
        let Some(count) = mode.checked_add_signed(step).filter(|&count| count <= trials) else {
            continue;
        };
        if to_edge >= 0.07 && height * width <= 0.92 * width - 4.2 {
            return count;
        }
        let hat = (2.83 + 5.1 / width) * sd / (tails / (to_edge * to_edge) + width);
        let slope = rate * ((trials - mode) as f64 + 1.0) / ((1.0 - rate) * (mode as f64 + 1.0));
        let ln_mass = step as f64 * slope.ln()
            - factorial_bend(mode, step)
            - factorial_bend(trials - mode, -step);
        if (height * hat).ln() <= ln_mass {
            return count;
        }
    }
}

/// Without `target-cpu`, `f64::floor` is a call to the maths library.
#[inline]
fn floor(x: f64) -> i64 {
    (x as i64).saturating_sub(i64::from(x < x as i64 as f64))
}

/// ln((n + step)! / n!) - step × ln(n + 1), which keeps its digits however large n is.
fn factorial_bend(n: u64, step: i64) -> f64 {
    let (from, to) = (n as f64 + 1.0, n.wrapping_add_signed(step) as f64 + 1.0);
    (to - 0.5) * (step as f64 / from).ln_1p() - step as f64 + stirling_error(to)
        - stirling_error(from)
}

/// Up to here, differences of listed values of ln n! are good to 1e-10.
const MOST_LISTED: u64 = 1 << 14;

static LN_FACTORIALS: LazyLock<Vec<f64>> =
    LazyLock::new(|| (0..=MOST_LISTED).map(|n| factorial_bend(0, n as i64)).collect());

/// The law of the first cell of a 2 × 2 table with fixed margins.
struct Hypergeometric {
    /// The table at its most likely.
    cells: [u64; 4],
    /// The hat's centre, from the mode, and its width.
    centre: f64,
    width: f64,
}

impl Hypergeometric {
    fn new(total: u64, marked: u64, draws: u64) -> Self {
        let [n, m, d, unmarked, undrawn] =
            [total, marked, draws, total - marked, total - draws].map(|count| count as f64);
        let mode = match total <= u32::MAX.into() {
            true => ((m + 1.0) * (d + 1.0) / (n + 2.0)) as u64,
            false => {
                ((u128::from(marked) + 1) * (u128::from(draws) + 1) / (u128::from(total) + 2))
                    as u64
            }
        };
        let cells = [mode, marked - mode, draws - mode, (total - marked) - (draws - mode)];
        let [a, b, c, e] = cells.map(|cell| cell as f64);
        let variance = m * unmarked * d * undrawn / (n * n * (n - 1.0));
        // The constants are 2√(2 / e) and 3 - 2√(3 / e).
        let width = 1.715_527_769_921_413_5 * (variance + 0.5).sqrt() + 0.898_916_162_058_898_8;
        Hypergeometric { cells, centre: (b * c - a * e) / n + 0.5, width }
    }

    /// The logarithm of the mass at a step from the mode, over the mode's. `None` if it has none.
    #[inline]
    fn ln_mass(&self, step: i64) -> Option<f64> {
        let [a, b, c, d] = self.cells;
        let back = step.checked_neg()?;
        let moved = [
            a.checked_add_signed(step)?,
            b.checked_add_signed(back)?,
            c.checked_add_signed(back)?,
            d.checked_add_signed(step)?,
        ];
        if a + b + c + d <= MOST_LISTED {
            let listed = &LN_FACTORIALS[..];
            let sum =
                |cells: [u64; 4]| cells.iter().map(|&cell| listed[cell as usize]).sum::<f64>();
            return Some(sum(self.cells) - sum(moved));
        }
        let bend = factorial_bend(a, step)
            + factorial_bend(b, back)
            + factorial_bend(c, back)
            + factorial_bend(d, step);
        let [a, b, c, d] = self.cells.map(|cell| cell as f64 + 1.0);
        Some(step as f64 * (b * c / (a * d)).ln() - bend)
    }
}

/// The number of marked items among `draws` of `total`, by Stadlober's ratio of uniforms (1990).
fn draw_hypergeometric(rng: &mut Stream, total: u64, marked: u64, draws: u64) -> u64 {
    if marked.min(draws) == 0 || marked.max(draws) == total {
        return marked.min(draws);
    }
    let law = Hypergeometric::new(total, marked, draws);
    loop {
        let (height, place) = (1.0 - rng.random::<f64>(), rng.random::<f64>() - 0.5);
        let step = floor(law.centre + law.width * place / height);
        // The first two tests bound 2 ln(height) from above and below.
        let is_under = |ln_mass: f64| {
            height * (4.0 - height) - 3.0 <= ln_mass
                || height * (height - ln_mass) < 1.0 && 2.0 * height.ln() <= ln_mass
        };
        if law.ln_mass(step).is_some_and(is_under) {
            return law.cells[0].wrapping_add_signed(step);
        }
    }
}

/// Draws as many items as there are, with replacement, and gives the number of each kind. The
/// largest count should come last, where it takes what is left and needs no rate near 1.
pub(crate) fn redraw(rng: &mut Stream, counts: &[u64]) -> impl Iterator<Item = u64> {
    let mut items: u64 = counts.iter().sum();
    let mut draws = items;
    counts.iter().map(move |&count| {
        let own = draw_binomial(rng, draws, count as f64 / items as f64);
        (draws, items) = (draws - own, items - count);
        own
    })
}

/// Moves `wanted` items at random from `kept` to `taken`, without replacement.
pub(crate) fn take_some(rng: &mut Stream, kept: &mut [u64], taken: &mut Vec<u64>, mut wanted: u64) {
    let mut items: u64 = kept.iter().sum();
    taken.clear();
    taken.extend(kept.iter_mut().map(|count| {
        let own = draw_hypergeometric(rng, items, *count, wanted);
        (items, wanted, *count) = (items - *count, wanted - own, *count - own);
        own
    }));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::pmf::{FOR_SAMPLING, Pmf};

    /// A hat that is a little too low would bend the law by less than a statistical test can see.
    #[test]
    fn the_hat_covers_every_hypergeometric_mass() {
        for total in [2, 3, 5, 9, 30, 200, 16_384, 16_385, 1_000_000] {
            let parts = [1, 2, 3, total / 7, total / 2, total - 2, total - 1];
            let parts = Vec::from_iter(parts.into_iter().filter(|part| (1..total).contains(part)));
            for (&marked, &draws) in parts.iter().flat_map(|m| parts.iter().map(move |d| (m, d))) {
                let law = Hypergeometric::new(total, marked, draws);
                let pmf = Pmf::hypergeometric(total, marked, draws, FOR_SAMPLING);
                let peak = pmf.masses.iter().copied().fold(0.0, f64::max);
                for (count, mass) in pmf.outcomes() {
                    let (step, case) =
                        (count as i64 - law.cells[0] as i64, [total, marked, draws, count]);
                    assert!(
                        (law.ln_mass(step).unwrap() - (mass / peak).ln()).abs() < 1e-9,
                        "{case:?}"
                    );
                    let reach = (step as f64 + 0.5 - law.centre).abs() + 0.5;
                    assert!(reach * (mass / peak).sqrt() <= law.width / 2.0, "{case:?}");
                }
            }
        }
    }

    /// By the inequality of Dvoretzky, Kiefer and Wolfowitz, each case fails by chance once in 1e8.
    #[test]
    fn draws_follow_their_laws() {
        const DRAWS: usize = 200_000;
        let check = |pmf: Pmf, draw: &mut dyn FnMut() -> u64| {
            let mut gaps = pmf.masses.clone();
            (0..DRAWS).for_each(|_| gaps[(draw() - pmf.first) as usize] -= 1.0 / DRAWS as f64);
            let widest = gaps
                .iter()
                .fold((0.0, 0.0), |(sum, most): (f64, f64), gap| (sum + gap, most.max(sum.abs())));
            assert!(
                widest.1 < (19.1 / 2.0 / DRAWS as f64).sqrt(),
                "from {}: {}",
                pmf.first,
                widest.1
            );
        };
        let rng = &mut Stream::new(0);
        for (trials, rate) in [
            (19, 0.5),
            (20, 0.5),
            (101, 0.1),
            (101, 0.9),
            (5000, 0.3),
            (1 << 52, 1e-14),
            (1 << 30, 0.01),
        ] {
            check(Pmf::binomial(trials, rate, FOR_SAMPLING), &mut || {
                draw_binomial(rng, trials, rate)
            });
        }
        for [total, marked, draws] in [
            [2, 1, 1],
            [9, 7, 4],
            [500, 30, 499],
            [9000, 4000, 3000],
            [1 << 52, 40, 1 << 51],
            [1 << 30, 1 << 20, 1 << 29],
        ] {
            let pmf = Pmf::hypergeometric(total, marked, draws, FOR_SAMPLING);
            check(pmf, &mut || draw_hypergeometric(rng, total, marked, draws));
        }
    }
}
