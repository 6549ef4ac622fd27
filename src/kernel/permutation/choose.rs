//! Chooses the kernel that simulates a null distribution.

use super::labels::{Labels, MOST_GROUPS};
use super::rearranged::{Joining, Rearranged};
use super::strata::ShuffledStrata;
use super::{pairing::paired_anew, quantiles::PermutedQuantiles, sparse::Sparse};
use crate::design::rearrangement::{Partition, Rearrangement};
use crate::design::units::Units;
use crate::kernel::sampler::Sampler;
use crate::kernel::terms::{set::Terms, sums::Sums};
use crate::plan::recipe::Recipe;
use crate::plan::summary::{Measure, Summary};
use crate::plan::values::{Inexact, Series};
use crate::random::{pmf::Pmf, stream::Stream};
use crate::rounding::profiled::Profiled;

/// Masks take a pass for each group.
const MOST_MASKED: usize = 32;

fn takes_labels(recipe: &Recipe, Partition { units, groups, .. }: &Partition) -> bool {
    let is_sum = |measure: &Measure| {
        !matches!(measure.summary, Summary::Quantile(..) | Summary::TrimmedMean(..))
    };
    (6..=MOST_GROUPS).contains(groups)
        && units.strata.len() == 1
        && units.count() > 255.max(4 * groups)
        && !recipe.columns.is_empty()
        && recipe.measures.iter().all(is_sum)
}

/// The plan under a partition or flips, unless it is better left to the plain path. Adds the
/// kernels' own rounding to the errors of `measures`.
pub(crate) fn rearranged<'a>(
    recipe: &Recipe,
    profiled: &'a Profiled,
    design: &'a Rearrangement,
    measures: &mut Vec<Inexact>,
) -> Option<Rearranged<'a>> {
    let mut terms = || {
        let (terms, mut summed) =
            (recipe.is_summable().then(|| Terms::new(profiled))?, measures.clone());
        (terms.survives_subtraction(recipe) && terms.add_cancellation(&mut summed))
            .then(|| *measures = summed)
            .map(|()| terms)
    };
    match design {
        _ if PermutedQuantiles::new(profiled, design).is_some() => None,
        Rearrangement::Partition(partition)
            if partition.groups <= MOST_MASKED || takes_labels(recipe, partition) =>
        {
            Some(Rearranged::partition(terms()?, partition))
        }
        Rearrangement::Flips(units) => Some(Rearranged::flips(terms()?, units)),
        _ => None,
    }
}

/// The kernel that suits a test, if any does.
///
/// The thresholds follow from these gains. Each gain is a kernel's speed over the
/// next best path's. They come from timing whole calls with one kernel turned off, on one thread
/// of an AMD Zen 5.
///
/// | Kernel | Gain |
/// |---|---|
/// | Pairing over the plain path | 2.8 at 120 rows, 1.9 at 120,000 |
/// | A binomial table over the plain path | 14 |
/// | Sparse lists over masks | 3.7 for 1 unit in 100, 1.8 for 1 in 20 |
/// | Gaps over indices, in those lists | 1.6 for 1 unit in 100, 2.7 for 1 in 20 |
/// | The dealer over masks | 2.5 at 40 rows, 1.05 at 120, where it loses on AVX2; it counts a stratum's places in a byte |
/// | Masks over the plain path | 18 for 2 groups, 2.5 for 12; each group takes a pass of its own |
/// | Ties within masks | 5.9 on 5 distinct values |
pub(crate) fn choose_kernel<'a>(
    recipe: &Recipe,
    profiled: &'a Profiled,
    design: &Rearrangement,
    rearranged: Option<&'a Rearranged>,
) -> Option<Sampler<'a>> {
    if let Some(quantiles) = PermutedQuantiles::new(profiled, design) {
        return Some(quantiles.sampler(profiled));
    }
    let null = match *design {
        Rearrangement::Pairing(Units { unit_of: None, .. }) => {
            return paired_anew(recipe, profiled);
        }
        Rearrangement::Binomial { trials, rate } if recipe.is_lone_mean() => {
            let table = Pmf::narrow_binomial(trials, rate)?.alias_table();
            return Some(Sampler::new(5.0, move |rng, len, _| {
                Ok(vec![Series::new(0.0, (0..len).map(|_| table.draw(rng) as f64).collect())])
            }));
        }
        _ => rearranged?,
    };
    let units = null.units.count();
    if let Some(Joining::Shares(shares)) = null.only_joining()
        && (1..=units / 9).contains(&shares[0])
        && units < 1 << 31
    {
        let sparse = Sparse::new(&null.by_unit(&null.taken()), units, shares[0]);
        return Some(summing(null, 0.7 * shares[0] as f64, move |rng, drawn| {
            sparse.add_drawn(rng, &mut drawn[0])
        }));
    }
    if matches!(design, Rearrangement::Partition(partition) if takes_labels(recipe, partition)) {
        let labels = Labels::new(&null.by_unit(&null.taken()), units, null.strata[0].1.shares());
        return Some(summing(null, labels.cost(), move |rng, drawn| labels.add_drawn(rng, drawn)));
    }
    let largest_dealt = match (null.drawn.len(), units) {
        (1, ..=4096) => 15,
        (1, _) => 99,
        _ => 255,
    };
    let strata = ShuffledStrata::new(null, largest_dealt);
    Some(Sampler::new(strata.cost(), move |rng, len, _| {
        let (mut drawn, mut rest) = null.sums(len);
        strata.draw(null, rng, &mut drawn, &mut rest);
        Ok(null.measures(&drawn, &rest))
    }))
}

/// The sampler of a kernel that only adds to the drawn groups' sums.
fn summing<'a>(
    null: &'a Rearranged,
    cost: f64,
    add_drawn: impl Fn(&mut Stream, &mut [Sums]) + Sync + 'a,
) -> Sampler<'a> {
    Sampler::new(cost, move |rng, len, _| {
        let (mut drawn, mut rest) = null.sums(len);
        add_drawn(rng, &mut drawn);
        drawn.iter().for_each(|drawn| null.subtract(&mut rest, drawn, 0..len));
        Ok(null.measures(&drawn, &rest))
    })
}
