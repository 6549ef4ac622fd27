//! The start of a test, while it still knows its types: check the data, and make the plan.

use std::borrow::Borrow;

use super::{find::Options, result::TestResult, run::TestRun, sources::WithFlipped};
use crate::data::{counts::Counts, kinds::Data};
use crate::design::{keys::Keys, rearrangement::Rearrangement};
use crate::estimator::traits::{Planner, checked_plan};
use crate::null::model::NullModel;
use crate::plan::builder::{Plan, Request};
use crate::plan::columns::Counted;
use crate::{error::Error, seal::Seal};

pub(super) fn run_test<'e, D: Data + ?Sized + 'e>(
    data: &D,
    counts: Option<&Counts<D>>,
    null: &dyn NullModel<D>,
    keys: &Keys,
    options: &Options,
    statistic: &'e dyn Planner<D>,
) -> Result<Vec<TestResult>, Error> {
    let Some(counts) = counts else { return start_test(data, &[], null, keys, options, statistic) };
    counts.check()?;
    let plan = Plan::new(Request::default(), &|plan| statistic.write(data, plan));
    // Standard errors within strata are worked out from rows.
    let has_errors = plan.recipe.measures.iter().any(|measure| measure.summary.is_error());
    let needs_rows = plan.calls_user_code()
        || !plan.recipe.is_built_in()
        || keys.has_clusters()
        || has_errors && !keys.is_empty();
    if !needs_rows && !counts.is_small() {
        match start_test(data, &counts.samples, null, keys, options, statistic) {
            Err(Error::NotEnumerable) => {}
            finished => return finished,
        }
    }
    counts.expanded(data, &|rows| {
        start_test(rows, &[], null, &keys.repeated(&counts.samples), options, statistic)
    })
}

/// With `counts`, [`Error::NotEnumerable`] means that the test needs the rows written out.
fn start_test<'e, D: Data + ?Sized + 'e>(
    data: &D,
    counts: &[&[u64]],
    null: &dyn NullModel<D>,
    keys: &Keys,
    options: &Options,
    statistic: &'e dyn Planner<D>,
) -> Result<Vec<TestResult>, Error> {
    options.settings.check("the number of resamples", 1)?;
    let design = null.rearrangement(data, keys);
    if !counts.is_empty() && matches!(design, Ok(Rearrangement::Opaque)) {
        return Err(Error::NotEnumerable);
    }
    null.check(data)?;
    let design = &design?;
    if design.count() == Some(1) {
        return Err(Error::NothingToPermute);
    }
    let plan = &checked_plan(statistic, data, matches!(design, Rearrangement::Partition(_)))?;
    let (plain, outcomes, rows) = (
        &(data, null, plan),
        design.count().or_else(|| null.outcome_count(data)).filter(|_| counts.is_empty()),
        data.size_hint(Seal),
    );
    let run = TestRun { options, design, plain, outcomes, rows, null: &null.name() };
    match matches!(design, Rearrangement::Flips(_)).then(|| null.mirrored(data, Seal)).flatten() {
        Some(flipped) => {
            let with_flipped = WithFlipped([(plan, data), (plan, flipped.borrow())]);
            run.results(&plan.recipe, &Counted(with_flipped, &counts.repeat(2)), 2)
        }
        None => {
            run.results(&plan.recipe, &Counted((plan, data), counts), plan.recipe.samples.max(1))
        }
    }
}
