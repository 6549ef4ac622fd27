//! The result of a bootstrap.

use std::fmt;

use super::jackknife::Shape;
use super::refusal::Refusal;
use crate::histogram::{Atom, Bin, bins};
use crate::kernel::direct::{mean, std_dev};
use crate::kernel::lanes::any;
use crate::print::Rounded;

/// An estimate and its values on the resamples: the source of a standard error and of intervals.
///
/// It prints as a line for a report, with the default 95% interval or the reason there is none.
#[derive(Clone, PartialEq)]
pub struct Replicates {
    pub(super) estimate: f64,
    pub(super) values: Vec<f64>,
    pub(super) dropped: usize,
    /// Values this close are equal on paper.
    pub(super) tolerance: f64,
    pub(super) shape: Shape,
    /// Whether equal replicates are a true answer, as for a quantile of tied but varied data.
    pub(super) may_be_constant: bool,
    pub(super) refusal: Option<Refusal>,
    pub(super) companion: Companion,
    pub(super) block_lengths: Vec<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Companion {
    None,
    /// The denominator of a ratio, kept if it comes near 0.
    Denominator(Box<Replicates>),
    Studentized {
        standard_error: f64,
        /// Each replicate's distance from the estimate, in its own standard errors.
        pivots: Vec<f64>,
        expand: bool,
    },
}

impl Replicates {
    pub(super) fn new(estimate: f64, values: Vec<f64>, tolerance: f64) -> Self {
        Replicates {
            estimate,
            values,
            dropped: 0,
            tolerance,
            shape: Shape { acceleration: 0.0, shortfall: 1.0, degrees_of_freedom: 1.0 },
            may_be_constant: false,
            refusal: None,
            companion: Companion::None,
            block_lengths: Vec::new(),
        }
    }

    pub(super) fn drop_undefined(&mut self) {
        if let Companion::Studentized { pivots, .. } = &mut self.companion {
            self.values
                .iter_mut()
                .zip(&*pivots)
                .filter(|(_, t)| t.is_nan())
                .for_each(|(value, _)| *value = f64::NAN);
            let mut values = self.values.iter();
            pivots.retain(|_| values.next().is_some_and(|value| value.is_finite()));
        }
        let all = self.values.len();
        if any(&self.values, |value| !value.is_finite()) {
            self.values.retain(|value| value.is_finite());
        }
        self.dropped = all - self.values.len();
    }

    /// The statistic on the observed data.
    pub fn estimate(&self) -> f64 {
        self.estimate
    }

    /// The standard deviation of the replicates.
    pub fn standard_error(&self) -> f64 {
        std_dev(&self.values, |&value| value)
    }

    /// The mean of the replicates minus the estimate.
    pub fn bias(&self) -> f64 {
        mean(&self.values, |&value| value) - self.estimate
    }

    /// The statistic on each resample, in the order drawn.
    pub fn values(&self) -> &[f64] {
        &self.values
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
        let probability = 1.0 / self.values.len() as f64;
        let atoms = self.values.iter().map(|&value| Atom { value, probability, counted: 0.0 });
        bins(atoms.collect(), self.tolerance, self.estimate)
    }

    /// How many resamples [`drop_undefined`](crate::Bootstrap::drop_undefined) left out.
    pub fn dropped(&self) -> usize {
        self.dropped
    }

    /// BCa's acceleration: a sixth of the estimate's skewness, as the jackknife sees it.
    pub fn acceleration(&self) -> f64 {
        self.shape.acceleration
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
            [self.estimate, error].map(|value| Rounded::new(value, scale, f.precision()));
        write!(f, "{estimate} (standard error {error})")?;
        if let Ok(interval) = &interval {
            let studentized = matches!(self.companion, Companion::Studentized { .. });
            f.write_str(", ")?;
            interval.fmt(f)?;
            f.write_str(if studentized {
                "; studentized bootstrap"
            } else {
                "; expanded BCa bootstrap"
            })?;
        }
        write!(f, ", {} resamples", self.values.len())?;
        if self.dropped > 0 {
            write!(f, " and {} undefined", self.dropped)?;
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
            .field("estimate", &self.estimate)
            .field("standard_error", &self.standard_error())
            .field("resamples", &self.values.len())
            .field("dropped", &self.dropped)
            .finish_non_exhaustive()
    }
}
