//! The pieces of the loop to beat: Xoshiro256++, prebuilt samplers, and draws fused with sums.

use rand::distr::{Distribution, Uniform};
use rand::{Rng, SeedableRng};
use rand_distr::Binomial;
use rand_xoshiro::Xoshiro256PlusPlus as Xoshiro;

/// A generator that lives in registers for the length of one resample.
#[derive(Clone)]
pub struct Hand {
    rng: Xoshiro,
    /// The sampler of indices below the length last asked for.
    prebuilt: (usize, Uniform<u32>),
}

pub fn uniform(len: usize) -> Uniform<u32> {
    Uniform::new(0, len as u32).unwrap()
}

impl Hand {
    #[inline(always)]
    fn sampler(&mut self, len: usize) -> Uniform<u32> {
        if self.prebuilt.0 != len {
            self.prebuilt = (len, uniform(len));
        }
        self.prebuilt.1
    }

    #[inline(always)]
    pub fn pick(&mut self, uniform: Uniform<u32>) -> usize {
        uniform.sample(&mut self.rng) as usize
    }

    /// Multiply and shift, without the rejection that would make it exact.
    #[inline(always)]
    pub fn below(&mut self, bound: usize) -> usize {
        (((self.rng.next_u64() >> 32) * bound as u64) >> 32) as usize
    }

    /// The sums of K terms over `draws` rows drawn with replacement.
    #[inline(never)]
    pub fn sums<T, const K: usize>(
        &mut self,
        rows: &[T],
        draws: usize,
        terms: impl Fn(&T) -> [f64; K],
    ) -> [f64; K] {
        let (uniform, mut rng, mut sums) = (self.sampler(rows.len()), self.clone(), [0.0; K]);
        for _ in 0..draws {
            let terms = terms(&rows[rng.pick(uniform)]);
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
        }
        *self = rng;
        sums
    }

    #[inline(never)]
    pub fn fill<T: Copy>(&mut self, rows: &[T], out: &mut [T]) {
        let (uniform, mut rng) = (self.sampler(rows.len()), self.clone());
        out.iter_mut().for_each(|out| *out = rows[rng.pick(uniform)]);
        *self = rng;
    }

    /// How often each row is drawn.
    #[inline(never)]
    pub fn count(&mut self, counts: &mut [u32]) {
        let (uniform, mut rng) = (self.sampler(counts.len()), self.clone());
        counts.fill(0);
        (0..counts.len()).for_each(|_| counts[rng.pick(uniform)] += 1);
        *self = rng;
    }

    /// How often each of a tally's rows is drawn, by a chain of binomials.
    pub fn redraw(&mut self, counts: &[u64], mut visit: impl FnMut(usize, u64)) {
        let mut rows: u64 = counts.iter().sum();
        let mut draws = rows;
        for (row, &count) in counts.iter().enumerate() {
            let own =
                Binomial::new(draws, count as f64 / rows as f64).unwrap().sample(&mut self.rng);
            (draws, rows) = (draws - own, rows - count);
            visit(row, own);
        }
    }

    /// Swaps `count` random rows to the front, and sums K terms of each and its place.
    #[inline(never)]
    pub fn swap_sums<T: Copy, const K: usize>(
        &mut self,
        rows: &mut [T],
        count: usize,
        terms: impl Fn(usize, T) -> [f64; K],
    ) -> [f64; K] {
        let (mut rng, mut sums) = (self.clone(), [0.0; K]);
        for i in 0..count {
            let j = i + rng.below(rows.len() - i);
            let chosen = rows[j];
            rows.swap(i, j);
            sums.iter_mut().zip(terms(i, chosen)).for_each(|(sum, term)| *sum += term);
        }
        *self = rng;
        sums
    }

    /// The sum with random signs, 64 from a word.
    #[inline(never)]
    pub fn signed_sum(&mut self, values: &[f64]) -> f64 {
        let mut sum = 0.0;
        for values in values.chunks(64) {
            let mut signs = self.rng.next_u64();
            for value in values {
                sum += f64::from_bits(value.to_bits() ^ signs << 63);
                signs >>= 1;
            }
        }
        sum
    }
}

pub fn quantile(values: &mut [f64], probability: f64) -> f64 {
    let position = (values.len() - 1) as f64 * probability;
    let (_, &mut low, above) = values.select_nth_unstable_by(position as usize, f64::total_cmp);
    let weight = position.fract();
    if weight == 0.0 {
        low
    } else {
        low + weight * (above.iter().copied().fold(f64::INFINITY, f64::min) - low)
    }
}

pub fn replicates<R>(resamples: usize, mut replicate: impl FnMut(&mut Hand) -> R) -> Vec<R> {
    let mut hand = Hand { rng: Xoshiro::seed_from_u64(0), prebuilt: (1, uniform(1)) };
    (0..resamples).map(|_| replicate(&mut hand)).collect()
}

/// The width of the 95% percentile interval, which is less work than our default.
pub fn width_of(mut values: Vec<f64>) -> f64 {
    quantile(&mut values, 0.975) - quantile(&mut values, 0.025)
}

pub fn width(resamples: usize, replicate: impl FnMut(&mut Hand) -> f64) -> f64 {
    width_of(replicates(resamples, replicate))
}

/// The upper-tail p-value.
pub fn p_value(resamples: usize, observed: f64, replicate: impl FnMut(&mut Hand) -> f64) -> f64 {
    let hits = replicates(resamples, replicate).iter().filter(|&&value| value >= observed).count();
    (hits + 1) as f64 / (resamples + 1) as f64
}
