//! The measures of the observed data, with their rounding errors. Those decide what counts as a tie.

use std::ops::Range;

use super::profiled::Profiled;
use crate::engine::threads::map_on_threads;
use crate::error::Error;
use crate::numeric::{moments::std_dev_of, order::trim};
use crate::plan::columns::{Columns, Pool, SharedSource, Source};
use crate::plan::summary::{Measure, Spread, Summary};
use crate::plan::{direct::Recorder, recipe::Recipe, values::Inexact};

/// Past this many rows, outcomes unlike the observed one seldom tie with it.
pub(crate) const FEW_ROWS: usize = 4096;

pub(crate) struct Observed<'a> {
    /// Samples that can trade rows share a pool. Otherwise each has its own.
    pub pools: Vec<Profiled<'a>>,
    pub measures: Vec<Inexact>,
}

impl<'a> Observed<'a> {
    /// `pools` lists the samples of each pool, from sample 0 on.
    pub fn new(
        source: &'a SharedSource<'a>,
        recipe: &Recipe,
        pools: Vec<Range<usize>>,
    ) -> Result<Self, Error> {
        let mut own = vec![Vec::new(); pools.len()];
        for (number, &measure) in recipe.measures.iter().enumerate() {
            own[pools.partition_point(|pool| pool.end <= measure.sample)].push((number, measure));
        }
        let (width, rows) = (recipe.columns.len(), (0..recipe.samples).map(|s| source.rows(s)));
        let work_ns = rows.map(|rows| rows as f64).sum::<f64>() * width as f64;
        let pools =
            map_on_threads(pools.into_iter().zip(own).collect(), work_ns, |(samples, own)| {
                Profiled::new(Pool::new(source, width, samples), recipe, own)
            });

        let mut measures = vec![Inexact::default(); recipe.measures.len()];
        let each =
            || pools.iter().flat_map(|pool| pool.measures.iter().map(move |own| (pool, *own)));
        for (pool, (number, measure)) in each() {
            if let Summary::Mean(x) | Summary::TrimmedMean(x, _) = measure.summary {
                measures[number].offset = majority(&pool.pool, x).unwrap_or(pool.profile(x).centre);
            }
        }
        let deviations = Recorder::deviations(recipe, &measures, source, work_ns)?;
        for (pool, (number, measure)) in each() {
            measures[number].deviation = deviations[number];
            measures[number].error = error(pool, measure, measures[number]);
        }
        Ok(Observed { pools, measures })
    }

    /// `measures` with each spread as large as rearranging the rows can make it. A variance there
    /// carries more rounding than an observed one that is small.
    pub fn widest(&self, measures: &[Inexact]) -> Vec<Inexact> {
        let mut widest = measures.to_vec();
        for pool in self.pools.iter().filter(|pool| pool.pool.rows().len() <= FEW_ROWS) {
            for &(number, measure) in &pool.measures {
                let Summary::Spread(x, spread) = measure.summary else { continue };
                let (rows, here) = (pool.pool.source.size(measure.sample), measures[number]);
                let [low, high] = [0.0, here.error].map(|e| spread.std_dev(here.value() + e, rows));
                let sd = pool.profile(x).max / 2.0 - pool.profile(x).min / 2.0;
                let error = spread_error(spread, sd, high - low + SUMMING * sd, rows);
                widest[number] = Inexact { offset: 0.0, deviation: spread.given(sd, rows), error };
            }
        }
        widest
    }
}

/// The relative error that adding up squares leaves in a standard deviation.
pub(crate) const SUMMING: f64 = 32.0 * f64::EPSILON;

/// The error of a spread whose standard deviation is `sd`, give or take `error`.
pub(crate) fn spread_error(spread: Spread, sd: f64, error: f64, rows: f64) -> f64 {
    if spread == Spread::Variance { error * (2.0 * sd + error) } else { spread.given(error, rows) }
}

/// Each value of a tally's column, with its count. There are none unless the rows are counted.
fn counted(pool: &Pool, x: usize) -> Vec<(f64, f64)> {
    let of_sample = |(sample, rows): &(usize, Range<usize>)| {
        let counts = pool.source.counts(*sample)?.iter().map(|&count| count as f64);
        Some(pool.to_vec(x, rows.clone()).into_iter().zip(counts))
    };
    pool.samples.iter().filter_map(of_sample).flatten().collect()
}

/// The value that over half of a tally's rows hold. Measured from it, rare rows keep their digits.
fn majority(pool: &Pool, x: usize) -> Option<f64> {
    let rows = counted(pool, x);
    let value = rows.iter().max_by(|a, b| a.1.total_cmp(&b.1))?.0;
    let lead: f64 =
        rows.iter().map(|&(own, count)| if own == value { count } else { -count }).sum();
    (lead > 0.0).then_some(value)
}

/// How far the data's rounding may have taken a measure from its value on paper.
fn error(pool: &Profiled, measure: Measure, observed: Inexact) -> f64 {
    let value = observed.value();
    let (source, rows) = (pool.pool.source as &dyn Source, pool.pool.rows_of(measure.sample));
    let n = source.size(measure.sample);
    let sd_error = |x, sd: f64| 2.0 * pool.profile(x).averaged_rounding(n) + SUMMING * sd;
    match measure.summary {
        Summary::Size | Summary::Opaque { .. } => 0.0,
        Summary::Scanned(..) => 1e-13,
        // A tally's sums are taken in turn, and each of its distinct rows rounds only once.
        Summary::Mean(x) if n > rows.len() as f64 => {
            let (own, scale) = (counted(&pool.pool, x), pool.profile(x).scale);
            let distance = |own: f64| (own * scale - observed.offset * scale).abs();
            // No arrangement gives the sample more than all the pool's distance from the offset.
            let all: f64 = own.iter().map(|&(own, count)| distance(own) * count / n).sum();
            let reach = all.min(own.iter().map(|own| distance(own.0)).fold(0.0, f64::max));
            let summing = 4.0 * f64::EPSILON * reach * (own.len() as f64).sqrt() / scale;
            pool.profile(x).rounding() + summing
        }
        Summary::Mean(x) => pool.profile(x).mean_error(n),
        Summary::Spread(x, spread) => {
            let sd = spread.std_dev(value, n);
            spread_error(spread, sd, sd_error(x, sd), n)
        }
        Summary::Correlation(x, y) | Summary::CorrelationOfMeans(x, y) => {
            let sds = [x, y].map(|x| (x, std_dev_of(&source.column(x, measure.sample))));
            sds.iter().map(|&(x, sd)| sd_error(x, sd) / sd).sum()
        }
        Summary::Quantile(x, _) => pool.profile(x).quantile_error(value),
        Summary::TrimmedMean(x, share) => {
            let mut values = pool.pool.to_vec(x, rows);
            let kept = trim(&mut values, share).iter().map(|value| value.abs());
            pool.profile(x).quantile_error(kept.fold(0.0, f64::max))
        }
    }
}
