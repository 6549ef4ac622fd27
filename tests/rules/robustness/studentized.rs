//! Each studentized comparison is its textbook formula.

use reshuffle::prelude::*;

use crate::common::*;

const A: [f64; 6] = [12.1, 14.3, 11.8, 15.9, 13.2, 17.4];
const B: [f64; 6] = [10.2, 11.9, 12.4, 10.8, 9.7, 12.0];

fn squared_error(x: &[f64]) -> f64 {
    moment(x, 2) / (x.len() - 1) as f64
}

#[test]
fn a_lift_and_a_ratio_use_the_delta_method_and_are_measured_from_no_effect() -> Outcome {
    let (ab, ratio) = (TwoSample::new(&A, &B), mean(&A) / mean(&B));
    let error = (squared_error(&A) + ratio * ratio * squared_error(&B)).sqrt() / mean(&B);
    let both = (Studentized(Lift(Mean)), Studentized(Ratio(Mean)));
    let [lift, quotient] = HypothesisTest::new(&ab, Permutation).run(both)?;
    assert_close(lift.observed(), (ratio - 1.0) / error, 1e-6);
    assert_close(quotient.observed(), (ratio - 1.0) / error, 1e-6);
    assert_eq!(lift.p_value(), quotient.p_value());

    let [lift, quotient] = Bootstrap::new(&ab).run(both)?;
    assert_close(quotient.estimate(), ratio, 1e-12);
    let (lift, quotient) = (ends(lift.interval(0.9)?), ends(quotient.interval(0.9)?));
    (0..2).for_each(|side| assert_close(lift[side] + 1.0, quotient[side], 1e-6));
    Ok(())
}

#[test]
fn pairs_get_the_paired_standard_error() -> Outcome {
    let pairs: Vec<(f64, f64)> = A.into_iter().zip(B).collect();
    let residuals = |slope: f64| Vec::from_iter(pairs.iter().map(|(a, b)| a - slope * b));
    let (gaps, ratio) = (residuals(1.0), mean(&A) / mean(&B));
    let both = (Studentized(Difference(Mean)), Studentized(Lift(Mean)));
    let [gap, lift] = HypothesisTest::new(&pairs, PairSwap).run(both)?;
    assert_close(gap.observed(), mean(&gaps) / squared_error(&gaps).sqrt(), 1e-6);
    // Only turning the one negative gap gives a larger sum.
    assert_eq!(gap.p_value(), 4.0 / 64.0);
    assert_close(lift.observed(), mean(&gaps) / squared_error(&residuals(ratio)).sqrt(), 1e-6);
    assert!(Bootstrap::new(&pairs).run(both)?[0].interval(0.8)?.contains(mean(&gaps)));
    Ok(())
}

#[test]
fn welchs_f_of_two_groups_is_the_square_of_his_t() -> Outcome {
    let groups = Groups::new([&A[..], &B[..4]]);
    let test = HypothesisTest::new(&groups, Permutation).run(Studentized(FStatistic))?;
    let variance = squared_error(&A) + squared_error(&B[..4]);
    assert_close(test.observed(), (mean(&A) - mean(&B[..4])).powi(2) / variance, 1e-9);
    Ok(())
}
