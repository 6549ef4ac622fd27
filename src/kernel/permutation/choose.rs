//! Chooses the kernel that simulates a null distribution.

use super::rearranged::{Joining, Rearranged};
use super::{pairing::paired_anew, sparse::Sparse, strata::ShuffledStrata};
use crate::design::{rearrangement::Rearrangement, units::Units};
use crate::kernel::sampler::Sampler;
use crate::kernel::terms::set::Terms;
use crate::plan::recipe::Recipe;
use crate::plan::values::{Inexact, Series};
use crate::random::pmf::Pmf;
use crate::rounding::profiled::Profiled;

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
        Rearrangement::Partition(partition) if partition.groups <= 32 => {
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
        let by_gaps = shares[0] >= 400 && units / 150 <= shares[0];
        let sparse = Sparse::new(&null.by_unit(&null.taken()), units, shares[0], by_gaps);
        return Some(Sampler::new(sparse.cost(), move |rng, len, _| {
            let (mut drawn, mut rest) = null.sums(len);
            sparse.add_drawn(rng, &mut drawn[0]);
            null.subtract(&mut rest, &drawn[0], 0..len);
            Ok(null.measures(&drawn, &rest))
        }));
    }
    let strata = ShuffledStrata::new(
        null,
        if matches!(null.only_joining(), Some(Joining::Shares(_))) { 99 } else { 255 },
    );
    Some(Sampler::new(strata.cost(), move |rng, len, _| {
        let (mut drawn, mut rest) = null.sums(len);
        strata.draw(null, rng, &mut drawn, &mut rest);
        Ok(null.measures(&drawn, &rest))
    }))
}
