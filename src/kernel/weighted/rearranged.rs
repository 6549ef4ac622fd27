//! The weights of the pooled rows under a null model that rearranges them.

use std::ops::Range;

use rand::{Rng, RngExt};

use super::batches::{Weighing, reading_order};
use super::kinds::CountedNull;
use crate::design::{rearrangement::Rearrangement, units::Units};
use crate::kernel::sampler::Sampler;
use crate::numeric::weighted::weights::{LANES, RowWeights};
use crate::numeric::{lanes::vectorized, tiles::tiles};
use crate::plan::columns::{Columns, Pool};
use crate::plan::recipe::Recipe;
use crate::plan::values::{Inexact, Series};
use crate::random::stream::Stream;

/// Drawing a kind's count costs about as much as moving this many rows.
const ROWS_PER_KIND: usize = 64;

/// A bit in each lane.
const ONES: u64 = u64::from_le_bytes([1; LANES]);

enum Mover<'a> {
    Kinds(CountedNull),
    /// Each unit joins sample 0 or 1, or is flipped or not.
    Units(&'a Rearrangement, &'a Units),
}

pub(crate) struct WeightedNull<'a> {
    weighing: Weighing<'a>,
    mover: Mover<'a>,
}

impl<'a> WeightedNull<'a> {
    /// `None` unless the rows are counted or the plan sorts them, and weights can do the work.
    pub fn new(
        recipe: &Recipe,
        observed: &[Inexact],
        pool: &Pool,
        design: &'a Rearrangement,
    ) -> Option<Self> {
        let (is_tally, units) = (pool.source.counts(0).is_some(), design.units()?);
        (recipe.is_built_in() && (is_tally || !recipe.is_summable())).then_some(())?;
        let samples =
            if let Rearrangement::Partition(partition) = design { partition.groups } else { 1 };
        let columns =
            Vec::from_iter((0..recipe.columns.len()).map(|x| pool.to_vec(x, pool.rows())));
        let counts = pool.samples.iter().flat_map(|(sample, rows)| {
            pool.source.counts(*sample).map_or_else(|| vec![1; rows.len()], <[u64]>::to_vec)
        });
        let most = if is_tally { usize::MAX } else { 4.max(units.rows / ROWS_PER_KIND) };
        // Numbering the kinds is slow, and one column often shows at once that they are too many.
        let kinds = (is_tally || columns.iter().all(|column| has_few_values(column, most)))
            .then(|| CountedNull::new(recipe, design, pool, &columns, &Vec::from_iter(counts)))
            .flatten()
            .filter(|null| null.kinds <= most);
        let (columns, rows) =
            kinds.as_ref().map_or((&columns, pool.rows().len()), |own| (&own.columns, own.kinds));
        let is_by_unit = !is_tally && samples <= 2 && !matches!(design, Rearrangement::Pairing(_));
        (kinds.is_some() || is_by_unit).then_some(())?;
        let are_alike = kinds.is_none() && samples == 2 && units.unit_of.is_none();
        let ordered = reading_order(recipe, are_alike, &|x| columns[x].clone());
        let weighing = Weighing::new(
            recipe,
            observed,
            None,
            (vec![rows; samples], kinds.is_some()),
            &|x, _| ordered(columns[x].clone()),
        );
        Some(WeightedNull {
            weighing,
            mover: kinds.map_or(Mover::Units(design, units), Mover::Kinds),
        })
    }

    pub fn sampler(&self) -> Sampler<'_> {
        Sampler::new(self.weighing.cost(), |rng, len, ticker| {
            let mut bytes = Vec::new();
            let fill = &mut |batch: Range<usize>, weights: &mut [RowWeights]| match self.mover {
                Mover::Kinds(ref null) => null.draw(rng, batch.len(), weights),
                Mover::Units(design, units) => move_units(rng, design, units, &mut bytes, weights),
            };
            self.weighing.record(len, fill, &mut || ticker.tick())
        })
    }

    /// If one number settles an arrangement, and its standard deviation is at most `widest`:
    /// visits the measures of each batch of outcomes, and returns the outcomes' probabilities.
    pub fn closed_form(
        &self,
        widest: f64,
        visit: &mut dyn FnMut(&[Series], usize),
    ) -> Option<Vec<f64>> {
        let Mover::Kinds(null) = &self.mover else { return None };
        let law = null.single_law(widest)?;
        for tile in tiles(0..law.masses.len(), 2048) {
            let fill = &mut |batch: Range<usize>, weights: &mut [RowWeights]| {
                null.settle(batch.map(|outcome| law.first + (tile.start + outcome) as u64), weights)
            };
            visit(&self.weighing.record(tile.len(), fill, &mut || Ok(())).ok()?, tile.len());
        }
        Some(law.masses)
    }
}

fn has_few_values(column: &[f64], most: usize) -> bool {
    let mut seen = foldhash::HashSet::default();
    column.iter().all(|x| !seen.insert((x + 0.0).to_bits()) || seen.len() <= most)
}

/// Writes a random arrangement into every lane. `chosen` is space for a byte for each unit and lane.
fn move_units(
    rng: &mut Stream,
    design: &Rearrangement,
    units: &Units,
    chosen: &mut Vec<[u8; LANES]>,
    weights: &mut [RowWeights],
) {
    chosen.resize(units.count(), [0; LANES]);
    rng.fill_bytes(chosen.as_flattened_mut());
    if let Rearrangement::Partition(partition) = design {
        partition
            .strata()
            .for_each(|(stratum, shares)| choose_units(rng, &mut chosen[stratum], shares[0]));
    }
    let of_row = |row| u64::from_le_bytes(chosen[units.of_row(row)]) & ONES;
    let (first, second) = match weights {
        [RowWeights::Small(first), RowWeights::Small(second)] => (&mut first[..], &mut second[..]),
        [RowWeights::Small(with_twins)] => with_twins.split_at_mut(units.rows),
        _ => unreachable!("rows have small weights, in one sample or two"),
    };
    for (row, (first, second)) in first.iter_mut().zip(second).enumerate() {
        (*first, *second) = (of_row(row).to_le_bytes(), (of_row(row) ^ ONES).to_le_bytes());
    }
}

/// Turns random bytes into ones for `wanted` units in each lane, and zeros for the rest.
///
/// Each unit is first chosen by its own byte, and random units then mend the total. No step tells
/// units apart, so all subsets are equally likely.
fn choose_units(rng: &mut Stream, units: &mut [[u8; LANES]], wanted: usize) {
    let (below, mut totals) =
        ((256 * wanted as u64 / units.len() as u64).min(255) as u8, [0; LANES]);
    vectorized!(_ => for part in units.chunks_mut(255) {
        part.as_flattened_mut().iter_mut().for_each(|byte| *byte = u8::from(*byte < below));
        let sums = part.iter().map(|unit| u64::from_le_bytes(*unit)).sum::<u64>().to_le_bytes();
        totals.iter_mut().zip(sums).for_each(|(total, sum)| *total += usize::from(sum));
    });
    for (lane, mut total) in totals.into_iter().enumerate() {
        let needed = u8::from(total < wanted);
        while total != wanted {
            let byte = &mut units[rng.random_range(0..units.len() as u32) as usize][lane];
            total = total + usize::from(needed) - usize::from(std::mem::replace(byte, needed));
        }
    }
}
