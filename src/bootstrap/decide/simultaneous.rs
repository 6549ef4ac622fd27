//! Intervals that hold together, at one tail that the shared resamples calibrate.
//!
//! Only ranks are used, so the outputs may have any scales and shapes.

use rand::RngExt;

use crate::bootstrap::interval::named::finish;
use crate::bootstrap::replicates::Replicates;
use crate::numeric::special::{normal_cdf, normal_quantile};
use crate::random::stream::Stream;
use crate::{error::Error, interval::Interval};

/// Intervals that *all* hold their true values with probability `level`: for many metrics, a
/// leaderboard, or a band round a curve.
///
/// The results must come from one run. Each gets its default [`interval`](Replicates::interval) at
/// one stricter level, which the shared resamples choose. The more the results move together, the
/// less strict it is, and it is never stricter than Bonferroni's. Ends that lie beyond the
/// replicates are extrapolated. [The manual](crate::manual::decisions) defines it.
///
/// Time is in proportion to results × resamples. The Monte Carlo errors leave out that of the
/// common level.
///
/// ```
/// use reshuffle::{prelude::*, simultaneous};
///
/// let times: Vec<f64> = (1..=200).map(|i| f64::from(i).sqrt()).collect();
/// let boots = Bootstrap::new(&times).run((Mean, Median, StdDev))?;
/// let together = simultaneous(&boots, 0.95)?;
/// assert!(together[0].low() < boots[0].interval(0.95)?.low());
/// # Ok::<(), reshuffle::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::NotOneRun`] if two or more results are not of one run, or resamples were dropped; and
/// the first refusal of any result's interval.
pub fn simultaneous(results: &[Replicates], level: f64) -> Result<Vec<Interval>, Error> {
    Error::require_level(level)?;
    let [first, _, ..] = results else {
        return results.iter().map(|result| result.interval(level)).collect();
    };
    let is_paired = |result: &Replicates| {
        result.safeguards.run == first.safeguards.run
            && result.own.values.len() == first.own.values.len()
            && result.own.dropped == 0
    };
    if first.safeguards.run == 0 || !results.iter().all(is_paired) {
        return Err(Error::NotOneRun);
    }
    results.iter().try_for_each(|result| result.check(level))?;

    let alone = (1.0 - level) / 2.0;
    let tail = common_tail(results, level).clamp(alone / results.len() as f64, alone);
    let interval = |result: &Replicates| {
        result.check_default(tail)?;
        finish(result.far_ends(tail, alone), level)
    };
    results.iter().map(interval).collect()
}

/// The tail that leaves `level` of the resamples inside every result's two tails.
fn common_tail(results: &[Replicates], level: f64) -> f64 {
    let resamples = results[0].own.values.len();
    // One result alone puts enough resamples outside at this depth.
    let deepest = (((1.0 - level) / 2.0 * resamples as f64) as usize + 1).min(resamples);
    let mut at_depth = vec![0; deepest + 1];
    depths(results, deepest).into_iter().for_each(|depth| at_depth[depth] += 1);

    // Minus the logarithm of the share inside grows almost in proportion to the tail.
    let (allowed, step) = (-level.ln(), results[0].least_tail());
    let (mut inside, mut before) = (resamples, 0.0);
    for (depth, count) in at_depth[..deepest].iter().enumerate() {
        inside -= count;
        let after = (resamples as f64 / inside as f64).ln();
        if after > allowed && depth == 0 {
            // Even the extremes are too many. By Rice's formula, a smooth curve passes the normal
            // score z at a rate in proportion to exp(-z² / 2). Rougher ones fall off faster.
            let squared = normal_quantile(step).powi(2) + 2.0 * (after / allowed).ln();
            return normal_cdf(-squared.sqrt());
        } else if after > allowed {
            return step * (depth as f64 + (allowed - before) / (after - before));
        }
        before = after;
    }
    step * deepest as f64
}

/// Each resample's least rank from either end of any result, from 0 and at most `deepest`.
fn depths(results: &[Replicates], deepest: usize) -> Vec<usize> {
    let mut depths = vec![deepest; results[0].own.values.len()];
    let mut entries = Vec::new();
    for values in results.iter().map(Replicates::values) {
        // Ties are broken by lot, since their order would make lumpy results seem to move together.
        // The values seed the lot, so the order of the results does not matter.
        let mix = |seed: u64, value: &f64| seed.wrapping_mul(0x9E37_79B9) ^ value.to_bits() >> 11;
        let mut rng = Stream::new(values.iter().fold(0, mix));
        entries.clear();
        entries.extend(values.iter().zip(0u32..).map(|(&v, at)| (v, rng.random::<u32>(), at)));
        for is_upper in [false, true] {
            let order = |a: &(f64, u32, u32), b: &(f64, u32, u32)| {
                let order = a.0.total_cmp(&b.0).then_with(|| (a.1, a.2).cmp(&(b.1, b.2)));
                if is_upper { order.reverse() } else { order }
            };
            entries.select_nth_unstable_by(deepest - 1, order);
            entries[..deepest].sort_unstable_by(order);
            for (rank, &(_, _, at)) in entries[..deepest].iter().enumerate() {
                depths[at as usize] = depths[at as usize].min(rank);
            }
        }
    }
    depths
}
