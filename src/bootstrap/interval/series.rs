//! What a statistic's dependence in time means for its blocks and its interval.

use super::evidence::{Evidence, Study};
use crate::design::blocks::{automatic_block_length, lagged_products};
use crate::numeric::moments::{mean, std_dev};
use crate::numeric::{lanes::zip, order::quantile};
use crate::plan::{columns::Columns, formula::Formula, summary::Summary};
use crate::statistic::ranks::ranks;

/// The independent values that a series must be worth for blocks alone to do.
const LEAST_WORTH: f64 = 8.0;

impl Study<'_> {
    /// The series whose dependence decides how precise `value` is.
    fn driving_series(&self, value: &Formula, sample: usize) -> Vec<Vec<f64>> {
        if !self.recipe.is_opaque(value) {
            return vec![self.row_influence(value, sample)];
        }
        // A closure may follow the level of the series, its order, or its spread.
        let Some(series) = self.series.get(sample) else { return Vec::new() };
        let middle = quantile(series, 0.5);
        let distances = zip([series], |[x]| (x / 2.0 - middle / 2.0).abs());
        let squares = zip([&distances], |[distance]| distance * distance);
        [ranks(series), ranks(&distances)]
            .into_iter()
            .flatten()
            .chain([series.clone(), squares])
            .collect()
    }

    /// The block length that serves every output.
    pub fn block_length(&self, sample: usize) -> usize {
        let driving = self
            .recipe
            .outputs
            .iter()
            .flat_map(|output| self.driving_series(&output.value, sample));
        let longest =
            driving.chain(self.series.get(sample).cloned()).map(automatic_block_length).max();
        // An interval for a quantile needs 8 blocks.
        let has_quantile =
            self.recipe.measures.iter().any(|m| matches!(m.summary, Summary::Quantile(..)));
        let rows = self.series[sample].len();
        longest.unwrap_or(1).min(if has_quantile { (rows / 8).max(1) } else { rows })
    }
}

/// What an AR(1) model makes of one sample's series.
#[derive(Clone, Copy, Default)]
pub(crate) struct Persistence {
    /// The variance of the mean under the model, over what the blocks see of it.
    pub variance_ratio: f64,
    /// Whether the series is worth too few independent values for blocks alone.
    pub is_slow: bool,
    /// Whether it may never return to its mean.
    pub drifts: bool,
}

impl Persistence {
    fn of(series: Vec<f64>, block: usize) -> Self {
        let (n, (seen, sd)) =
            (series.len() as f64, (variance_seen_by_blocks(&series, block), std_dev(&series)));
        // Long blocks point to a slow part under noise, which shows once the noise is averaged out.
        let is_long = block >= 8 && block as f64 >= n.sqrt();
        let averaged = is_long.then(|| Vec::from_iter(series.chunks_exact(block / 4).map(mean)));
        let (Some(seen), Some(at_lag)) = (seen, lagged_products(series)) else {
            return Persistence::default();
        };
        let neighbours = at_lag(1) / (n - 1.0);
        // A smooth cycle looks as persistent as a drift, but blocks can span it.
        let is_cycle = at_lag(block) / (n - 1.0) <= -0.1;
        let is_slow = neighbours > 0.5
            && n * (1.0 - neighbours) / (1.0 + neighbours) < LEAST_WORTH
            && !is_cycle;
        let Some(inflation) = ar1_inflation(neighbours, n) else {
            return Persistence { variance_ratio: 0.0, is_slow, drifts: !is_cycle };
        };
        let of_averages = averaged.and_then(|means| {
            let (count, share) = (means.len() as f64, (std_dev(&means) / sd).powi(2));
            Some(
                ar1_inflation(lagged_products(means)?(1) / (count - 1.0), count)? * share * n
                    / count,
            )
        });
        Persistence {
            variance_ratio: inflation.max(of_averages.unwrap_or(0.0)) / seen,
            is_slow,
            drifts: false,
        }
    }

    /// The worst of each finding among the series that bear on an output in one sample.
    pub fn in_sample(evidence: &Evidence, sample: usize) -> Self {
        let Some(block) = evidence.schemes[sample].block else { return Persistence::default() };
        let of = |series| Persistence::of(series, block);
        let driving =
            evidence.study.driving_series(&evidence.output.value, sample).into_iter().map(of);
        // A median's influence hides a trend that its one column shows. Several columns' may cancel.
        let mut columns =
            evidence.measures[sample].iter().flat_map(|measure| measure.summary.columns());
        let (only, pool) = (
            columns.next().filter(|&x| columns.all(|y| x == y)),
            &evidence.study.pools[sample].pool,
        );
        let level = only
            .filter(|_| !evidence.is_linear())
            .map(|x| Persistence { variance_ratio: 0.0, ..of(pool.to_vec(x, pool.rows())) });
        driving.chain(level).fold(Persistence::default(), |worst, own| Persistence {
            variance_ratio: worst.variance_ratio.max(own.variance_ratio),
            is_slow: worst.is_slow || own.is_slow,
            drifts: worst.drifts || own.drifts,
        })
    }
}

/// The variance of the mean of n values of an AR(1) series, over what their spread would give if
/// they were independent. `None` if the series may not be stationary.
fn ar1_inflation(neighbours: f64, n: f64) -> Option<f64> {
    // A short series looks calmer than it is. This adds Kendall's bias and half a standard error.
    let error = ((1.0 - neighbours * neighbours) / n).sqrt();
    let rho = (neighbours + (1.0 + 3.0 * neighbours) / n + 0.5 * error).max(0.0);
    (rho < 1.0 - 0.01 / n).then_some(())?;
    let inflation =
        (1.0 + rho) / (1.0 - rho) - 2.0 * rho * (1.0 - rho.powf(n)) / (n * (1.0 - rho).powi(2));
    // The series' own variance falls short by that of its mean.
    Some(inflation / (1.0 - inflation / n))
}

/// The variance of the mean under circular blocks, over that under independent rows.
fn variance_seen_by_blocks(series: &[f64], block: usize) -> Option<f64> {
    let (centre, sd, n) = (mean(series), std_dev(series), series.len());
    let wrapped = series.iter().chain(&series[..block]);
    let scores = Vec::from_iter(wrapped.map(|x| (x - centre) / sd));
    let (mut window, mut squares) = (scores[..block].iter().sum::<f64>(), 0.0);
    for (leaving, joining) in scores.iter().zip(&scores[block..]) {
        squares += window * window;
        window += joining - leaving;
    }
    Some(squares / (block as f64 * (n - 1) as f64)).filter(|&seen| seen > 1e-9)
}
