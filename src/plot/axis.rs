//! Ranges and ticks at any magnitude. Those of plotters lose their digits at large offsets.

use crate::numeric::histogram::LARGEST;

/// The narrowest axis whose ticks are still normal numbers.
const LEAST_WIDTH: f64 = 1e-300;

#[derive(Clone, Copy)]
pub struct Axis {
    pub low: f64,
    pub high: f64,
}

pub struct Tick {
    pub value: f64,
    pub label: String,
}

impl Axis {
    /// An axis over `range`, widened if `f64` could not tell its ticks apart.
    pub fn new(range: [f64; 2]) -> Axis {
        let [low, high] = range.map(|end| end.clamp(-8.0 * LARGEST, 8.0 * LARGEST));
        let size = low.abs().max(high.abs());
        let least = match high > low {
            true => 32.0 * f64::EPSILON * size,
            false if size == 0.0 => 2.0,
            false => size,
        };
        let padding = (least.max(LEAST_WIDTH) - (high - low)).max(0.0) / 2.0;
        Axis { low: low - padding, high: high + padding }
    }

    pub fn width(self) -> f64 {
        self.high - self.low
    }

    pub fn range(self) -> [f64; 2] {
        [self.low, self.high]
    }

    pub fn contains(self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    /// From 0 at the low end to 1 at the high end. Values beyond stop there.
    pub fn share(self, value: f64) -> f64 {
        ((value - self.low) / self.width()).clamp(0.0, 1.0)
    }

    /// Round values that divide the axis into at most `parts`, at least `least_step` apart.
    pub fn ticks(self, parts: u32, least_step: f64) -> Vec<Tick> {
        let rough = (self.width() / f64::from(parts)).max(least_step);
        let exponent = rough.log10().floor() as i32;
        let (digit, exponent) = match rough / 10f64.powi(exponent) {
            ..=1.0 => (1.0, exponent),
            ..=2.0 => (2.0, exponent),
            ..=5.0 => (5.0, exponent),
            _ => (1.0, exponent + 1),
        };
        let step = digit * 10f64.powi(exponent);
        let magnitude = self.low.abs().max(self.high.abs()).log10().floor() as i32;
        let is_plain =
            magnitude >= -4 && (magnitude < 6 || (magnitude < 15 && magnitude - exponent > 2));
        let label = |value: f64| match value {
            _ if is_plain => format!("{value:.*}", (-exponent).max(0) as usize),
            0.0 => "0".to_owned(),
            _ => {
                let own_magnitude = (value.abs() * (1.0 + 1e-15)).log10().floor() as i32;
                format!("{value:.*e}", (own_magnitude - exponent).max(0) as usize)
            }
        };
        let multiples = (self.low / step).ceil() as i64..=(self.high / step + 1e-9).floor() as i64;
        multiples
            .map(|i| i as f64 * step)
            .map(|value| Tick { value, label: label(value) })
            .collect()
    }
}
