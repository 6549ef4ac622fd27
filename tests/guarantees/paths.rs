//! Results do not depend on the threads or on the kernel that made them.

use proptest::prelude::*;
use reshuffle::prelude::*;

use crate::common::*;
use crate::kernels::laws::assert_same_law;

fn samples(most: usize) -> impl Strategy<Value = TwoSample<f64>> {
    let sample = || {
        (prop::sample::select(&SHAPES[..]), prop_oneof![4..20usize, 20..most], any::<u64>())
            .prop_map(|(shape, len, seed)| shape.values(len, seed))
    };
    (sample(), sample()).prop_map(|(a, b)| TwoSample::new(&a, &b))
}

proptest! {
    #![proptest_config(crate::guarantees::seeded(24))]

    #[test]
    fn same_seed_gives_same_bits(ab in samples(2000), seed: u64, resamples in 50..3000usize, threads in 2..9usize) {
        let run = |seed| {
            let boot = Bootstrap::new(&ab).resamples(resamples).seed(seed);
            let test = HypothesisTest::new(&ab, Permutation).resamples(resamples).seed(seed);
            let first = |ab: &TwoSample<f64>| ab.a()[0];
            (boot.run(Difference(Mean)), boot.run(first), test.run(Difference(Median)), test.run(first))
        };
        let alone = on_threads(1, || run(seed));
        prop_assert_eq!(&alone, &on_threads(threads, || run(seed)));
        prop_assert_ne!(alone.0, run(seed ^ 1).0);
    }

    /// A false alarm for one seed in 10^5.
    #[test]
    fn fast_and_plain_paths_agree(ab in samples(500), share in 0.0..0.5, seed: u64) {
        let sums = (Difference(Mean), Difference(StdDev));
        let orders = (Difference(Quantile(2.0 * share)), Difference(TrimmedMean(share)));
        let all = |ab: &TwoSample<f64>| [sums.estimate(ab), orders.estimate(ab)].concat();
        let boot = Bootstrap::new(&ab).resamples(2000).seed(seed);
        for (fast, plain) in [boot.run(sums)?, boot.run(orders)?].concat().iter().zip(boot.run(all)?) {
            assert_same_law("bootstrap", [(fast.values(), 0), (plain.values(), 0)]);
        }
        let test = HypothesisTest::new(&ab, Permutation).monte_carlo().resamples(2000).seed(seed);
        for (fast, plain) in [test.run(sums)?, test.run(orders)?].concat().iter().zip(test.run(all)?) {
            assert_same_law("permutation", [(fast.null_values(), 0), (plain.null_values(), 0)]);
        }
    }
}
