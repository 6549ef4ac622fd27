//! The values that formulas work on.

use std::borrow::Cow;

/// The values `offset + deviations[i]`. The parts stay apart while that keeps digits.
#[derive(Debug, Clone)]
pub(crate) struct Series<'a> {
    pub offset: f64,
    pub deviations: Cow<'a, [f64]>,
}

impl<'a> Series<'a> {
    pub fn new(offset: f64, deviations: Vec<f64>) -> Self {
        Series { offset, deviations: Cow::Owned(deviations) }
    }

    /// Places for leaves that are yet to be written.
    pub fn blanks(count: usize) -> Vec<Self> {
        vec![Series::new(0.0, Vec::new()); count]
    }

    pub fn values(self) -> Cow<'a, [f64]> {
        if self.offset == 0.0 {
            return self.deviations;
        }
        let mut values = self.deviations.into_owned();
        values.iter_mut().for_each(|value| *value += self.offset);
        Cow::Owned(values)
    }
}

/// The value `offset + deviation`, and how far rounding may have taken it from its value on paper.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Inexact {
    pub offset: f64,
    pub deviation: f64,
    pub error: f64,
}

impl Inexact {
    pub fn value(self) -> f64 {
        self.offset + self.deviation
    }

    /// `direct`, the statistic's own figure, unless it lost digits that this one kept.
    pub fn reconcile(self, direct: f64, tolerance: f64) -> f64 {
        let is_off = (direct - self.value()).abs() > tolerance / 2.0;
        if is_off && self.value().is_finite() { self.value() } else { direct }
    }

    /// As one number, which adds a rounding.
    pub fn joined(self) -> Inexact {
        let error = self.error + f64::EPSILON * self.value().abs();
        Inexact { offset: 0.0, deviation: self.value(), error }
    }
}
