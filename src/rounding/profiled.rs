//! The measures of some samples, with a profile of each column that they read.

use std::collections::HashMap;
use std::hash::BuildHasher;

use super::profile::Profile;
use crate::engine::threads::map_on_threads;
use crate::numeric::tiles::{TILE, tiles};
use crate::plan::columns::{Columns, Pool};
use crate::plan::recipe::{ColumnPlan, Recipe};
use crate::plan::summary::{Measure, Summary};

pub(crate) struct Profiled<'a> {
    pub pool: Pool<'a>,
    /// The measures and their numbers in the plan. Equal columns go by one number.
    pub measures: Vec<(usize, Measure)>,
    profiles: Vec<Profile>,
}

impl<'a> Profiled<'a> {
    pub fn new(pool: Pool<'a>, recipe: &Recipe, mut measures: Vec<(usize, Measure)>) -> Self {
        let profile = |(x, column): (usize, &ColumnPlan)| {
            Profile::new(&pool, x, pool.rows().len(), column.epsilon)
        };
        let profiles =
            map_on_threads(recipe.columns.iter().enumerate().collect(), pool.pass_ns(), profile);
        let first_equal = first_equal_columns(&pool, &profiles);
        for (_, measure) in &mut measures {
            measure.summary = measure.summary.map_columns(|x| first_equal[x]);
        }
        Profiled { pool, measures, profiles }
    }

    /// Whether each column of a summary holds a single value.
    pub fn is_constant(&self, summary: Summary) -> bool {
        summary.columns().into_iter().all(|x| self.profiles[x].min == self.profiles[x].max)
    }

    pub fn profile(&self, column: usize) -> &Profile {
        &self.profiles[column]
    }
}

/// For each column, the first that holds the same values, so that no sum is taken twice.
fn first_equal_columns(pool: &Pool, profiles: &[Profile]) -> Vec<usize> {
    let range = |x: usize| [profiles[x].min, profiles[x].max].map(f64::to_bits);
    let mut with_range: HashMap<_, usize> = HashMap::new();
    (0..profiles.len()).for_each(|x| *with_range.entry(range(x)).or_default() += 1);
    let (mut seen, hasher) = (HashMap::new(), foldhash::quality::FixedState::default());
    let first_equal = |x: usize| {
        if with_range[&range(x)] == 1 {
            return x;
        }
        let mut hash = 0;
        pool.for_each_tile(x, pool.rows(), |_, tile| {
            hash = hasher.hash_one((hash, Vec::from_iter(tile.iter().map(|x| x.to_bits()))));
        });
        let y = *seen.entry(hash).or_insert(x);
        let is_same =
            |tile: std::ops::Range<usize>| pool.to_vec(x, tile.clone()) == pool.to_vec(y, tile);
        if x == y || profiles[x] == profiles[y] && tiles(pool.rows(), TILE).all(is_same) {
            y
        } else {
            x
        }
    };
    (0..profiles.len()).map(first_equal).collect()
}
