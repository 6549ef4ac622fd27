//! The start of a bootstrap, while it still knows its types: check the data, and make the plan.

use super::{interval::evidence::Study, path::plain::Typed, path::pseudo_values::PseudoValues};
use super::{replicates::Replicates, run::BootstrapRun, scheme::Scheme};
use crate::data::{counts::Counts, kinds::Samples};
use crate::engine::settings::Settings;
use crate::error::Error;
use crate::estimator::output::Output;
use crate::estimator::traits::{Planner, checked_plan};
use crate::kernel::weighted::batches::WeightedRoutine;
use crate::plan::builder::{Plan, Request};
use crate::plan::columns::{Counted, SharedSource};
use crate::rounding::observed::Observed;

pub(super) struct Setup<'a, 's, D: ToOwned + ?Sized> {
    pub data: &'a D,
    pub counts: Option<&'a Counts<'a, D>>,
    pub settings: &'a Settings<'s>,
    pub scheme: &'a Scheme<'s, D>,
}

type Results = Result<Vec<Replicates>, Error>;

/// A user's statistic of rows and their weights.
pub(super) type OfWeights<'a, D, O> = dyn Fn(&D, &[f64]) -> O + Sync + 'a;

impl<D: Samples + ?Sized> Setup<'_, '_, D> {
    pub fn run(&self, estimator: &dyn Planner<D>) -> Results {
        let wants_rows = |counts: &Counts<D>| {
            counts.is_small()
                || Plan::new(Request::default(), &|plan| estimator.write(self.data, plan))
                    .calls_user_code()
        };
        self.with_rows_if(self.counts.is_some_and(wants_rows), &|setup| {
            setup.start(estimator, None)
        })
    }

    pub fn run_weighted<O: Output>(&self, statistic: &OfWeights<D, O>) -> Results {
        self.with_rows_if(false, &|setup| {
            let as_it_stands = |data: &D| match setup.counts {
                Some(counts) => {
                    statistic(data, &Vec::from_iter(counts.samples[0].iter().map(|&n| n as f64)))
                }
                None => statistic(data, &vec![1.0; data.sizes()[0]]),
            };
            let routine = |weights: &[f64], out: &mut Vec<f64>| {
                out.extend_from_slice(statistic(setup.data, weights).values())
            };
            setup.start(&as_it_stands, Some(&routine))
        })
    }

    /// Calls `work`, on a tally's rows written out if those are wanted or the scheme needs them.
    fn with_rows_if(&self, are_wanted: bool, work: &dyn Fn(&Setup<D>) -> Results) -> Results {
        let Some(counts) = self.counts else { return work(self) };
        counts.check()?;
        let repeated;
        let scheme = match self.scheme {
            Scheme::Units(keys) if !are_wanted && !keys.has_clusters() => return work(self),
            Scheme::Units(keys) => {
                counts.require_expandable()?;
                repeated = Scheme::Units(keys.repeated(&counts.samples));
                &repeated
            }
            Scheme::Blocks(_) | Scheme::AutomaticBlocks(_) => {
                return Err(Error::IncompatibleSchemes);
            }
            other => other,
        };
        counts.expanded(self.data, &|data| work(&Setup { data, counts: None, scheme, ..*self }))
    }

    fn start(&self, estimator: &dyn Planner<D>, routine: Option<&WeightedRoutine>) -> Results {
        let Setup { data, settings, scheme, .. } = *self;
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
        let counts = self.counts.map_or(&[][..], |counts| &counts.samples);
        let (recipe, source): (_, &SharedSource) = (&plan.recipe, &Counted((&plan, data), counts));

        // Beside the user's code a regression is fitted anew, since both must see the same rows.
        let pseudo = match model.is_some() || plan.calls_user_code() {
            true => None,
            false => PseudoValues::new(recipe, source, &|sample| scheme.clusters(sample, &sizes))?,
        };
        let (recipe, source) =
            pseudo.as_ref().map_or((recipe, source), |(recipe, data)| (recipe, data));
        let coefficients = pseudo.as_ref().map_or(&[][..], |(_, data)| &data.coefficients);

        let pools = (0..sizes.len()).map(|sample| sample..sample + 1).collect();
        let Observed { pools, measures } = &Observed::new(source, recipe, pools)?;
        let study = Study { recipe, pools, observed: measures, series, coefficients };
        let mut schemes = scheme.resamplings(study, &sizes)?;
        if !counts.is_empty() {
            schemes =
                schemes.into_iter().zip(counts).map(|(own, counts)| own.counted(counts)).collect();
        }
        let (schemes, plain, is_parametric) =
            (&schemes, &Typed { data, plan: &plan, model }, model.is_some());
        BootstrapRun { settings, schemes, study, counts, plain, routine, is_parametric }.results()
    }
}
