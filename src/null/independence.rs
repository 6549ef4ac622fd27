//! Pairs whose halves have nothing to do with each other.

use super::model::{NullModel, TakesStrata};
use crate::design::{keys::Keys, rearrangement::Rearrangement, units::Units};
use crate::error::Error;
use crate::numeric::scratch::with_buffer;
use crate::random::{shuffle::shuffle, stream::Stream};

/// The null hypothesis that the halves of pairs `(x, y)` are independent. It pairs them anew at
/// random, or within strata after [`stratify_by`](crate::HypothesisTest::stratify_by).
///
/// ```
/// # use reshuffle::prelude::*;
/// let hours_and_marks = [(1, 52.0), (2, 55.0), (4, 61.0), (5, 70.0), (8, 74.0), (9, 85.0)];
/// let test = HypothesisTest::new(&hours_and_marks, Independence)
///     .alternative(Alternative::Greater)
///     .run(Correlation)?;
/// assert_eq!(test.p_value(), 1.0 / 720.0);
/// # Ok::<(), reshuffle::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Independence;

impl<A: Clone, B: Clone> NullModel<[(A, B)]> for Independence {
    fn simulate(&self, observed: &[(A, B)], rng: &mut Stream, out: &mut Vec<(A, B)>) {
        with_buffer(|order| {
            order.extend(0..observed.len() as u32);
            shuffle(rng, order);
            self.arrange(observed, &Units::independent(order.len()), order, out);
        });
    }

    fn name(&self) -> String {
        "independence".into()
    }

    fn check(&self, observed: &[(A, B)]) -> Result<(), Error> {
        Error::require_rows(0, observed.len(), 2)
    }

    fn rearrangement(&self, observed: &[(A, B)], keys: &Keys) -> Result<Rearrangement, Error> {
        keys.units(0, observed.len()).map(Rearrangement::Pairing)
    }

    fn arrange(&self, observed: &[(A, B)], units: &Units, labels: &[u32], out: &mut Vec<(A, B)>) {
        let pair = |(x, _): &(A, B), other: u32| (x.clone(), observed[other as usize].1.clone());
        out.clear();
        let Some(unit_of) = &units.unit_of else {
            return out.extend(observed.iter().zip(labels).map(|(own, &other)| pair(own, other)));
        };
        with_buffer(|row_of| {
            row_of.resize(unit_of.len(), 0u32);
            (0..).zip(unit_of).for_each(|(row, &unit)| row_of[unit as usize] = row);
            let others = unit_of.iter().map(|&unit| row_of[labels[unit as usize] as usize]);
            out.extend(observed.iter().zip(others).map(|(own, other)| pair(own, other)));
        });
    }
}

impl TakesStrata for Independence {}
