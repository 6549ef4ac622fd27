//! The order and the symmetries of bootstrap intervals.

use proptest::prelude::*;
use reshuffle::prelude::*;

use super::decimals::*;
use crate::common::*;

fn locations(values: &[f64], seed: u64) -> [Replicates; 3] {
    let boot = Bootstrap::new(values).resamples(999).seed(seed);
    [boot.run(Mean), boot.run(Median), boot.run(TrimmedMean(0.2))].map(Result::unwrap)
}

proptest! {
    #![proptest_config(crate::guarantees::seeded(200))]

    #[test]
    fn intervals_are_ordered_and_nest_by_level(
        steps in steps_with_outlier(2..=40, 6),
        at in decimal(9),
        mut levels in prop::array::uniform4(prop_oneof![0.001..0.998, 0.9..0.998]),
        seed: u64,
    ) {
        levels.sort_by(f64::total_cmp);
        let values = at.read::<f64>(&steps);
        let others = Bootstrap::new(&values).resamples(999).seed(seed).run((StdDev, Studentized(Mean)))?;
        for boot in locations(&values, seed).iter().chain(&others) {
            for method in METHODS.map(Some).into_iter().chain([None]) {
                let interval = |level| method.map_or(boot.interval(level), |m| boot.interval_with(level, m));
                let answers: Vec<[f64; 2]> = levels.into_iter().flat_map(interval).map(ends).collect();
                let nested = answers.iter().rev().map(|ends| ends[0]).chain(answers.iter().map(|ends| ends[1]));
                prop_assert!(nested.is_sorted(), "{method:?}: {answers:?}");
            }
        }
    }

    #[test]
    fn intervals_follow_shift_scale_and_negation(steps in steps(8..=60), at in decimal(10), seed: u64) {
        let whole: Vec<f64> = steps.iter().map(|&x| x as f64).collect();
        let negated: Vec<f64> = whole.iter().map(|x| -x).collect();
        // With the same seed the two would be anticorrelated, and the comparison assumes otherwise.
        let independent = Bootstrap::new(&negated).resamples(999).seed(!seed).run(Median)?;
        let (unit, offset) = (10f64.powi(at.exponent), at.offset as f64);
        let [whole, moved, negated] = [whole, at.read(&steps), negated].map(|x| locations(&x, seed));
        let methods = METHODS.into_iter().chain([Method::Automatic]);
        for (kind, method) in methods.flat_map(|method| [0, 1, 2].map(|kind| (kind, method))) {
            // Data of only 0 and 1 is taken for a rate, whose default interval knows its range.
            let is_rate = |x: &[f64]| x.iter().all(|&x| x == 0.0 || x == 1.0);
            if method == Method::Automatic && (steps.iter().all(|&x| x <= 1) || is_rate(&at.read(&steps))) {
                continue;
            }
            let [whole, moved, negated] = [&whole, &moved, &negated].map(|boots| boots[kind].interval_with(0.9, method));
            prop_assert_eq!(whole.is_ok(), moved.is_ok(), "{:?}, {:?}", whole, moved);
            let (Ok(whole), Ok(moved)) = (whole, moved) else { continue };
            for (end, moved) in ends(whole).into_iter().zip(ends(moved)) {
                let allowed = 1e-3 * (whole.high() - whole.low()) + 1e-4;
                prop_assert!((moved / unit - offset - end).abs() <= allowed, "{kind} {method:?}: {whole}, {moved}");
            }
            // A median's resamples are drawn by rank, so its negation gets other ones.
            if kind != 1 {
                let negated = negated?;
                let gap = (whole.low() + negated.high()).abs() + (whole.high() + negated.low()).abs();
                prop_assert!(gap < 1e-6, "{kind} {method:?}: {whole}, {negated}");
            }
        }
        let mirrored: Vec<f64> = independent.values().iter().map(|x| -x).collect();
        crate::kernels::laws::assert_same_law("medians", [(whole[1].values(), 0), (&mirrored, 0)]);
    }
}
