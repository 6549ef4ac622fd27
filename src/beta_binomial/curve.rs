//! The density as points to draw.

use super::posterior::BetaBinomial;

const STEPS: u32 = 400;

/// The probability left out of the picture on each side.
const UNSEEN: f64 = 1e-4;

/// One point of [`BetaBinomial::density_curve`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DensityPoint {
    /// The horizontal coordinate.
    pub rate: f64,
    /// The density at that rate, always finite.
    pub density: f64,
}

impl BetaBinomial {
    /// About 400 evenly spaced points of the density, in rising order of rate, for drawing.
    ///
    /// They span all but 0.01% of the probability on each side, so the picture follows the mass
    /// at any number of trials. A range that nearly reaches 0 or 1 is extended to it. Where the
    /// density is infinite at an end, the curve stops one step short.
    ///
    /// ```
    /// # use reshuffle::prelude::*;
    /// let posterior = BetaBinomial::jeffreys().update(Count::new(0, 1_000_000_000)?);
    /// let curve = posterior.density_curve();
    /// assert!(curve.iter().all(|point| point.rate < 1e-8 && point.density.is_finite()));
    /// # Ok::<(), reshuffle::Error>(())
    /// ```
    pub fn density_curve(&self) -> Vec<DensityPoint> {
        let beta = self.distribution();
        let (low, high) = (beta.quantile(UNSEEN).x, beta.upper_quantile(UNSEEN).x);
        // A tiny shape crowds the mass into a point. Show a trial's worth, in distinct floats.
        let least_width = (beta.a + beta.b).recip().max(f64::from(STEPS) * f64::EPSILON * high);
        let padding = (least_width - (high - low)).max(0.0);
        let margin = 0.05 * (high - low);
        let low = if low - padding < margin { 0.0 } else { low - padding };
        let high = if high + padding > 1.0 - margin { 1.0 } else { high + padding };
        (0..=STEPS)
            .map(|step| low + (high - low) * (f64::from(step) / f64::from(STEPS)))
            .map(|rate| DensityPoint { rate, density: self.pdf(rate) })
            .filter(|point| point.density.is_finite())
            .collect()
    }
}
