//! Refuses a user's function of means whose result rounding would decide.

use super::tolerance::typical_values;
use crate::error::Error;
use crate::numeric::order::quantile;
use crate::plan::recipe::{OutputPlan, Recipe};
use crate::plan::{formula::Formula, values::Inexact};

/// Refuses a user's function of means whose own arithmetic cancels so badly that rounding the means
/// moves it by a visible part of its spread. `values` are its replicates.
pub(crate) fn require_precision(
    formula: &Formula,
    observed: &[Inexact],
    values: &[f64],
) -> Result<(), Error> {
    let (formula, numbers) = formula.on_own_measures();
    let exact: Vec<_> =
        numbers.iter().map(|&number| Inexact { error: 0.0, ..observed[number] }).collect();
    let traced = formula.propagate(&exact);
    if traced.error <= 1e-6 * traced.value().abs() {
        return Ok(());
    }
    let some = typical_values(values, None);
    let spread = quantile(&some, 0.75) - quantile(&some, 0.25);
    if spread > 0.0 && traced.error > 0.01 * spread { Err(Error::PrecisionLost) } else { Ok(()) }
}

/// Refuses a function of means whose standard errors are lost in rounding. They come from its
/// slopes, which need five more digits than its value. `null_values` are those of the statistic.
pub(crate) fn require_standard_errors(
    recipe: &Recipe,
    output: &OutputPlan,
    observed: &[Inexact],
    null_values: &[f64],
) -> Result<(), Error> {
    // A comparison of buckets is a function of its plain value and its standard error.
    let is_weighed = output.standard_error.is_none() && !output.is_custom;
    let (value, error) = match output.value.arguments() {
        [value, error] if is_weighed => (value, Some(error)),
        _ => (&output.value, output.standard_error.as_ref()),
    };
    let (value, Some(rounding)) = recipe.trace(value, observed) else { return Ok(()) };
    let effect = (value - output.no_effect).abs();
    let spread = match error {
        Some(error) => recipe.trace(error, observed).0,
        None => {
            let some = typical_values(null_values, None);
            quantile(&some, 0.9) - quantile(&some, 0.1)
        }
    };
    let infinite = null_values.iter().filter(|value| value.is_infinite()).count();
    let allowed = (1e-5 * spread).max(1e-7 * effect);
    let is_lost = match effect > rounding {
        _ if spread > rounding && rounding > allowed => true,
        true => 2 * infinite > null_values.len(),
        // Rounding alone, over a standard error of 0, would be an infinite t.
        false => output.is_of_totals && effect > 0.0 && spread == 0.0 && infinite > 0,
    };
    if is_lost { Err(Error::PrecisionLost) } else { Ok(()) }
}
