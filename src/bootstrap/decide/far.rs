//! The default interval at any tail, even one that no replicate reaches.
//!
//! BCa stops at the most extreme replicate, and so may the guard. An interval that stopped there
//! would claim a level that it does not have, so it is stretched from a tail that is well filled.

use crate::bootstrap::interval::named::End;
use crate::bootstrap::replicates::Replicates;
use crate::numeric::special::normal_quantile;

/// A tail is well filled if it holds this many replicates. They place its end to about 3%.
const WELL_FILLED: f64 = 10.0;

impl Replicates {
    /// The smallest tail at which [`interval`](Replicates::interval) answers.
    pub(super) fn least_tail(&self) -> f64 {
        1.0 / (self.own.values.len() as f64 + 1.0)
    }

    /// The default ends at `tail`, extrapolated where the replicates thin out. From the tail
    /// `trusted` up, they are the default ends as they stand.
    pub(super) fn far_ends(&self, tail: f64, trusted: f64) -> [End; 2] {
        let (ends, score) = (self.default_ends(tail), |tail| self.own.expanded_z(tail));
        let last_score = normal_quantile((WELL_FILLED * self.least_tail()).min(0.25));
        if tail >= trusted || score(tail) >= last_score {
            return ends;
        }
        let anchor = first_tail([tail, trusted], |tail| score(tail) >= last_score);
        hull(ends, self.stretch(self.default_ends(anchor), score(tail) / score(anchor)))
    }

    /// Moves each end `factor` times as far from the estimate, within the statistic's range.
    pub(super) fn stretch(&self, [low, high]: [End; 2], factor: f64) -> [End; 2] {
        // Ties or bias can put an end at the estimate, and it must move all the same.
        let least_arm = high.value / 4.0 - low.value / 4.0;
        let [least, most] = self.safeguards.range;
        [(low, -1.0), (high, 1.0)].map(|(end, sign)| {
            if !least_arm.is_finite() {
                return end;
            }
            let arm = (sign * (end.value - self.own.estimate)).max(least_arm);
            let value = (end.value + sign * (factor - 1.0) * arm).clamp(least, most);
            End { value, error: end.error * factor }
        })
    }
}

/// The farther end on each side.
pub(super) fn hull(one: [End; 2], other: [End; 2]) -> [End; 2] {
    [
        if other[0].value < one[0].value { other[0] } else { one[0] },
        if other[1].value > one[1].value { other[1] } else { one[1] },
    ]
}

/// The smallest tail in the range at which `holds`, to ten digits and rounded up, or the top of the
/// range if there is none. Once true, `holds` must stay true for larger tails.
pub(super) fn first_tail([mut low, mut high]: [f64; 2], holds: impl Fn(f64) -> bool) -> f64 {
    if holds(low) {
        return low;
    }
    while high > low * (1.0 + 1e-10) {
        let middle = low.sqrt() * high.sqrt();
        *(if holds(middle) { &mut high } else { &mut low }) = middle;
    }
    high
}
