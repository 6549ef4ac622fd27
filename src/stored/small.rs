//! The stored forms of counts, intervals, power and posteriors.

use serde::{Deserialize, Serialize};

use super::number::{Extended, extended, unextended};
use super::versions::{Format, Versioned, require_all, stored_as};
use crate::beta_binomial::{posterior::BetaBinomial, predictive::Predictive};
use crate::data::count::Count;
use crate::power::builder::{Power, PowerEstimate};
use crate::{error::Error, interval::Interval};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct CountV1 {
    successes: u64,
    trials: u64,
}

stored_as!(Count, Versioned<CountV1>);
impl Format<Count> for CountV1 {
    fn write(&Count { successes, trials }: &Count) -> Result<Self, Error> {
        Ok(CountV1 { successes, trials })
    }

    fn read(self) -> Result<Count, Error> {
        Count::new(self.successes, self.trials)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct IntervalV1 {
    low: Extended,
    high: Extended,
    level: f64,
    monte_carlo_error: Vec<Extended>,
}

stored_as!(Interval, Versioned<IntervalV1>);
impl Format<Interval> for IntervalV1 {
    fn write(interval: &Interval) -> Result<Self, Error> {
        let [low, high] = [interval.low, interval.high].map(Extended);
        let monte_carlo_error = extended(&interval.monte_carlo_error);
        Ok(IntervalV1 { low, high, level: interval.level, monte_carlo_error })
    }

    fn read(self) -> Result<Interval, Error> {
        let (low, high, errors) = (self.low.0, self.high.0, unextended(self.monte_carlo_error));
        require_all(&[low, high], f64::is_finite, "an end of an interval", "finite")?;
        Error::require(low <= high, "the lower end", low, "at most the upper end")?;
        Error::require_length("the number of Monte Carlo errors", 2, errors.len())?;
        require_all(&errors, |error| error >= 0.0, "a Monte Carlo error", "at least 0")?;
        Ok(Interval::simulated(
            low,
            high,
            Error::require_level(self.level)?,
            [errors[0], errors[1]],
        ))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct PowerEstimateV1 {
    significance: f64,
    studies: usize,
    rejections: usize,
}

stored_as!(PowerEstimate, Versioned<PowerEstimateV1>);
impl Format<PowerEstimate> for PowerEstimateV1 {
    fn write(
        &PowerEstimate { significance, studies, rejections }: &PowerEstimate,
    ) -> Result<Self, Error> {
        Ok(PowerEstimateV1 { significance, studies, rejections })
    }

    fn read(self) -> Result<PowerEstimate, Error> {
        let PowerEstimateV1 { significance, studies, rejections } = self;
        Power::new(significance).studies(studies).settings()?;
        let expected = "at most the studies";
        Error::require(rejections <= studies, "the rejections", rejections as f64, expected)?;
        Ok(PowerEstimate { significance, studies, rejections })
    }
}

/// The counts are `u64`, since many formats, and serde's own flattening, have no `u128`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct BetaBinomialV1 {
    prior_alpha: f64,
    prior_beta: f64,
    successes: u64,
    failures: u64,
}

stored_as!(BetaBinomial, Versioned<BetaBinomialV1>);
impl Format<BetaBinomial> for BetaBinomialV1 {
    fn write(posterior: &BetaBinomial) -> Result<Self, Error> {
        let BetaBinomial { prior_alpha, prior_beta, successes, failures } = *posterior;
        let most = successes.max(failures);
        Error::require(u64::try_from(most).is_ok(), "a stored count", most as f64, "under 2^64")?;
        Ok(BetaBinomialV1 {
            prior_alpha,
            prior_beta,
            successes: successes as u64,
            failures: failures as u64,
        })
    }

    fn read(self) -> Result<BetaBinomial, Error> {
        let (successes, failures) = (self.successes.into(), self.failures.into());
        Ok(BetaBinomial {
            successes,
            failures,
            ..BetaBinomial::new(self.prior_alpha, self.prior_beta)?
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct PredictiveV1 {
    posterior: BetaBinomial,
    trials: u64,
}

stored_as!(Predictive, Versioned<PredictiveV1>);
impl Format<Predictive> for PredictiveV1 {
    fn write(&Predictive { posterior, trials }: &Predictive) -> Result<Self, Error> {
        Ok(PredictiveV1 { posterior, trials })
    }

    fn read(self) -> Result<Predictive, Error> {
        self.posterior.predictive(self.trials)
    }
}
