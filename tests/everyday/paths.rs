//! Each fast path against a closure that calls `estimate` on real resamples.
//!
//! A comparison raises a false alarm about once in 10^8, and there are under 1,000.

use reshuffle::prelude::*;

use crate::common::*;
use crate::kernels::laws::{are_tied, assert_same_law};

const RESAMPLES: usize = 1_999;

#[derive(Clone, Copy)]
struct Row {
    x: f64,
    y: f64,
    stratum: usize,
    cluster: usize,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Design {
    Rows,
    Strata,
    Clusters,
    SharedClusters,
    Blocks,
}
use Design::*;

/// Sizes with few and many rows, and with under and over 128 clusters; with and without ties.
fn cases() -> impl Iterator<Item = (usize, bool)> {
    [(18, false), (18, true), (126, true), (130, false), (420, true)].into_iter()
}

/// Rows that are alike within strata and clusters, so that ignoring the design shows.
fn rows(design: Design, (len, is_tied): (usize, bool), sample: usize) -> Vec<Row> {
    let [own, other, shared] = [0, 1, 2].map(|k| normal(len, (3 * sample + k) as u64));
    let round = |x: f64| if is_tied { x.round() } else { x };
    let row = |i: usize| {
        let (cluster, stratum) = (i * 2 / 5, usize::from(i >= len / 3));
        let common = shared[cluster] + 2.0 * stratum as f64;
        Row {
            x: round(common + 0.5 * own[i] + 0.3 * sample as f64),
            y: round(common + other[i]),
            stratum,
            cluster: cluster + if design == SharedClusters { 0 } else { 1_000 * sample },
        }
    };
    (0..len).map(row).collect()
}

fn samples<const K: usize>(design: Design, (len, is_tied): (usize, bool)) -> [Vec<Row>; K] {
    std::array::from_fn(|sample| rows(design, (len - 3 * sample, is_tied), sample))
}

macro_rules! assert_bootstraps_agree {
    ($data:expr, $design:expr, $statistic:expr) => {{
        let boot = Bootstrap::new($data).resamples(RESAMPLES).drop_undefined();
        let boot = match $design {
            Rows => boot,
            Strata => boot.stratify_by(|row| row.stratum),
            Clusters | SharedClusters => boot.cluster_by(|row| row.cluster),
            Blocks => boot.blocks(4),
        };
        let fast = boot.run($statistic)?;
        let plain = boot.seed(1).run_fn(|data| $statistic.estimate(data))?;
        let case = format!("{}, {:?}, {fast:?}, {plain:?}", stringify!($statistic), $design);
        assert!(are_tied(fast.estimate(), plain.estimate()), "{case}");
        assert_same_law(&case, [&fast, &plain].map(|own| (own.values(), own.dropped())));
    }};
}

macro_rules! assert_tests_agree {
    ($test:expr, $case:expr, $statistic:expr) => {{
        let test = $test.monte_carlo().resamples(RESAMPLES).alternative(Alternative::Greater);
        let fast = test.run($statistic)?;
        let plain = test.seed(1).run_fn(|data| $statistic.estimate(data))?;
        let case = format!("{}, {:?}, {fast}, {plain}", stringify!($statistic), $case);
        assert!(are_tied(fast.observed(), plain.observed()), "{case}");
        assert_same_law(&case, [&fast, &plain].map(|own| (own.null_values(), own.dropped())));
        let p = (fast.p_value() + plain.p_value()) / 2.0;
        let error = (2.0 * p * (1.0 - p) / RESAMPLES as f64).sqrt();
        assert!((fast.p_value() - plain.p_value()).abs() <= 6.0 * error + 1e-3, "{case}");
    }};
}

type Scored = (f64, bool);

const X: fn(&Row) -> f64 = |row| row.x;
const PAIR: fn(&Row) -> (f64, f64) = |row| (row.x, row.y);
const SCORED: fn(&Row) -> Scored = |row| (row.x, row.y > 1.2);
const KINDS: fn(&Row) -> (i8, bool) = |row| ((row.x / 1.5).floor() as i8, row.y > 1.2);
const MODELS: fn(&Row) -> (Scored, Scored) = |row| (SCORED(row), (row.x + row.y, row.y > 1.2));

#[test]
fn bootstraps_of_pairs() -> Outcome {
    for design in [Rows, Strata, Clusters, Blocks] {
        for case in cases() {
            let rows = rows(design, case, 0);
            assert_bootstraps_agree!(&rows, design, Of(Auc, SCORED));
            assert_bootstraps_agree!(&rows, design, Of(Difference(Auc), MODELS));
            assert_bootstraps_agree!(&rows, design, Of(Spearman, PAIR));
            assert_bootstraps_agree!(&rows, design, Of(CramersV, KINDS));
        }
    }
    Ok(())
}

#[test]
fn bootstraps_of_samples() -> Outcome {
    for design in [Rows, Strata, Clusters, SharedClusters, Blocks] {
        for case in cases() {
            let ab = TwoSample::from(samples(design, case));
            assert_bootstraps_agree!(&ab, design, Of(CohensD, X));
            assert_bootstraps_agree!(&ab, design, Of(KolmogorovSmirnov, X));
            assert_bootstraps_agree!(&ab, design, Difference(Of(Auc, SCORED)));
        }
    }
    Ok(())
}

#[test]
fn permutations() -> Outcome {
    macro_rules! permuted {
        ($data:expr, $design:expr) => {
            match ($design, HypothesisTest::new($data, Permutation).drop_undefined()) {
                (Strata, test) => test.stratify_by(|row| row.stratum),
                (Clusters | SharedClusters, test) => test.cluster_by(|row| row.cluster),
                (_, test) => test,
            }
        };
    }
    for design in [Rows, Strata, Clusters, SharedClusters] {
        for size in cases().chain([(60, true)]) {
            let (ab, case) = (TwoSample::from(samples(design, size)), (design, size));
            assert_tests_agree!(permuted!(&ab, design), case, Of(CohensD, X));
            assert_tests_agree!(permuted!(&ab, design), case, Of(KolmogorovSmirnov, X));
            assert_tests_agree!(permuted!(&ab, design), case, Difference(Of(Auc, SCORED)));
            assert_tests_agree!(permuted!(&ab, design), case, Difference(Of(Spearman, PAIR)));
            // With strata or clusters, a studentized statistic takes its errors from them.
            if design == Rows {
                let groups = Groups::new(samples::<3>(design, size));
                let test = HypothesisTest::new(&groups, Permutation);
                assert_tests_agree!(test, case, Studentized(Of(FStatistic, X)));
            }
        }
    }
    Ok(())
}

#[test]
fn independence() -> Outcome {
    for case in cases() {
        let rows = rows(Rows, case, 0);
        let pairs = Vec::from_iter(rows.iter().map(PAIR));
        let scored = Vec::from_iter(rows.iter().map(SCORED));
        let kinds = Vec::from_iter(rows.iter().map(KINDS));
        macro_rules! with_and_without_strata {
            ($data:expr, $statistic:expr) => {
                let test = || HypothesisTest::new($data, Independence);
                assert_tests_agree!(test(), case, $statistic);
                let is_high = |x: f64| x > 0.5;
                assert_tests_agree!(test().stratify_by(|r| is_high(r.0.into())), case, $statistic);
            };
        }
        with_and_without_strata!(&pairs, Spearman);
        with_and_without_strata!(&scored, Auc);
        with_and_without_strata!(&kinds, CramersV);
    }
    Ok(())
}

#[test]
fn swapped_pairs() -> Outcome {
    for case in cases() {
        let rows = rows(Rows, case, 0);
        let models = Vec::from_iter(rows.iter().map(MODELS));
        let test = || HypothesisTest::new(&models, PairSwap);
        assert_tests_agree!(test(), case, Difference(Auc));
        assert_tests_agree!(test().cluster_by(|m| (3.0 * m.1.0) as i8), case, Difference(Auc));
        let pairs = Vec::from_iter(rows.iter().map(PAIR));
        assert_tests_agree!(HypothesisTest::new(&pairs, PairSwap), case, Spearman);
    }
    Ok(())
}
