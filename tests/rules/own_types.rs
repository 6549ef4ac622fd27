//! Users' own statistics, null models and data go through both drivers.

use rand::RngExt;
use reshuffle::prelude::*;
use reshuffle::{Data, Error, Real, Rows};

use super::assert_fails;
use crate::common::*;

struct Largest;

impl Estimator<[f64]> for Largest {
    type Output = f64;

    fn estimate(&self, rows: &[f64]) -> f64 {
        rows.iter().copied().fold(f64::NEG_INFINITY, f64::max)
    }

    fn check(&self, rows: &[f64]) -> Outcome {
        if rows.len() < 3 {
            Err(Error::TooFewRows { sample: 0, rows: rows.len(), needed: 3 })
        } else {
            Ok(())
        }
    }

    fn alternative(&self) -> Alternative {
        Alternative::Greater
    }
}

#[test]
fn an_estimator_keeps_its_check_and_its_tail_inside_combinators() -> Outcome {
    let test = HypothesisTest::new(&[1.0, 2.0, 3.0], SignFlip);
    let tests = test.run((Largest, Of(Largest, |x: &f64| 2.0 * x), Mean))?;
    assert_eq!(
        tests.map(|test| (test.observed(), test.p_value())),
        [(3.0, 0.5), (6.0, 0.5), (2.0, 0.25)]
    );
    let ab = TwoSample::new(&[1.0, 2.0, 3.0], &[4.0, 5.0]);
    assert_fails!(
        Bootstrap::new(&ab).run(Difference(Largest)),
        TooFewRows { sample: 1, needed: 3, .. }
    );
    assert_fails!(HypothesisTest::new(ab.b(), SignFlip).run(Largest), TooFewRows { needed: 3, .. });
    Ok(())
}

#[derive(Clone)]
struct Roll(usize);

impl Data for Roll {}

struct Face;

impl TestStatistic<Roll> for Face {
    type Output = f64;

    fn evaluate(&self, roll: &Roll) -> f64 {
        roll.0 as f64
    }

    fn tail(&self) -> Alternative {
        Alternative::Greater
    }
}

/// Whole weights for each face, and the number of faces that it claims.
struct LoadedDie(Vec<f64>, Option<u64>);

impl NullModel<Roll> for LoadedDie {
    fn simulate(&self, _: &Roll, rng: &mut Stream, out: &mut Roll) {
        out.0 = rng.sample(rand::distr::weighted::WeightedIndex::new(&self.0).unwrap());
    }

    fn outcome_count(&self, _: &Roll) -> Option<u64> {
        self.1
    }

    fn enumerate(&self, _: &Roll, visit: &mut dyn FnMut(&Roll, f64)) {
        self.0.iter().enumerate().for_each(|(face, &weight)| visit(&Roll(face), weight));
    }
}

#[test]
fn a_null_model_is_enumerated_with_its_weights() -> Outcome {
    let test =
        |weights: &[f64], count| HypothesisTest::new(&Roll(2), LoadedDie(weights.to_vec(), count));
    let weights = [5.0, 0.0, 2.0, 1.0];
    let exact = test(&weights, Some(4)).run(Face)?;
    assert_eq!((exact.p_value(), exact.is_exact()), (0.375, true));
    assert_eq!(exact.null_probabilities(), [0.625, 0.25, 0.125]);
    assert!(exact.to_string().ends_with("null: LoadedDie"));
    assert_simulates(&test(&weights, None).run(Face)?, 0.375);

    assert_fails!(test(&weights, None).exact().run(Face), NotEnumerable);
    assert_fails!(test(&weights, Some(u64::MAX)).exact().run(Face), TooManyArrangements);
    assert_fails!(test(&[], Some(4)).run(Face), OutOfRange { .. });
    assert_fails!(test(&weights, Some(2)).run(Face), OutOfRange { .. });
    assert_fails!(test(&[1.0, f64::NAN], Some(2)).run(Face), OutOfRange { .. });
    assert_fails!(test(&[1.0, -1.0], Some(2)).run(Face), OutOfRange { .. });
    Ok(())
}

#[derive(Clone)]
struct Column(Vec<f64>);

impl Data for Column {}

impl Rows for Column {
    fn row_count(&self) -> usize {
        self.0.len()
    }

    fn select(&self, rows: impl Iterator<Item = usize>, out: &mut Column) {
        out.0.clear();
        out.0.extend(rows.map(|row| self.0[row]));
    }
}

#[derive(Clone, Copy)]
struct Metres(f64);

impl Real for Metres {
    fn real(self) -> f64 {
        self.0
    }
}

#[test]
fn own_data_is_resampled_as_a_slice_is() -> Outcome {
    let x = normal(40, 1);
    let column = Column(x.clone());
    assert_eq!(Bootstrap::new(&column).run_fn(|c| mean(&c.0))?, Bootstrap::new(&x).run_fn(mean)?);
    let blocks = Bootstrap::new(&column).blocks(3).run_fn(|c| mean(&c.0))?;
    assert_eq!(blocks, Bootstrap::new(&x).blocks(3).run_fn(mean)?);
    let metres: Vec<Metres> = x.iter().copied().map(Metres).collect();
    assert_eq!(Bootstrap::new(&metres).run(Median)?, Bootstrap::new(&x).run(Median)?);
    Ok(())
}

#[test]
fn a_parametric_model_sets_the_standard_error() -> Outcome {
    let uniform = |_: &[f64], rng: &mut Stream, out: &mut Vec<f64>| out.fill_with(|| rng.random());
    let boot = Bootstrap::new(&normal(12, 2)).parametric(uniform).run(Mean)?;
    // Five standard errors of a standard deviation.
    assert_close(boot.standard_error(), 1.0 / 12.0, 0.036);
    Ok(())
}

#[test]
fn permuted_samples_can_be_compared_printed_and_refilled() {
    let ab = TwoSample::new(&[1, 2, 3], &[4, 5, 6, 7, 8]);
    let mut out = ab.clone();
    Permutation.simulate(&ab, &mut Stream::new(0), &mut out);
    let (a, b) = (out.a().to_vec(), out.b().to_vec());
    assert_eq!((a.len(), b.len(), a.iter().chain(&b).sum::<i32>()), (3, 5, 36));
    assert_eq!(out, TwoSample::new(&a, &b));
    assert_ne!(out, TwoSample::new(&a, &b[1..]));
    assert_eq!(format!("{out:?}"), format!("TwoSample({:?})", [&a, &b]));
    out.a_mut().push(9);
    out.b_mut().pop();
    assert_eq!(out, TwoSample::new(&[&a[..], &[9]].concat(), &b[..4]));
}
