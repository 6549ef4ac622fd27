//! Exact p-values against enumeration in whole numbers.

use std::cmp::Ordering;

use proptest::prelude::*;
use reshuffle::Real;
use reshuffle::prelude::*;

use super::decimals::*;
use crate::common::TAILS;

/// A fraction that rises with a statistic and has its sign. The denominator is not negative.
#[derive(Clone, Copy)]
struct Score(i128, i128);

impl Score {
    fn compare(self, other: Score) -> Ordering {
        let finite_zero = |score: Score| if score.0 == 0 { Score(0, 1) } else { score };
        match (finite_zero(self), finite_zero(other)) {
            (Score(a, 0), Score(b, 0)) => a.signum().cmp(&b.signum()),
            (Score(a, b), Score(c, d)) => (a * d).cmp(&(c * b)),
        }
    }

    fn abs(self) -> Score {
        Score(self.0.abs(), self.1)
    }
}

/// The p-value of each of [`TAILS`].
fn count_tails(observed: Score, all: &[Score]) -> [f64; 4] {
    let share = |is_hit: &dyn Fn(Score) -> bool| {
        all.iter().filter(|&&score| is_hit(score)).count() as f64 / all.len() as f64
    };
    let greater = share(&|score| score.compare(observed).is_ge());
    let less = share(&|score| score.compare(observed).is_le());
    let farther = share(&|score| score.abs().compare(observed.abs()).is_ge());
    [greater, less, (2.0 * greater.min(less)).min(1.0), farther]
}

/// The size, the sum, and the size times the squares about the mean.
fn sums(x: &[i64]) -> [i128; 3] {
    let power = |k| x.iter().map(|&x| i128::from(x).pow(k)).sum::<i128>();
    [power(0), power(1), power(0) * power(2) - power(1).pow(2)]
}

fn mean_difference(a: &[i64], b: &[i64]) -> Score {
    let ([m, a, _], [n, b, _]) = (sums(a), sums(b));
    Score(a * n - b * m, 1)
}

fn median_difference(a: &[i64], b: &[i64]) -> Score {
    let [a, b] = [a, b].map(|x| {
        let mut x = x.to_vec();
        x.sort();
        x[x.len() / 2] + x[(x.len() - 1) / 2]
    });
    Score((a - b).into(), 1)
}

fn variance_difference(a: &[i64], b: &[i64]) -> Score {
    let ([m, _, a], [n, _, b]) = (sums(a), sums(b));
    Score(a * n * (n - 1) - b * m * (m - 1), 1)
}

fn welch(a: &[i64], b: &[i64]) -> Score {
    let (Score(gap, _), [m, _, a], [n, _, b]) = (mean_difference(a, b), sums(a), sums(b));
    Score(gap * gap.abs(), a * n * n * (n - 1) + b * m * m * (m - 1))
}

fn divisions(a: &[i64], b: &[i64], score: fn(&[i64], &[i64]) -> Score) -> [f64; 4] {
    let pool = [a, b].concat();
    let side =
        |set: u32| Vec::from_iter((0..pool.len()).filter(|i| set >> i & 1 == 1).map(|i| pool[i]));
    let sets = (0..1u32 << pool.len()).filter(|set| set.count_ones() as usize == a.len());
    count_tails(score(a, b), &Vec::from_iter(sets.map(|set| score(&side(set), &side(!set)))))
}

fn flips(x: &[i64]) -> [f64; 4] {
    let sum = |signs: u32| {
        let signed = x.iter().enumerate().map(|(i, &x)| if signs >> i & 1 == 1 { -x } else { x });
        Score(signed.sum::<i64>().into(), 1)
    };
    count_tails(sum(0), &Vec::from_iter((0..1 << x.len()).map(sum)))
}

fn permuted<T: Real>(
    a: &[T],
    b: &[T],
    statistic: impl Estimator<TwoSample<T>, Output = f64> + Copy,
) -> [f64; 4] {
    let ab = TwoSample::new(a, b);
    TAILS.map(|tail| {
        HypothesisTest::new(&ab, Permutation).alternative(tail).run(statistic).unwrap().p_value()
    })
}

fn flipped(x: &[f64], statistic: impl Estimator<[f64], Output = f64> + Copy) -> [f64; 4] {
    TAILS.map(|tail| {
        HypothesisTest::new(x, SignFlip).alternative(tail).run(statistic).unwrap().p_value()
    })
}

mod exact_p_values_equal_brute_force {
    use super::*;

    proptest! {
        #![proptest_config(crate::guarantees::seeded(1500))]

        #[test]
        fn for_means_and_medians(a in steps_with_outlier(1..=6, 9), b in steps(1..=6), at in decimal(12)) {
            let (x, y) = (at.read::<f64>(&a), at.read(&b));
            prop_assert_eq!(permuted(&x, &y, Difference(Mean)), divisions(&a, &b, mean_difference));
            prop_assert_eq!(permuted(&x, &y, Difference(Median)), divisions(&a, &b, median_difference));
        }

        #[test]
        fn for_ranks(a in steps_with_outlier(3..=30, 9), b in steps(30..=30), at in decimal(9)) {
            let midranks = |x: &[i64]| {
                let rank = |own: &i64| x.iter().map(|x| f64::from(x < own) + f64::from(x <= own)).sum::<f64>();
                Vec::from_iter(x.iter().map(|own| (rank(own) + 1.0) / 2.0))
            };
            prop_assert_eq!(reshuffle::ranks(&at.read::<f64>(&a))?, midranks(&a));
            let at = Decimal { exponent: at.exponent.min(6), ..at };
            let changes: Vec<i64> = a.iter().zip(&b).map(|(x, y)| x - y).collect();
            // Nothing shows the step of differences that are all equal on paper.
            if changes.iter().all(|&change| change == changes[0]) {
                return Ok(());
            }
            let differences = at.read::<f64>(&a).into_iter().zip(at.read::<f64>(&b)).map(|(x, y)| x - y);
            prop_assert_eq!(reshuffle::ranks(&Vec::from_iter(differences))?, midranks(&changes));
        }

        #[test]
        fn in_single_precision(a in steps(1..=6), b in steps(1..=6), at in decimal(4)) {
            let (x, y) = (at.read::<f32>(&a), at.read(&b));
            prop_assert_eq!(permuted(&x, &y, Difference(Mean)), divisions(&a, &b, mean_difference));
            prop_assert_eq!(permuted(&x, &y, Difference(Median)), divisions(&a, &b, median_difference));
        }

        #[test]
        fn for_spreads(a in steps_with_outlier(2..=6, 3), b in steps(2..=6), at in decimal(6)) {
            let (x, y) = (at.read::<f64>(&a), at.read(&b));
            prop_assert_eq!(permuted(&x, &y, Studentized(Difference(Mean))), divisions(&a, &b, welch));
            prop_assert_eq!(permuted(&x, &y, Difference(Variance)), divisions(&a, &b, variance_difference));
        }

        #[test]
        fn for_closures(a in steps(1..=6), b in steps(1..=6), at in decimal(4)) {
            let mean = crate::common::mean;
            let closure = |ab: &TwoSample<f64>| mean(ab.a()) - mean(ab.b());
            let a = if a.iter().chain(&b).all(|&step| step == b[0]) { vec![b[0] + 1] } else { a };
            prop_assert_eq!(permuted(&at.read(&a), &at.read(&b), closure), divisions(&a, &b, mean_difference));
        }

        #[test]
        fn for_pairs(before in steps(10..=10), changes in steps_with_outlier(2..=10, 6), drift in 0i64..3, at in decimal(12)) {
            let changes: Vec<i64> = changes.iter().map(|change| change - drift).collect();
            let after: Vec<i64> = changes.iter().zip(&before).map(|(change, x)| x + change).collect();
            let pairs: Vec<(f64, f64)> = at.read(&after).into_iter().zip(at.read(&before)).collect();
            let swapped = TAILS.map(|tail| {
                HypothesisTest::new(&pairs, PairSwap).alternative(tail).run(Difference(Mean)).unwrap().p_value()
            });
            prop_assert_eq!(swapped, flips(&changes));
            let exact = Decimal { offset: 0, ..at }.read(&changes);
            prop_assert_eq!(flipped(&exact, Mean), flips(&changes));
        }

        /// The differences carry the rounding of the far larger values that they come from.
        #[test]
        fn for_differences_taken_in_floating_point(before in steps(10..=10), after in steps(2..=10), at in decimal(9)) {
            // Past 2^53 the differences would be whole numbers, and look exact.
            let at = Decimal { exponent: at.exponent.min(6), ..at };
            let changes: Vec<i64> = after.iter().zip(&before).map(|(x, y)| x - y).collect();
            let (x, y) = (at.read::<f64>(&after), at.read::<f64>(&before));
            let differences: Vec<f64> = x.iter().zip(y).map(|(x, y)| x - y).collect();
            prop_assert_eq!(flipped(&differences, Mean), flips(&changes));
            // Flips keep the sum of squares, so t rises with the mean.
            prop_assert_eq!(flipped(&differences, Studentized(Mean)), flips(&changes));
        }
    }
}
