//! The one place where the default interval is chosen.

use super::guard::{Guard, Rule, Safeguards, Scale};
use super::refusal::{decided_by_extremes, is_distance, objections_of, unfit_statistic};
use super::unseen::{against_bias, possible, suggested};
use super::{evidence::Evidence, range::known_range, series::Persistence};
use crate::bootstrap::influence::SampleInfluence;
use crate::error::Error;
use crate::numeric::{lanes::extremes_of, moments::std_dev};

/// The jackknife of a median is erratic, so it is trusted only up to this multiple of the
/// replicates' standard deviation.
const MOST_TRUSTED: f64 = 1.5;
/// With the first of these effective units, leverage alone explains a coefficient's skewed
/// influence. From the second on, it is taken for a long tail. `tests/everyday/` studies both ends.
const SKEWED_BY_LEVERAGE: [f64; 2] = [5.0, 20.0];

/// The first objection to expanded BCa, and what the default interval does instead.
pub(crate) fn choose_default(
    evidence: &Evidence,
    is_parametric: bool,
    pole_share: f64,
    run: u64,
) -> (Option<Error>, Safeguards) {
    let Evidence { schemes, output, own, .. } = *evidence;
    let series: Vec<_> =
        (0..schemes.len()).map(|sample| Persistence::in_sample(evidence, sample)).collect();
    let objections: Vec<_> =
        (0..schemes.len()).flat_map(|s| objections_of(evidence, s, series[s].is_slow)).collect();
    if is_parametric {
        return (objections.first().cloned(), Safeguards { run, ..Safeguards::NONE });
    }

    let (range, scale) = known_range(evidence);
    let is_coefficient = evidence.coefficients().next().is_some() && output.denominator.is_none();
    let is_fatal = |objection: &&Error| match objection {
        Error::TooFewUnits { units, .. } => *units < 2 || !(evidence.is_linear() || is_coefficient),
        Error::ConstantSample { .. } => !(evidence.is_of_rates() && evidence.is_linear()),
        Error::DriftingSeries { .. } => false,
        _ => true,
    };
    let refusal = objections
        .iter()
        .find(is_fatal)
        .cloned()
        .or_else(|| {
            series.iter().position(|own| own.drifts).map(|sample| Error::DriftingSeries { sample })
        })
        .or_else(|| unfit_statistic(evidence))
        .or_else(|| (!evidence.is_built_in()).then(|| decided_by_extremes(own)).flatten());
    let has_few = objections.iter().any(|objection| matches!(objection, Error::TooFewUnits { .. }));
    let is_plain = schemes.iter().all(|scheme| scheme.units.unit_of.is_none());
    let has_blocks = schemes[0].block.is_some();
    let rule = match refusal {
        Some(refusal) => Rule::Refused(refusal),
        None if has_few => Rule::StudentT(guard(evidence, &series, scale, true)),
        // Only for independent rows is a studentized statistic the textbook pivot that was asked for.
        None if output.standard_error.is_some() && is_plain && objections.is_empty() => {
            Rule::Unguarded
        }
        None if evidence.has_quantile() && !is_comparison(evidence) && !has_blocks => {
            Rule::Unguarded
        }
        None => Rule::Guarded(guard(evidence, &series, scale, false)),
    };
    let error_factor = if is_plain || has_blocks { 1.0 } else { shortfall(evidence).sqrt() };
    (objections.first().cloned(), Safeguards { rule, range, error_factor, pole_share, run })
}

fn is_comparison(evidence: &Evidence) -> bool {
    evidence.all_measures().count() > 1
}

/// The jackknife's variance over the bootstrap's: n / (n - 1) for one stratum of n units.
fn shortfall(evidence: &Evidence) -> f64 {
    let total = |of: fn(&SampleInfluence) -> f64| evidence.influence.iter().map(of).sum::<f64>();
    let ratio = total(|sample| sample.variance) / total(|sample| sample.plug_in_variance);
    if ratio.is_finite() { ratio.clamp(1.0, 2.0) } else { evidence.own.bca.shortfall }
}

/// The share of the suggested unseen units to allow for. Skewed influence is not always the sign of
/// a long tail. `leveraged` is the effective number of units, if the value reads a regression.
fn belief_in_tail(evidence: &Evidence, leveraged: Option<f64>) -> f64 {
    if let Some(units) = leveraged {
        let [few, many] = SKEWED_BY_LEVERAGE;
        return ((units - few) / (many - few)).clamp(0.0, 1.0);
    }
    if evidence.output.resists_outliers { 0.0 } else { 1.0 }
}

fn guard(evidence: &Evidence, series: &[Persistence], scale: Scale, has_few: bool) -> Guard {
    let Evidence { own, influence, .. } = *evidence;
    let (sd, unit) = (std_dev(&own.values), influence[0].unit);
    let variance: f64 = influence.iter().map(|sample| sample.variance).sum();
    let share = |sample: &SampleInfluence| {
        if variance > 0.0 { sample.variance / variance } else { 1.0 / influence.len() as f64 }
    };
    let inflation: f64 =
        influence.iter().zip(series).map(|(own, series)| share(own) * series.variance_ratio).sum();
    // One dominant cluster leaves BCa a single degree of freedom, and BCa is very wide for that
    // already. The guard grows with the square of t, so it keeps those of 5 units.
    let degrees_of_freedom = own.bca.degrees_of_freedom.max(if has_few { 1.0 } else { 4.0 });
    // A coefficient's error is known only as well as its few units of high leverage show it.
    let leveraged = evidence.coefficients().map(|own| own.effective_units).reduce(f64::min);
    let degrees_of_freedom = degrees_of_freedom.min(leveraged.unwrap_or(f64::INFINITY).max(1.0));
    let series_error = sd * inflation.sqrt();
    if evidence.has_quantile() {
        // BCa's corrections are erratic for a comparison of quantiles, so it keeps a t interval too.
        let (standard_error, limits) = match is_comparison(evidence) {
            true => (sd, extremes_of(&own.values)),
            false => (0.0, [own.estimate; 2]),
        };
        return Guard {
            standard_error,
            degrees_of_freedom,
            unseen: [0.0; 2],
            series_error,
            limits,
            scale,
        };
    }

    let (jackknife, resampled) = (variance.sqrt() * unit, sd * shortfall(evidence).sqrt());
    let (standard_error, trust, bias) = if evidence.is_linear() {
        (jackknife, 1.0, [0.0; 2])
    } else {
        let trust = (MOST_TRUSTED * resampled / jackknife).min(1.0);
        // Resampling shows only part of the bias of a distance.
        let times = if is_distance(evidence) { 2.0 } else { 1.0 };
        let bias = against_bias(evidence, sd).map(|bias| times * bias);
        (resampled.max(trust * jackknife), trust, bias)
    };
    let (possible, suggested) =
        (possible(evidence), if has_few { [0.0; 2] } else { suggested(evidence) });
    let trust = trust * belief_in_tail(evidence, leveraged);
    let unseen = [0, 1].map(|side| possible[side].max(trust * suggested[side]).max(bias[side]));

    // Nothing is known of the range of the user's own statistic, but every replicate lies in it.
    let is_custom = evidence.output.is_custom || !evidence.is_built_in();
    let (outermost, none) = (extremes_of(&own.values), [f64::NEG_INFINITY, f64::INFINITY]);
    let limits = [0, 1].map(|side| {
        let is_short =
            unseen[side] == 0.0 && own.bca.degrees_of_freedom > 6.5 && leveraged.is_none();
        let is_natural_end =
            is_custom && possible[side] == 0.0 && [-1.0, 0.0, 1.0].contains(&outermost[side]);
        if is_short || is_natural_end { outermost[side] } else { none[side] }
    });
    Guard { standard_error, degrees_of_freedom, unseen, series_error, limits, scale }
}
