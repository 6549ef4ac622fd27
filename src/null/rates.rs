//! Counts at given rates.

use statrs::function::factorial::ln_factorial;

use super::model::NullModel;
use crate::beta_binomial::sample::draw_successes;
use crate::data::count::Count;
use crate::design::rearrangement::{Rearrangement, choose};
use crate::random::pmf::{FOR_TAILS, Pmf};
use crate::random::stream::Stream;
use crate::{error::Error, print::Rounded, seal::Seal};

/// The null hypothesis that each trial of a [`Count`] succeeds with this probability.
///
/// ```
/// # use reshuffle::prelude::*;
/// let spins = Count::new(140, 250)?;
/// let test = HypothesisTest::new(&spins, SuccessRate(0.5)).run(Successes)?;
/// assert!((test.p_value() - 0.0664211512).abs() < 1e-10);
/// # Ok::<(), reshuffle::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct SuccessRate(pub f64);

impl NullModel<Count> for SuccessRate {
    fn simulate(&self, observed: &Count, rng: &mut Stream, out: &mut Count) {
        *out = Count { successes: draw_successes(observed.trials, self.0, rng), ..*observed };
    }

    fn name(&self) -> String {
        let short = self.0.to_string();
        if short.len() <= 8 {
            format!("success rate {short}")
        } else {
            format!("success rate {}", Rounded::alone(self.0))
        }
    }

    fn check(&self, observed: &Count) -> Result<(), Error> {
        Error::require_probability("the success rate", self.0)?;
        Error::require(observed.trials > 0, "the number of trials", 0.0, "at least 1").map(drop)
    }

    fn outcome_count(&self, observed: &Count) -> Option<u64> {
        // Further out, every probability underflows.
        let within_reach = 80.0 * (observed.trials as f64 * self.0 * (1.0 - self.0)).sqrt() + 400.0;
        Some((observed.trials + 1).min(within_reach as u64))
    }

    fn enumerate(&self, observed: &Count, visit: &mut dyn FnMut(&Count, f64)) {
        for (successes, mass) in Pmf::binomial(observed.trials, self.0, FOR_TAILS).outcomes() {
            visit(&Count { successes, ..*observed }, mass);
        }
    }

    fn rearrangement(&self, observed: &Count, _: Seal) -> Rearrangement<'_> {
        Rearrangement::Binomial { trials: observed.trials, rate: self.0 }
    }
}

/// The null hypothesis that counts by category, `&[u64]`, come from the given rates.
///
/// The p-value needs no large expected counts. Pass the rates by reference, to the test and to
/// [`ChiSquared`](crate::ChiSquared).
///
/// ```
/// # use reshuffle::prelude::*;
/// let peas = [315, 101, 108, 32];
/// let mendel = CategoryRates::new([9.0, 3.0, 3.0, 1.0])?;
/// let test = HypothesisTest::new(&peas, &mendel).run(ChiSquared(&mendel))?;
/// assert!(test.p_value() > 0.9);
/// # Ok::<(), reshuffle::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct CategoryRates {
    rates: Vec<f64>,
    /// Each category's share of itself and all later ones.
    conditional: Vec<f64>,
}

impl CategoryRates {
    /// Rates in proportion to `weights`, which need not add up to 1.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfRange`] for under two categories, or a weight that is not positive and finite.
    pub fn new(weights: impl AsRef<[f64]>) -> Result<Self, Error> {
        let weights = weights.as_ref();
        Error::require(
            weights.len() >= 2,
            "the number of categories",
            weights.len() as f64,
            "at least 2",
        )?;
        for &weight in weights {
            Error::require(
                (1e-100..=1e100).contains(&weight),
                "a category's weight",
                weight,
                "positive, from 1e-100 to 1e100",
            )?;
        }
        let mut total = 0.0;
        let mut conditional = Vec::from_iter(weights.iter().rev().map(|weight| {
            total += weight;
            weight / total
        }));
        conditional.reverse();
        Ok(CategoryRates {
            rates: weights.iter().map(|weight| weight / total).collect(),
            conditional,
        })
    }

    pub(crate) fn rates(&self) -> &[f64] {
        &self.rates
    }

    /// The number of trials behind `counts`, if they fit these rates.
    pub(crate) fn total(&self, counts: &[u64]) -> Result<u64, Error> {
        Error::require_length("the number of counts", self.rates.len(), counts.len())?;
        let total = total(counts);
        Error::require(total > 0, "the total of the counts", 0.0, "at least 1")?;
        Ok(Count::new(0, total)?.trials)
    }
}

fn total(counts: &[u64]) -> u64 {
    counts.iter().copied().fold(0, u64::saturating_add)
}

impl NullModel<[u64]> for &CategoryRates {
    fn simulate(&self, observed: &[u64], rng: &mut Stream, out: &mut Vec<u64>) {
        let mut left = total(observed);
        out.clear();
        out.extend(self.conditional.iter().map(|&rate| {
            let count = if rate < 1.0 { draw_successes(left, rate, rng) } else { left };
            left -= count;
            count
        }));
    }

    fn name(&self) -> String {
        "the given category rates".into()
    }

    fn check(&self, observed: &[u64]) -> Result<(), Error> {
        self.total(observed).map(drop)
    }

    fn outcome_count(&self, observed: &[u64]) -> Option<u64> {
        let dividers = self.rates.len() as u64 - 1;
        Some(choose(total(observed).saturating_add(dividers), dividers))
    }

    fn enumerate(&self, observed: &[u64], visit: &mut dyn FnMut(&[u64], f64)) {
        let trials = total(observed);
        let ln_rates: Vec<f64> = self.rates.iter().map(|rate| rate.ln()).collect();
        let mut counts = vec![0; self.rates.len()];
        counts[0] = trials;
        loop {
            let terms = counts
                .iter()
                .zip(&ln_rates)
                .map(|(&k, ln_rate)| k as f64 * ln_rate - ln_factorial(k));
            visit(&counts, (ln_factorial(trials) + terms.sum::<f64>()).exp());
            // Move one trial on from the first category that has any, and its others to the front.
            let Some(first) = counts[..counts.len() - 1].iter().position(|&count| count > 0) else {
                return;
            };
            counts[first + 1] += 1;
            counts[0] = std::mem::take(&mut counts[first]) - 1;
        }
    }
}
