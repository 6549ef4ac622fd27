//! One bootstrap from start to end: check, plan, draw, summarise, and build the results.

use super::influence::{BcaTerms, Influence, SampleInfluence, effective_units};
use super::interval::evidence::{Evidence, Study};
use super::jackknife::{Omissions, jackknife_by_kernel};
use super::plain::{Resamples, Typed};
use super::scheme::Scheme;
use super::{interval::choose::choose_default, replicates::Replicates, resampled::Resampled};
use crate::data::kinds::Samples;
use crate::design::{resampled_rows::RowDrawer, units::Resampling};
use crate::engine::{job::Job, progress::Monitor, settings::Settings};
use crate::error::Error;
use crate::estimator::traits::{Estimator, checked_plan};
use crate::kernel::bootstrap::choose::Resampler;
use crate::kernel::sampler::Sampler;
use crate::plan::summary::{Measure, Summary};
use crate::plan::values::Series;
use crate::plan::{direct::Recorder, formula::Formula, probes::PoleCounter, recipe::OutputPlan};
use crate::rounding::observed::Observed;
use crate::rounding::tolerance::{require_precision, tie_tolerance};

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
    let model = if let Scheme::Parametric(model) = scheme { Some(&**model) } else { None };
    let series = if let Scheme::AutomaticBlocks(series) = scheme { &series[..] } else { &[] };
    let (recipe, source) = (&plan.recipe, (&plan, data));
    let pools = (0..sizes.len()).map(|sample| sample..sample + 1).collect();
    let Observed { pools, measures } = &Observed::new(&source, recipe, pools)?;
    let study = Study { recipe, pools, observed: measures, series };
    let (schemes, plain) =
        (&scheme.resamplings(study, &sizes)?, &Typed { data, plan: &plan, model });
    BootstrapRun { settings, schemes, study, plain, is_parametric: model.is_some() }.results()
}

/// A bootstrap with the types of its data and its estimator hidden.
struct BootstrapRun<'a> {
    settings: &'a Settings<'a>,
    schemes: &'a [Resampling],
    study: Study<'a>,
    plain: &'a dyn Resamples,
    is_parametric: bool,
}

/// The replicates that are searched for a hidden division by 0. They give its chance to about 0.3%.
const SEARCHED_FOR_POLES: usize = 2048;

/// Every formula of a run, in the order in which [`BootstrapRun::result`] takes them.
struct Formulas<'a> {
    /// Each output's value, denominator and standard error.
    drawn: Vec<Formula<'a>>,
    /// Each output's value, denominator and spread, with its place among those drawn.
    jackknifed: Vec<(Formula<'a>, Option<usize>)>,
}

impl<'a> Formulas<'a> {
    fn new(outputs: &[OutputPlan<'a>]) -> Self {
        let (mut drawn, mut jackknifed) = (Vec::new(), Vec::new());
        for output in outputs {
            for formula in [&output.value].into_iter().chain(&output.denominator) {
                jackknifed.push((formula.clone(), Some(drawn.len())));
                drawn.push(formula.clone());
            }
            jackknifed.extend(output.spread.clone().map(|spread| (spread, None)));
            drawn.extend(output.standard_error.clone());
        }
        Formulas { drawn, jackknifed }
    }
}

impl BootstrapRun<'_> {
    fn results(&self) -> Result<Vec<Replicates>, Error> {
        let BootstrapRun { settings, schemes, study: study @ Study { recipe, .. }, .. } = *self;
        let (formulas, mut observed) = (Formulas::new(&recipe.outputs), study.observed.to_vec());
        let on_kernels = recipe.is_built_in() && !self.is_parametric;
        let kernels = on_kernels
            .then(|| Resampler::new(recipe, study.pools, schemes, &mut observed))
            .flatten();
        let traced: Vec<_> =
            formulas.drawn.iter().map(|formula| recipe.trace(formula, &observed)).collect();
        if let Some(&(value, _)) = traced.iter().find(|(value, _)| !value.is_finite()) {
            return Err(Error::NonFiniteStatistic { value });
        }

        let omissions = kernels.is_none().then(|| Omissions::new(schemes, settings));
        let steps = settings.resamples + omissions.as_ref().map_or(0, Omissions::len);
        let monitor = Monitor::new(settings.on_progress.as_deref(), steps, settings.resamples);
        let sampler = kernels.as_ref().map_or_else(|| self.plain_sampler(), Resampler::sampler);
        let poles = PoleCounter::new(&recipe.outputs, study.observed, SEARCHED_FOR_POLES);
        let inspect = |replicates, measures: &[Series]| poles.inspect(replicates, measures);
        let values = sampler.run(settings, &monitor, &formulas.drawn, &inspect)?;
        let resampled =
            Vec::from_iter(traced.into_iter().zip(values).map(|((estimate, rounding), values)| {
                Resampled {
                    estimate,
                    tolerance: tie_tolerance(estimate, &values, None, rounding),
                    values,
                }
            }));

        let blank = |(formula, place): &(Formula, Option<usize>)| {
            let own = place.map(|place| &resampled[place]);
            let estimate =
                own.map_or_else(|| formula.propagate(&observed).value(), |own| own.estimate);
            // The kernels' deviations are taken apart from the offset, which would swamp them.
            let centre =
                kernels.as_ref().map_or(estimate, |own| formula.propagate(&own.whole).deviation);
            Influence::new(estimate, own.map_or(&[], |own| &own.values), centre, schemes)
        };
        let mut influences: Vec<_> = formulas.jackknifed.iter().map(blank).collect();
        let jackknifed: Vec<_> =
            formulas.jackknifed.into_iter().map(|(formula, _)| formula).collect();
        if let Some(resampler) = &kernels {
            jackknife_by_kernel(resampler, &jackknifed, schemes, &mut influences);
        } else if let Some(omissions) = omissions {
            omissions.add(&self.omit(&omissions, &jackknifed, &monitor)?, &mut influences);
        }

        let run = settings.fingerprint("", resampled.iter().map(|own| own.estimate));
        let effective = effective_units(schemes);
        let mut resampled = resampled.into_iter();
        let mut influences =
            influences.iter().map(|influence| influence.summarise(schemes, &effective));
        let outputs = recipe.outputs.iter().zip(poles.shares(settings.resamples));
        let results = outputs.map(|(output, poles)| {
            self.result(output, poles, run, &mut resampled, &mut influences)
        });
        let results = results.collect::<Result<_, _>>()?;
        monitor.finish().map(|()| results)
    }

    fn recorder(&self, len: usize) -> Recorder<'_> {
        Recorder::new(self.study.recipe, self.study.observed, len)
    }

    fn rows(&self) -> f64 {
        self.schemes.iter().map(|scheme| scheme.units.rows as f64).sum()
    }

    fn plain_sampler(&self) -> Sampler<'_> {
        let drawers: Vec<RowDrawer> = self.schemes.iter().map(RowDrawer::new).collect();
        Sampler::new(self.rows(), move |rng, len, ticker| {
            self.plain.resample(&drawers, rng, len, self.recorder(len), ticker)
        })
    }

    /// Each formula's value on each of the omissions.
    fn omit(
        &self,
        omissions: &Omissions,
        formulas: &[Formula],
        monitor: &Monitor,
    ) -> Result<Vec<Vec<f64>>, Error> {
        let job = Job {
            count: omissions.len(),
            ..Job::new(self.settings, monitor, formulas.len(), self.rows())
        };
        job.run(&|_, own, chunk, ticker| {
            let keep = |i, sample, rows: &mut _| {
                omissions.keep(own.start + i, sample, &self.schemes[sample], rows)
            };
            let measures =
                self.plain.subsets(&keep, own.len(), self.recorder(own.len()), ticker)?;
            Formula::write_all(formulas, &measures, chunk);
            Ok(())
        })
    }

    /// Takes one output's replicates and influences from those of the whole run.
    fn result(
        &self,
        output: &OutputPlan,
        pole_share: f64,
        run: u64,
        resampled: &mut impl Iterator<Item = Resampled>,
        influences: &mut impl Iterator<Item = (BcaTerms, Vec<SampleInfluence>)>,
    ) -> Result<Replicates, Error> {
        let BootstrapRun { schemes, study, .. } = *self;
        let mut next = || resampled.next().zip(influences.next());
        let (mut own, (bca, influence)) = next().expect("each output has a value");
        let denominator = output.denominator.as_ref().and_then(|_| next());
        let denominator = denominator.and_then(|(own, (bca, _))| own.into_denominator(bca));
        let spread_influence =
            output.spread.as_ref().and_then(|_| influences.next()).map(|spread| spread.1);
        // A standard error that counts rows as independent is no pivot for other schemes.
        let expand = schemes.iter().any(|scheme| scheme.units.unit_of.is_some());
        let errors = output.standard_error.as_ref().and_then(|_| resampled.next());
        let pivots = errors.map(|errors| own.pivots(errors, expand));
        if output.is_custom {
            require_precision(&output.value, study.observed, &own.values)?;
        }
        let own = own.into_replicated(bca);
        self.settings.allow_undefined(own.dropped, self.settings.resamples)?;

        let mut measures = vec![Vec::new(); schemes.len()];
        if !self.is_parametric && !study.recipe.is_opaque(&output.value) {
            let used = output
                .value
                .on_own_measures()
                .1
                .into_iter()
                .map(|number| study.recipe.measures[number]);
            used.for_each(|measure| measures[measure.sample].push(measure));
        }
        let is_varied_quantile = |m: Measure| {
            matches!(m.summary, Summary::Quantile(..))
                && !study.pools[m.sample].is_constant(m.summary)
        };
        let evidence = Evidence {
            study,
            schemes,
            output,
            measures,
            own: &own,
            influence: &influence,
            spread_influence,
        };
        let (refusal, safeguards) = choose_default(&evidence, self.is_parametric, pole_share, run);
        let may_be_constant = evidence.all_measures().any(is_varied_quantile);
        let block_lengths = schemes.iter().filter_map(|scheme| scheme.block).collect();
        Ok(Replicates {
            own,
            may_be_constant,
            refusal,
            safeguards,
            denominator,
            pivots,
            block_lengths,
        })
    }
}
