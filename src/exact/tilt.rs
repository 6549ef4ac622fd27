//! Exponential tilting: biases independent coins so that a far tail becomes the typical outcome.

use super::event::{Draw, Tail};

/// Integer values, each kept or dropped by its own coin. A random subset is such a draw, given
/// that it keeps the right number.
pub(super) struct Coins {
    /// Ascending by value.
    pub(super) groups: Vec<Group>,
    pub(super) draw: Draw,
    pub(super) len: usize,
}

/// Equal values.
pub(super) struct Group {
    pub(super) value: i64,
    pub(super) count: usize,
}

/// Adds `slope * (value - pivot)` to the log odds of keeping each value.
#[derive(Clone, Copy, Default)]
pub(super) struct Tilt {
    pub(super) slope: f64,
    pivot: f64,
}

impl Tilt {
    fn log_odds_gain(self, group: &Group) -> f64 {
        self.slope * (group.value as f64 - self.pivot)
    }
}

impl Coins {
    pub(super) fn new(sorted: &[i64], draw: Draw) -> Coins {
        let groups = sorted.chunk_by(i64::eq).map(|run| Group { value: run[0], count: run.len() });
        Coins { groups: groups.collect(), draw, len: sorted.len() }
    }

    pub(super) fn untilted_chance(&self) -> f64 {
        match self.draw {
            Draw::Subset(chosen) => chosen as f64 / self.len as f64,
            Draw::CoinFlips => 0.5,
        }
    }

    /// Each group, with the chance of keeping any one of its values.
    pub(super) fn chances(&self, tilt: Tilt) -> impl Iterator<Item = (&Group, f64)> {
        let odds_against = 1.0 / self.untilted_chance() - 1.0;
        self.groups.iter().map(move |group| {
            (group, 1.0 / (1.0 + odds_against * (-tilt.log_odds_gain(group)).exp()))
        })
    }

    pub(super) fn mean_sum(&self, tilt: Tilt) -> f64 {
        self.chances(tilt).map(|(group, keep)| keep * group.count as f64 * group.value as f64).sum()
    }

    /// The tilt that moves the mean sum to the edge of the tail, or next to no tilt if it is in
    /// the tail already. Any tilt gives the right answer; this one loses the fewest digits.
    pub(super) fn tilt_to(&self, tail: Tail, threshold: i64) -> Tilt {
        let sign = f64::from(tail as i8);
        // Half a step short, as no finite tilt reaches the most extreme sum.
        let edge = threshold as f64 - 0.5 * sign;
        let tilt = |log_slope: f64| self.balanced(sign * log_slope.exp());
        tilt(bisect(-40.0, 4.0, 26, |log_slope| {
            sign * (self.mean_sum(tilt(log_slope)) - edge) > 0.0
        }))
    }

    /// The tilt of this slope that keeps as many values on average as a subset must have.
    fn balanced(&self, slope: f64) -> Tilt {
        let Draw::Subset(chosen) = self.draw else { return Tilt { slope, pivot: 0.0 } };
        let largest = self.groups.last().map_or(0.0, |group| group.value as f64);
        let pivot = bisect(0.0, largest, 52, |pivot| {
            let chances = self.chances(Tilt { slope, pivot });
            let kept: f64 = chances.map(|(group, keep)| keep * group.count as f64).sum();
            slope * (kept - chosen as f64) < 0.0
        });
        Tilt { slope, pivot }
    }

    /// The log of how much likelier an outcome with this sum is without the tilt than with it.
    pub(super) fn log_likelihood_ratio(&self, tilt: Tilt, sum: i64) -> f64 {
        // Measured from the outcome that keeps just the favoured values, the large terms are
        // integers and cancel exactly.
        let mut excess_sum = -sum;
        let mut excess_count = -(self.draw.required_count() as i64);
        let mut log_ratio = 0.0;
        for group in &self.groups {
            let gain = tilt.log_odds_gain(group);
            let mut chance_otherwise = self.untilted_chance();
            if gain > 0.0 {
                excess_sum += group.count as i64 * group.value;
                excess_count += group.count as i64;
                chance_otherwise = 1.0 - chance_otherwise;
            }
            log_ratio += group.count as f64 * (chance_otherwise * (-gain.abs()).exp_m1()).ln_1p();
        }
        log_ratio + tilt.slope * tilt.pivot.mul_add(-excess_count as f64, excess_sum as f64)
    }
}

/// The point between `low` and `high` where `is_past` turns true.
fn bisect(mut low: f64, mut high: f64, halvings: u32, is_past: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..halvings {
        let middle = low.midpoint(high);
        if is_past(middle) { high = middle } else { low = middle }
    }
    low.midpoint(high)
}
