//! How far a unit that the sample missed could move the estimate, downward and upward.

use super::evidence::{Evidence, Study};
use crate::bootstrap::influence::SampleInfluence;
use crate::design::units::Resampling;
use crate::plan::{columns::Columns, summary::Measure};

/// An unseen unit lies this many times g² / n as far out as the most extreme one seen, where g is
/// the skewness of the n influence values. With [`FARTHEST`], it was tuned in the calibration study
/// to give the most coverage that the limits on width allow.
const PER_SKEWNESS: f64 = 14.0;
const FARTHEST: f64 = 3.0;

fn farther([a, b]: [f64; 2], [c, d]: [f64; 2]) -> [f64; 2] {
    [a.max(c), b.max(d)]
}

/// The unit that a long tail suggests, on the side of that tail.
fn beyond_tail(sample: &SampleInfluence, farthest: f64) -> [f64; 2] {
    let factor = (PER_SKEWNESS * sample.skewness * sample.skewness).min(farthest);
    let [low, high] = sample.extremes.map(|extreme| factor * extreme);
    if sample.skewness > 0.0 { [0.0, high] } else { [low, 0.0] }
}

/// The unseen units that the jackknife suggests.
pub(crate) fn suggested(evidence: &Evidence) -> [f64; 2] {
    let (is_linear, is_of_rates) = (evidence.is_linear(), evidence.is_of_rates());
    let of_sample = |(sample, scheme): (&SampleInfluence, &Resampling)| {
        // A single 0/1 row can be no more extreme than the kinds that were seen.
        let is_binary = !scheme.units.is_clustered
            && (is_of_rates || sample.is_two_valued && !evidence.is_built_in());
        let mut unseen = beyond_tail(sample, if is_binary { 1.0 } else { FARTHEST });
        if evidence.output.is_paired || scheme.is_shared {
            // The few pairs that differ may all lean one way by chance.
            let [low, high] = beyond_tail(sample, 1.0);
            unseen = farther(unseen, [high, low]);
        }
        if let Some(times_smaller) = sample.flat_stratum.filter(|_| !is_of_rates) {
            // A stratum that shows no variation may hold a unit like the most extreme elsewhere.
            // Unless the statistic is a mean, a small stratum may weigh as much as the largest.
            let extreme = sample.extremes[0].max(sample.extremes[1]);
            unseen =
                farther(unseen, [if is_linear { extreme } else { extreme * times_smaller }; 2]);
        }
        if is_binary && is_linear { [0.0; 2] } else { unseen }
    };
    let unseen =
        evidence.influence.iter().zip(evidence.schemes).map(of_sample).fold([0.0; 2], farther);
    let (Some(spread), Some(denominator)) =
        (&evidence.spread_influence, &evidence.output.denominator)
    else {
        return unseen;
    };
    // An extreme row raises the mean with the spread, which hides it from the ratio's own influence.
    let mean = denominator.at(evidence.study.observed).value();
    let raised = spread.iter().map(|sample| beyond_tail(sample, FARTHEST)[1]).fold(0.0, f64::max)
        / mean
        / 2.0;
    farther(unseen, [-raised, raised])
}

/// The unseen rows that are known to be possible, because the columns hold only 0 and 1.
pub(crate) fn possible(evidence: &Evidence) -> [f64; 2] {
    let (Study { recipe, pools, observed, .. }, value) = (evidence.study, &evidence.output.value);
    if !evidence.is_of_rates() {
        return [0.0; 2];
    }
    let rows = |sample: usize| evidence.study.size(sample);
    if let Some(parts) = value.signed_measures() {
        // A row could hold the least, or the most, in every column at once.
        let mut samples = vec![[0.0; 2]; pools.len()];
        for (number, sign) in parts {
            let (sample, rate) = (recipe.measures[number].sample, observed[number].value());
            let [down, up] = if sign > 0.0 { [rate, 1.0 - rate] } else { [1.0 - rate, rate] };
            samples[sample] =
                [samples[sample][0] + down / rows(sample), samples[sample][1] + up / rows(sample)];
        }
        return samples.into_iter().fold([0.0; 2], farther);
    }

    // Any row could have lacked one of its events, and an event that was never seen could happen.
    let numbers = value.on_own_measures().1;
    let change = |&number: &usize| {
        let step = if observed[number].value() > 0.0 { -1.0 } else { 1.0 }
            / rows(recipe.measures[number].sample);
        [(number, step), (number, -step)]
    };
    let effects = value.effects(observed, &Vec::from_iter(numbers.iter().flat_map(change)));
    let mut influences = vec![None; pools.len()];
    let mut unseen = [0.0; 2];
    for (&number, &[effect, opposite]) in numbers.iter().zip(effects.as_chunks().0) {
        let Measure { sample, summary } = recipe.measures[number];
        let (is_new, size) = (observed[number].value() == 0.0, rows(sample));
        // The value is curved in a count that it divides by. Lowering that alone describes no real row.
        let is_numerator = (effect + opposite).abs() <= 1e-6 * effect.abs();
        if !(effect.is_finite() && effect != 0.0 && (is_new || is_numerator)) {
            continue;
        }
        let own: &Vec<f64> =
            influences[sample].get_or_insert_with(|| evidence.study.row_influence(value, sample));
        let events = pools[sample].pool.to_vec(summary.columns()[0], pools[sample].pool.rows());
        let changed =
            own.iter().zip(events).filter(|(_, event)| *event == 1.0).map(|(own, _)| own / size);
        unseen = changed
            .chain(is_new.then_some(0.0))
            .fold(unseen, |all, own| farther(all, [-(own + effect), own + effect]));
    }
    unseen
}

/// A statistic that resampling biases is biased in the sample too, by at least as much. Returns a
/// distance on the side where the truth then lies.
pub(crate) fn against_bias(evidence: &Evidence, sd: f64) -> [f64; 2] {
    let (bias, noise) = (evidence.own.bias(), 3.0 * sd / (evidence.own.values.len() as f64).sqrt());
    [bias, -bias].map(|bias| (bias - noise).max(0.0))
}
