//! How much a series remembers.

use crate::kernel::direct::{mean, std_dev};
use crate::kernel::lanes::dot;

/// For any lag, n - 1 times the series' autocorrelation. `None` if the series has no finite spread.
pub(crate) fn lagged_products(mut series: Vec<f64>) -> Option<impl Fn(usize) -> f64> {
    let (centre, sd) = (mean(&series, |&x| x), std_dev(&series, |&x| x));
    (sd > 0.0 && sd.is_finite()).then_some(())?;
    series.iter_mut().for_each(|x| *x = (*x - centre) / sd);
    Some(move |lag: usize| dot(&series, &series[lag.min(series.len())..]))
}
