//! Each kind of statistic under each null model, against its own code on real data sets.

use reshuffle::prelude::*;

use super::design::*;
use super::laws::*;
use super::stratified_t::stratified_t;
use crate::common::*;

#[track_caller]
fn assert_agree(case: &str, fast: &[TestResult], plain: &[TestResult]) {
    for (kind, (fast, plain)) in fast.iter().zip(plain).enumerate() {
        let case = format!("statistic {kind}, {case}");
        assert!(are_tied(fast.observed(), plain.observed()), "{case}: {fast:?}, {plain:?}");
        assert_same_law(&case, [fast, plain].map(|test| (test.null_values(), test.dropped())));
    }
}

/// Exact tests must list the same distribution, and count the same tails.
#[track_caller]
fn assert_identical(case: &str, fast: &[TestResult], plain: &[TestResult]) {
    for (kind, (fast, plain)) in fast.iter().zip(plain).enumerate() {
        let case = format!("statistic {kind}, {case}: {fast:?}, {plain:?}");
        assert!(fast.is_exact() && are_tied(fast.p_value(), plain.p_value()), "{case}");
        let mut masses: Vec<(f64, f64)> = Vec::new();
        for (test, sign) in [(fast, 1.0), (plain, -1.0)] {
            let signed = test.null_probabilities().into_iter().map(|mass| sign * mass);
            masses.extend(test.null_values().iter().copied().zip(signed));
        }
        masses.sort_by(|a, b| a.0.total_cmp(&b.0));
        for tied in masses.chunk_by(|a, b| are_tied(a.0, b.0)) {
            let gap: f64 = tied.iter().map(|(_, mass)| mass).sum();
            assert!(gap.abs() < 1e-10, "{case}: masses differ by {gap} at {}", tied[0].0);
        }
    }
}

fn sums() -> impl Estimator<TwoSample<Row>, Output = [f64; 5]> + Copy {
    (
        Difference(Of(Mean, X)),
        Studentized(Difference(Of(Mean, X))),
        Ratio(Of(StdDev, Y)),
        Lift(from_means(TERMS, |[x, y]| (x + 1.0) / y)),
        Studentized(Difference(from_means(TERMS, QUOTIENT))),
    )
}

/// [`sums`] by their own code, with the standard errors taken from one row of totals a cluster.
fn plain_sums(ab: &TwoSample<Row>) -> [f64; 5] {
    let totals = |rows: &[Row]| {
        let mut totals = vec![[0.0; 4]; rows.iter().fold(0, |most, row| most.max(row.cluster + 1))];
        for row in rows {
            let ([x, y], total) = (TERMS(row), &mut totals[row.cluster]);
            total.iter_mut().zip([X(row), x, y, 1.0]).for_each(|(total, term)| *total += term);
        }
        totals.retain(|total| total[3] > 0.0);
        totals
    };
    let (mut values, totals) =
        (sums().estimate(ab), TwoSample::from([totals(ab.a()), totals(ab.b())]));
    if ab.a().iter().chain(ab.b()).any(|row| row.stratum != ab.a()[0].stratum) {
        values[1] = stratified_t(ab, |row| [row.x, 1.0]);
        values[4] = stratified_t(ab, TERMS);
    } else if totals.a().len() + totals.b().len() < ab.a().len() + ab.b().len() {
        let mean = from_means(|t: &[f64; 4]| [t[0], t[3]], |[x, n]| x / n);
        let quotient =
            from_means(|t: &[f64; 4]| [t[1], t[2], t[3]], |[x, y, n]| QUOTIENT([x / n, y / n]));
        values[1] = Studentized(Difference(mean)).estimate(&totals);
        values[4] = Studentized(Difference(quotient)).estimate(&totals);
    }
    values
}

fn orders() -> impl Estimator<TwoSample<Row>, Output = [f64; 3]> + Copy {
    (Difference(Of(Median, X)), Ratio(Of(Quantile(0.9), Y)), Difference(Of(TrimmedMean(0.2), X)))
}

/// Whole clusters go to `a`, one in `period`.
fn divide(rows: &[Row], period: usize) -> TwoSample<Row> {
    let (a, b): (Vec<Row>, Vec<Row>) = rows.iter().partition(|row| row.cluster % period == 0);
    TwoSample::new(&a, &b)
}

fn two_samples_agree(design: Design) {
    for (len, period) in [(18, 2), (130, 11), (700, 3)] {
        for shape in SHAPES {
            let ab = divide(&design.rows(shape, len, 1), period);
            let ab = if len == 130 { TwoSample::new(ab.b(), ab.a()) } else { ab };
            let (case, count) =
                (format!("{design:?}, {len} {shape:?}"), resamples_for(len + 50, 400_000));
            let plain = permute!(&ab, design, count, plain_sums);
            assert_agree(&case, &permute!(&ab, design, count, sums()), &plain);
            assert_agree(&case, &[permute!(&ab, design, count, Difference(Of(Mean, X)))], &plain);
            let plain = permute!(&ab, design, count, |ab: &TwoSample<Row>| orders().estimate(ab));
            assert_agree(&case, &permute!(&ab, design, count, orders()), &plain);
        }
    }
}

#[test]
fn permuted_rows() {
    two_samples_agree(Design::Rows);
}

#[test]
fn a_lone_permuted_quantile() -> Outcome {
    let cases = [(5, 4, 0.5), (6, 9, 0.0), (9, 6, 1.0), (20, 31, 0.3), (300, 201, 0.97)];
    let lopsided = [(1, 40, 0.5), (3, 60, 0.7), (90, 4, 0.2)];
    for (first, second, share) in cases.into_iter().chain(lopsided) {
        let values = normal(first + second, 7);
        let ab = TwoSample::new(&values[..first], &values[first..]);
        let test = HypothesisTest::new(&ab, Permutation).monte_carlo().resamples(20_000);
        let gap = Difference(Quantile(share));
        let (fast, plain) = (test.run(gap)?, test.run_fn(|ab| gap.estimate(ab))?);
        assert_agree(&format!("{share} of {first} + {second}"), &[fast], &[plain]);
    }
    Ok(())
}

#[test]
fn permuted_within_strata() {
    two_samples_agree(Design::LargeStrata);
    two_samples_agree(Design::TinyStrata);
}

#[test]
fn permuted_clusters() {
    two_samples_agree(Design::Clusters);
    two_samples_agree(Design::ClustersInStrata);
}

#[test]
fn several_groups() -> Outcome {
    let sizes: [&[usize]; 5] = [&[2, 3, 2], &[1, 9, 4, 4], &[300, 7, 90], &[150; 3], &[5; 30]];
    for (sizes, shape) in sizes.into_iter().flat_map(|n| SHAPES.map(|s| (n, s))) {
        let mut values = shape.values(sizes.iter().sum(), 2).into_iter();
        let groups = Groups::new(sizes.iter().map(|&n| Vec::from_iter(values.by_ref().take(n))));
        let test = HypothesisTest::new(&groups, Permutation).monte_carlo().resamples(4000);
        let test = test.alternative(Alternative::Greater);
        let plain = test.run_fn(|groups| FStatistic.estimate(groups))?;
        assert_agree(&format!("{sizes:?} {shape:?}"), &[test.run(FStatistic)?], &[plain]);

        let test = test.stratify_by(|&x| x > 0.5 && x < 5.0);
        if sizes.len() > 3 {
            let plain = test.run_fn(|groups| FStatistic.estimate(groups))?;
            assert_agree(
                &format!("strata, {sizes:?} {shape:?}"),
                &[test.run(FStatistic)?],
                &[plain],
            );
        }
    }
    Ok(())
}

#[test]
fn many_groups_with_several_sums() -> Outcome {
    for (count, size) in [(40, 4), (9, 40)] {
        let groups = Groups::new(normal(count * size, 2).chunks(size));
        let test = HypothesisTest::new(&groups, Permutation).monte_carlo().resamples(4000);
        let (test, welch) = (test.alternative(Alternative::Greater), Studentized(FStatistic));
        let plain = test.run_fn(|groups| welch.estimate(groups))?;
        assert_agree(&format!("{count} of {size}"), &[test.run(welch)?], &[plain]);
    }
    Ok(())
}

#[test]
fn flips_swaps_and_pairings() -> Outcome {
    for (len, shape) in [12, 70, 600].into_iter().flat_map(|n| SHAPES.map(|s| (n, s))) {
        let (case, count) = (format!("{len} {shape:?}"), resamples_for(len + 50, 600_000));
        let rows = Design::Rows.rows(shape, len, 3);
        let values: Vec<f64> = rows.iter().map(X).collect();
        let test = HypothesisTest::new(&values, SignFlip).monte_carlo().resamples(count);
        // A spread or a correlation is the same in the mirror, so its closure needs a tail.
        let test = test.alternative(Alternative::Greater);
        let (sums, orders) = ((Mean, Studentized(Mean), StdDev), (Median, TrimmedMean(0.1)));
        assert_agree(&case, &test.run(sums)?, &test.run_fn(|x| sums.estimate(x))?);
        assert_agree(&case, &test.run(orders)?, &test.run_fn(|x| orders.estimate(x))?);

        let pairs: Vec<_> = rows.iter().map(XY).collect();
        let swap = || {
            HypothesisTest::new(&pairs, PairSwap)
                .alternative(Alternative::Greater)
                .monte_carlo()
                .resamples(count)
        };
        let sums = (Difference(Mean), Difference(StdDev), Correlation);
        let orders = (Difference(Median), Difference(TrimmedMean(0.2)));
        assert_agree(&case, &swap().run(sums)?, &swap().run_fn(|x| sums.estimate(x))?);
        assert_agree(&case, &swap().run(orders)?, &swap().run_fn(|x| orders.estimate(x))?);
        let test = swap().cluster_by(|pair| (pair.1 * 20.0) as u32);
        assert_agree(&case, &test.run(sums)?, &test.run_fn(|x| sums.estimate(x))?);
        assert_agree(&case, &test.run(orders)?, &test.run_fn(|x| orders.estimate(x))?);

        let test = HypothesisTest::new(&pairs, Independence).monte_carlo().resamples(count);
        assert_agree(
            &case,
            &[test.run(Correlation)?],
            &[test.run_fn(|x| Correlation.estimate(x))?],
        );
    }
    Ok(())
}

#[test]
fn enumerations_are_identical() -> Outcome {
    for (design, shape) in KEYED.into_iter().flat_map(|d| SHAPES.map(|s| (d, s))) {
        for (period, tail) in [2, 2, 4, 4].into_iter().zip(TAILS) {
            let ab = divide(&design.rows(shape, 13, 4), period);
            let test = HypothesisTest::new(&ab, Permutation).alternative(tail).drop_undefined();
            let test = test.cluster_by(|row| row.cluster).stratify_by(|row| row.stratum);
            let case = format!("{design:?}, {shape:?}, {tail:?}");
            assert_identical(&case, &test.run(sums())?, &test.run(plain_sums)?);
            assert_identical(
                &case,
                &test.run(orders())?,
                &test.run_fn(|ab| orders().estimate(ab))?,
            );
        }
    }
    for (shape, tail) in SHAPES.into_iter().flat_map(|s| TAILS.map(|t| (s, t))) {
        let values: Vec<f64> = shape.values(11, 5).iter().map(|x| x - 0.7).collect();
        let test = HypothesisTest::new(&values, SignFlip).alternative(tail);
        let kinds = (Mean, Studentized(Mean), Variance);
        assert_identical("flips", &test.run(kinds)?, &test.run_fn(|x| kinds.estimate(x))?);
    }
    Ok(())
}

#[test]
fn closed_forms_are_identical_to_enumeration() -> Outcome {
    let ab = TwoSample::new(
        &[2.5, 2.5, 2.5, 2.5, 0.1, 2.5],
        &Vec::from_iter((0..22).map(|i| [2.5, 0.1, 0.1][i % 3])),
    );
    let signs: Vec<f64> = (0..18).map(|i| [0.3, -0.3, 0.0, 0.3, 0.3][i % 5]).collect();
    for tail in [Alternative::Greater, Alternative::FartherFrom(0.0)] {
        let kinds = (Difference(Mean), Studentized(Difference(Mean)));
        let test = HypothesisTest::new(&ab, Permutation).alternative(tail);
        assert_identical(
            "two values",
            &test.run(kinds)?,
            &test.exact().run_fn(|x| kinds.estimate(x))?,
        );
        let kinds = (Mean, Studentized(Mean));
        let test = HypothesisTest::new(&signs, SignFlip).alternative(tail);
        assert_identical("signs", &test.run(kinds)?, &test.exact().run_fn(|x| kinds.estimate(x))?);
    }
    Ok(())
}
