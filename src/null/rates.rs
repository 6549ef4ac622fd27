//! Counts at given rates.

use statrs::function::factorial::ln_factorial;

use super::model::NullModel;
use crate::data::{count::Count, real::Real};
use crate::design::keys::Keys;
use crate::design::rearrangement::{Rearrangement, choose};
use crate::random::pmf::{FOR_TAILS, Pmf};
use crate::random::{counts::draw_binomial, stream::Stream};
use crate::{error::Error, print::Rounded};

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
        *out = Count { successes: draw_binomial(rng, observed.trials, self.0), ..*observed };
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

    fn rearrangement(&self, observed: &Count, _: &Keys) -> Result<Rearrangement, Error> {
        Ok(Rearrangement::Binomial { trials: observed.trials, rate: self.0 })
    }
}

/// The null hypothesis that counts by category, a slice of integers, come from the given rates.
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
    pub(crate) fn total<T: Whole>(&self, counts: &[T]) -> Result<u64, Error> {
        Error::require_length("the number of counts", self.rates.len(), counts.len())?;
        for count in counts {
            Error::require(count.real() >= 0.0, "a count", count.real(), "at least 0")?;
        }
        let total = total(counts);
        Error::require(total > 0, "the total of the counts", 0.0, "at least 1")?;
        Ok(Count::new(0, total)?.trials)
    }
}

/// A count of any integer type.
#[diagnostic::on_unimplemented(message = "counts by category must be integers, not `{Self}`")]
pub trait Whole: Real + TryFrom<u64> + TryInto<u64> + Eq {}
impl<T: Real + TryFrom<u64> + TryInto<u64> + Eq> Whole for T {}

fn total<T: Whole>(counts: &[T]) -> u64 {
    counts.iter().map(|&count| count.try_into().unwrap_or(u64::MAX)).fold(0, u64::saturating_add)
}

/// Writes `counts` in the user's type, and tells whether that holds them.
fn narrow<T: Whole>(counts: impl Iterator<Item = u64>, out: &mut Vec<T>) -> bool {
    out.clear();
    counts.map(T::try_from).all(|count| count.map(|count| out.push(count)).is_ok())
}

impl<T: Whole> NullModel<[T]> for &CategoryRates {
    fn simulate(&self, observed: &[T], rng: &mut Stream, out: &mut Vec<T>) {
        let mut left = total(observed);
        let draw = |&rate: &f64| {
            let count = if rate < 1.0 { draw_binomial(rng, left, rate) } else { left };
            left -= count;
            count
        };
        // After `check`, a count is too large for its type less than once in 10^12.
        if !narrow(self.conditional.iter().map(draw), out) {
            observed.clone_into(out);
        }
    }

    fn name(&self) -> String {
        "the given category rates".into()
    }

    fn check(&self, observed: &[T]) -> Result<(), Error> {
        let (total, rate) =
            (self.total(observed)? as f64, self.rates.iter().fold(0.0, |a: f64, &b| a.max(b)));
        let reach = total.min(total * rate + 8.0 * (total * rate * (1.0 - rate)).sqrt() + 16.0);
        let expected = "within the range of the counts' type (convert them to a wider one)";
        Error::require(reach <= T::RANGE[1], "a simulated count", reach.ceil(), expected).map(drop)
    }

    fn outcome_count(&self, observed: &[T]) -> Option<u64> {
        let dividers = self.rates.len() as u64 - 1;
        Some(choose(total(observed).saturating_add(dividers), dividers))
    }

    fn enumerate(&self, observed: &[T], visit: &mut dyn FnMut(&[T], f64)) {
        let trials = total(observed);
        let ln_rates: Vec<f64> = self.rates.iter().map(|rate| rate.ln()).collect();
        let (mut counts, mut out) = (vec![0; self.rates.len()], Vec::new());
        counts[0] = trials;
        loop {
            let terms = counts
                .iter()
                .zip(&ln_rates)
                .map(|(&k, ln_rate)| k as f64 * ln_rate - ln_factorial(k));
            if narrow(counts.iter().copied(), &mut out) {
                visit(&out, (ln_factorial(trials) + terms.sum::<f64>()).exp());
            }
            // Move one trial on from the first category that has any, and its others to the front.
            let Some(first) = counts[..counts.len() - 1].iter().position(|&count| count > 0) else {
                return;
            };
            counts[first + 1] += 1;
            counts[0] = std::mem::take(&mut counts[first]) - 1;
        }
    }
}
