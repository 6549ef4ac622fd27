//! Chooses how to find the null distributions, and finds them.

use super::Mode;
use super::closed_form::{self, Law};
use super::result::Origin;
use super::run::Run;
use crate::kernel::{Observed, Pairing, Rearranged};
use crate::plan::{Draw, Formula, Known, Read, Series};
use crate::{Error, Stream};

const ENUMERATED_UNASKED: u64 = 250_000;
const ENUMERATED_ON_REQUEST: u64 = 10_000_000;
const ROWS_ON_REQUEST: f64 = 1e10;

/// The null distributions of all outputs.
pub(super) enum Found {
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
    /// `None` if the test is to be simulated.
    pub fn exact(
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
        Error::require(
            !series[0].is_empty(),
            "the number of outcomes that `enumerate` visits",
            0.0,
            "at least 1",
        )?;
        settings.report(total, total)?;
        let weights = weights.iter().any(|&weight| weight != weights[0]).then_some(weights);
        Ok(Found::Outcomes { series, weights, origin: Origin::Enumerated, by_kernel })
    }

    pub fn simulate(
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
        for (batch, series) in Formula::evaluate_all(formulas, leaves, len).zip(&mut *series) {
            series.extend_from_slice(&batch.values());
        }
    }
}
