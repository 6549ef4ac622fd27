//! Data on which the default interval is known not to hold its level.

use super::{evidence::Evidence, named::Replicated};
use crate::design::units::Units;
use crate::error::Error;
use crate::numeric::lanes::{extremes_of, sum_by};
use crate::numeric::{moments::std_dev, order::quantile};
use crate::plan::columns::{Columns, to_column};
use crate::plan::summary::{Measure, Scanned, Summary};

const LEAST_UNITS: usize = 5;
/// When k of many units alone move an estimate, the acceleration is about 1 / (6√k).
/// Above this, k is under 5.
pub(crate) const FEW_UNITS_DECIDE: f64 = 0.075;

/// The units that put 5 beyond the quantile. A median has both sides to lean on, and needs 8.
fn units_needed(quantile: f64) -> u64 {
    if quantile == 0.5 {
        return 8;
    }
    (LEAST_UNITS as f64 / quantile.min(1.0 - quantile) * (1.0 - 1e-9)).ceil() as u64
}

pub(crate) fn quantile_too_extreme(sample: usize, quantile: f64, units: usize) -> Error {
    Error::QuantileTooExtreme { sample, quantile, units, needed: units_needed(quantile) }
}

/// Every reason that one sample gives against expanded BCa.
pub(crate) fn objections_of(evidence: &Evidence, sample: usize, is_slow: bool) -> Vec<Error> {
    let (scheme, measures) = (&evidence.schemes[sample], &evidence.measures[sample]);
    let (profiled, strata) = (&evidence.study.pools[sample], scheme.units.strata.len());
    let units = if scheme.is_shared {
        scheme.units.sizes().iter().filter(|&&size| size > 0.0).count()
    } else {
        usize::try_from(scheme.size()).unwrap_or(usize::MAX)
    };
    let mut objections = Vec::new();
    if units < LEAST_UNITS {
        objections.push(Error::TooFewUnits { sample, units });
    }
    if scheme.sizes.contains(&1) {
        objections.push(Error::StratumOfOne { sample });
    }
    if strata > 1 && !scheme.is_shared && units - strata < LEAST_UNITS - 1 {
        objections.push(Error::TooManyStrata { sample, units, strata });
    }
    objections.extend(is_slow.then_some(Error::DriftingSeries { sample }));
    for measure in measures {
        if let Summary::Quantile(x, share) = measure.summary
            && (units as u64) < units_needed(share)
            && !(units >= 8
                && has_reach(&profiled.pool.to_vec(x, profiled.pool.rows()), &scheme.units, share))
        {
            objections.push(quantile_too_extreme(sample, share, units));
        }
    }
    // With no clicks, a click rate is 0 in every resample although the views vary. So a function of
    // means also counts as constant when leaving out a unit never changes it.
    let is_flat = !scheme.is_shared && evidence.influence[sample].variance == 0.0;
    let is_constant = measures.iter().all(|measure| profiled.is_constant(measure.summary))
        || (is_flat && measures.iter().all(|measure| matches!(measure.summary, Summary::Mean(_))));
    if evidence.schemes.len() > 1 && !measures.is_empty() && is_constant {
        objections.push(Error::ConstantSample { sample });
    }
    objections
}

/// Whether enough rows lie beyond a quantile, and they come from enough units.
fn has_reach(values: &[f64], units: &Units, share: f64) -> bool {
    let (cut, side) = (quantile(values, share), share - 0.5);
    let mut reaches = vec![false; units.count()];
    (0..values.len())
        .for_each(|row| reaches[units.of_row(row)] |= (values[row] - cut) * side >= 0.0);
    values.len() as u64 >= units_needed(share)
        && reaches.iter().filter(|&&reaches| reaches).count() >= LEAST_UNITS
}

/// A closure for an extreme quantile shows itself in two ways. A few units pull it to one side,
/// and its replicates pile up on that side, at the most extreme of those units.
pub(crate) fn decided_by_extremes(own: &Replicated) -> Option<Error> {
    (own.bca.acceleration.abs() > FEW_UNITS_DECIDE).then_some(())?;
    let value = extremes_of(&own.values)[usize::from(own.bca.acceleration > 0.0)];
    let [piled] = sum_by(&own.values, |other| [f64::from((other - value).abs() <= own.tolerance)]);
    let passes_estimate = (value - own.estimate) * own.bca.acceleration.signum() > own.tolerance;
    (passes_estimate && piled > 2.0 + 0.025 * own.values.len() as f64)
        .then_some(Error::DecidedByExtremes { value })
}

/// Whether the value is one distance, which sampling alone makes positive.
pub(crate) fn is_distance(evidence: &Evidence) -> bool {
    let mut summaries = evidence.all_measures().map(|measure| measure.summary);
    matches!(summaries.next(), Some(Summary::Scanned(kind, ..)) if kind.is_distance())
        && summaries.next().is_none()
}

/// Refusals that depend on the kind of a built-in statistic.
pub(crate) fn unfit_statistic(evidence: &Evidence) -> Option<Error> {
    let Evidence { study, own, .. } = *evidence;
    if let Some(lone) = evidence.coefficients().find(|own| own.rests_on_one) {
        return Some(Error::RestsOnOneUnit { sample: study.recipe.measures[lone.measure].sample });
    }
    if let Some(lone) = evidence.all_measures().find(|&measure| has_class_of_one(evidence, measure))
    {
        return Some(Error::RestsOnOneUnit { sample: lone.sample });
    }
    // Where the classes lie apart, a resample differs only by missing one of them.
    let is_auc = |m: Measure| matches!(m.summary, Summary::Scanned(Scanned::Auc, ..));
    if evidence.all_measures().map(is_auc).eq([true]) && [0.0, 1.0].contains(&own.estimate) {
        return Some(Error::NoVariation { value: own.estimate });
    }
    // A distance is regular only where its bias is small beside it, and it stands clear of 0.
    // With these multiples, about 2% of data sets whose true distance is 0 get an interval.
    let is_near = || own.estimate <= 3.0 * own.bias().max(0.0) + 2.5 * std_dev(&own.values);
    (is_distance(evidence) && is_near())
        .then_some(Error::DistanceNearZero { estimate: own.estimate })
}

/// Whether the measure is an AUC, and one unit holds all the rows of a class.
fn has_class_of_one(evidence: &Evidence, Measure { sample, summary }: Measure) -> bool {
    let Summary::Scanned(Scanned::Auc, _, y) = summary else { return false };
    let (source, units) =
        (evidence.study.pools[sample].pool.source, &evidence.schemes[sample].units);
    let classes = to_column(source, y, sample);
    [0.0, 1.0].into_iter().any(|class| {
        let mut rows = (0..classes.len()).filter(|&row| classes[row] == class);
        rows.next().is_some_and(|first| {
            source.counts(sample).is_none_or(|counts| counts[first] == 1)
                && rows.all(|row| units.of_row(row) == units.of_row(first))
        })
    })
}
