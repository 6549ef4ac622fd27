//! The result of a bootstrap.

use std::fmt;

use super::intervals::{Pivots, Replicated, finish};
use super::method::Method;
use crate::numeric::histogram::{Atom, Bin, bins};
use crate::numeric::moments::std_dev;
use crate::{error::Error, interval::Interval, print::Rounded};

/// An estimate and its values on the resamples: the source of a standard error and of intervals.
///
/// It prints as a line for a report, with the default 95% interval or the reason there is none.
#[derive(Clone, PartialEq)]
pub struct Replicates {
    pub(crate) own: Replicated,
    /// Whether equal replicates are a true answer, as for a quantile of tied but varied data.
    pub(crate) may_be_constant: bool,
    /// Why the data rules out the default interval.
    pub(crate) refusal: Option<Error>,
    /// The denominator of a ratio, kept if it comes near 0.
    pub(crate) denominator: Option<Replicated>,
    pub(crate) pivots: Option<Pivots>,
    pub(crate) block_lengths: Vec<usize>,
}

/// The interval that a result gives unless a method is named.
enum DefaultInterval<'a> {
    BootstrapT(&'a Pivots),
    Named(Method),
}

/// When k of many units alone move an estimate, the acceleration is about 1 / (6√k).
/// Above this, k is under 5.
const FEW_UNITS_DECIDE: f64 = 0.075;

impl Replicates {
    /// The one place where the default interval is chosen. It comes with its printed name.
    fn default_interval(&self) -> (DefaultInterval<'_>, &'static str) {
        match &self.pivots {
            Some(pivots) => (DefaultInterval::BootstrapT(pivots), "studentized bootstrap"),
            None => (DefaultInterval::Named(Method::ExpandedBca), "expanded BCa bootstrap"),
        }
    }

    /// The default interval: [`Method::ExpandedBca`], or bootstrap-t for a
    /// [`Studentized`](crate::Studentized) statistic. It takes time in proportion to the resamples.
    ///
    /// # Errors
    ///
    /// - [`Error::InvalidLevel`], and [`Error::TooFewResamples`] if
    ///   (resamples + 1)(1 - level) is under 2.
    /// - [`Error::NoVariation`] and [`Error::InfiniteEndpoint`].
    /// - Where the interval is known not to hold its level: [`Error::TooFewUnits`],
    ///   [`Error::StratumOfOne`], [`Error::TooManyStrata`], [`Error::EstimateOutsideReplicates`]
    ///   and, for built-in statistics, [`Error::QuantileTooExtreme`], [`Error::ConstantSample`],
    ///   [`Error::DriftingSeries`] and [`Error::DenominatorNearZero`].
    pub fn interval(&self, level: f64) -> Result<Interval, Error> {
        self.check(level, true)?;
        let ends = match self.default_interval().0 {
            DefaultInterval::BootstrapT(pivots) => self.own.studentized_ends(level, pivots),
            DefaultInterval::Named(method) => self.own.ends(level, method),
        };
        finish(ends, level)
    }

    /// The interval by a named method.
    ///
    /// # Errors
    ///
    /// As for [`interval`](Replicates::interval), except that only [`Method::ExpandedBca`] refuses
    /// where it cannot hold its level. The textbook methods answer.
    pub fn interval_with(&self, level: f64, method: Method) -> Result<Interval, Error> {
        self.check(level, method == Method::ExpandedBca)?;
        finish(self.own.ends(level, method), level)
    }

    /// `refuses` adds the checks that textbook methods go without.
    fn check(&self, level: f64, refuses: bool) -> Result<(), Error> {
        Error::require_level(level)?;
        let (resamples, needed) =
            (self.own.values.len(), (2.0 / (1.0 - level) * (1.0 - 1e-9) - 1.0).ceil() as u64);
        if (resamples as u64) < needed {
            return Err(Error::TooFewResamples { resamples, level, needed });
        }
        let first = self.own.values[0];
        if !self.may_be_constant
            && self.own.values.iter().all(|value| (value - first).abs() <= self.own.tolerance)
        {
            let is_estimate = (first - self.own.estimate).abs() <= self.own.tolerance;
            return Err(Error::NoVariation {
                value: if is_estimate { self.own.estimate } else { first },
            });
        }
        if !refuses {
            return Ok(());
        }
        if let Some(refusal) = &self.refusal {
            return Err(refusal.clone());
        }
        if let Some(denominator) = &self.denominator {
            let [low, high] = denominator.ends(level, Method::ExpandedBca);
            if low.value <= denominator.tolerance && high.value >= -denominator.tolerance {
                return Err(Error::DenominatorNearZero);
            }
        }
        if !self.surrounds_estimate() {
            return Err(Error::EstimateOutsideReplicates { estimate: self.own.estimate });
        }
        Ok(())
    }

    /// Replicates may end at the estimate, as those of a tied median do. But if a few units
    /// also decide it, it is an extreme of the data, and the truth lies beyond.
    fn surrounds_estimate(&self) -> bool {
        let must_pass = !self.may_be_constant && self.own.bca.acceleration.abs() > FEW_UNITS_DECIDE;
        [1.0, -1.0].into_iter().all(|side| {
            self.own.values.iter().map(|value| (value - self.own.estimate) * side).any(|distance| {
                if must_pass {
                    distance > self.own.tolerance
                } else {
                    distance >= -self.own.tolerance
                }
            })
        })
    }

    /// The statistic on the observed data.
    pub fn estimate(&self) -> f64 {
        self.own.estimate
    }

    /// The standard deviation of the replicates.
    pub fn standard_error(&self) -> f64 {
        std_dev(&self.own.values)
    }

    /// The mean of the replicates minus the estimate.
    pub fn bias(&self) -> f64 {
        self.own.bias()
    }

    /// The statistic on each resample, in the order drawn.
    pub fn values(&self) -> &[f64] {
        &self.own.values
    }

    /// The replicates in [bins](Bin), for drawing. It sorts a copy of them.
    ///
    /// ```
    /// # use reshuffle::prelude::*;
    /// // A mean of four 0/1 values is one of five numbers, and each gets its own bin.
    /// let boot = Bootstrap::new(&[true, false, true, false]).run(Mean)?;
    /// assert_eq!(boot.histogram().len(), 5);
    /// # Ok::<(), reshuffle::Error>(())
    /// ```
    pub fn histogram(&self) -> Vec<Bin> {
        let probability = 1.0 / self.own.values.len() as f64;
        let atoms = self.own.values.iter().map(|&value| Atom { value, probability, counted: 0.0 });
        bins(atoms.collect(), self.own.tolerance, self.own.estimate)
    }

    /// How many resamples [`drop_undefined`](crate::Bootstrap::drop_undefined) left out.
    pub fn dropped(&self) -> usize {
        self.own.dropped
    }

    /// BCa's acceleration: a sixth of the estimate's skewness, as the jackknife sees it.
    pub fn acceleration(&self) -> f64 {
        self.own.bca.acceleration
    }

    /// The block length used in each sample. It is empty unless blocks were resampled.
    pub fn block_lengths(&self) -> &[usize] {
        &self.block_lengths
    }
}

impl fmt::Display for Replicates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (error, interval) = (self.standard_error(), self.interval(0.95));
        let scale =
            interval.as_ref().map_or(error, |interval| (interval.high() - interval.low()) / 2.0);
        let [estimate, error] =
            [self.own.estimate, error].map(|value| Rounded::new(value, scale, f.precision()));
        write!(f, "{estimate} (standard error {error})")?;
        if let Ok(interval) = &interval {
            f.write_str(", ")?;
            interval.fmt(f)?;
            write!(f, "; {}", self.default_interval().1)?;
        }
        write!(f, ", {} resamples", self.own.values.len())?;
        if self.own.dropped > 0 {
            write!(f, " and {} undefined", self.own.dropped)?;
        }
        for (sample, length) in self.block_lengths.iter().enumerate() {
            write!(f, "{} {length}", if sample == 0 { ", blocks of" } else { " and" })?;
        }
        interval.map_or_else(|cause| write!(f, "\nno 95% interval: {cause}"), |_| Ok(()))
    }
}

impl fmt::Debug for Replicates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Replicates")
            .field("estimate", &self.own.estimate)
            .field("standard_error", &self.standard_error())
            .field("resamples", &self.own.values.len())
            .field("dropped", &self.own.dropped)
            .finish_non_exhaustive()
    }
}
