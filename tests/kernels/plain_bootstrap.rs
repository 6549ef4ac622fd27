//! Each kind of statistic under each scheme, against its own code on real resamples.

use reshuffle::prelude::*;
use reshuffle::{StandardError, WithStandardError};

use super::design::*;
use super::laws::*;
use crate::common::*;

/// One statistic of each kind on one sample.
pub fn each_kind() -> impl Estimator<[Row], Output = [f64; 8]> + Copy {
    (
        Of(Mean, X),
        Of(StdDev, X),
        Of(Median, X),
        Of(Quantile(0.9), X),
        Of(TrimmedMean(0.2), X),
        Of(Correlation, XY),
        from_means(TERMS, QUOTIENT),
        Of(CoefficientOfVariation, Y),
    )
}

/// The statistics of [`each_kind`], each in a run of its own, where it may get a faster kernel.
pub fn each_kind_alone(rows: &[Row], design: Design, resamples: usize) -> [Replicates; 8] {
    [
        bootstrap!(rows, design, resamples, Of(Mean, X)),
        bootstrap!(rows, design, resamples, Of(StdDev, X)),
        bootstrap!(rows, design, resamples, Of(Median, X)),
        bootstrap!(rows, design, resamples, Of(Quantile(0.9), X)),
        bootstrap!(rows, design, resamples, Of(TrimmedMean(0.2), X)),
        bootstrap!(rows, design, resamples, Of(Correlation, XY)),
        bootstrap!(rows, design, resamples, from_means(TERMS, QUOTIENT)),
        bootstrap!(rows, design, resamples, Of(CoefficientOfVariation, Y)),
    ]
}

pub fn each_kind_plainly(rows: &[Row], design: Design, resamples: usize) -> [Replicates; 8] {
    bootstrap!(rows, design, resamples, |rows: &[Row]| each_kind().estimate(rows))
}

#[track_caller]
fn assert_agree(case: &str, fast: &[Replicates], plain: &[Replicates]) {
    for (kind, (fast, plain)) in fast.iter().zip(plain).enumerate() {
        let case = format!("statistic {kind}, {case}");
        assert!(are_tied(fast.estimate(), plain.estimate()), "{case}: {fast:?}, {plain:?}");
        assert_same_law(&case, [fast, plain].map(|boot| (boot.values(), boot.dropped())));
    }
}

fn one_sample_agrees(design: Design) {
    for (len, shape) in [12, 126, 410, 1500].into_iter().flat_map(|n| SHAPES.map(|s| (n, s))) {
        let (rows, resamples) = (design.rows(shape, len, 1), resamples_for(len + 50, 300_000));
        let case = format!("{design:?}, {len} {shape:?} rows");
        let plain = each_kind_plainly(&rows, design, resamples);
        assert_agree(&case, &each_kind_alone(&rows, design, resamples), &plain);
        assert_agree(&case, &bootstrap!(&rows, design, resamples, each_kind()), &plain);
    }
}

#[test]
fn independent_rows() {
    one_sample_agrees(Design::Rows);
}

#[test]
fn strata() {
    one_sample_agrees(Design::LargeStrata);
    one_sample_agrees(Design::TinyStrata);
}

#[test]
fn clusters() {
    one_sample_agrees(Design::Clusters);
    one_sample_agrees(Design::ClustersInStrata);
}

#[test]
fn blocks() {
    one_sample_agrees(Design::Blocks(5));
}

#[test]
fn two_samples_of_unequal_length() {
    let kinds = (
        Difference(Of(Mean, X)),
        Ratio(Of(Variance, Y)),
        Lift(Of(Median, Y)),
        Difference(from_means(TERMS, QUOTIENT)),
    );
    for design in KEYED.into_iter().chain([Design::Blocks(3)]) {
        for shape in SHAPES {
            let ab = apart(&design.rows(shape, 14, 2), &design.rows(shape, 300, 3));
            let plain = bootstrap!(&ab, design, 2000, |ab: &TwoSample<Row>| kinds.estimate(ab));
            let case = format!("{design:?}, {shape:?}");
            assert_agree(&case, &bootstrap!(&ab, design, 2000, kinds), &plain);
        }
    }
}

#[test]
fn pairs_and_groups() -> Outcome {
    for (len, shape) in [12, 300].into_iter().flat_map(|n| SHAPES.map(|s| (n, s))) {
        let case = format!("{len} {shape:?} rows");
        let pairs: Vec<_> = Design::Rows.rows(shape, len, 4).iter().map(XY).collect();
        let kinds = (Difference(Mean), Ratio(StdDev), Difference(Median));
        let boot = Bootstrap::new(&pairs).resamples(3000).drop_undefined();
        assert_agree(&case, &boot.run(kinds)?, &boot.run_fn(|pairs| kinds.estimate(pairs))?);

        let groups = Groups::new([len, 9, 20].map(|len| shape.values(len, 5)));
        let boot = Bootstrap::new(&groups).resamples(3000).drop_undefined();
        let plain = boot.run_fn(|groups| FStatistic.estimate(groups))?;
        assert_agree(&case, &[boot.run(FStatistic)?], &[plain]);
    }
    Ok(())
}

#[test]
fn studentized_intervals() -> Outcome {
    let linearized = |rows: &[Row]| {
        let [x, y] = [X, Y].map(|field| mean(&Vec::from_iter(rows.iter().map(field))));
        let residuals: Vec<f64> = rows.iter().map(|row| (row.x - x / y * row.y) / y).collect();
        StandardError::from_variance(moment(&residuals, 2) / (rows.len() - 1) as f64)
    };
    let ratio = from_means(TERMS, QUOTIENT);
    for design in [Design::Rows, Design::Clusters, Design::Blocks(4)] {
        for (len, shape) in [(30, Shape::Continuous), (300, Shape::Mixed)] {
            let rows = design.rows(shape, len, 6);
            let fast = bootstrap!(&rows, design, 9999, Studentized(ratio)).interval(0.9)?;
            let plain = Studentized(WithStandardError(ratio, linearized));
            let plain = bootstrap!(&rows, design, 9999, plain).interval(0.9)?;
            for end in 0..2 {
                let variance = [fast, plain].map(|ci| ci.monte_carlo_error()[end].powi(2));
                let gap = ends(fast)[end] - ends(plain)[end];
                assert_score(&format!("{design:?}, {len}"), gap, variance[0] + variance[1]);
            }
        }
    }
    Ok(())
}
