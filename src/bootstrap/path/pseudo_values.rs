//! Turns each coefficient of a regression into the mean of its jackknife pseudo-values.
//!
//! Fitting resampled rows anew fails where leverage is high or clusters are few: residuals are
//! smaller than errors, and a resample may lack a level altogether. A pseudo-value holds what
//! leaving its unit out does to the fit, which has neither fault. Their mean is the coefficient,
//! its variance is that of HC3 or CR3, and every scheme and kernel can resample a mean.

use super::refit::refit;
use crate::design::units::Units;
use crate::engine::threads::map_on_threads;
use crate::error::Error;
use crate::numeric::lanes::{dot, sum_by, zip};
use crate::numeric::least_squares::Fit;
use crate::plan::columns::{SharedSource, Source, to_column};
use crate::plan::formula::Formula;
use crate::plan::recipe::{ColumnPlan, Recipe};
use crate::plan::summary::{Measure, Summary};

/// A data set with a column of pseudo-values for each coefficient, after its own columns.
pub(crate) struct PseudoValues<'a> {
    source: &'a SharedSource<'a>,
    first: usize,
    /// Each with the sample that it belongs to. It reads as 0 in the others.
    columns: Vec<(usize, Vec<f64>)>,
    pub coefficients: Vec<Coefficient>,
}

/// What the predictors alone say of one coefficient.
pub(crate) struct Coefficient {
    /// The mean that stands for it.
    pub measure: usize,
    /// Whether it has no value without some unit.
    pub rests_on_one: bool,
    /// How many equal units its units are worth. High leverage leaves few.
    pub effective_units: f64,
}

impl<'a> PseudoValues<'a> {
    /// The recipe with means in place of coefficients, and its data. `None` if it has none.
    /// `clusters` gives each sample's units, where those are clusters.
    pub fn new<'e>(
        recipe: &Recipe<'e>,
        source: &'a SharedSource<'a>,
        clusters: &dyn Fn(usize) -> Result<Option<Units>, Error>,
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
                coefficients: vec![],
            };
            let (recipe, data) = rewritten.get_or_insert_with(|| (recipe.clone(), blank));
            let counts =
                source.counts(sample).map(|own| Vec::from_iter(own.iter().map(|&n| n as f64)));
            let work_ns = 2.0 * width as f64 * source.rows(sample) as f64;
            let read = |x| to_column(source, x, sample);
            let read_all = || map_on_threads((response..response + width).collect(), work_ns, read);
            let mut columns = read_all();
            let fit = Fit::new(columns.split_off(1), columns.remove(0), counts.as_deref())
                .map_err(|predictor| Error::Collinear { predictor })?;

            let (clusters, size) = (clusters(sample)?, source.size(sample));
            let (mut pulls, dominant) = match &clusters {
                Some(units @ Units { unit_of: Some(unit_of), .. }) => {
                    fit.pulls_of_clusters(unit_of, units.count())
                }
                _ => {
                    let (leverages, dominant) = fit.leverages();
                    let of_rows = |coefficient| fit.pulls_of_rows(coefficient, &leverages);
                    (map_on_threads((0..width).collect(), work_ns, of_rows), dominant)
                }
            };
            // The fit has used up its columns, so they are read again if a refit needs them.
            let columns = if dominant.is_empty() { Vec::new() } else { read_all() };
            for unit in dominant {
                let is_kept = |row| clusters.as_ref().map_or(row, |own| own.of_row(row)) != unit;
                let without = refit(&columns, counts.as_deref(), &is_kept);
                for &(k, value) in &without {
                    // With a predictor gone, those that rested on the unit have a new meaning.
                    if without.len() == width || !pulls[k].rests_on.contains(&unit) {
                        pulls[k].correct(unit, fit.coefficients[k] - value);
                    }
                }
            }
            let total = |values: &[f64]| match &counts {
                Some(counts) if clusters.is_none() => dot(values, counts),
                _ => sum_by(values, |&x| [x])[0],
            };
            for ((measure, pulls), &coefficient) in (number..).zip(pulls).zip(&fit.coefficients) {
                let column = match &clusters {
                    None => {
                        let sum = total(&pulls.by_unit);
                        zip([&pulls.by_unit], |[pull]| coefficient + (size * pull - sum))
                    }
                    Some(units) => {
                        weigh_clusters_alike(recipe, measure, coefficient, size);
                        spread_over_rows(&pulls.by_unit, units)
                    }
                };
                recipe.measures[measure].summary = Summary::Mean(recipe.columns.len());
                recipe.columns.push(ColumnPlan::of::<f64>());
                data.columns.push((sample, column));
                data.coefficients.push(Coefficient {
                    measure,
                    rests_on_one: !pulls.rests_on.is_empty(),
                    effective_units: total(&zip([&pulls.shares], |[share]| share * share)).recip(),
                });
            }
        }
        Ok(rewritten)
    }
}

/// A value for each row. A cluster's values add up to its centred pull, times the number of rows
/// and the jackknife's factor (G - 1) / G for G clusters.
fn spread_over_rows(pulls: &[f64], units: &Units) -> Vec<f64> {
    let sizes = units.sizes();
    let count = sizes.iter().filter(|&&size| size > 0.0).count() as f64;
    let centre = sum_by(pulls, |&pull| [pull])[0] / count;
    let scale = units.rows as f64 * (count - 1.0) / count;
    let of_unit = |unit: usize| (pulls[unit] - centre) * (scale / sizes[unit]);
    (0..units.rows).map(|row| of_unit(units.of_row(row))).collect()
}

/// Makes the outputs read a resample's total where they read its mean. A pull already holds its
/// cluster's size, so dividing by the number of rows that were drawn would only add noise.
fn weigh_clusters_alike(recipe: &mut Recipe, measure: usize, coefficient: f64, rows: f64) {
    let size = recipe.measure(recipe.measures[measure].sample, Summary::Size);
    let value = Formula::apply([Formula::Measure(measure), size], move |[mean, size]| {
        coefficient + mean * (size / rows)
    });
    let replace = |number| if number == measure { value.clone() } else { Formula::Measure(number) };
    recipe.outputs.iter_mut().for_each(|output| *output = output.substitute(&replace));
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
