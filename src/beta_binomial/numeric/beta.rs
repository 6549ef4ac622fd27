//! The density and tails of a Beta distribution.

use std::f64::consts::TAU;

use super::rate::Rate;
use crate::numeric::special::{beta_cdf, beta_sf, digamma, ln_1p_minus_x, stirling_error};

/// Within this distance of 0 or 1, a tail is a pure power of the distance.
const EDGE: f64 = 1e-300;

/// Beta(a, b).
#[derive(Debug, Clone, Copy)]
pub(crate) struct Beta {
    pub(crate) a: f64,
    pub(crate) b: f64,
    /// The logarithm of the log-odds density at its mode.
    ln_peak: f64,
}

impl Beta {
    pub(crate) fn new(a: f64, b: f64) -> Self {
        let correction = stirling_error(a + b) - (stirling_error(a) + stirling_error(b));
        Beta { a, b, ln_peak: 0.5 * (a * b / (a + b) / TAU).ln() + correction }
    }

    /// The distribution of one minus the rate.
    pub(crate) fn mirror(self) -> Self {
        Beta { a: self.b, b: self.a, ..self }
    }

    pub(crate) fn mean(self) -> f64 {
        self.a / (self.a + self.b)
    }

    pub(crate) fn variance(self) -> f64 {
        self.mean() * self.mirror().mean() / (self.a + self.b + 1.0)
    }

    /// This mean minus the other's, without cancellation.
    pub(crate) fn mean_minus(self, other: Beta) -> f64 {
        let product = other.a * self.b;
        let cross = self.a.mul_add(other.b, -product) - other.a.mul_add(self.b, -product);
        cross / (self.a + self.b) / (other.a + other.b)
    }

    pub(crate) fn log_odds_mode(self) -> f64 {
        (self.a / self.b).ln()
    }

    pub(crate) fn log_odds_mean(self) -> f64 {
        digamma(self.a) - digamma(self.b)
    }

    /// Roughly the standard deviation of the log-odds.
    pub(crate) fn log_odds_spread(self) -> f64 {
        (1.0 / self.a + 1.0 / self.b).sqrt()
    }

    /// The width of the finest feature of the log-odds density. A small shape spreads the density
    /// widely, yet it still bends within one unit.
    pub(crate) fn log_odds_detail(self) -> f64 {
        self.log_odds_spread().min(1.0)
    }

    /// The slope of the logarithm of the log-odds density: a y - b x, without cancellation.
    pub(crate) fn slope(self, rate: Rate) -> f64 {
        if rate.x > rate.y {
            return -self.mirror().slope(rate.mirror());
        }
        let total = self.a + self.b;
        let rounded_off = self.a.min(self.b) - (total - self.a.max(self.b));
        -(total.mul_add(rate.x, -self.a) + rounded_off * rate.x)
    }

    /// ln(x^a y^b / B(a, b)), in a saddle-point form whose large terms cancel on paper.
    pub(crate) fn ln_log_odds_density(self, rate: Rate) -> f64 {
        let fall = |shape: f64, excess: f64, x: f64, ln_x: f64| {
            let inverse_mean = (self.a + self.b) / shape;
            if excess.abs() < 0.5 * shape {
                shape * ln_1p_minus_x(excess / shape)
            } else if x > EDGE {
                shape * (x * inverse_mean).ln() - excess
            } else {
                shape * (ln_x + inverse_mean.ln()) - excess
            }
        };
        let slope = self.slope(rate);
        self.ln_peak
            + (fall(self.a, -slope, rate.x, rate.ln_x) + fall(self.b, slope, rate.y, rate.ln_y))
    }

    pub(crate) fn log_odds_density(self, rate: Rate) -> f64 {
        self.ln_log_odds_density(rate).exp()
    }

    /// The logarithm of the density of the rate. At 0 and 1 it is the limit from inside.
    pub(crate) fn ln_pdf(self, rate: Rate) -> f64 {
        if rate.ln_y == f64::NEG_INFINITY {
            self.mirror().ln_pdf(rate.mirror())
        } else if rate.ln_x != f64::NEG_INFINITY {
            self.ln_log_odds_density(rate) - (rate.ln_x + rate.ln_y)
        } else if self.a == 1.0 {
            self.b.ln()
        } else {
            f64::INFINITY.copysign(1.0 - self.a)
        }
    }

    /// The probability of a smaller rate.
    pub(crate) fn below(self, rate: Rate) -> f64 {
        let Beta { a, b, .. } = self;
        let tail = if rate.ln_y == f64::NEG_INFINITY {
            1.0
        } else if rate.x < EDGE {
            beta_cdf(a, b, EDGE) * (a * (rate.ln_x - EDGE.ln())).exp()
        } else if rate.y < EDGE {
            beta_sf(b, a, EDGE) - beta_cdf(b, a, EDGE) * (b * (rate.ln_y - EDGE.ln())).exp_m1()
        } else if rate.x <= rate.y {
            beta_cdf(a, b, rate.x)
        } else {
            beta_sf(b, a, rate.y)
        };
        tail.clamp(0.0, 1.0)
    }

    /// The probability of a greater rate.
    pub(crate) fn above(self, rate: Rate) -> f64 {
        self.mirror().below(rate.mirror())
    }
}
