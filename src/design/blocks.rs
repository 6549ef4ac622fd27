//! Blocks of neighbouring rows, for a series, and the choice of their length.

use super::units::{Resampling, Units};
use crate::error::Error;
use crate::numeric::lanes::dot;
use crate::numeric::moments::{mean, std_dev};

/// Circular blocks of `length` rows. The jackknife leaves out blocks that do not overlap.
pub(crate) fn circular_blocks(rows: usize, length: usize) -> Result<Resampling, Error> {
    if length == 0 || length >= rows {
        return Err(Error::InvalidBlockLength { length, rows });
    }
    let count = rows / length;
    let mut block_of = Vec::with_capacity(rows);
    for block in 0..count as u64 {
        block_of.resize(((block + 1) * rows as u64 / count as u64) as usize, block as u32);
    }
    let units =
        Units { unit_of: Some(block_of), rows, is_clustered: true, ..Units::independent(count) };
    Ok(Resampling { block: Some(length), ..Resampling::of(units) })
}

/// For any lag, n - 1 times the series' autocorrelation. `None` if the series has no finite spread.
pub(crate) fn lagged_products(mut series: Vec<f64>) -> Option<impl Fn(usize) -> f64> {
    let (centre, sd) = (mean(&series), std_dev(&series));
    (sd > 0.0 && sd.is_finite()).then_some(())?;
    series.iter_mut().for_each(|x| *x = (*x - centre) / sd);
    Some(move |lag: usize| dot(&series, &series[lag.min(series.len())..]))
}

/// The length of circular blocks that best estimates the variance of the mean, rounded up: the rule
/// of Politis and White (2004), as corrected by Patton, Politis and White (2009).
pub(crate) fn automatic_block_length(series: Vec<f64>) -> usize {
    let n = series.len() as f64;
    let Some(at_lag) = lagged_products(series) else { return 1 };

    // Dependence has died out where this many correlations in a row are insignificant.
    let quiet_lags = (n.log10() as usize).max(5);
    let significant = 2.0 * (n.log10() / n).sqrt();
    let widest = n.sqrt().ceil() as usize + quiet_lags;
    let mut covariances = vec![at_lag(0)];
    let mut first_quiet = 1;
    while covariances.len() < (first_quiet + quiet_lags).min(widest) {
        let covariance = at_lag(covariances.len());
        covariances.push(covariance);
        if covariance.abs() >= significant * covariances[0] {
            first_quiet = covariances.len();
        }
    }
    let died_out = first_quiet + quiet_lags <= widest;
    let window = if died_out { widest.min(2 * first_quiet) } else { widest };
    covariances.extend((covariances.len()..=window).map(at_lag));

    let (mut long_run, mut lag_weighted) = (covariances[0], 0.0);
    for (lag, covariance) in covariances.iter().enumerate().take(window).skip(1) {
        let flat_top = (2.0 * (1.0 - lag as f64 / window as f64)).min(1.0);
        long_run += 2.0 * flat_top * covariance;
        lag_weighted += 2.0 * flat_top * lag as f64 * covariance;
    }
    let length = (1.5 * (lag_weighted / long_run).powi(2) * n).cbrt();
    // An interval needs 5 blocks, and a model of the series makes up for what shorter ones miss.
    length.min(3.0 * n.sqrt()).ceil().min((n / 5.0).floor()).max(1.0) as usize
}
