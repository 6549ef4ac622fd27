//! Turns each coefficient of a regression into the mean of its jackknife pseudo-values.
//!
//! Fitting resampled rows anew fails where leverage is high or clusters are few: residuals are
//! smaller than errors, and a resample may lack a level altogether. A pseudo-value holds what
//! leaving its unit out does to the fit, which has neither fault. Their mean is the coefficient,
//! its variance is that of HC3 or CR3, and every scheme and kernel can resample a mean.

use crate::design::units::Units;
use crate::error::Error;
use crate::numeric::lanes::{dot, sum_by, zip};
use crate::numeric::least_squares::Fit;
use crate::plan::columns::{SharedSource, Source};
use crate::plan::recipe::{ColumnPlan, Recipe};
use crate::plan::summary::{Measure, Summary};

/// A data set with a column of pseudo-values for each coefficient, after its own columns.
pub(crate) struct PseudoValues<'a> {
    source: &'a SharedSource<'a>,
    first: usize,
    /// Each with the sample that it belongs to. It reads as 0 in the others.
    columns: Vec<(usize, Vec<f64>)>,
    /// The measures that have no value without some unit.
    pub resting_on_one: Vec<usize>,
}

impl<'a> PseudoValues<'a> {
    /// The recipe with means in place of coefficients, and its data. `None` if it has none.
    /// `clusters` gives each sample's units, where those are clusters.
    pub fn new<'e>(
        recipe: &Recipe<'e>,
        source: &'a SharedSource<'a>,
        clusters: impl Fn(usize) -> Result<Option<Units>, Error>,
    ) -> Result<Option<(Recipe<'e>, Self)>, Error> {
        let mut rewritten = None;
        for (number, &Measure { sample, summary }) in recipe.measures.iter().enumerate() {
            let Summary::Opaque { value: 0, width, response: Some(response), .. } = summary else {
                continue;
            };
            let blank = PseudoValues {
                source,
                first: recipe.columns.len(),
                columns: vec![],
                resting_on_one: vec![],
            };
            let (recipe, data) = rewritten.get_or_insert_with(|| (recipe.clone(), blank));
            let counts =
                source.counts(sample).map(|own| Vec::from_iter(own.iter().map(|&n| n as f64)));
            let predictors = (response + 1..response + width).map(|x| source.to_column(x, sample));
            let fit = Fit::new(
                predictors.collect(),
                source.to_column(response, sample),
                counts.as_deref(),
            )
            .map_err(|predictor| Error::Collinear { predictor })?;

            let (clusters, size) = (clusters(sample)?, source.size(sample));
            let pulls = match &clusters {
                Some(units @ Units { unit_of: Some(unit_of), .. }) => {
                    fit.pulls_of_clusters(unit_of, units.count())
                }
                _ => fit.pulls_of_rows(),
            };
            for ((measure, pulls), coefficient) in (number..).zip(pulls).zip(&fit.coefficients) {
                let by_row = clusters.as_ref().map_or(pulls.by_unit.clone(), |units| {
                    let sizes = units.sizes();
                    (0..units.rows)
                        .map(|row| pulls.by_unit[units.of_row(row)] / sizes[units.of_row(row)])
                        .collect()
                });
                let total = counts
                    .as_ref()
                    .map_or_else(|| sum_by(&by_row, |&x| [x])[0], |counts| dot(&by_row, counts));
                recipe.measures[measure].summary = Summary::Mean(recipe.columns.len());
                recipe.columns.push(ColumnPlan::of::<f64>());
                data.columns
                    .push((sample, zip([&by_row], |[pull]| coefficient + (size * pull - total))));
                data.resting_on_one.extend(pulls.rests_on_one.then_some(measure));
            }
        }
        Ok(rewritten)
    }
}

impl Source for PseudoValues<'_> {
    fn rows(&self, sample: usize) -> usize {
        self.source.rows(sample)
    }

    fn read(&self, column: usize, sample: usize, start: usize, out: &mut [f64]) {
        match column.checked_sub(self.first).map(|own| &self.columns[own]) {
            None => self.source.read(column, sample, start, out),
            Some((owner, values)) if *owner == sample => {
                out.copy_from_slice(&values[start..][..out.len()])
            }
            Some(_) => out.fill(0.0),
        }
    }

    fn call(&self, routine: usize, sample: usize, out: &mut Vec<f64>) {
        self.source.call(routine, sample, out);
    }

    fn counts(&self, sample: usize) -> Option<&[u64]> {
        self.source.counts(sample)
    }
}
