//! One test from start to end: check, plan, draw, summarise, and build the results.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hasher};

use super::distribution::{Distribution, Extreme, Origin};
use super::find::{Found, Options, Search};
use super::plain::{Outcomes, WithFlipped};
use super::{law::Law, result::TestResult};
use crate::data::kinds::Data;
use crate::design::rearrangement::Rearrangement;
use crate::estimator::traits::{TestStatistic, checked_plan};
use crate::kernel::permutation::unit_errors::with_cluster_errors;
use crate::kernel::permutation::{choose::rearranged, rearranged::Rearranged};
use crate::null::model::NullModel;
use crate::plan::columns::{Pool, SharedSource};
use crate::plan::formula::Formula;
use crate::plan::recipe::{OutputPlan, Recipe};
use crate::rounding::{observed::Observed, tolerance::tie_tolerance};
use crate::{alternative::Alternative, error::Error, seal::Seal};

pub(super) fn run_test<D: Data + ?Sized, N: NullModel<D>, S: TestStatistic<D>>(
    data: &D,
    null: &N,
    options: &Options,
    statistic: &S,
) -> Result<Vec<TestResult>, Error> {
    options.settings.check("the number of resamples", 1)?;
    null.check(data)?;
    let design = &null.rearrangement(data, Seal);
    let plan = &checked_plan(statistic, data, matches!(design, Rearrangement::Partition(_)))?;
    let (plain, outcomes, rows) =
        (&(data, null, plan), null.outcome_count(data), data.size_hint(Seal));
    let run = TestRun { options, design, plain, outcomes, rows, null: &null.name() };
    match null.all_flipped(data, Seal) {
        Some(flipped) => {
            run.results(&plan.recipe, &WithFlipped([(plan, data), (plan, flipped.borrow())]), 2)
        }
        None => run.results(&plan.recipe, &(plan, data), plan.recipe.samples.max(1)),
    }
}

/// A test with the types of its data, null model and statistic hidden.
struct TestRun<'a> {
    options: &'a Options<'a>,
    design: &'a Rearrangement<'a>,
    plain: &'a dyn Outcomes,
    outcomes: Option<u64>,
    rows: usize,
    null: &'a str,
}

impl TestRun<'_> {
    fn results(
        &self,
        recipe: &Recipe,
        source: &SharedSource,
        samples: usize,
    ) -> Result<Vec<TestResult>, Error> {
        let TestRun { options, design, plain, outcomes, rows, .. } = *self;
        let has_errors = recipe.measures.iter().any(|measure| measure.summary.is_error());
        let clusters = design.keyed_units().filter(|units| has_errors && units.is_clustered());
        let pool = || Pool::new(source, recipe.columns.len(), 0..samples);
        let rewritten = clusters.map(|clusters| with_cluster_errors(recipe, pool(), clusters));
        let (recipe, source) =
            rewritten.as_ref().map_or((recipe, source), |(recipe, data)| (recipe, data));

        let observed = Observed::new(source, recipe, std::iter::once(0..samples).collect())?;
        let (profiled, mut measures) = (&observed.pools[0], observed.measures.clone());
        let kernel = rearranged(recipe, profiled, design, &mut measures);
        let formulas: Vec<Formula> = recipe.outputs.iter().map(OutputPlan::statistic).collect();
        let traced: Vec<_> =
            formulas.iter().map(|formula| recipe.trace(formula, &measures)).collect();
        for (output, &(value, _)) in recipe.outputs.iter().zip(&traced) {
            // No spread within samples makes t and F infinite, and that is as extreme as can be.
            if !(value.is_finite() || output.may_be_infinite && value.is_infinite()) {
                return Err(Error::NonFiniteStatistic { value });
            }
            if let Alternative::FartherFrom(centre) = options.alternative.unwrap_or(output.tail) {
                Error::require(
                    centre.is_finite(),
                    "the centre of `FartherFrom`",
                    centre,
                    "finite",
                )?;
            }
        }
        if formulas.is_empty() {
            return Ok(Vec::new());
        }
        // Only the kernels know which rows of a rearranged data set share a cluster.
        if clusters.is_some() && !kernel.as_ref().is_some_and(Rearranged::is_one_sum) {
            return Err(Error::ClusteredErrorUnavailable);
        }

        let (formulas, kernel) = (&formulas[..], kernel.as_ref());
        let search = Search {
            options,
            recipe,
            formulas,
            profiled,
            observed: &measures,
            design,
            kernel,
            plain,
            outcomes,
            rows,
        };
        let nulls: Vec<(Distribution, Option<Law>)> = match search.find()? {
            Found::Laws(laws) => Vec::from_iter(laws.into_iter().zip(&traced).map(|(law, own)| {
                let (values, weights) = law.outline(own.0);
                (
                    Distribution::without_undefined(values, Some(weights), Origin::Computed, 0),
                    Some(law),
                )
            })),
            Found::Listed { series, weights, origin } => {
                let run = self.fingerprint(traced.iter().map(|own| own.0));
                let listed = |values| {
                    (Distribution::without_undefined(values, weights.clone(), origin, run), None)
                };
                series.into_iter().map(listed).collect()
            }
        };

        let widest = observed.widest(&measures);
        let result = |(number, (distribution, law)): (usize, (Distribution, Option<Law>))| {
            let (output, (observed, rounding)) = (&recipe.outputs[number], traced[number]);
            let Distribution { values, weights, dropped, .. } = &distribution;
            options.settings.allow_undefined(*dropped, values.len() + dropped)?;
            let far = recipe.trace(&formulas[number], &widest).1.filter(|error| error.is_finite());
            let rounding = rounding.map(|here| far.map_or(here, |far| here.max(far)));
            let tolerance = tie_tolerance(values, weights.as_deref(), rounding);
            let extreme = Extreme {
                observed,
                tolerance,
                alternative: options.alternative.unwrap_or(output.tail),
            };
            Ok(TestResult {
                p_value: extreme.p_value(&distribution, law.as_ref()).max(f64::MIN_POSITIVE),
                extreme,
                null: self.null.to_owned(),
                distribution,
                // Strata shrink a t statistic, each metric's by its own factor.
                is_studentized: output.standard_error.is_some() && design.keyed_units().is_none(),
            })
        };
        nulls.into_iter().enumerate().map(result).collect()
    }

    /// Tells the results of this run from those of others.
    fn fingerprint(&self, observed: impl Iterator<Item = f64>) -> u64 {
        let mut hasher =
            foldhash::quality::FixedState::with_seed(self.options.settings.seed).build_hasher();
        hasher.write(self.null.as_bytes());
        observed.for_each(|value| hasher.write_u64(value.to_bits()));
        // Few enough bits for formats whose numbers are all floats.
        hasher.finish() >> 11
    }
}
