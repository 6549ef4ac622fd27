//! BCa's acceleration: the kernels' linear-time jackknife against leaving units out for real.

use reshuffle::prelude::*;

use super::design::*;
use super::plain_bootstrap::{each_kind, each_kind_alone, each_kind_plainly};
use crate::common::*;

#[track_caller]
fn assert_agree(case: &str, fast: &[Replicates], plain: &[Replicates]) {
    for (kind, (fast, plain)) in fast.iter().zip(plain).enumerate() {
        let (fast, plain) = (fast.acceleration(), plain.acceleration());
        assert!((fast - plain).abs() < 1e-7, "statistic {kind}, {case}: {fast} is not {plain}");
    }
}

#[test]
fn kernels_match_the_plain_jackknife() {
    for design in KEYED.into_iter().chain([Design::Blocks(4)]) {
        for (len, shape) in [21, 126, 520].into_iter().flat_map(|n| SHAPES.map(|s| (n, s))) {
            let (rows, case) = (design.rows(shape, len, 1), format!("{design:?}, {len} {shape:?}"));
            let plain = each_kind_plainly(&rows, design, 40);
            assert_agree(&case, &each_kind_alone(&rows, design, 40), &plain);
            assert_agree(&case, &bootstrap!(&rows, design, 40, each_kind()), &plain);
        }
    }
}

#[test]
fn two_samples_match_the_plain_jackknife() {
    let kinds = (Difference(Of(Mean, X)), Ratio(Of(StdDev, Y)), Lift(Of(Quantile(0.7), Y)));
    for (design, shape) in KEYED.into_iter().flat_map(|d| SHAPES.map(|s| (d, s))) {
        let ab = apart(&design.rows(shape, 20, 2), &design.rows(shape, 300, 3));
        let plain = bootstrap!(&ab, design, 40, |ab: &TwoSample<Row>| kinds.estimate(ab));
        assert_agree(
            &format!("{design:?}, {shape:?}"),
            &bootstrap!(&ab, design, 40, kinds),
            &plain,
        );
    }
}

#[test]
fn the_acceleration_of_a_mean_is_a_sixth_of_its_skewness() {
    for design in [Design::Rows, Design::LargeStrata] {
        for (len, shape) in [30, 1030, 70_001].into_iter().flat_map(|n| SHAPES.map(|s| (n, s))) {
            let rows = design.rows(shape, len, 4);
            let sum = |power| -> f64 {
                unit_totals(&rows)
                    .iter()
                    .map(|units| units.len() as f64 * moment(units, power))
                    .sum()
            };
            let boot = bootstrap!(&rows, design, 40, Of(Mean, X));
            assert_close(boot.acceleration(), sum(3) / sum(2).powf(1.5) / 6.0, 1e-6);
        }
    }
}
