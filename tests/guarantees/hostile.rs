//! Any input gets an answer in range or an error, and either one prints.

use proptest::prelude::*;
use reshuffle::prelude::*;
use reshuffle::{Error, Power, benjamini_hochberg, holm, max_t, ranks, signed_ranks};

use crate::common::METHODS;

const EDGES: [f64; 12] = [
    0.0,
    1.0,
    0.5,
    0.1,
    1e300,
    f64::MAX,
    1e154,
    1e-300,
    f64::MIN_POSITIVE,
    5e-324,
    1e-160,
    1.8446744073709552e19,
];

fn finite() -> impl Strategy<Value = f64> {
    let edge = || prop::sample::select(&EDGES[..]);
    prop_oneof![2 => edge(), 1 => edge().prop_map(|x| -x), 1 => any::<f64>(), 1 => -3.0..3.0]
}

fn float() -> impl Strategy<Value = f64> {
    prop_oneof![9 => finite(), 1 => prop::sample::select(vec![f64::NAN, f64::INFINITY, f64::NEG_INFINITY])]
}

fn share() -> impl Strategy<Value = f64> {
    prop_oneof![6 => 0.0..0.5, 1 => 0.5..1.0, 1 => Just(1f64.next_down()), 2 => float()]
}

fn whole() -> impl Strategy<Value = u64> {
    let edges = vec![0, 1, u64::MAX, u64::MAX / 2, 1 << 53, 1_000_000_000_000_000, 1 << 32];
    prop_oneof![
        0..40u64,
        prop::sample::select(edges),
        (any::<u64>(), 0..64).prop_map(|(x, cut)| x >> cut)
    ]
}

/// Rows from a few values, or spread about one; short enough to enumerate, or long enough for ties
/// to be looked for.
fn sample() -> impl Strategy<Value = Vec<f64>> {
    let palette = prop_oneof![9 => prop::collection::vec(finite(), 1..5), 1 => prop::collection::vec(float(), 1..5)];
    let len = prop_oneof![1 => 0..2usize, 8 => 2..6usize, 3 => 30..50usize, 1 => 250..400usize];
    (palette, len, any::<bool>()).prop_flat_map(|(palette, len, is_spread)| {
        let row = (prop::sample::select(palette), 0.0..1.0);
        prop::collection::vec(
            row.prop_map(move |(x, part)| if is_spread { x * part } else { x }),
            len,
        )
    })
}

#[derive(Debug, Clone, Copy)]
struct Settings {
    resamples: usize,
    seed: u64,
    level: f64,
    share: f64,
    tail: Option<Alternative>,
    choice: u8,
    key: u64,
    drop_undefined: bool,
}

fn settings() -> impl Strategy<Value = Settings> {
    let resamples = prop_oneof![12 => 2..200usize, 1 => prop::sample::select(vec![0, 1, 100_000_001, usize::MAX])];
    let tail = prop_oneof![
        prop::sample::select(&crate::common::TAILS[..]),
        float().prop_map(Alternative::FartherFrom)
    ];
    (resamples, whole(), share(), share(), prop::option::of(tail), 0..30u8, whole(), any::<bool>())
        .prop_map(|(resamples, seed, level, share, tail, choice, key, drop_undefined)| Settings {
            resamples,
            seed,
            level: 1.0 - level,
            share,
            tail,
            choice,
            key,
            drop_undefined,
        })
}

#[track_caller]
fn assert_prints(value: &(impl std::fmt::Display + std::fmt::Debug)) {
    for text in [format!("{value}"), format!("{value:.2}"), format!("{value:?}")] {
        assert!((1..600).contains(&text.len()), "{text}");
    }
}

#[track_caller]
fn inspect_boots(boots: Result<impl AsRef<[Replicates]>, Error>, level: f64) {
    let Ok(boots) = boots.inspect_err(assert_prints) else { return };
    for boot in boots.as_ref() {
        assert_prints(boot);
        assert!(boot.estimate().is_finite() && boot.values().iter().all(|x| x.is_finite()));
        assert!(boot.standard_error() >= 0.0 && !boot.bias().is_nan(), "{boot:?}");
        assert!(boot.acceleration().is_finite(), "{boot:?}");
        let named = METHODS.map(|method| boot.interval_with(level, method));
        for interval in named.into_iter().chain([boot.interval(level)]) {
            let Ok(interval) = interval.inspect_err(assert_prints) else { continue };
            assert_prints(&interval);
            assert!(interval.low().is_finite() && interval.low() <= interval.high());
            assert!(interval.monte_carlo_error().iter().all(|&e| e >= 0.0), "{interval:?}");
        }
    }
}

/// What a run returns: one result, or an array of them.
trait Results {
    fn list(&self) -> &[TestResult];
}

impl Results for TestResult {
    fn list(&self) -> &[TestResult] {
        std::slice::from_ref(self)
    }
}

impl<const N: usize> Results for [TestResult; N] {
    fn list(&self) -> &[TestResult] {
        self
    }
}

impl Results for Vec<TestResult> {
    fn list(&self) -> &[TestResult] {
        self
    }
}

#[track_caller]
fn inspect_tests(tests: Result<impl Results, Error>) {
    let Ok(tests) = tests.inspect_err(assert_prints) else { return };
    for test in tests.list() {
        assert_prints(test);
        assert!(test.p_value() > 0.0 && test.p_value() <= 1.0, "{test:?}");
        assert!(test.monte_carlo_error() >= 0.0 && !test.observed().is_nan(), "{test:?}");
        assert!((test.null_probabilities().iter().sum::<f64>() - 1.0).abs() < 1e-6, "{test:?}");
    }
    for adjusted in max_t(tests.list()).unwrap_or_default() {
        assert!(adjusted > 0.0 && adjusted <= 1.0);
    }
}

fn key(value: f64, modulus: u64) -> u64 {
    value.to_bits().wrapping_mul(0x9E37_79B9_7F4A_7C15).swap_bytes() % modulus.max(1)
}

/// Runs each list of statistics under the scheme that the settings choose.
macro_rules! bootstrap {
    ($data:expr, $with:expr, $value:expr; $($statistics:expr),+) => {{
        let boot = Bootstrap::new($data).resamples($with.resamples).seed($with.seed);
        let boot = if $with.drop_undefined { boot.drop_undefined() } else { boot };
        let key = |row| key($value(row), $with.key);
        let boot = match $with.choice % 10 {
            0 | 1 => boot.blocks($with.key as usize),
            2 => boot.auto_blocks_by($value),
            3 => boot.cluster_by(key),
            4 => boot.stratify_by(key),
            5 => boot.cluster_by(key).stratify_by(|row| key(row) % 2),
            6 => boot.parametric(|data, _, out| data.clone_into(out)),
            _ => boot,
        };
        $(inspect_boots(boot.run($statistics), $with.level);)+
    }};
}

/// Runs each list of statistics on a test. Exact tests are left out where they may rightly take seconds.
macro_rules! test {
    ($test:expr, $with:expr, $may_be_exact:expr; $($statistics:expr),+) => {{
        let test = $test.resamples($with.resamples).seed($with.seed);
        let test = if $with.drop_undefined { test.drop_undefined() } else { test };
        let test = if let Some(tail) = $with.tail { test.alternative(tail) } else { test };
        let test = match $with.choice % 3 {
            0 => test.monte_carlo(),
            1 if $may_be_exact => test.exact(),
            _ => test,
        };
        $(inspect_tests(test.run($statistics));)+
    }};
}

mod nothing_panics_or_hangs {
    use super::*;

    proptest! {
        #![proptest_config(crate::guarantees::seeded(1500))]

        #[test]
        fn on_one_sample(x in sample(), with in settings()) {
            let (quantile, trimmed) = (Quantile(with.share), TrimmedMean(with.share));
            let first = |x: &[f64]| vec![x.first().copied().unwrap_or(f64::NAN); with.choice as usize % 3];
            bootstrap!(&x[..], with, |x: &f64| *x; [Mean], [quantile], (StdDev, trimmed, Median), [Variance],
                [CoefficientOfVariation], [Studentized(Mean)], first);
            test!(HypothesisTest::new(&x, SignFlip), with, !(30..50).contains(&x.len());
                [Mean], (quantile, trimmed), (Studentized(Mean), StdDev), [CoefficientOfVariation], first);
            for ranks in [ranks(&x), signed_ranks(&x)].into_iter().flatten() {
                prop_assert!(ranks.len() == x.len() && ranks.iter().all(|r| r.abs() <= x.len() as f64));
            }
            for adjusted in [holm(&x), benjamini_hochberg(&x)].into_iter().flatten() {
                prop_assert!(adjusted.iter().all(|p| (0.0..=1.0).contains(p)));
            }
        }

        #[test]
        fn on_two_samples(a in sample(), b in sample(), with in settings()) {
            let (ab, len) = (TwoSample::new(&a, &b), a.len() + b.len());
            let orders = (Difference(Quantile(with.share)), Difference(TrimmedMean(with.share)));
            let (welch, ratios) = ([Studentized(Difference(Mean))], (Ratio(StdDev), Lift(Mean)));
            bootstrap!(&ab, with, |x: &f64| *x; [Difference(Mean)], orders, welch, ratios);
            let test = || HypothesisTest::new(&ab, Permutation);
            let with = if len > 12 && len < 600 && a.len().min(b.len()) < 6 { Settings { choice: 0, ..with } } else { with };
            test!(test(), with, len <= 12 || a.len().min(b.len()) >= 30; [Difference(Mean)], orders, welch, ratios);
            test!(test().cluster_by(|&x| key(x, with.key % 9)), with, true; [Difference(Mean)], orders, welch);
            test!(test().stratify_by(|&x| key(x, with.key)).monte_carlo(), with, len <= 12; [Difference(Mean)], orders);
        }

        #[test]
        fn on_pairs(x in sample(), y in sample(), with in settings()) {
            let pairs: Vec<(f64, f64)> = x.into_iter().zip(y.into_iter().cycle()).collect();
            let ratio = from_means(|&(x, y): &(f64, f64)| [x, y], |[x, y]| x / y);
            let is_quick = !(30..50).contains(&pairs.len());
            bootstrap!(&pairs[..], with, |pair: &(f64, f64)| pair.0; [Correlation], [Studentized(ratio)], [Lift(Median)]);
            test!(HypothesisTest::new(&pairs, PairSwap), with, is_quick; [Difference(Mean)], (Correlation, Ratio(Median)), [Studentized(ratio)]);
            test!(HypothesisTest::new(&pairs, PairSwap).cluster_by(|pair| key(pair.0, with.key % 9)), with, true; [Difference(Mean)]);
            let test = HypothesisTest::new(&pairs, Independence).resamples(with.resamples);
            inspect_tests(test.drop_undefined().run(Correlation).map(|test| [test]));
            test!(HypothesisTest::new(&pairs, Independence), with, true; [Correlation]);
        }

        #[test]
        fn on_groups(groups in prop::collection::vec(sample(), 0..5), with in settings()) {
            let groups = Groups::new(&groups);
            bootstrap!(&groups, with, |x: &f64| *x; [FStatistic]);
            let with = if groups.iter().flatten().count() > 9 { Settings { choice: 0, ..with } } else { with };
            test!(HypothesisTest::new(&groups, Permutation), with, true; [FStatistic]);
            test!(HypothesisTest::new(&groups, Permutation).stratify_by(|&x| key(x, with.key)), with, true; [FStatistic]);
            if let Ok(ranks) = groups.ranks() {
                prop_assert!(ranks.iter().map(<[f64]>::len).eq(groups.iter().map(<[f64]>::len)));
            }
        }

        #[test]
        fn on_counts(
            [successes, trials] in [whole(), whole()],
            cells in prop::collection::vec((whole(), prop_oneof![0.0..1.0, float()]), 0..4),
            with in settings(),
        ) {
            if let Ok(count) = Count::new(successes.min(trials), trials) {
                let test = || HypothesisTest::new(&count, SuccessRate(with.share));
                let with = Settings { resamples: with.resamples.min(200), ..with };
                inspect_tests(test().alternative(with.tail.unwrap_or(Alternative::Less)).run(Successes).map(|test| [test]));
                inspect_tests(test().monte_carlo().resamples(with.resamples).run(Successes).map(|test| [test]));
                test!(test(), with, false; |count: &Count| [count.successes() as f64]);
            }
            let (counts, weights): (Vec<u64>, Vec<f64>) = cells.into_iter().unzip();
            if let Ok(rates) = CategoryRates::new(&weights).inspect_err(assert_prints) {
                test!(HypothesisTest::new(&counts, &rates), with, false; ChiSquared(&rates));
            }
            bootstrap!(&counts[..], with, |&x: &u64| x as f64; (Mean, Median, StdDev));
            let signed: Vec<i64> = counts.iter().map(|&x| (x as i64).wrapping_add(1)).collect();
            test!(HypothesisTest::new(&signed, SignFlip), with, true; [Mean]);
            let study = |_: &mut Stream| HypothesisTest::new(&signed, SignFlip).run(Mean);
            if let Ok(power) = Power::new(with.share).studies(with.resamples).run(study) {
                assert_prints(&power);
            }
        }
    }
}
