//! Clusters with rows in both samples: the kernels against the statistic's own code.

use reshuffle::prelude::*;

use super::design::*;
use super::laws::*;
use crate::common::*;

type Boxed = Box<dyn Estimator<TwoSample<Row>, Output = f64>>;

fn kinds() -> Vec<Boxed> {
    vec![
        Box::new(Difference(Of(Mean, X))),
        Box::new(Ratio(Of(StdDev, Y))),
        Box::new(Difference(from_means(TERMS, QUOTIENT))),
        Box::new(Lift(Of(Median, Y))),
        Box::new(Difference(Of(Quantile(0.9), X))),
        Box::new(Difference(Of(TrimmedMean(0.2), X))),
    ]
}

fn plainly(ab: &TwoSample<Row>) -> Vec<f64> {
    kinds().estimate(ab)
}

/// The rows of `a` and of `b`: all clusters shared, some, and nearly none.
const OVERLAPS: [[std::ops::Range<usize>; 2]; 5] =
    [[0..24, 0..24], [0..600, 0..600], [0..120, 60..200], [0..18, 0..300], [0..60, 58..120]];

fn each_case(check: fn(&str, &TwoSample<Row>, Design)) {
    for (design, skipped) in [(Design::Clusters, 0), (Design::ClustersInStrata, 4)] {
        for (shape, [a, b]) in SHAPES.into_iter().cycle().skip(skipped).zip(OVERLAPS) {
            let case = format!("{design:?}, {shape:?}, rows {a:?} and {b:?}");
            let (first, second) = (design.rows(shape, a.end, 1), design.rows(shape, b.end, 2));
            check(&case, &TwoSample::new(&first[a], &second[b]), design);
        }
    }
}

#[test]
fn resamples_and_the_jackknife_agree() {
    each_case(|case, ab, design| {
        let (plain, together) =
            (bootstrap!(ab, design, 2000, plainly), bootstrap!(ab, design, 2000, kinds()));
        let alone = kinds().into_iter().flat_map(|kind| bootstrap!(ab, design, 2000, vec![kind]));
        for (kind, fast) in alone.enumerate().chain(together.into_iter().enumerate()) {
            let (case, plain) = (format!("statistic {kind}, {case}"), &plain[kind]);
            assert_same_law(&case, [&fast, plain].map(|boot| (boot.values(), boot.dropped())));
            assert!((fast.acceleration() - plain.acceleration()).abs() < 1e-7, "{case}");
        }
    });
}

#[test]
fn permutations_agree() {
    each_case(|case, ab, design| {
        let (plain, together) =
            (permute!(ab, design, 2000, plainly), permute!(ab, design, 2000, kinds()));
        let alone = kinds().into_iter().flat_map(|kind| permute!(ab, design, 2000, vec![kind]));
        for (kind, fast) in alone.enumerate().chain(together.into_iter().enumerate()) {
            let sides = [&fast, &plain[kind]].map(|test| (test.null_values(), test.dropped()));
            assert_same_law(&format!("statistic {kind}, {case}"), sides);
        }
    });
}
