//! The part of a plan that does not depend on the type of the data.

use super::summary::{Measure, Summary};
use super::{formula::Formula, values::Inexact};
use crate::alternative::Alternative;
use crate::data::real::Real;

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
    /// The least and the greatest value of its type.
    pub range: [f64; 2],
}

impl ColumnPlan {
    pub fn of<X: Real>() -> Self {
        ColumnPlan { epsilon: X::EPSILON, half: None, range: X::RANGE }
    }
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
    /// A spread that the value is in proportion to. An unseen row moves the value through that.
    pub spread: Option<Formula<'e>>,
    /// Its least value, as long as no column that it divides by is negative.
    pub least: f64,
    /// Its value when nothing differs. A studentized statistic measures from here.
    pub no_effect: f64,
    /// Whether it compares two halves of the same rows.
    pub is_paired: bool,
    /// Whether its rows are the totals of buckets, which vary less in a sample with more units.
    pub is_of_totals: bool,
    /// Whether a row moves it no further by lying further out, so that it has no long tail to miss.
    pub resists_outliers: bool,
    /// Whether it is Welch's F, which holds its standard errors within it.
    pub is_welch: bool,
    /// Whether the user wrote its formula, which may then hide a division.
    pub is_custom: bool,
}

impl<'e> OutputPlan<'e> {
    pub fn new(value: Formula<'e>) -> Self {
        let tail = Alternative::TwoSided;
        OutputPlan {
            value,
            denominator: None,
            standard_error: None,
            tail,
            may_be_infinite: false,
            spread: None,
            least: f64::NEG_INFINITY,
            no_effect: 0.0,
            is_paired: false,
            is_of_totals: false,
            resists_outliers: false,
            is_welch: false,
            is_custom: false,
        }
    }

    /// The formula of what `estimate` returns.
    pub fn statistic(&self) -> Formula<'e> {
        let Some(error) = self.standard_error.clone() else { return self.value.clone() };
        let origin = self.no_effect;
        Formula::apply([self.value.clone(), error], move |[value, error]| {
            studentize(value - origin, error)
        })
    }

    /// The same output, with each measure replaced by a formula.
    pub fn substitute(&self, replace: &dyn Fn(usize) -> Formula<'e>) -> Self {
        let [denominator, standard_error, spread] =
            [&self.denominator, &self.standard_error, &self.spread]
                .map(|formula| formula.as_ref().map(|formula| formula.substitute(replace)));
        OutputPlan {
            value: self.value.substitute(replace),
            denominator,
            standard_error,
            spread,
            ..*self
        }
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

    /// The measures of the `width` values that a routine returns.
    pub fn add_opaque(&mut self, routine: usize, width: usize) -> Vec<Formula<'e>> {
        let summaries =
            (0..width).map(|value| Summary::Opaque { routine, value, width, response: None });
        summaries.map(|summary| self.measure(0, summary)).collect()
    }

    /// If `value` is a difference of two means of the same rows: the mean of a new column of their
    /// differences, and the two columns.
    pub fn add_gap(&mut self, value: &Formula) -> Option<(Formula<'e>, [usize; 2])> {
        let [(a, 1.0), (b, -1.0)] = value.signed_measures()?[..] else { return None };
        let [a, b] = [a, b].map(|number| self.measures[number]);
        let (true, Summary::Mean(x), Summary::Mean(y)) =
            (a.sample == b.sample, a.summary, b.summary)
        else {
            return None;
        };
        let [first, second] = [x, y].map(|column| self.columns[column]);
        let range = [first.range[0] - second.range[1], first.range[1] - second.range[0]];
        self.columns.push(ColumnPlan { range, half: None, ..first });
        Some((self.measure(a.sample, Summary::Mean(self.columns.len() - 1)), [x, y]))
    }

    /// Applies `inner`, whose routines follow `first_routine` others, to each sample. Returns each
    /// sample's outputs.
    pub fn adopt(&mut self, inner: &Recipe<'e>, first_routine: usize) -> Vec<Vec<OutputPlan<'e>>> {
        let first_column = self.columns.len();
        self.columns
            .extend(inner.columns.iter().map(|column| ColumnPlan { half: None, ..*column }));
        let of_sample = |sample| {
            let first = self.measures.len();
            for measure in &inner.measures {
                let mut summary = measure.summary.map_columns(|column| first_column + column);
                if let Summary::Opaque { routine, .. } = &mut summary {
                    *routine += first_routine;
                }
                self.measures.push(Measure { sample, summary });
            }
            let moved = |measure| Formula::Measure(first + measure);
            inner.outputs.iter().map(|output| output.substitute(&moved)).collect()
        };
        (0..self.samples).map(of_sample).collect()
    }

    /// The number of least-squares fits.
    pub fn fits(&self) -> usize {
        let is_fit =
            |m: &&Measure| matches!(m.summary, Summary::Opaque { value: 0, response: Some(_), .. });
        self.measures.iter().filter(is_fit).count()
    }

    /// Whether every measure follows from sums of terms, as most kernels need.
    pub fn is_summable(&self) -> bool {
        self.is_built_in() && !self.measures.iter().any(|measure| measure.summary.is_scanned())
    }

    /// Whether no measure needs a routine.
    pub fn is_built_in(&self) -> bool {
        !self.measures.iter().any(|measure| measure.summary.is_opaque())
    }

    /// Whether a formula reads a value of the user's code.
    pub fn is_opaque(&self, formula: &Formula) -> bool {
        formula.measures().iter().any(|&number| self.measures[number].summary.is_opaque())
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
        (traced.value(), (!self.is_opaque(formula)).then_some(traced.error))
    }
}
