//! Chooses the kernel that simulates a null distribution.

use super::groups::{MOST_GROUPS, ManyGroups};
use super::rearranged::{Joining, Rearranged};
use super::strata::ShuffledStrata;
use super::{pairing::paired_anew, quantiles::PermutedQuantiles, sparse::Sparse};
use crate::design::rearrangement::{Partition, Rearrangement};
use crate::design::units::Units;
use crate::kernel::sampler::Sampler;
use crate::kernel::terms::{set::Terms, sums::Sums};
use crate::plan::summary::{Measure, Summary};
use crate::plan::values::{Inexact, Series};
use crate::plan::{columns::Columns, recipe::Recipe};
use crate::random::{pmf::Pmf, stream::Stream};
use crate::rounding::profiled::Profiled;

/// Masks take a pass for each group.
const MOST_MASKED: usize = 32;

fn has_many_groups(recipe: &Recipe, Partition { units, groups, .. }: &Partition) -> bool {
    let is_sum = |measure: &Measure| {
        !matches!(measure.summary, Summary::Quantile(..) | Summary::TrimmedMean(..))
    };
    // The dealer takes up to 255 units.
    (*groups > MOST_MASKED || *groups >= 8 && units.count() > 255)
        && *groups <= MOST_GROUPS
        && units.strata.len() == 1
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
            if partition.groups <= MOST_MASKED || has_many_groups(recipe, partition) =>
        {
            Some(Rearranged::partition(terms()?, partition))
        }
        Rearrangement::Flips(units) => Some(Rearranged::flips(terms()?, units)),
        _ => None,
    }
}

/// The kernel that suits a test, if any does.
///
/// The thresholds follow from these gains, each a kernel's speed over the next best path's. They
/// come from timing whole calls with that kernel turned off, on one thread of an AMD Zen 5 with AVX2.
///
/// | Kernel | Gain |
/// |---|---|
/// | Quantiles over masks | 1.6 at 120 rows, 9.8 at 120,000 |
/// | Pairing over the plain path | 3.4 at 120 rows, 2.6 at 120,000 |
/// | A binomial table over the plain path | 18 |
/// | Sparse lists over masks | 5.3 for 1 unit in 100, 2.1 for 1 in 20 |
/// | Within those: scattering | 1.9 for 1 unit in 100, 2.5 for 1 in 20 |
/// | Within those: short lists | For 20 of 1,000, 1.1 with one term and 2.1 with two |
/// | Within those: swaps over marks | 2.7 for 100 of 1,000 |
/// | Twelve groups at once over masks | 2.5 at 840 rows, 1.4 at 120,000, where labels gain 1.4 over a shuffle |
/// | Listed arrangements over the dealer | 3.1 in strata of 4 |
/// | The dealer over masks | For 3 groups, 1.4 at 120 rows and 1.0 at 240; it counts a stratum's places in a byte |
/// | Masks over the plain path | 14 for 2 groups; each group takes a pass of its own |
/// | Ties within masks | 3.9 on 5 distinct values |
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
    if matches!(design, Rearrangement::Partition(partition) if has_many_groups(recipe, partition)) {
        let shares = null.strata[0].1.shares();
        let groups = ManyGroups::new(&null.by_unit(&null.taken()), units, shares);
        let cost = (0.3 + 0.3 * null.terms.width() as f64) * (units + 8 * shares.len()) as f64;
        return Some(summing(null, cost, move |rng, drawn| groups.add_drawn(rng, shares, drawn)));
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
