//! Chooses how to find a null distribution, and finds it.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hasher};

use super::closed_form::{self, Law};
use super::plain::Plain;
use super::result::{Distribution, Origin, TestResult};
use super::{Mode, Options};
use crate::data::Data;

use crate::estimator::Values;
use crate::kernel::{Observed, Pairing, Rearranged};
use crate::plan::{Alternative, Draw, Formula, Inexact, Known, Read, Recipe, Role, Seal, Series};
use crate::tolerance::tie_tolerance;
use crate::{Error, NullModel, Stream, TestStatistic};

const ENUMERATED_UNASKED: u64 = 250_000;
const ENUMERATED_ON_REQUEST: u64 = 10_000_000;
const ROWS_ON_REQUEST: f64 = 1e10;

pub(super) fn run<D: Data + ?Sized, N: NullModel<D>, S: TestStatistic<D>>(
    data: &D,
    null: &N,
    options: &Options,
    statistic: &S,
) -> Result<Vec<TestResult>, Error> {
    options.settings.check("the number of resamples")?;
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
    let run = Run {
        options,
        recipe: &plan.recipe,
        observed: observed.values(),
        plain: &(data, null, statistic),
        outcomes: null.outcome_count(data),
        rows: data.size_hint(Seal),
    };
    run.results(&read, &draw, &null.name())
}

struct Run<'a> {
    options: &'a Options<'a>,
    recipe: &'a Recipe<'a>,
    observed: &'a [f64],
    plain: &'a dyn Plain,
    outcomes: Option<u64>,
    rows: usize,
}

/// The null distributions of all outputs.
enum Found {
    /// Each output's values on the same outcomes, and the outcomes' weights unless they are equal.
    Outcomes {
        series: Vec<Vec<f64>>,
        weights: Option<Vec<f64>>,
        origin: Origin,
        by_kernel: bool,
    },
    Laws(Vec<Law>),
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
            let observed = exact
                .map_or(self.observed[output], |e| e.reconcile(self.observed[output], tolerance));
            let is_studentized = self.recipe.slot(output).role == Role::Studentized;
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
        hasher.finish()
    }

    fn exact(
        &self,
        kernel: Option<(&Rearranged, &[Formula])>,
        draw: &Draw<()>,
    ) -> Result<Option<Found>, Error> {
        let mode = self.options.mode;
        if mode == Mode::MonteCarlo {
            return Ok(None);
        }
        let computed = |found| self.options.settings.report(1, 1).map(|()| Some(found));
        if let (Some(Known::Successes), &Draw::Binomial { successes, trials, rate }) =
            (self.recipe.known, draw)
        {
            return computed(Found::Laws(vec![Law::Binomial { successes, trials, rate }]));
        }
        if self.outcomes.is_some_and(|count| count <= ENUMERATED_UNASKED) {
            return self.enumerate(kernel).map(Some);
        }
        if let Some((kernel, formulas)) = kernel {
            let mut series = vec![Vec::new(); formulas.len()];
            let weights = kernel.closed_form(&mut appending(formulas, &mut series));
            if weights.is_some() {
                let origin = Origin::Enumerated;
                return computed(Found::Outcomes { series, weights, origin, by_kernel: true });
            }
        }
        if mode == Mode::Automatic {
            return Ok(None);
        }
        let laws = kernel.and_then(|(kernel, formulas)| {
            let law = |formula| kernel.sum_law(formula).map(|(law, slope)| Law::Sum { law, slope });
            formulas.iter().map(law).collect()
        });
        match (laws, self.outcomes) {
            (Some(laws), _) => computed(Found::Laws(laws)),
            (None, None) => Err(Error::NotEnumerable),
            (None, Some(count))
                if count > ENUMERATED_ON_REQUEST
                    || count as f64 * self.rows as f64 > ROWS_ON_REQUEST =>
            {
                Err(Error::TooManyArrangements)
            }
            _ => self.enumerate(kernel).map(Some),
        }
    }

    fn enumerate(&self, kernel: Option<(&Rearranged, &[Formula])>) -> Result<Found, Error> {
        let (settings, total) = (&self.options.settings, self.outcomes.unwrap_or(0) as usize);
        let mut series: Vec<_> = self.observed.iter().map(|_| Vec::with_capacity(total)).collect();
        let by_kernel = kernel
            .and_then(|(kernel, formulas)| kernel.enumerate(&mut appending(formulas, &mut series)))
            .is_some();
        let mut weights = Vec::new();
        if !by_kernel {
            self.plain.enumerate(&mut |values, weight| {
                Error::require_length(
                    "the number of values of the statistic",
                    series.len(),
                    values.len(),
                )?;
                Error::require(
                    (0.0..1e300).contains(&weight),
                    "the weight of an outcome",
                    weight,
                    "at least 0 and under 1e300",
                )?;
                Error::require(
                    weights.len() < total,
                    "the number of outcomes",
                    total as f64 + 1.0,
                    "at most `outcome_count`",
                )?;
                if weight > 0.0 {
                    series.iter_mut().zip(values).for_each(|(series, &value)| series.push(value));
                    weights.push(weight);
                }
                if weights.len() % 1024 == 1023 {
                    settings.report(weights.len(), total)
                } else {
                    Ok(())
                }
            })?;
        }
        if series[0].is_empty() {
            return Err(Error::NotEnumerable);
        }
        settings.report(total, total)?;
        let weights = weights.iter().any(|&weight| weight != weights[0]).then_some(weights);
        Ok(Found::Outcomes { series, weights, origin: Origin::Enumerated, by_kernel })
    }

    fn simulate(
        &self,
        kernel: Option<(&Rearranged, &[Formula])>,
        read: &Read,
        draw: &Draw<()>,
    ) -> Result<Found, Error> {
        let job = |cost| self.options.settings.job(self.observed.len(), cost);
        let on_kernel =
            |cost,
             formulas: &[Formula],
             draw: &(dyn Fn(&mut Stream, usize) -> Vec<Series<'static>> + Sync)| {
                job(cost).run(&|rng, replicates, chunk| {
                    Formula::write_all(formulas, &draw(rng, replicates.len()), chunk);
                    Ok(())
                })
            };
        let special = match (self.recipe.known, draw) {
            (Some(Known::Correlation), Draw::Pairing) => {
                Pairing::new(Observed::new(read, self.recipe)).map(|pairing| {
                    on_kernel(self.rows as f64, &[Formula::Leaf(0)], &|rng, len| {
                        pairing.draw(rng, len)
                    })
                })
            }
            (Some(Known::Successes), &Draw::Binomial { trials, rate, .. }) => {
                closed_form::binomial_table(trials, rate).map(|pmf| {
                    let sampler = pmf.sampler();
                    job(5.0).run(&|rng, _, chunk| {
                        chunk.fill_with(|| sampler.draw(rng) as f64);
                        Ok(())
                    })
                })
            }
            _ => None,
        };
        let series = match (special, kernel) {
            (Some(series), _) => series,
            (None, Some((kernel, formulas))) => {
                let sampler = kernel.sampler();
                on_kernel(sampler.cost(), formulas, &|rng, len| sampler.draw(rng, len))
            }
            (None, None) => job(self.rows.max(20) as f64)
                .run(&|rng, replicates, chunk| self.plain.simulate(rng, replicates.len(), chunk)),
        }?;
        Ok(Found::Outcomes {
            series,
            weights: None,
            origin: Origin::Simulated,
            by_kernel: kernel.is_some(),
        })
    }
}

/// A visitor that appends each formula's values on a batch of outcomes to its series.
fn appending<'s>(
    formulas: &'s [Formula],
    series: &'s mut [Vec<f64>],
) -> impl FnMut(&[Series], usize) + 's {
    move |leaves, len| {
        for (formula, series) in formulas.iter().zip(&mut *series) {
            series.extend_from_slice(&formula.evaluate(leaves, len).values());
        }
    }
}
