//! Runs a test, and turns the null distributions into results.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hasher};

use super::Options;
use super::find::Found;
use super::plain::Plain;
use super::result::{Distribution, TestResult};
use crate::data::Data;
use crate::estimator::Values;
use crate::kernel::{Observed, Rearranged};
use crate::plan::{Alternative, Draw, Formula, Inexact, Read, Recipe, Role, Seal, Units};
use crate::tolerance::tie_tolerance;
use crate::{Error, NullModel, TestStatistic};

pub(super) fn run<D: Data + ?Sized, N: NullModel<D>, S: TestStatistic<D>>(
    data: &D,
    null: &N,
    options: &Options,
    statistic: &S,
) -> Result<Vec<TestResult>, Error> {
    options.settings.check("the number of resamples", 1)?;
    null.check(data)?;
    statistic.validate(data)?;
    let (observed, plan) = (statistic.evaluate(data), statistic.test_plan(data, Seal));
    let has_kernel = !plan.recipe.leaves.is_empty() || plan.recipe.known.is_some();
    let (draw, flipped) =
        if has_kernel { null.draw(data, Seal).split() } else { (Draw::Opaque, None) };
    let flipped: Option<&D> = flipped.as_ref().map(Borrow::borrow);
    let read = |column: usize, sample, start, out: &mut [f64]| match flipped.filter(|_| sample == 1)
    {
        Some(flipped) => plan.readers[column](flipped, 0, start, out),
        None => plan.readers[column](data, sample, start, out),
    };
    let permuted = plan.recipe.permuted.as_deref().filter(|_| matches!(draw, Draw::Partition(_)));
    let run = Run {
        options,
        recipe: permuted.unwrap_or(&plan.recipe),
        observed: observed.values(),
        plain: &(data, null, statistic),
        outcomes: null.outcome_count(data),
        rows: data.size_hint(Seal),
    };
    run.results(&read, &draw, &null.name())
}

pub(super) struct Run<'a> {
    pub options: &'a Options<'a>,
    pub recipe: &'a Recipe<'a>,
    pub observed: &'a [f64],
    pub plain: &'a dyn Plain,
    pub outcomes: Option<u64>,
    pub rows: usize,
}

impl Run<'_> {
    fn results(&self, read: &Read, draw: &Draw<()>, null: &str) -> Result<Vec<TestResult>, Error> {
        let outputs = 0..self.observed.len();
        let alternative =
            |output| self.options.alternative.unwrap_or(self.recipe.slot(output).tail);
        for (output, &value) in self.observed.iter().enumerate() {
            // No spread within samples makes t and F infinite, and that is as extreme as can be.
            let is_ordered = self.recipe.slot(output).may_be_infinite && !value.is_nan();
            if !(value.is_finite() || is_ordered) {
                return Err(Error::NonFiniteStatistic { value });
            }
            if let Alternative::FartherFrom(centre) = alternative(output) {
                Error::require(
                    centre.is_finite(),
                    "the centre of `FartherFrom`",
                    centre,
                    "finite",
                )?;
            }
        }
        if outputs.is_empty() {
            return Ok(Vec::new());
        }

        let formulas: Option<Vec<Formula>> =
            outputs.clone().map(|output| self.recipe.slot(output).statistic()).collect();
        let kernel = formulas.as_ref().and_then(|_| match draw {
            Draw::Partition(partition) => Rearranged::partition(read, self.recipe, partition),
            Draw::Flips { units, .. } => Rearranged::flips(read, self.recipe, units),
            _ => None,
        });
        let kernel = kernel.as_ref().zip(formulas.as_deref());
        // Only the kernels know which rows of a rearranged data set share a cluster.
        if draw.keyed_units().is_some_and(Units::is_clustered)
            && self.recipe.leaves.iter().any(|leaf| leaf.for_error)
            && !kernel.is_some_and(|(kernel, _)| kernel.can_enumerate())
        {
            return Err(Error::ClusteredErrorUnavailable);
        }
        let found = match self.exact(kernel, draw)? {
            Some(found) => found,
            None => self.simulate(kernel, read, draw)?,
        };

        let leaves = match (&found, kernel) {
            (Found::Outcomes { by_kernel: false, .. }, _) | (_, None) => {
                Observed::new(read, self.recipe).plain_leaves()
            }
            (_, Some((kernel, _))) => kernel.observed.clone(),
        };
        let copies = if matches!(draw, Draw::Flips { .. }) { 2 } else { 1 };
        let widest =
            Observed::widest(read, self.recipe, &self.recipe.sizes.repeat(copies), &leaves);
        let exact = |output| {
            let formula = self.recipe.slot(output).statistic()?;
            let [here, far] = [&leaves, &widest].map(|leaves| formula.propagate(leaves).joined());
            let error = if far.error.is_finite() { here.error.max(far.error) } else { here.error };
            Some(Inexact { error, ..here })
        };
        let result = |output: usize, exact: Option<Inexact>, distribution: Distribution| {
            let tolerance = tie_tolerance(
                &distribution.values,
                distribution.weights.as_deref(),
                exact.map(|e| e.error),
            );
            let (slot, direct) = (self.recipe.slot(output), self.observed[output]);
            let observed = match exact {
                Some(exact) if slot.may_be_infinite && exact.value().is_infinite() => exact.value(),
                _ => exact.map_or(direct, |exact| exact.reconcile(direct, tolerance)),
            };
            // Strata shrink a t statistic, each metric's by its own factor.
            let is_studentized = slot.role == Role::Studentized && draw.keyed_units().is_none();
            TestResult::new(
                observed,
                alternative(output),
                null,
                distribution,
                tolerance,
                is_studentized,
            )
        };
        match found {
            Found::Laws(laws) => Ok(Vec::from_iter(outputs.zip(laws).map(|(output, law)| {
                let observed = exact(output).map_or(self.observed[output], Inexact::value);
                result(output, exact(output), law.outline(observed)).with_tails_of(&law)
            }))),
            Found::Outcomes { series, weights, origin, .. } => {
                let run = self.fingerprint(null);
                let counted = outputs.zip(series).map(|(output, values)| {
                    let all = values.len();
                    let distribution =
                        Distribution::without_undefined(values, weights.clone(), origin, run);
                    self.options.settings.allow_undefined(distribution.dropped, all)?;
                    Ok(result(output, exact(output), distribution).with_counted_tails())
                });
                counted.collect()
            }
        }
    }

    /// Tells the results of this run from those of others.
    fn fingerprint(&self, null: &str) -> u64 {
        let mut hasher =
            foldhash::quality::FixedState::with_seed(self.options.settings.seed).build_hasher();
        hasher.write(null.as_bytes());
        self.observed.iter().for_each(|value| hasher.write_u64(value.to_bits()));
        // Few enough bits for formats whose numbers are all floats.
        hasher.finish() >> 11
    }
}
