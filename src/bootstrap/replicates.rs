//! The result of a bootstrap.

use std::fmt;

use super::interval::guard::{Rule, Safeguards};
use super::interval::named::{End, Pivots, Replicated, finish};
use super::{interval::method::Method, interval::refusal::FEW_UNITS_DECIDE};
use crate::numeric::histogram::{Atom, Bin, bins};
use crate::numeric::{moments::std_dev, special::normal_cdf};
use crate::{error::Error, interval::Interval, print::Rounded};

/// An estimate and its values on the resamples: the source of a standard error and of intervals.
///
/// It prints as a line for a report, with the default 95% interval or the reason there is none.
#[derive(Clone, PartialEq)]
pub struct Replicates {
    pub(crate) own: Replicated,
    /// Whether equal replicates are a true answer, as for a quantile of tied but varied data.
    pub(crate) may_be_constant: bool,
    /// Why the data rules out expanded BCa.
    pub(crate) refusal: Option<Error>,
    pub(crate) safeguards: Safeguards,
    /// The denominator of a ratio, kept if it comes near 0.
    pub(crate) denominator: Option<Replicated>,
    pub(crate) pivots: Option<Pivots>,
    pub(crate) block_lengths: Vec<usize>,
}

impl Replicates {
    /// The default interval, by the best method known for the statistic and the design. For most it
    /// is expanded BCa, widened to allow for an extreme unit that the sample may have missed.
    /// [The manual](crate::manual::methods) defines it, and the printed result names it.
    ///
    /// It takes time in proportion to the resamples.
    ///
    /// # Errors
    ///
    /// - [`Error::InvalidLevel`], and [`Error::TooFewResamples`] if
    ///   (resamples + 1)(1 - level) is under 2.
    /// - [`Error::NoVariation`] and [`Error::InfiniteEndpoint`].
    /// - Where the interval is known not to hold its level: [`Error::TooFewUnits`],
    ///   [`Error::StratumOfOne`], [`Error::TooManyStrata`], [`Error::DriftingSeries`],
    ///   [`Error::EstimateOutsideReplicates`], [`Error::DecidedByExtremes`] and, for built-in
    ///   statistics, [`Error::QuantileTooExtreme`], [`Error::ConstantSample`] and
    ///   [`Error::DenominatorNearZero`].
    pub fn interval(&self, level: f64) -> Result<Interval, Error> {
        self.check(level)?;
        self.check_default((1.0 - level) / 2.0)?;
        finish(self.default_ends((1.0 - level) / 2.0), level)
    }

    /// Refuses the default interval that leaves `tail` outside on each side, where it cannot hold.
    pub(crate) fn check_default(&self, tail: f64) -> Result<(), Error> {
        match &self.safeguards.rule {
            Rule::Refused(refusal) => Err(refusal.clone()),
            Rule::StudentT(_) => Ok(()),
            Rule::Guarded(_) => self.check_replicates(tail),
            Rule::Unguarded => {
                self.refusal.clone().map_or_else(|| self.check_replicates(tail), Err)
            }
        }
    }

    pub(crate) fn default_ends(&self, tail: f64) -> [End; 2] {
        let (own, Safeguards { rule, range, .. }) = (&self.own, &self.safeguards);
        let resampled = || match &self.pivots {
            Some(pivots) => own.studentized_ends(tail, pivots),
            None => own.ends(tail, Method::ExpandedBca),
        };
        let ends = match rule {
            Rule::StudentT(guard) => {
                guard.ends(own.estimate, tail, *range).map(|value| End { value, error: 0.0 })
            }
            Rule::Guarded(guard) => {
                let ([low, high], [least, most]) =
                    (resampled(), guard.ends(own.estimate, tail, *range));
                [
                    End { value: low.value.min(least), ..low },
                    End { value: high.value.max(most), ..high },
                ]
            }
            Rule::Unguarded | Rule::Refused(_) => resampled(),
        };
        ends.map(|end| End {
            value: if end.value.is_finite() {
                end.value.clamp(range[0], range[1])
            } else {
                end.value
            },
            ..end
        })
    }

    fn default_name(&self) -> &'static str {
        match (&self.safeguards.rule, &self.pivots) {
            (Rule::StudentT(_), _) => "t interval, which assumes normal data",
            (Rule::Guarded(_), None) => "guarded BCa bootstrap",
            (Rule::Guarded(_), Some(_)) => "guarded studentized bootstrap",
            (_, None) => "expanded BCa bootstrap",
            (_, Some(_)) => "studentized bootstrap",
        }
    }

    /// The interval by a named method.
    ///
    /// # Errors
    ///
    /// As for [`interval`](Replicates::interval). The textbook methods answer even where they cannot
    /// hold their level. [`Method::ExpandedBca`] refuses there, and also wherever the default needs
    /// a t interval or a model of the series.
    pub fn interval_with(&self, level: f64, method: Method) -> Result<Interval, Error> {
        if method == Method::Automatic {
            return self.interval(level);
        }
        self.check(level)?;
        let tail = (1.0 - level) / 2.0;
        if method == Method::ExpandedBca {
            self.refusal.clone().map_or_else(|| self.check_replicates(tail), Err)?;
        }
        finish(self.own.ends(tail, method), level)
    }

    /// What every method needs.
    pub(crate) fn check(&self, level: f64) -> Result<(), Error> {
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
        Ok(())
    }

    /// The refusals that only the replicates can show.
    fn check_replicates(&self, tail: f64) -> Result<(), Error> {
        if self.safeguards.pole_share > 0.0
            && self.safeguards.pole_share >= normal_cdf(self.own.expanded_z(tail))
        {
            return Err(Error::DenominatorNearZero);
        }
        if let Some(denominator) = &self.denominator {
            let [low, high] = denominator.ends(tail, Method::ExpandedBca);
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
    ///
    /// Resampling n units sees only (n - 1) / n of their variance. With clusters or strata, where n
    /// is often small, that is corrected as survey software does.
    pub fn standard_error(&self) -> f64 {
        std_dev(&self.own.values) * self.safeguards.error_factor
    }

    /// The mean of the replicates minus the estimate.
    pub fn bias(&self) -> f64 {
        self.own.bias()
    }

    /// The statistic on each resample, in the order drawn.
    ///
    /// Two runs with one seed draw alike, so their values are not independent, and subtracting them
    /// understates the error of a difference. To compare two samples, bootstrap a
    /// [`TwoSample`](crate::TwoSample).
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
            write!(f, "; {}", self.default_name())?;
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
