//! The values that a statistic can take.

use super::{evidence::Evidence, guard::Scale};
use crate::numeric::lanes::any;
use crate::plan::summary::{Measure, Scanned, Spread, Summary};

const ANY: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

/// The range that follows from the types of the rows and the kind of statistic, and the scale that
/// suits the guard within it.
pub(crate) fn known_range(evidence: &Evidence) -> ([f64; 2], Scale) {
    let (recipe, output, is_of_rates) =
        (evidence.study.recipe, evidence.output, evidence.is_of_rates());
    let Some(parts) = output.value.signed_measures() else {
        let is_non_negative = |m: Measure| match m.summary {
            Summary::Spread(..) => true,
            Summary::Correlation(..) | Summary::Scanned(Scanned::Spearman, ..) => false,
            Summary::Scanned(..) => true,
            summary => summary
                .columns()
                .iter()
                .all(|&x| evidence.study.pools[m.sample].profile(x).min >= 0.0),
        };
        let applies = (output.denominator.is_none()
            || evidence.all_measures().all(is_non_negative))
            && output.least > ANY[0]
            && !any(&evidence.own.values, |&value| value < output.least);
        let is_relative = output.spread.is_some() || output.denominator.is_some();
        let scale = if is_relative { Scale::Bounded } else { Scale::Linear };
        return (if applies { [output.least, f64::INFINITY] } else { ANY }, scale);
    };
    let range = parts.iter().fold([0.0; 2], |[low, high], &(number, sign)| {
        let [least, most] = match recipe.measures[number].summary {
            _ if is_of_rates => [0.0, 1.0],
            Summary::Mean(x) | Summary::Quantile(x, _) | Summary::TrimmedMean(x, _) => {
                recipe.columns[x].range
            }
            Summary::Spread(..) => [0.0, f64::INFINITY],
            Summary::Correlation(..) | Summary::Scanned(Scanned::Spearman, ..) => [-1.0, 1.0],
            Summary::Scanned(..) => [0.0, 1.0],
            _ => ANY,
        };
        if sign > 0.0 { [low + least, high + most] } else { [low - most, high - least] }
    });
    let scale = match (parts.len(), recipe.measures[parts[0].0].summary) {
        _ if is_of_rates => Scale::Bounded,
        (1, Summary::Spread(_, Spread::Variance)) => Scale::Root,
        (1, Summary::Spread(..)) => Scale::Bounded,
        (1, Summary::Correlation(..)) => Scale::Fisher,
        // Ranks vary in steps, so near 1 Fisher's z would magnify their standard error without bound.
        (1, Summary::Scanned(Scanned::Spearman, ..)) => Scale::Bounded,
        _ => Scale::Linear,
    };
    (range, scale)
}
