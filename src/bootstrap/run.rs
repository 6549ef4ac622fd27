//! Runs a bootstrap on the kernels or on the plain path, and assembles the results.

use super::Scheme;
use super::jackknife::{self, Influence};
use super::plain::{Plain, Track, Typed};
use super::refusal::Refusal;
use super::replicates::{Companion, Replicates};
use crate::data::Samples;
use crate::engine::Settings;
use crate::kernel::{Observed, Resampler};
use crate::plan::{Formula, Part, Read, Recipe, Resampling, Role, Seal, Units, studentize};
use crate::scheme::{self, RowDrawer};
use crate::tolerance::tie_tolerance;
use crate::{Error, Estimator};

pub(super) fn run<D: Samples + ?Sized, E: Estimator<D>>(
    data: &D,
    settings: &Settings,
    scheme: &Scheme<D>,
    estimator: &E,
) -> Result<Vec<Replicates>, Error> {
    settings.check("the number of resamples", 2)?;
    let sizes = data.sizes();
    Error::require(!sizes.is_empty(), "the number of groups", 0.0, "at least 1")?;
    sizes
        .iter()
        .enumerate()
        .try_for_each(|(sample, &rows)| Error::require_rows(sample, rows, 2))?;
    estimator.check(data)?;

    let resampling = |(sample, &rows): (usize, &usize)| match scheme {
        Scheme::Units(keys) => Ok(Resampling { units: keys.units(sample, rows)?, block: None }),
        Scheme::Blocks(lengths) => {
            scheme::blocks(rows, lengths.as_ref().map_err(Error::clone)?[sample])
        }
        Scheme::Parametric(_) => Ok(Resampling { units: Units::independent(rows), block: None }),
    };
    let schemes = sizes.iter().enumerate().map(resampling).collect::<Result<Vec<_>, _>>()?;
    let mut estimates = Vec::new();
    estimator.push_parts(data, &mut estimates, Seal);

    let plan = estimator.plan(data, Seal);
    let read = |column: usize, sample, start, out: &mut [f64]| {
        plan.readers[column](data, sample, start, out)
    };
    let model = if let Scheme::Parametric(model) = scheme { Some(&**model) } else { None };
    let plain = &Typed { data, estimator, model };
    Run { settings, schemes: &schemes, recipe: &plan.recipe, plain, is_parametric: model.is_some() }
        .results(&read, &estimates)
}

struct Run<'a> {
    settings: &'a Settings<'a>,
    schemes: &'a [Resampling],
    recipe: &'a Recipe<'a>,
    plain: &'a dyn Plain,
    is_parametric: bool,
}

impl Run<'_> {
    fn results(&self, read: &Read, estimates: &[Part]) -> Result<Vec<Replicates>, Error> {
        let recipe = self.recipe;
        let tracks = Vec::from_iter((0..estimates.len()).flat_map(|output| {
            let count = if recipe.slot(output).role == Role::Plain { 1 } else { 2 };
            [false, true].map(|is_companion| Track { output, is_companion }).into_iter().take(count)
        }));
        if let Some(value) =
            tracks.iter().map(|track| track.of(estimates)).find(|value| !value.is_finite())
        {
            return Err(Error::NonFiniteStatistic { value });
        }

        let observed = Observed::new(read, recipe);
        let formulas: Option<Vec<Formula>> =
            tracks.iter().map(|track| track.formula(recipe)).collect();
        let formulas = formulas.filter(|_| !self.is_parametric && !recipe.leaves.is_empty());
        let leaves =
            if formulas.is_some() { observed.leaves.clone() } else { observed.plain_leaves() };
        let constant = observed.constant.clone();
        let kernels = formulas.map(|formulas| (Resampler::new(observed, self.schemes), formulas));

        let mut results: Vec<Replicates> = Vec::new();
        for (track, values) in tracks.iter().zip(self.draw(&tracks, kernels.as_ref())?) {
            let traced = track.formula(recipe).map(|formula| formula.propagate(&leaves).joined());
            let tolerance = tie_tolerance(&values, None, traced.map(|value| value.error));
            let estimate = track.of(estimates);
            let estimate = traced.map_or(estimate, |traced| traced.reconcile(estimate, tolerance));
            results.push(Replicates::new(estimate, values, tolerance));
        }

        let mut influences: Vec<Influence> =
            results.iter().map(|result| Influence::new(result, self.schemes)).collect();
        match &kernels {
            Some((resampler, formulas)) => {
                jackknife::of_formulas(resampler, formulas, &leaves, self.schemes, &mut influences)
            }
            None => jackknife::of_plain(
                self.plain,
                &tracks,
                self.schemes,
                self.settings,
                &mut influences,
            )?,
        }

        let effective: Vec<_> = self.schemes.iter().map(jackknife::effective_units).collect();
        let mut finished: Vec<Replicates> = Vec::new();
        for ((track, mut result), influence) in tracks.iter().zip(results).zip(&influences) {
            result.shape = influence.shape(self.schemes, &effective);
            if let Some(main) = finished.last_mut().filter(|_| track.is_companion) {
                self.attach(main, result, recipe.slot(track.output).role);
                continue;
            }
            let used = track
                .formula(recipe)
                .filter(|_| !self.is_parametric)
                .map_or(vec![], |formula| formula.leaves());
            let used: Vec<_> =
                used.into_iter().map(|leaf| (recipe.leaves[leaf], constant[leaf])).collect();
            result.may_be_constant =
                used.iter().any(|(leaf, constant)| leaf.summary.is_quantile() && !constant);
            result.refusal = Refusal::find(self.schemes, &used, influence, read);
            result.block_lengths = self.schemes.iter().filter_map(|scheme| scheme.block).collect();
            finished.push(result);
        }
        for result in &mut finished {
            result.drop_undefined();
            self.settings.allow_undefined(result.dropped, self.settings.resamples)?;
        }
        Ok(finished)
    }

    fn draw(
        &self,
        tracks: &[Track],
        kernels: Option<&(Resampler, Vec<Formula>)>,
    ) -> Result<Vec<Vec<f64>>, Error> {
        if let Some((resampler, formulas)) = kernels {
            return self.settings.job(tracks.len(), resampler.cost()).run(
                &|rng, replicates, chunk| {
                    Formula::write_all(formulas, &resampler.draw(rng, replicates.len()), chunk);
                    Ok(())
                },
            );
        }
        let drawers: Vec<RowDrawer> = self.schemes.iter().map(RowDrawer::new).collect();
        let rows: usize = self.schemes.iter().map(|scheme| scheme.units.rows).sum();
        self.settings
            .job(tracks.len(), rows as f64)
            .run(&|rng, _, chunk| self.plain.resample(&drawers, rng, tracks, chunk))
    }

    fn attach(&self, main: &mut Replicates, mut companion: Replicates, role: Role) {
        if role == Role::Studentized {
            let pivot = |(value, &error): (&f64, &f64)| {
                let change = value - main.estimate;
                let change =
                    if error == 0.0 && change.abs() <= main.tolerance { 0.0 } else { change };
                if error.is_finite() { studentize(change, error) } else { f64::NAN }
            };
            let pivots = main.values.iter().zip(&companion.values).map(pivot).collect();
            // A standard error that counts rows as independent is no pivot for other schemes.
            let expand = self.schemes.iter().any(|scheme| scheme.units.unit_of.is_some());
            main.companion =
                Companion::Studentized { standard_error: companion.estimate, pivots, expand };
            return;
        }
        // A denominator whose replicates all keep its sign cannot have 0 in its interval.
        let side = companion.estimate.signum();
        if companion.values.iter().any(|value| value * side <= companion.tolerance) {
            companion.drop_undefined();
            if companion.values.len() >= 2 {
                main.companion = Companion::Denominator(Box::new(companion));
            }
        }
    }
}
