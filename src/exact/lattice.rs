//! Finds the common step of data that is known only to within rounding.

/// No grid could hold data that spans more steps than this.
const MAX_STEPS: i128 = super::fourier::MAX_GRID as i128;

/// A lattice is believed only if continuous data would fit it less often than this.
const MAX_CHANCE_FIT: f64 = 1e-3;

/// Evenly spaced points from 0, with `steps` steps to every `length`.
#[derive(Clone, Copy)]
pub(super) struct Lattice {
    length: i128,
    steps: i128,
}

impl Lattice {
    /// The coarsest lattice that holds the values, which ascend from 0 or more.
    pub(super) fn find(values: &[i64], rounding: i64) -> Option<Lattice> {
        let gap_error = 2 * i128::from(rounding);
        let span = i128::from(values.last().copied().unwrap_or(0));
        if span <= gap_error {
            return Some(Lattice { length: i128::from(i64::MAX), steps: 1 });
        }
        let gaps = values.iter().zip([0].iter().chain(values)).map(|(high, low)| high - low);
        let mut gaps: Vec<i64> = gaps.filter(|&gap| i128::from(gap) > gap_error).collect();
        // Short gaps are the least ambiguous, and each one sharpens the step for the next.
        gaps.sort_unstable();
        let mut lattice = Lattice { length: i128::from(*gaps.first()?), steps: 1 };
        let mut steps = 0;
        for &gap in &gaps {
            let (finer, subdivisions) = lattice.refined_to_hold(i128::from(gap), gap_error);
            lattice = finer;
            steps = steps * subdivisions + finer.steps;
            if steps > MAX_STEPS {
                return None;
            }
        }

        let lattice = Lattice { length: span, steps };
        let holds = |&value: &i64| {
            let miss = i128::from(value) * steps - i128::from(lattice.position(value)) * span;
            miss.abs() <= 2 * gap_error * steps
        };
        // The two ends fit any lattice; each point between them is evidence.
        let chance_of_one = 4.0 * gap_error as f64 / lattice.step();
        let chance_fit = gaps[1..].iter().fold(steps as f64, |chance, _| chance * chance_of_one);
        let believable = steps == 1 || chance_fit < MAX_CHANCE_FIT;
        (believable && values.iter().all(holds)).then_some(lattice)
    }

    /// Cuts the step into the fewest parts that also measure `gap`, and says how many. This is
    /// Euclid's algorithm, stopped once rounding can explain the remainder.
    fn refined_to_hold(self, gap: i128, gap_error: i128) -> (Lattice, i128) {
        let (mut dividend, mut remainder) = (gap * self.steps, self.length);
        let (mut steps, mut previous_steps) = (1, 0);
        let (mut parts, mut previous_parts) = (0, 1);
        loop {
            let quotient = dividend / remainder;
            (dividend, remainder) = (remainder, dividend % remainder);
            (steps, previous_steps) = (quotient * steps + previous_steps, steps);
            (parts, previous_parts) = (quotient * parts + previous_parts, parts);
            if steps > MAX_STEPS || remainder <= gap_error * (parts * self.steps + steps) {
                return (Lattice { length: gap, steps }, parts);
            }
        }
    }

    pub(super) fn step(self) -> f64 {
        self.length as f64 / self.steps as f64
    }

    /// The number of steps to the nearest point.
    pub(super) fn position(self, value: i64) -> i64 {
        (value as f64 / self.step() + 0.5) as i64
    }
}
