//! One bootstrap from start to end: check, plan, draw, summarise, and build the results.

use super::influence::{BcaTerms, Influence, effective_units};
use super::intervals::{Pivots, Replicated};
use super::jackknife::{Subsets, jackknife_by_kernel, jackknife_plainly};
use super::plain::{Resamples, Typed};
use super::{refusal::refusal, replicates::Replicates, scheme::Scheme};
use crate::data::kinds::Samples;
use crate::design::{resampled_rows::RowDrawer, units::Resampling};
use crate::engine::settings::Settings;
use crate::error::Error;
use crate::estimator::traits::{Estimator, checked_plan};
use crate::kernel::bootstrap::choose::Resampler;
use crate::kernel::sampler::Sampler;
use crate::numeric::lanes::any;
use crate::plan::recipe::{OutputPlan, Recipe, studentize};
use crate::plan::summary::{Measure, Summary};
use crate::plan::{direct::Recorder, values::Inexact};
use crate::rounding::{observed::Observed, profiled::Profiled, tolerance::tie_tolerance};

pub(super) fn run_bootstrap<D: Samples + ?Sized, E: Estimator<D>>(
    data: &D,
    settings: &Settings,
    scheme: &Scheme<D>,
    estimator: &E,
) -> Result<Vec<Replicates>, Error> {
    settings.check("the number of resamples", 2)?;
    let sizes = data.sizes();
    Error::require(!sizes.is_empty(), "the number of groups", 0.0, "at least 1")?;
    (0..sizes.len()).try_for_each(|sample| Error::require_rows(sample, sizes[sample], 2))?;
    let mut plan = checked_plan(estimator, data, false)?;
    if plan.recipe.outputs.is_empty() {
        return Ok(Vec::new());
    }
    plan.recipe.samples = sizes.len();
    let schemes = (0..sizes.len()).map(|sample| scheme.resampling(sample, sizes[sample]));
    let schemes = &schemes.collect::<Result<Vec<_>, _>>()?;
    let model = if let Scheme::Parametric(model) = scheme { Some(&**model) } else { None };
    let (recipe, plain) = (&plan.recipe, &Typed { data, plan: &plan, model });
    let pools = (0..sizes.len()).map(|sample| sample..sample + 1).collect();
    let source = (&plan, data);
    let Observed { pools, measures } = &Observed::new(&source, recipe, pools)?;
    BootstrapRun { settings, schemes, recipe, plain, pools, is_parametric: model.is_some() }
        .results(measures.clone())
}

/// A bootstrap with the types of its data and its estimator hidden.
struct BootstrapRun<'a> {
    settings: &'a Settings<'a>,
    schemes: &'a [Resampling],
    recipe: &'a Recipe<'a>,
    plain: &'a dyn Resamples,
    pools: &'a [Profiled<'a>],
    is_parametric: bool,
}

/// One formula's estimate and replicates.
struct Resampled {
    estimate: f64,
    values: Vec<f64>,
    tolerance: f64,
}

impl BootstrapRun<'_> {
    fn results(&self, mut observed: Vec<Inexact>) -> Result<Vec<Replicates>, Error> {
        let (recipe, schemes) = (self.recipe, self.schemes);
        // The values and denominators, which need a jackknife, and then the standard errors.
        let mut formulas = Vec::new();
        formulas.extend(
            recipe
                .outputs
                .iter()
                .flat_map(|o| [&o.value].into_iter().chain(&o.denominator))
                .cloned(),
        );
        let jackknifed = formulas.len();
        formulas.extend(recipe.outputs.iter().filter_map(|output| output.standard_error.clone()));
        let on_kernels = recipe.is_built_in() && !self.is_parametric;
        let kernels = on_kernels.then(|| Resampler::new(self.pools, schemes, &mut observed));
        let traced: Vec<_> =
            formulas.iter().map(|formula| recipe.trace(formula, &observed)).collect();
        if let Some(&(value, _)) = traced.iter().find(|(value, _)| !value.is_finite()) {
            return Err(Error::NonFiniteStatistic { value });
        }

        let recorder = |len| Recorder::new(recipe, &observed, len);
        let sampler = kernels.as_ref().map_or_else(
            || {
                let drawers: Vec<RowDrawer> = schemes.iter().map(RowDrawer::new).collect();
                let rows = schemes.iter().map(|scheme| scheme.units.rows as f64).sum();
                Sampler::new(rows, move |rng, len| {
                    self.plain.resample(&drawers, rng, len, recorder(len))
                })
            },
            Resampler::sampler,
        );
        let resampled = traced.into_iter().zip(sampler.run(self.settings, &formulas)?);
        let mut resampled = Vec::from_iter(resampled.map(|((estimate, rounding), values)| {
            Resampled { estimate, tolerance: tie_tolerance(&values, None, rounding), values }
        }));
        let mut errors = resampled.split_off(jackknifed).into_iter();

        let formulas = &formulas[..jackknifed];
        let mut influences =
            Vec::from_iter(resampled.iter().zip(formulas).map(|(own, formula)| {
                // The kernels' deviations are taken apart from the offset, which would swamp them.
                let centre = kernels
                    .as_ref()
                    .map_or(own.estimate, |k| formula.propagate(&k.whole).deviation);
                Influence::new(own.estimate, &own.values, centre, schemes)
            }));
        if let Some(resampler) = &kernels {
            jackknife_by_kernel(resampler, formulas, schemes, &mut influences);
        } else {
            let subsets: &Subsets =
                &|sample, keep, len| self.plain.subsets(sample, keep, len, recorder(len));
            jackknife_plainly(subsets, formulas, schemes, self.settings, &mut influences)?;
        }

        let effective: Vec<_> = schemes.iter().map(effective_units).collect();
        let mut parts = resampled.into_iter().zip(&influences);
        let mut next = || {
            parts
                .next()
                .map(|(own, influence)| (own, influence, influence.bca_terms(schemes, &effective)))
        };
        let result = |output: &OutputPlan| {
            let (own, influence, terms) = next().expect("each output has a value");
            let denominator = output.denominator.as_ref().and_then(|_| next());
            let denominator = denominator.and_then(|(own, _, terms)| own.into_denominator(terms));
            let errors = output.standard_error.as_ref().and_then(|_| errors.next());
            self.result(output, own, influence, terms, denominator, errors)
        };
        recipe.outputs.iter().map(result).collect()
    }

    fn result(
        &self,
        output: &OutputPlan,
        own: Resampled,
        influence: &Influence,
        bca: BcaTerms,
        denominator: Option<Replicated>,
        errors: Option<Resampled>,
    ) -> Result<Replicates, Error> {
        let Resampled { estimate, mut values, tolerance } = own;
        let pivots = errors.map(|errors| {
            // A standard error that counts rows as independent is no pivot for other schemes.
            let expand = self.schemes.iter().any(|scheme| scheme.units.unit_of.is_some());
            let mut pivots = Vec::with_capacity(values.len());
            for (value, error) in values.iter_mut().zip(errors.values) {
                let change = *value - estimate;
                let change = if error == 0.0 && change.abs() <= tolerance { 0.0 } else { change };
                match studentize(change, error) {
                    t if error.is_finite() && value.is_finite() && !t.is_nan() => pivots.push(t),
                    _ => *value = f64::NAN,
                }
            }
            Pivots { standard_error: errors.estimate, values: pivots, expand }
        });
        let dropped = drop_undefined(&mut values);
        self.settings.allow_undefined(dropped, self.settings.resamples)?;

        let mut measures = vec![Vec::new(); self.schemes.len()];
        let used = Vec::from_iter(output.value.measures().iter().map(|&m| self.recipe.measures[m]));
        if !self.is_parametric && !used.iter().any(|measure| measure.summary.is_opaque()) {
            used.iter().for_each(|&measure| measures[measure.sample].push(measure));
        }
        let is_varied_quantile = |m: &Measure| {
            matches!(m.summary, Summary::Quantile(..))
                && !self.pools[m.sample].is_constant(m.summary)
        };
        let refuses = |s: usize| refusal(self.schemes, s, &self.pools[s], &measures[s], influence);
        Ok(Replicates {
            own: Replicated { estimate, values, dropped, tolerance, bca },
            may_be_constant: measures.iter().flatten().any(is_varied_quantile),
            refusal: (0..self.schemes.len()).find_map(refuses),
            denominator,
            pivots,
            block_lengths: self.schemes.iter().filter_map(|scheme| scheme.block).collect(),
        })
    }
}

impl Resampled {
    /// `None` if all replicates keep the estimate's sign, since no interval can then hold 0.
    fn into_denominator(self, bca: BcaTerms) -> Option<Replicated> {
        let Resampled { estimate, mut values, tolerance } = self;
        any(&values, |value| value * estimate.signum() <= tolerance).then_some(())?;
        let dropped = drop_undefined(&mut values);
        (values.len() >= 2).then_some(Replicated { estimate, values, dropped, tolerance, bca })
    }
}

/// Removes the values that are NaN or infinite, and counts them.
fn drop_undefined(values: &mut Vec<f64>) -> usize {
    let all = values.len();
    if any(values, |value| !value.is_finite()) {
        values.retain(|value| value.is_finite());
    }
    all - values.len()
}
