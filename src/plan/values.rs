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

    pub fn borrowed(values: &'a [f64]) -> Self {
        Series { offset: 0.0, deviations: Cow::Borrowed(values) }
    }

    /// Places for measures that are yet to be written.
    pub fn blanks(count: usize) -> Vec<Self> {
        vec![Series::new(0.0, Vec::new()); count]
    }

    pub fn values(self) -> Cow<'a, [f64]> {
        if self.offset == 0.0 {
            return self.deviations;
        }
        Cow::Owned(self.deviations.iter().map(|deviation| self.offset + deviation).collect())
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

    /// As one number, which adds a rounding.
    pub fn joined(self) -> Inexact {
        let error = self.error + f64::EPSILON * self.value().abs();
        Inexact { offset: 0.0, deviation: self.value(), error }
    }
}
