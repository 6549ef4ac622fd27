//! A test from its checked plan on: find the null distributions, and build the results.

use super::distribution::{Distribution, Extreme, Origin};
use super::find::{Found, Options, Search};
use super::{law::Law, plain::Outcomes, result::TestResult};
use crate::design::rearrangement::Rearrangement;
use crate::kernel::permutation::unit_errors::with_unit_errors;
use crate::kernel::permutation::{choose::rearranged, rearranged::Rearranged};
use crate::kernel::weighted::rearranged::WeightedNull;
use crate::plan::columns::{Columns, Pool, SharedSource};
use crate::plan::recipe::{OutputPlan, Recipe};
use crate::plan::{direct::Recorder, formula::Formula, values::Inexact};
use crate::random::stream::{Purpose, Stream};
use crate::rounding::precision::{require_precision, require_standard_errors};
use crate::rounding::{observed::Observed, tolerance::tie_tolerance};
use crate::{alternative::Alternative, error::Error};

/// A test with the types of its data, null model and statistic hidden.
pub(super) struct TestRun<'a> {
    pub options: &'a Options<'a>,
    pub design: &'a Rearrangement,
    pub plain: &'a dyn Outcomes,
    pub outcomes: Option<u64>,
    pub rows: usize,
    pub null: &'a str,
}

impl TestRun<'_> {
    pub fn results(
        &self,
        recipe: &Recipe,
        source: &SharedSource,
        samples: usize,
    ) -> Result<Vec<TestResult>, Error> {
        let TestRun { options, design, plain, outcomes, rows, .. } = *self;
        let original = recipe;
        if recipe.outputs.iter().any(|output| output.is_of_totals) {
            // One bucket has no standard error, and without one a test of buckets is not valid.
            (0..samples).try_for_each(|s| Error::require_rows(s, source.rows(s), 2))?;
        }
        let rewritten =
            with_unit_errors(recipe, Pool::new(source, recipe.columns.len(), 0..samples), design);
        let (recipe, source) =
            rewritten.as_ref().map_or((recipe, source), |(recipe, data)| (recipe, data));

        let observed = Observed::new(source, recipe, std::iter::once(0..samples).collect())?;
        let (profiled, mut measures) = (&observed.pools[0], observed.measures.clone());
        let is_tally = source.counts(0).is_some();
        let kernel =
            (!is_tally).then(|| rearranged(recipe, profiled, design, &mut measures)).flatten();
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
        if options.alternative.is_none() && self.has_unnamed_distance(original, &measures)? {
            return Err(Error::TailNeeded);
        }

        let weighted = rewritten
            .is_none()
            .then(|| WeightedNull::new(recipe, &measures, &profiled.pool, design))
            .flatten();
        if is_tally && weighted.is_none() {
            return Err(Error::NotEnumerable);
        }
        let columns =
            || (0..recipe.columns.len()).map(|x| profiled.pool.to_vec(x, profiled.pool.rows()));
        let is_plain = !kernel.as_ref().is_some_and(Rearranged::is_one_sum);
        let worked_out = (rewritten.is_some() && is_plain).then(|| columns().collect());
        let (formulas, kernel) = (&formulas[..], kernel.as_ref());
        let search = Search {
            options,
            recipe,
            formulas,
            profiled,
            observed: &measures,
            design,
            kernel,
            weighted,
            plain,
            outcomes,
            rows,
            worked_out,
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
                let run = options.settings.fingerprint(self.null, traced.iter().map(|own| own.0));
                let listed = |values| {
                    (Distribution::without_undefined(values, weights.clone(), origin, run), None)
                };
                series.into_iter().map(listed).collect()
            }
        };

        let widest = observed.widest(&measures);
        let mut read = profiled.measures.iter().flat_map(|(_, measure)| measure.summary.columns());
        let is_dwarfed = read.any(|x| profiled.profile(x).reach_in_spreads() > 1e8);
        let result = |(number, (distribution, law)): (usize, (Distribution, Option<Law>))| {
            let (output, (observed, rounding)) = (&recipe.outputs[number], traced[number]);
            let Distribution { values, weights, dropped, .. } = &distribution;
            options.settings.allow_undefined(*dropped, values.len() + dropped)?;
            if output.is_custom {
                require_precision(&formulas[number], &measures, values)?;
            }
            if output.is_of_totals || output.is_custom && output.standard_error.is_some() {
                require_standard_errors(recipe, output, &measures, values)?;
            }
            let (there, far) = recipe.trace(&formulas[number], &widest);
            // The rounding of a ratio shrinks with it, so that tiny ratios do not all tie.
            let is_ratio = output.denominator.is_some() && output.standard_error.is_none();
            let shrink = if is_ratio { (observed / there).abs().min(1.0) } else { 1.0 };
            let far = far.filter(|error| error.is_finite()).map(|error| error * shrink);
            let rounding = rounding.map(|here| far.map_or(here, |far| here.max(far)));
            let mut tolerance = tie_tolerance(observed, values, weights.as_deref(), rounding);
            if is_ratio && is_dwarfed && kernel.is_none() {
                // The traced error charges both sides with the outlier's, as subtracting would.
                tolerance =
                    tolerance.min(tie_tolerance(observed, values, weights.as_deref(), None));
            }
            let extreme = Extreme {
                observed,
                tolerance,
                alternative: options.alternative.unwrap_or(self.tail(recipe, output)),
            };
            Ok(TestResult {
                p_value: extreme.p_value(&distribution, law.as_ref()).max(f64::MIN_POSITIVE),
                extreme,
                null: self.hypothesis(original, &original.outputs[number]),
                distribution,
                // Keys leave a t statistic only roughly on the standard scale.
                is_studentized: output.standard_error.is_some() && design.keyed_units().is_none(),
            })
        };
        nulls.into_iter().enumerate().map(result).collect()
    }

    /// The tail of an output, unless the user names one.
    fn tail(&self, recipe: &Recipe, output: &OutputPlan) -> Alternative {
        // A standard error of the user's knows nothing of strata, so its t need not centre on 0.
        let has_strata = self.design.units().is_some_and(|units| units.strata.len() > 1);
        let is_own = output.standard_error.as_ref().is_some_and(|error| recipe.is_opaque(error));
        if has_strata && is_own { Alternative::TwoSided } else { output.tail }
    }

    /// The null hypothesis in words. Studentizing lets all but the statistic itself differ.
    fn hypothesis(&self, recipe: &Recipe, output: &OutputPlan) -> String {
        let is_linear =
            !recipe.is_opaque(&output.value) && output.value.signed_measures().is_some();
        let name = match (self.design, is_linear) {
            (Rearrangement::Partition(_), _) if output.is_welch => "equal means",
            _ if output.standard_error.is_none() && !output.is_of_totals => self.null,
            (Rearrangement::Partition(_), true) => "equal means",
            (Rearrangement::Flips(_), true) => "mean 0",
            (Rearrangement::Partition(_) | Rearrangement::Flips(_), _) => {
                "no effect on the statistic"
            }
            _ => self.null,
        };
        name.to_owned() + &self.design.qualifier()
    }

    /// Whether a two-sided output of the user's code varies, but never with the mirror image.
    fn has_unnamed_distance(&self, recipe: &Recipe, observed: &[Inexact]) -> Result<bool, Error> {
        let is_suspect = |output: &&OutputPlan| {
            output.tail == Alternative::TwoSided
                && (output.is_custom || recipe.is_opaque(&output.value))
        };
        let suspects = recipe.outputs.iter().filter(is_suspect).map(OutputPlan::statistic);
        let mut suspects = Vec::from_iter(suspects.map(|formula| (formula, Vec::new())));
        let mut rng = Stream::for_chunk(0, Purpose::Probes, 0);
        for _ in 0..12 {
            if suspects.is_empty() || self.design.units().is_none() {
                return Ok(false);
            }
            let mut recorder = Recorder::new(recipe, observed, 2);
            let Some(()) = self.plain.mirror(&mut rng, &mut recorder).transpose()? else {
                return Ok(false);
            };
            let measures = recorder.finish();
            suspects.retain_mut(|(formula, seen)| {
                let mut pair = [0.0; 2];
                Formula::write_all(std::slice::from_ref(formula), &measures, &mut [&mut pair]);
                seen.push(pair[0]);
                let differs =
                    (pair[0] - pair[1]).abs() > 1e-9 * pair[0].abs().max(1e-3 * seen[0].abs());
                !differs && pair[0].is_nan() == pair[1].is_nan()
            });
        }
        let varies =
            |seen: &[f64]| seen.iter().any(|value| (value - seen[0]).abs() > 1e-6 * seen[0].abs());
        Ok(suspects.iter().any(|(_, seen)| varies(seen)))
    }
}
