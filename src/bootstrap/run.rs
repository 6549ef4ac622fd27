//! A bootstrap from its checked plan on: draw, summarise, and build the results.

use std::ops::Range;

use super::influence::{BcaTerms, Influence, SampleInfluence, effective_units};
use super::interval::evidence::{Evidence, Study};
use super::jackknife::{Omissions, jackknife_by_kernel};
use super::{interval::choose::choose_default, path::plain::Resamples, path::thinning::Thinnings};
use super::{replicates::Replicates, resampled::Resampled};
use crate::design::{resampled_rows::RowDrawer, units::Resampling};
use crate::engine::{job::Job, progress::Monitor, settings::Settings};
use crate::error::Error;
use crate::kernel::bootstrap::choose::Resampler;
use crate::kernel::sampler::Sampler;
use crate::kernel::weighted::batches::{Weighing, WeightedRoutine, reading_order};
use crate::kernel::weighted::resampled::resampled_weights;
use crate::plan::recipe::OutputPlan;
use crate::plan::summary::{Measure, Summary};
use crate::plan::values::{Inexact, Series};
use crate::plan::{columns::to_column, direct::Recorder, formula::Formula, probes::PoleCounter};
use crate::random::stream::Purpose;
use crate::rounding::{precision::require_precision, tolerance::tie_tolerance};

/// A bootstrap with the types of its data and its estimator hidden.
pub(super) struct BootstrapRun<'a> {
    pub settings: &'a Settings<'a>,
    pub schemes: &'a [Resampling],
    pub study: Study<'a>,
    /// For each sample, if the data is a tally.
    pub counts: &'a [&'a [u64]],
    pub plain: &'a dyn Resamples,
    pub routine: Option<&'a WeightedRoutine<'a>>,
    pub is_parametric: bool,
}

/// Where the replicates, and the jackknife's values, come from.
enum Path<'a> {
    Sums(Resampler<'a>),
    Weights(Weighing<'a>, Omissions),
    Tally(Weighing<'a>, Thinnings<'a>),
    Plain(Omissions),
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
    /// The fastest path that can do the work. The kernels of sums add their rounding to `observed`.
    fn choose_path(&self, observed: &mut [Inexact]) -> Path<'_> {
        let BootstrapRun { settings, schemes, counts, study: Study { recipe, pools, .. }, .. } =
            *self;
        let on_kernels = recipe.is_summable() && counts.is_empty() && !self.is_parametric;
        if let Some(resampler) =
            on_kernels.then(|| Resampler::new(recipe, pools, schemes, observed)).flatten()
        {
            return Path::Sums(resampler);
        }
        let weighing = || {
            let rows = schemes.iter().map(|scheme| scheme.units.rows).collect();
            let source = pools[0].pool.source;
            let orders = Vec::from_iter(schemes.iter().enumerate().map(|(sample, scheme)| {
                let are_alike = counts.is_empty() && scheme.units.unit_of.is_none();
                reading_order(recipe, are_alike, &|x| to_column(source, x, sample))
            }));
            let column = &|x, sample: usize| orders[sample](to_column(source, x, sample));
            Weighing::new(recipe, observed, self.routine, (rows, !counts.is_empty()), column)
        };
        // A regression's columns do not come from the rows alone, so the plain path lacks them.
        let is_derived = !self.study.coefficients.is_empty();
        let sorts = recipe.is_built_in() && !recipe.is_summable();
        if !counts.is_empty() {
            Path::Tally(weighing(), Thinnings::new(schemes, counts))
        } else if !self.is_parametric && (sorts || is_derived || self.routine.is_some()) {
            Path::Weights(weighing(), Omissions::new(schemes, settings))
        } else {
            Path::Plain(Omissions::new(schemes, settings))
        }
    }

    pub fn results(&self) -> Result<Vec<Replicates>, Error> {
        let BootstrapRun { settings, schemes, study: study @ Study { recipe, .. }, .. } = *self;
        let (formulas, mut observed) = (Formulas::new(&recipe.outputs), study.observed.to_vec());
        let path = self.choose_path(&mut observed);
        let traced: Vec<_> =
            formulas.drawn.iter().map(|formula| recipe.trace(formula, &observed)).collect();
        if let Some(&(value, _)) = traced.iter().find(|(value, _)| !value.is_finite()) {
            return Err(Error::NonFiniteStatistic { value });
        }

        let weighted = |weighing| resampled_weights(weighing, schemes, study.pools[0].pool.source);
        let (sampler, jackknife_steps) = match &path {
            Path::Sums(resampler) => (resampler.sampler().on_kernel(), 0),
            Path::Weights(weighing, omissions) => (weighted(weighing), omissions.len()),
            Path::Tally(weighing, thinnings) => (weighted(weighing), thinnings.len()),
            Path::Plain(omissions) => (self.plain_sampler(), omissions.len()),
        };
        let steps = settings.resamples + jackknife_steps;
        let monitor = Monitor::new(settings.on_progress.as_deref(), steps, settings.resamples);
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
            let estimate = own.map_or_else(|| formula.at(&observed).value(), |own| own.estimate);
            let centre = match &path {
                // The kernels' deviations are taken apart from the offset, which would swamp them.
                Path::Sums(resampler) => formula.at(&resampler.whole).deviation,
                Path::Tally(..) => 0.0,
                _ => estimate,
            };
            Influence::new(estimate, own.map_or(&[], |own| &own.values), centre, schemes)
        };
        let mut influences: Vec<_> = formulas.jackknifed.iter().map(blank).collect();
        let jackknifed: Vec<_> =
            formulas.jackknifed.into_iter().map(|(formula, _)| formula).collect();
        self.jackknife(&path, &jackknifed, &monitor, &mut influences)?;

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

    fn jackknife(
        &self,
        path: &Path,
        formulas: &[Formula],
        monitor: &Monitor,
        influences: &mut [Influence],
    ) -> Result<(), Error> {
        let job = |count| Job {
            count,
            purpose: Purpose::Jackknife,
            ..Job::new(self.settings, monitor, formulas.len(), self.rows())
        };
        match path {
            Path::Sums(resampler) => {
                jackknife_by_kernel(resampler, formulas, self.schemes, influences)
            }
            Path::Tally(weighing, thinnings) => {
                let values = job(thinnings.len()).run(&|rng, own, chunk, ticker| {
                    let fill = &mut |batch: Range<usize>, weights: &mut _| {
                        thinnings.fill(rng, own.start + batch.start..own.start + batch.end, weights)
                    };
                    let measures = weighing.record(own.len(), fill, &mut || ticker.tick())?;
                    let each = Formula::evaluate_all(formulas, &measures, own.len()).zip(chunk);
                    each.for_each(|(series, out)| {
                        out.copy_from_slice(&series.deviations[..out.len()])
                    });
                    Ok(())
                })?;
                thinnings.add(&values, influences);
            }
            Path::Weights(_, omissions) | Path::Plain(omissions) => {
                let values = job(omissions.len()).run(&|_, own, chunk, ticker| {
                    let keep = |i, sample, rows: &mut _| {
                        omissions.keep(own.start + i, sample, &self.schemes[sample], rows)
                    };
                    let measures = match path {
                        Path::Weights(weighing, _) => weighing.record(
                            own.len(),
                            &mut |batch, weights| {
                                omissions.weigh(
                                    own.start + batch.start..own.start + batch.end,
                                    self.schemes,
                                    weights,
                                )
                            },
                            &mut || ticker.tick(),
                        ),
                        _ => self.plain.subsets(&keep, own.len(), self.recorder(own.len()), ticker),
                    };
                    Formula::write_all(formulas, &measures?, chunk);
                    Ok(())
                })?;
                omissions.add(&values, influences);
            }
        }
        Ok(())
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
