//! A null distribution in bins, with the part that the p-value counted.

use super::{distribution::Origin, result::TestResult};
use crate::alternative::Alternative;
use crate::numeric::histogram::{Atom, Bin, bins};

impl TestResult {
    /// The null distribution in [bins](Bin), for drawing. It sorts a copy of the null values.
    ///
    /// [`Bin::counted`] marks the outcomes that the p-value counted, ties included. A two-sided
    /// test counts its smaller tail and doubles it. A simulated test counts the observed data as
    /// well, which is in no bin.
    ///
    /// ```
    /// # use reshuffle::prelude::*;
    /// let test = HypothesisTest::new(&Count::new(140, 250)?, SuccessRate(0.5)).run(Successes)?;
    /// let tail: f64 = test.histogram().iter().map(|bin| bin.counted).sum();
    /// assert!((2.0 * tail - test.p_value()).abs() < 1e-12);
    /// # Ok::<(), reshuffle::Error>(())
    /// ```
    pub fn histogram(&self) -> Vec<Bin> {
        let tail = self.counted_tail();
        let atom = |(&value, probability)| {
            let is_hit = match tail {
                Alternative::FartherFrom(centre) => self.extreme.is_as_far(centre, value),
                Alternative::Less => self.extreme.is_as_low(value),
                _ => self.extreme.is_as_high(value),
            };
            Atom { value, probability, counted: if is_hit { probability } else { 0.0 } }
        };
        let mut atoms: Vec<_> =
            self.null_values().iter().zip(self.null_probabilities()).map(atom).collect();
        if self.distribution.origin == Origin::Computed {
            self.split_boundary(&mut atoms);
        }
        // Ties with the observed value belong on the side of the tail.
        let is_lower = match tail {
            Alternative::FartherFrom(centre) => self.extreme.observed < centre,
            _ => tail == Alternative::Less,
        };
        let past_ties = (self.extreme.observed + 2.0 * self.extreme.tolerance).next_up();
        bins(
            atoms,
            self.extreme.tolerance,
            if is_lower { past_ties } else { self.extreme.observed },
        )
    }

    /// The alternative, with `TwoSided` replaced by the smaller tail.
    pub(crate) fn counted_tail(&self) -> Alternative {
        if self.extreme.alternative != Alternative::TwoSided {
            return self.extreme.alternative;
        }
        let upper =
            self.distribution.tail(self.null_values(), |value| self.extreme.is_as_high(value));
        let lower =
            self.distribution.tail(self.null_values(), |value| self.extreme.is_as_low(value));
        if upper <= lower { Alternative::Greater } else { Alternative::Less }
    }

    /// A wide computed law comes in bins already. Those where a tail starts are counted in part.
    fn split_boundary(&self, atoms: &mut [Atom]) {
        let (tail, mirror) = match self.extreme.alternative {
            Alternative::TwoSided if self.p_value() == 1.0 => return,
            Alternative::TwoSided => (self.p_value() / 2.0, None),
            Alternative::FartherFrom(centre) => {
                (self.p_value(), Some(2.0 * centre - self.extreme.observed))
            }
            _ => (self.p_value(), None),
        };
        let mut missing = tail - atoms.iter().map(|atom| atom.counted).sum::<f64>();
        for start in mirror.into_iter().chain([self.extreme.observed]) {
            let distance = |atom: &Atom| (atom.value - start).abs();
            let nearest = atoms.iter_mut().min_by(|a, b| distance(a).total_cmp(&distance(b)));
            if let Some(atom) = nearest.filter(|_| missing.abs() > 1e-9) {
                let counted = (atom.counted + missing).clamp(0.0, atom.probability);
                missing -= counted - std::mem::replace(&mut atom.counted, counted);
            }
        }
    }
}
