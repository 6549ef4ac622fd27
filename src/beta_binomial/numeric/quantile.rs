//! Quantiles of a Beta distribution, by Halley's method on the logarithm of the smaller tail.

use super::root::{Probe, find_root};
use super::{beta::Beta, rate::Rate};
use crate::numeric::special::normal_quantile;

/// Halley's method triples the correct digits, so a step this small is the last one needed.
const LAST_STEP: f64 = 1e-5;

/// Beyond the log-odds of any quantile of the smallest shape allowed.
const FARTHEST: f64 = 1e110;

impl Beta {
    /// The rate with probability `p` below it.
    pub(crate) fn quantile(self, p: f64) -> Rate {
        if p > 0.5 {
            return self.upper_quantile(1.0 - p);
        }
        if p == 0.0 {
            return Rate::new(0.0);
        }
        let mut rate = Rate::new(0.0);
        find_root(self.guess_log_odds(p), [-FARTHEST, FARTHEST], |t| {
            rate = Rate::from_log_odds(t);
            let tail = self.below(rate);
            let value = (tail / p).ln();
            let derivative = self.log_odds_density(rate) / tail;
            let newton = -value / derivative;
            let step = newton / (1.0 + 0.5 * newton * (self.slope(rate) - derivative)).max(0.5);
            if value.abs() < LAST_STEP && newton.abs() < LAST_STEP {
                rate = rate.nudge(step);
                Probe::Root
            } else if value.abs() <= 2.0 * f64::EPSILON {
                Probe::Root
            } else {
                Probe::Miss { value, step }
            }
        });
        rate
    }

    /// The rate with probability `p` above it.
    pub(crate) fn upper_quantile(self, p: f64) -> Rate {
        self.mirror().quantile(p).mirror()
    }

    fn guess_log_odds(self, p: f64) -> f64 {
        let Beta { a, b, .. } = self;
        if a >= 1.0 && b >= 1.0 {
            // Abramowitz and Stegun 26.5.22.
            let z = normal_quantile(p);
            let (u, v) = (1.0 / (2.0 * a - 1.0), 1.0 / (2.0 * b - 1.0));
            let (h, lambda) = (2.0 / (u + v), (z * z - 3.0) / 6.0);
            let skew = (v - u) * (lambda + 5.0 / 6.0 - 2.0 / (3.0 * h));
            return self.log_odds_mode() + 2.0 * (z * (h + lambda).sqrt() / h + skew);
        }
        // A small shape puts most mass where its tail is exponential in the log-odds.
        let mode = Rate::from_log_odds(self.log_odds_mode());
        let ln_beta = a * mode.ln_x + b * mode.ln_y - self.ln_log_odds_density(mode);
        if a < 1.0 && p < b / (a + b) {
            (p.ln() + a.ln() + ln_beta) / a
        } else {
            -((-p).ln_1p() + b.ln() + ln_beta) / b
        }
    }
}
