//! Pins the seeded values of every path, on every instruction set that this machine has.
//!
//! The pins are our own output. They show only that values have not changed: when a change is
//! meant, paste in the new ones and say so in the changelog.
//!
//! `tests/wasm/pins.rs` includes this file too, so all but the test uses only public names.

use rand::RngExt;

use crate::prelude::*;
use crate::{Error, Power};

type Row = (u32, f64);

fn uniform(len: usize) -> Vec<f64> {
    let mut rng = Stream::new(len as u64);
    (0..len).map(|_| rng.random()).collect()
}

fn mapped(len: usize, f: impl Fn(f64) -> f64) -> Vec<f64> {
    uniform(len).into_iter().map(f).collect()
}

fn keyed(len: usize, keys: u32) -> Vec<Row> {
    (0..).map(|i| i % keys).zip(uniform(len)).collect()
}

fn split<T: Clone>(rows: &[T], at: usize) -> TwoSample<T> {
    TwoSample::new(&rows[..at], &rows[at..])
}

/// FNV-1a over the values' bits.
fn digest<'a>(values: impl IntoIterator<Item = &'a f64>) -> u32 {
    let bytes = values.into_iter().flat_map(|value| value.to_le_bytes());
    bytes.fold(0x811C_9DC5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

macro_rules! boot {
    ($data:expr $(=> $scheme:ident($($setting:expr)?))*, $estimator:expr) => {{
        let data = $data;
        let boot = Bootstrap::new(&data)$(.$scheme($($setting)?))*.resamples(300).seed(7).run($estimator)?;
        digest(boot.values().iter().chain(&[boot.estimate(), boot.acceleration()]))
    }};
}

macro_rules! test {
    ($data:expr, $null:expr $(=> $scheme:ident($setting:expr))*, $statistic:expr) => {{
        let data = $data;
        let test = HypothesisTest::new(&data, $null)$(.$scheme($setting))*;
        let test = test.monte_carlo().resamples(300).seed(7).run($statistic)?;
        digest(test.null_values().iter().chain(&[test.observed(), test.p_value()]))
    }};
}

fn bootstrap_paths() -> Result<Vec<(&'static str, u32)>, Error> {
    let pairs = |len| Vec::from_iter(uniform(len).into_iter().zip(uniform(len + 1)));
    let (mean, median) = (Of(Mean, |row: &Row| row.1), Of(Median, |row: &Row| row.1));
    let first = |rows: &[Row]| rows[0].1 + rows[rows.len() - 1].1;
    Ok(vec![
        ("indices", boot!(uniform(150), StdDev)),
        ("wide-indices", boot!(pairs(70), Correlation)),
        ("counts", boot!(uniform(20_001), Mean)),
        ("pieces", boot!(mapped(1_100_000, |x| (x - 0.99).max(0.0)), Mean)),
        ("wide-counts", boot!(pairs(700), Correlation)),
        ("cells", boot!(mapped(9_000, |x| (x * 30.0).round()), Variance)),
        ("mostly-zero", boot!(mapped(9_000, |x| (x - 0.9).max(0.0)), Studentized(Mean))),
        ("quantile", boot!(split(&uniform(9_000), 4_000), Ratio(Quantile(0.9)))),
        ("tallied-walk", boot!(uniform(40), TrimmedMean(0.2))),
        ("counted-walk", boot!(keyed(3_000, 4) => stratify_by(|row| row.0), median)),
        ("clusters", boot!(keyed(3_000, 700) => cluster_by(|row| row.0), mean)),
        (
            "shared-clusters",
            boot!(split(&keyed(900, 90), 400) => cluster_by(|row| row.0), Difference(mean)),
        ),
        ("small-strata", boot!(keyed(300, 70) => stratify_by(|row| row.0), mean)),
        ("blocks", boot!(uniform(500) => blocks(7), Mean)),
        ("scattered-blocks", boot!(uniform(5_000) => blocks(7), Mean)),
        ("block-walk", boot!(uniform(500) => auto_blocks(), Median)),
        ("plain", boot!(keyed(1_500, 1), first)),
        ("plain-clusters", boot!(keyed(300, 70) => cluster_by(|row| row.0), first)),
        ("plain-strata", boot!(keyed(300, 7) => stratify_by(|row| row.0), first)),
        ("plain-blocks", boot!(keyed(300, 1) => blocks(7), first)),
        (
            "parametric",
            boot!(uniform(20) => parametric(|_, rng, out| out.fill_with(|| rng.random())), Mean),
        ),
    ])
}

fn test_paths() -> Result<Vec<(&'static str, u32)>, Error> {
    let pairs = |len| Vec::from_iter(uniform(len).into_iter().zip(uniform(len + 1)));
    let (gap, keyed_gap) = (Difference(Mean), Difference(Of(Mean, |row: &Row| row.1)));
    let first = |ab: &TwoSample<Row>| ab.a()[0].1;
    let mut apart = keyed(900, 90);
    apart[400..].iter_mut().for_each(|row| row.0 += 90);
    let rates = CategoryRates::new([1.0, 2.0, 3.0])?;
    let power = Power::new(0.2).studies(300).seed(7).run(|rng| {
        HypothesisTest::new(&[(); 6].map(|()| rng.random::<f64>() - 0.3), SignFlip).run(Mean)
    })?;
    Ok(vec![
        ("dealt", test!(Groups::new(uniform(50).chunks(20)), Permutation, Studentized(FStatistic))),
        ("dealt-walk", test!(split(&uniform(14), 6), Permutation, Difference(TrimmedMean(0.2)))),
        ("short-masks", test!(split(&uniform(50), 24), Permutation, gap)),
        (
            "permuted-quantiles",
            test!(split(&uniform(9_000), 3_000), Permutation, Difference(Median)),
        ),
        ("placed-quantiles", test!(split(&uniform(9_000), 30), Permutation, Difference(Median))),
        ("fair-masks", test!(split(&uniform(3_001), 1_500), Permutation, gap)),
        (
            "weighted-masks",
            test!(split(&uniform(9_000), 3_000), Permutation, Difference(TrimmedMean(0.2))),
        ),
        (
            "tied-masks",
            test!(split(&mapped(9_000, |x| (x * 9.0).round()), 3_000), Permutation, gap),
        ),
        ("scattered", test!(split(&uniform(70_000), 500), Permutation, gap)),
        ("short-lists", test!(split(&uniform(2_000), 31), Permutation, gap)),
        ("swapped", test!(split(&uniform(2_000), 60), Permutation, gap)),
        ("marked", test!(split(&uniform(2_000), 60), Permutation, Studentized(gap))),
        ("shuffled-groups", test!(Groups::new(uniform(1_000).chunks(90)), Permutation, FStatistic)),
        ("labels", test!(Groups::new(uniform(17_000).chunks(2_200)), Permutation, FStatistic)),
        (
            "listed-strata",
            test!(split(&keyed(90, 21), 40), Permutation => stratify_by(|row| row.0), keyed_gap),
        ),
        ("groups", test!(Groups::new(uniform(1_000).chunks(300)), Permutation, FStatistic)),
        (
            "permuted-strata",
            test!(split(&keyed(900, 9), 400), Permutation => stratify_by(|row| row.0), keyed_gap),
        ),
        (
            "permuted-clusters",
            test!(split(&apart, 400), Permutation => cluster_by(|row| row.0), keyed_gap),
        ),
        (
            "permuted-shared-clusters",
            test!(split(&keyed(900, 90), 400), Permutation => cluster_by(|row| row.0), keyed_gap),
        ),
        ("signs", test!(mapped(700, |x| x - 0.5), SignFlip, Mean)),
        ("swaps", test!(pairs(70), PairSwap, Difference(Median))),
        ("pairing", test!(pairs(70), Independence, Correlation)),
        ("binomial", test!(Count::new(140, 250)?, SuccessRate(0.5), Successes)),
        ("categories", test!([9, 22, 29], &rates, ChiSquared(&rates))),
        ("plain-permutation", test!(split(&keyed(50, 1), 20), Permutation, first)),
        (
            "plain-restricted",
            test!(split(&keyed(50, 5), 20), Permutation => stratify_by(|row| row.0), first),
        ),
        ("mirrored-swaps", test!(pairs(70), PairSwap, gap)),
        ("plain-signs", test!(uniform(70), SignFlip, |x: &[f64]| x[0] + x[69])),
        ("plain-pairing", test!(pairs(70), Independence, |pairs: &[(f64, f64)]| pairs[0].1)),
        (
            "plain-binomial",
            test!(Count::new(140, 250)?, SuccessRate(0.5), |count: &Count| count.successes()
                as f64),
        ),
        ("power", digest(&[power.power()])),
    ])
}

/// Sizes at which a product of two of them passes 2^32.
fn large_paths() -> Result<Vec<(&'static str, u32)>, Error> {
    let (tied, gap) = (mapped(100_000, |x| (x * 9.0).round()), Difference(Mean));
    let many = mapped(100_000, |x| (x * 300.0).round());
    let rare = split(&mapped(100_000, |x| f64::from(x < 0.01)), 50_000);
    // Exact tails go through the maths library, whose last bits may differ.
    let exact = HypothesisTest::new(&rare, Permutation).run(gap)?.p_value() as f32;
    Ok(vec![
        ("large-cells", boot!(tied.clone(), Mean)),
        ("large-hashed-cells", boot!(many, Mean)),
        ("large-tied-quantile", boot!(split(&tied, 50_000), Ratio(Quantile(0.9)))),
        ("large-blocks", boot!(tied.clone() => blocks(1_000), Mean)),
        ("large-tied-masks", test!(split(&tied, 50_000), Permutation, gap)),
        ("large-two-values", digest(&[exact.into()])),
    ])
}

/// The kernels that draw weights.
fn weighted_paths() -> Result<Vec<(&'static str, u32)>, Error> {
    let pairs = Vec::from_iter(uniform(700).into_iter().zip(uniform(701)));
    let scored = Vec::from_iter(pairs[..90].iter().map(|&(x, y)| (x, y < x)));
    let tally = |count: u64| Tally::new((1..30).map(|value| (value as f64, count / value)));
    let table = Tally::new((0..12).map(|cell| ((cell / 4, cell % 4), 500 + 9 * cell)));
    Ok(vec![
        ("indexed-weights", boot!(scored, Auc)),
        ("counted-weights", boot!(pairs, Spearman)),
        ("tally", boot!(tally(1 << 40), StdDev)),
        ("moved-units", test!(split(&uniform(700), 300), Permutation, KolmogorovSmirnov)),
        ("dealt-kinds", test!(tally(1 << 40).versus(tally(1 << 20)), Permutation, CohensD)),
        ("paired-kinds", test!(table, Independence, CramersV)),
    ])
}

pub fn assert_pinned(place: &str) {
    let paths = [bootstrap_paths, test_paths, large_paths, weighted_paths]
        .map(|paths| paths().unwrap())
        .concat();
    let lines = paths.into_iter().map(|(path, digest)| format!("{path} {digest:08x}\n"));
    let listing: String = lines.collect();
    assert!(
        listing.lines().eq(include_str!("pinned.txt").lines()),
        "on {place} the values are\n{listing}"
    );
}

#[test]
fn seeded_values_are_pinned_on_every_instruction_set() {
    use fearless_simd::Level;

    use crate::numeric::lanes::FORCED_LEVEL;

    let mut levels = vec![Level::new(), Level::baseline(), Level::fallback()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(Level::new().as_avx2().map(Level::Avx2));
    for level in levels {
        *FORCED_LEVEL.write().unwrap() = Some(level);
        assert_pinned(&format!("{level:?}"));
    }
    *FORCED_LEVEL.write().unwrap() = None;
}
