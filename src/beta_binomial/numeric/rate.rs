//! A rate that keeps its precision next to both 0 and 1.

/// A rate `x` with its complement `y = 1 - x`. The smaller of the two is exact and the larger is
/// rounded. The logarithms stay finite where the smaller underflows.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Rate {
    pub(crate) x: f64,
    pub(crate) y: f64,
    pub(crate) ln_x: f64,
    pub(crate) ln_y: f64,
}

impl Rate {
    /// Clamps `x` to [0, 1].
    pub(crate) fn new(x: f64) -> Self {
        let x = x.clamp(0.0, 1.0);
        Rate { x, y: 1.0 - x, ln_x: x.ln(), ln_y: (-x).ln_1p() }
    }

    pub(crate) fn from_log_odds(t: f64) -> Self {
        let odds = (-t.abs()).exp();
        let (x, ln_y) = (odds / (1.0 + odds), -odds.ln_1p());
        let small = Rate { x, y: 1.0 - x, ln_x: ln_y - t.abs(), ln_y };
        if t > 0.0 { small.mirror() } else { small }
    }

    pub(crate) fn log_odds(self) -> f64 {
        self.ln_x - self.ln_y
    }

    /// One minus this rate.
    pub(crate) fn mirror(self) -> Self {
        Rate { x: self.y, y: self.x, ln_x: self.ln_y, ln_y: self.ln_x }
    }

    /// This rate plus `shift`, clamped to [0, 1].
    pub(crate) fn plus(self, shift: f64) -> Self {
        if shift == 0.0 {
            return self;
        }
        if self.x > self.y {
            return self.mirror().plus(-shift).mirror();
        }
        let x = self.x + shift;
        if x <= 0.5 { Rate::new(x) } else { Rate::new((1.0 - shift) - self.x).mirror() }
    }

    /// This rate times `exp(ln_factor)`, clamped to [0, 1].
    pub(crate) fn times_exp(self, ln_factor: f64) -> Self {
        let ln_x = (self.ln_x + ln_factor).min(0.0);
        let x = ln_x.exp();
        if x <= 0.5 { Rate { ln_x, ..Rate::new(x) } } else { Rate::new(-ln_x.exp_m1()).mirror() }
    }

    pub(crate) fn minus(self, other: Rate) -> f64 {
        if self.x + other.x <= 1.0 { self.x - other.x } else { other.y - self.y }
    }

    /// Moves by a small `step` in log-odds, more finely than the log-odds themselves resolve.
    pub(crate) fn nudge(self, step: f64) -> Self {
        if self.x.min(self.y) < f64::MIN_POSITIVE {
            return Rate::from_log_odds(self.log_odds() + step);
        }
        let growth = step.exp_m1();
        self.plus(self.x * self.y * growth / (1.0 + self.x * growth))
    }
}
