//! Probability mass functions, tabulated outward from the mode.
//!
//! Ratios of neighbouring masses need no factorials, so nothing overflows, and no library
//! function whose last bit could depend on the machine.

use rand::Rng;

use super::stream::Stream;

/// Masses this far below the mode's cannot be told from 0 by a 64-bit draw.
pub(crate) const FOR_SAMPLING: f64 = 1e-20;
/// Masses this far below the mode's underflow.
pub(crate) const FOR_TAILS: f64 = 1e-320;

pub(crate) struct Pmf {
    pub first: u64,
    pub masses: Vec<f64>,
}

impl Pmf {
    /// `ratio(k)` is the mass at `k + 1` over that at `k`.
    fn tabulate(support: [u64; 2], mode: f64, cutoff: f64, ratio: impl Fn(f64) -> f64) -> Pmf {
        // Starting high keeps the walk clear of subnormal numbers, which stop shrinking.
        const PEAK: f64 = 1e200;
        let mode = (mode as u64).clamp(support[0], support[1]);
        let walk = |steps: &mut dyn Iterator<Item = f64>| -> Vec<f64> {
            let masses = steps.scan(PEAK, |mass, step| {
                *mass *= step;
                Some(*mass)
            });
            masses.take_while(|&mass| mass >= PEAK * cutoff).collect()
        };
        let mut masses = walk(&mut (support[0]..mode).rev().map(|k| 1.0 / ratio(k as f64)));
        let first = mode - masses.len() as u64;
        masses.reverse();
        masses.push(PEAK);
        masses.extend(walk(&mut (mode..support[1]).map(|k| ratio(k as f64))));
        let total: f64 = masses.iter().sum();
        masses.iter_mut().for_each(|mass| *mass /= total);
        Pmf { first, masses }
    }

    pub fn poisson(mean: f64, cutoff: f64) -> Pmf {
        Pmf::tabulate([0, u64::MAX], mean, cutoff, |k| mean / (k + 1.0))
    }

    pub fn binomial(trials: u64, rate: f64, cutoff: f64) -> Pmf {
        let (n, odds) = (trials as f64, rate / (1.0 - rate));
        Pmf::tabulate([0, trials], (n + 1.0) * rate, cutoff, |k| odds * (n - k) / (k + 1.0))
    }

    /// The binomial's masses, if its bulk has no more than a few thousand.
    pub fn narrow_binomial(trials: u64, rate: f64) -> Option<Pmf> {
        let cutoff = if trials <= 4096 { FOR_TAILS } else { FOR_SAMPLING };
        (trials as f64 * rate * (1.0 - rate) <= 40_000.0)
            .then(|| Pmf::binomial(trials, rate, cutoff))
    }

    /// The number of marked items among `draws` of `total`.
    pub fn hypergeometric(total: u64, marked: u64, draws: u64, cutoff: f64) -> Pmf {
        let support = [(marked + draws).saturating_sub(total), marked.min(draws)];
        let [n, m, d] = [total, marked, draws].map(|count| count as f64);
        let ratio = |k: f64| (m - k) * (d - k) / ((k + 1.0) * (n - m - d + k + 1.0));
        Pmf::tabulate(support, (m + 1.0) * (d + 1.0) / (n + 2.0), cutoff, ratio)
    }

    pub fn outcomes(&self) -> impl Iterator<Item = (u64, f64)> {
        (self.first..).zip(self.masses.iter().copied())
    }

    /// Walker's table, built by Vose's method. The masses need only be in proportion.
    pub fn alias_table(self) -> AliasTable {
        let scale = self.masses.len() as f64 / self.masses.iter().sum::<f64>();
        let mut shares = Vec::from_iter(self.masses.iter().map(|mass| mass * scale));
        let (mut light, mut heavy): (Vec<_>, Vec<_>) =
            (0..shares.len()).partition(|&own| shares[own] < 1.0);
        let mut cells = Vec::from_iter((0..shares.len()).map(|own| (0, own as u64)));
        while let Some(&giver) = heavy.last()
            && let Some(own) = light.pop()
        {
            cells[own] = ((shares[own] * u64::MAX as f64) as u64, giver as u64);
            shares[giver] -= 1.0 - shares[own];
            if shares[giver] < 1.0 {
                light.extend(heavy.pop());
            }
        }
        AliasTable { first: self.first, cells }
    }
}

/// Draws from a [`Pmf`] with one word and no branch, in half the time of rand_distr's table.
pub(crate) struct AliasTable {
    first: u64,
    /// The share of each cell that is its own outcome's, out of 2^64, and the outcome of the rest.
    cells: Vec<(u64, u64)>,
}

impl AliasTable {
    #[inline]
    pub fn draw(&self, rng: &mut Stream) -> u64 {
        let wide = u128::from(rng.next_u64()) * self.cells.len() as u128;
        let (own, (share, other)) = ((wide >> 64) as u64, self.cells[(wide >> 64) as usize]);
        self.first + std::hint::select_unpredictable((wide as u64) < share, own, other)
    }
}
