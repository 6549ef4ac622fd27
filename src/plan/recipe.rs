//! The part of a plan that does not depend on the type of the data.

use super::summary::{Measure, Summary};
use super::{formula::Formula, values::Inexact};
use crate::alternative::Alternative;

/// No effect is 0 standard errors from nothing, even when the standard error is 0 too.
#[inline]
pub(crate) fn studentize(value: f64, standard_error: f64) -> f64 {
    if value == 0.0 && standard_error == 0.0 { 0.0 } else { value / standard_error }
}

/// What is known of one column.
#[derive(Clone, Copy)]
pub(crate) struct ColumnPlan {
    /// The relative precision of its type.
    pub epsilon: f64,
    /// Which half of a pair it reads, if the rows are pairs and it reads only one.
    pub half: Option<usize>,
}

/// One value that a statistic returns.
#[derive(Clone)]
pub(crate) struct OutputPlan<'e> {
    pub value: Formula<'e>,
    /// What the value is divided by. An interval must show that this is not 0.
    pub denominator: Option<Formula<'e>>,
    /// The value's standard error, if the statistic is studentized.
    pub standard_error: Option<Formula<'e>>,
    pub tail: Alternative,
    /// Whether it divides by a spread, so that an infinite observed value makes sense.
    pub may_be_infinite: bool,
}

impl<'e> OutputPlan<'e> {
    pub fn new(value: Formula<'e>) -> Self {
        let tail = Alternative::TwoSided;
        OutputPlan { value, denominator: None, standard_error: None, tail, may_be_infinite: false }
    }

    /// The formula of what `estimate` returns.
    pub fn statistic(&self) -> Formula<'e> {
        let Some(error) = self.standard_error.clone() else { return self.value.clone() };
        Formula::apply([self.value.clone(), error], |[value, error]| studentize(value, error))
    }

    /// The same output, with each measure replaced by a formula.
    pub fn substitute(&self, replace: &dyn Fn(usize) -> Formula<'e>) -> Self {
        let [denominator, standard_error] = [&self.denominator, &self.standard_error]
            .map(|formula| formula.as_ref().map(|formula| formula.substitute(replace)));
        OutputPlan { value: self.value.substitute(replace), denominator, standard_error, ..*self }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Recipe<'e> {
    pub samples: usize,
    pub columns: Vec<ColumnPlan>,
    pub measures: Vec<Measure>,
    pub outputs: Vec<OutputPlan<'e>>,
}

impl<'e> Recipe<'e> {
    pub fn measure(&mut self, sample: usize, summary: Summary) -> Formula<'e> {
        self.measures.push(Measure { sample, summary });
        Formula::Measure(self.measures.len() - 1)
    }

    /// Whether the kernels can find every measure.
    pub fn is_built_in(&self) -> bool {
        !self.measures.iter().any(|measure| measure.summary.is_opaque())
    }

    /// Whether the only output is the mean of a column.
    pub fn is_lone_mean(&self) -> bool {
        matches!(
            (&self.measures[..], &self.outputs[..]),
            (
                [Measure { summary: Summary::Mean(_), .. }],
                [OutputPlan { value: Formula::Measure(_), .. }]
            )
        )
    }

    /// `formula` on the observed measures, and its tolerance for ties where that can be traced.
    pub fn trace(&self, formula: &Formula, observed: &[Inexact]) -> (f64, Option<f64>) {
        let traced = formula.propagate(observed).joined();
        let is_opaque = formula.measures().iter().any(|&m| self.measures[m].summary.is_opaque());
        (traced.value(), (!is_opaque).then_some(traced.error))
    }
}
