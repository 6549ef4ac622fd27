//! The fast and plain paths agree where the data is long, wide, or spans many orders of magnitude.
//!
//! Every run must succeed. The comparisons of laws raise a false alarm for under one seed in 10^5.

use proptest::prelude::*;
use reshuffle::prelude::*;

use crate::common::*;
use crate::kernels::laws::assert_same_law;

type Boxed = Box<dyn Estimator<TwoSample<f64>, Output = f64>>;

/// Ratios, because a difference would show only the side that holds the outlier.
fn ratios() -> Vec<Boxed> {
    vec![Box::new(Ratio(Mean)), Box::new(Ratio(StdDev)), Box::new(Ratio(Quantile(0.95)))]
}

fn plainly(ab: &TwoSample<f64>) -> Vec<f64> {
    ratios().estimate(ab)
}

/// Positive values, of which the first is up to 10^15 times the rest.
fn wide(shape: Shape, len: usize, digits: i32, seed: u64) -> Vec<f64> {
    let mut values: Vec<f64> = shape.values(len, seed).iter().map(|x| x + 1.0).collect();
    values[0] *= 10f64.powi(digits);
    values
}

fn digits() -> impl Strategy<Value = i32> {
    prop_oneof![0..=15, Just(15)]
}

/// The checks of laws take values under 0.01 for rounded zeros.
fn logs(values: &[f64]) -> Vec<f64> {
    values.iter().map(|value| value.ln()).collect()
}

fn sorted(values: &[f64]) -> Vec<f64> {
    let mut values = values.to_vec();
    values.sort_by(f64::total_cmp);
    values
}

mod fast_and_plain_paths_agree_at_scale {
    use super::*;

    proptest! {
        #![proptest_config(crate::guarantees::seeded(4))]

        #[test]
        fn on_100_000_rows(
            shape in prop::sample::select(&SHAPES[..]),
            first in prop_oneof![100..2_000usize, 2_000..98_000usize],
            digits in digits(),
            seed: u64,
        ) {
            let values = wide(shape, 100_000, digits, seed);
            let ab = TwoSample::new(&values[..first], &values[first..]);
            let boot = Bootstrap::new(&ab).resamples(300).seed(seed);
            let test = HypothesisTest::new(&ab, Permutation).monte_carlo().resamples(300).seed(seed);
            for (kind, plain) in ratios().into_iter().zip(boot.run(plainly)?) {
                let fast = boot.run(vec![kind])?.remove(0);
                assert_close(fast.estimate(), plain.estimate(), 1e-9);
                assert_same_law("bootstrap", [(&logs(fast.values()), 0), (&logs(plain.values()), 0)]);
            }
            for (kind, plain) in ratios().into_iter().zip(test.run(plainly)?) {
                let fast = test.run(vec![kind])?.remove(0);
                assert_same_law("permutation", [(&logs(fast.null_values()), 0), (&logs(plain.null_values()), 0)]);
            }
        }

        #[test]
        fn on_thousands_of_outputs(outputs in 2_000..4_000usize, seed: u64) {
            // Each output has its own scale, from 1 to 10^15.
            let row = |row: u64| {
                let values = normal(outputs, seed ^ row).into_iter().zip((0..16).cycle());
                Vec::from_iter(values.map(|(x, digits)| x * 10f64.powi(digits)))
            };
            let ab = TwoSample::new(&Vec::from_iter((0..5).map(row)), &Vec::from_iter((5..11).map(row)));
            let each = || Vec::from_iter((0..outputs).map(|k| Difference(Of(Mean, move |row: &Vec<f64>| row[k]))));
            let column = |rows: &[Vec<f64>], k: usize| rows.iter().map(|row| row[k]).sum::<f64>() / rows.len() as f64;
            let all = |ab: &TwoSample<Vec<f64>>| Vec::from_iter((0..outputs).map(|k| column(ab.a(), k) - column(ab.b(), k)));

            let test = HypothesisTest::new(&ab, Permutation);
            let (fast, plain) = (test.run(each())?, test.run(all)?);
            prop_assert_eq!([fast.len(), plain.len()], [outputs; 2]);
            for (fast, plain) in fast.iter().zip(plain) {
                prop_assert_eq!((fast.is_exact(), fast.p_value()), (true, plain.p_value()));
            }
            let boot = Bootstrap::new(&ab).resamples(600).seed(seed);
            for (k, (fast, plain)) in boot.run(each())?.iter().zip(boot.run(all)?).enumerate() {
                assert_within(fast.acceleration(), plain.acceleration(), 1e-8);
                if k % 97 == 0 {
                    assert_same_law("bootstrap", [(fast.values(), 0), (plain.values(), 0)]);
                }
            }
        }

        #[test]
        fn on_thousands_of_groups(count in 2_000..4_000usize, size in 2..6usize, digits in digits(), seed: u64) {
            let groups = Groups::new(wide(Shape::Continuous, count * size, digits, seed).chunks(size));
            let plainly = |groups: &Groups<f64>| FStatistic.estimate(groups);
            let test = HypothesisTest::new(&groups, Permutation).alternative(Alternative::Greater);
            let test = test.resamples(300).seed(seed);
            let (fast, plain) = (test.run(FStatistic)?, test.run(plainly)?);
            assert_close(fast.observed(), plain.observed(), 1e-9);
            assert_same_law("permutation", [(fast.null_values(), 0), (plain.null_values(), 0)]);
            // A group that draws only its outlier makes F huge. Capping it keeps rounding out.
            let boot = Bootstrap::new(&groups).resamples(300).seed(seed);
            let capped = |boot: Replicates| Vec::from_iter(boot.values().iter().map(|f| f.min(1e6)));
            assert_same_law("bootstrap", [(&capped(boot.run(FStatistic)?), 0), (&capped(boot.run(plainly)?), 0)]);
        }
    }

    proptest! {
        #![proptest_config(crate::guarantees::seeded(200))]

        #[test]
        fn on_every_arrangement_of_a_wide_range(first in 3..7usize, second in 3..7usize, digits in digits(), seed: u64) {
            let values = wide(Shape::Continuous, first + second, digits, seed);
            let ab = TwoSample::new(&values[..first], &values[first..]);
            let (test, boot) = (HypothesisTest::new(&ab, Permutation), Bootstrap::new(&ab).resamples(99).drop_undefined());
            for (number, (kind, plain)) in ratios().into_iter().zip(test.run(plainly)?).enumerate() {
                let fast = test.run(vec![kind])?.remove(0);
                prop_assert_eq!(fast.null_values().len(), plain.null_values().len());
                // Quantiles beside an outlier can differ by less than a closure's values must.
                if number < 2 {
                    prop_assert_eq!(fast.p_value(), plain.p_value());
                }
                for (fast, plain) in sorted(fast.null_values()).into_iter().zip(sorted(plain.null_values())) {
                    assert_close(fast, plain, 1e-6);
                }
            }
            for (kind, plain) in ratios().into_iter().zip(boot.run(plainly)?) {
                assert_within(boot.run(vec![kind])?[0].acceleration(), plain.acceleration(), 1e-5);
            }
        }
    }
}
