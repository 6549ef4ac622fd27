//! Turns weights into measures, eight data sets at a time.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use crate::engine::threads::map_on_threads;
use crate::error::Error;
use crate::kernel::sampler::Drawn;
use crate::numeric::tiles::tiles;
use crate::numeric::weighted::order::sorted_rows;
use crate::numeric::weighted::weights::{LANES, Line, RowWeights};
use crate::plan::summary::{Scanned, Summary};
use crate::plan::values::{Inexact, Series};
use crate::plan::{recipe::Recipe, scan::Scan};

/// A user's statistic, which appends its values for some weights of the only sample.
pub(crate) type WeightedRoutine<'a> = dyn Fn(&[f64], &mut Vec<f64>) + Sync + 'a;

/// Writes the weights of each sample for some data sets, one in each lane.
pub(crate) type Fill<'a> = dyn FnMut(Range<usize>, &mut [RowWeights]) + 'a;

pub(crate) struct Weighing<'a> {
    scans: Vec<Scan>,
    routine: Option<&'a WeightedRoutine<'a>>,
    offsets: Vec<f64>,
    /// The number of rows that each sample's weights belong to.
    rows: Vec<usize>,
    is_counted: bool,
    /// The scans' working space, kept between chunks, since fresh memory is slow to touch.
    spaces: Mutex<Vec<Vec<Line>>>,
}

impl<'a> Weighing<'a> {
    /// `column(x, sample)` holds the rows that the sample's weights belong to, and `rows` their
    /// numbers. With a `routine`, that gives all the measures.
    pub fn new(
        recipe: &Recipe,
        observed: &[Inexact],
        routine: Option<&'a WeightedRoutine<'a>>,
        (rows, is_counted): (Vec<usize>, bool),
        column: &(dyn Fn(usize, usize) -> Vec<f64> + Sync),
    ) -> Self {
        let offsets: Vec<_> = observed.iter().map(|own| own.offset).collect();
        let measures = recipe.measures.iter().zip(&offsets).filter(|_| routine.is_none());
        let work_ns = (20 * rows[0] * offsets.len()) as f64;
        let scans = map_on_threads(measures.collect(), work_ns, |(&measure, &offset)| {
            Scan::new(measure, offset, column)
        });
        Weighing { scans, routine, offsets, rows, is_counted, spaces: Mutex::default() }
    }

    /// Nanoseconds a replicate, roughly, with the drawing.
    pub fn cost(&self) -> f64 {
        let drawing = if self.is_counted { 30.0 } else { 0.3 };
        self.rows.iter().sum::<usize>() as f64 * (drawing + 0.2 * self.offsets.len() as f64)
    }

    /// The measures of `len` data sets. `tick` is called after each.
    pub fn record(
        &self,
        len: usize,
        fill: &mut Fill,
        tick: &mut dyn FnMut() -> Result<(), Error>,
    ) -> Drawn {
        let blank = |&rows: &usize| match self.is_counted {
            true => RowWeights::Large(vec![[0.0; LANES]; rows]),
            false => RowWeights::Small(vec![[0; LANES]; rows]),
        };
        let mut weights = Vec::from_iter(self.rows.iter().map(blank));
        let mut values = vec![Vec::new(); self.offsets.len()];
        let spaces = || self.spaces.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut own, mut returned) = (Vec::new(), Vec::new());
        let mut space = spaces().pop().unwrap_or_default();
        for batch in tiles(0..len, LANES) {
            fill(batch.clone(), &mut weights);
            for (scan, values) in self.scans.iter().zip(&mut values) {
                values.extend_from_slice(&scan.run(&weights, &mut space)[..batch.len()]);
            }
            for lane in 0..batch.len() {
                if let Some(routine) = self.routine {
                    weights[0].read_lane(lane, &mut own);
                    routine(&own, &mut returned);
                    Error::require_length(
                        "the number of values of the statistic",
                        values.len(),
                        returned.len(),
                    )?;
                    values
                        .iter_mut()
                        .zip(returned.drain(..))
                        .for_each(|(values, value)| values.push(value));
                }
                tick()?;
            }
        }
        spaces().push(space);
        Ok(self
            .offsets
            .iter()
            .zip(values)
            .map(|(&offset, values)| Series::new(offset, values))
            .collect())
    }
}

/// The rows in the order of the first column that the plan sorts, if it sorts any. Rows that the
/// scheme treats alike may take this order, and the pass over them then reads their weights in turn.
pub(crate) fn reading_order(
    recipe: &Recipe,
    are_alike: bool,
    column: &dyn Fn(usize) -> Vec<f64>,
) -> impl Fn(Vec<f64>) -> Vec<f64> + use<> {
    let sorted = recipe.measures.iter().find_map(|measure| match measure.summary {
        Summary::Scanned(kind, x, _) if kind != Scanned::CramersV => Some(x),
        _ => None,
    });
    let order = sorted.filter(|_| are_alike).map(|x| sorted_rows(&column(x)));
    move |values| match &order {
        Some(order) => order.iter().map(|&row| values[row as usize]).collect(),
        None => values,
    }
}
