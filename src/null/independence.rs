//! Pairs whose halves have nothing to do with each other.

use super::model::NullModel;
use crate::design::rearrangement::{Rearrangement, next_order};
use crate::numeric::scratch::with_buffer;
use crate::random::{shuffle::shuffle, stream::Stream};
use crate::{error::Error, seal::Seal};

/// The null hypothesis that the halves of pairs `(x, y)` are independent. It pairs them anew at
/// random.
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

fn pair_up<A: Clone, B: Clone>(observed: &[(A, B)], order: &[u32], out: &mut Vec<(A, B)>) {
    out.clear();
    out.extend(
        observed
            .iter()
            .zip(order)
            .map(|((x, _), &row)| (x.clone(), observed[row as usize].1.clone())),
    );
}

impl<A: Clone, B: Clone> NullModel<[(A, B)]> for Independence {
    fn simulate(&self, observed: &[(A, B)], rng: &mut Stream, out: &mut Vec<(A, B)>) {
        with_buffer(|order| {
            order.extend(0..observed.len() as u32);
            shuffle(rng, order);
            pair_up(observed, order, out);
        });
    }

    fn name(&self) -> String {
        "independence".into()
    }

    fn check(&self, observed: &[(A, B)]) -> Result<(), Error> {
        Error::require_rows(0, observed.len(), 2)
    }

    fn outcome_count(&self, observed: &[(A, B)]) -> Option<u64> {
        Some((1..=observed.len() as u64).try_fold(1, u64::checked_mul).unwrap_or(u64::MAX))
    }

    fn enumerate(&self, observed: &[(A, B)], visit: &mut dyn FnMut(&[(A, B)], f64)) {
        let (mut order, mut out) = (Vec::from_iter(0..observed.len() as u32), Vec::new());
        loop {
            pair_up(observed, &order, &mut out);
            visit(&out, 1.0);
            if !next_order(&mut order) {
                return;
            }
        }
    }

    fn rearrangement(&self, _: &[(A, B)], _: Seal) -> Rearrangement<'_> {
        Rearrangement::Pairing
    }
}
