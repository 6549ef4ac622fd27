//! Odd tallies get a right answer or a typed error.

use reshuffle::Error;
use reshuffle::prelude::*;

use crate::common::*;

macro_rules! assert_refused {
    ($result:expr, $error:pat) => {
        let result = $result.map(drop);
        assert!(matches!(result, Err($error)), "{result:?}");
    };
}

const MANY: u64 = 10u64.pow(12);

#[test]
fn order_zero_counts_and_merging_do_not_matter() -> Outcome {
    let whole = Tally::new([(1.0, 3 * MANY), (2.0, MANY)]);
    let mut parts = Tally::new([(2.0, MANY), (f64::NAN, 0), (1e300, 0), (1.0, MANY)]);
    assert_eq!(Bootstrap::new(&parts).run(Mean)?.estimate(), 1.5);
    parts.add(1.0, MANY);
    parts.merge(&Tally::new([(1.0, MANY)]));
    assert_eq!(parts, whole);
    assert_eq!(Bootstrap::new(&parts).run(Mean)?.estimate(), 1.25);
    Ok(())
}

#[test]
fn too_few_rows() -> Outcome {
    let (empty, one, many) =
        (Tally::new([(1.0, 0)]), Tally::new([(1.0, 1)]), Tally::new([(1.0, MANY), (2.0, MANY)]));
    assert_refused!(Bootstrap::new(&empty).run(Mean), Error::TooFewRows { rows: 0, .. });
    assert_refused!(Bootstrap::new(&one).run(Mean), Error::TooFewRows { rows: 1, .. });
    assert_refused!(Bootstrap::new(&empty).run_weighted(|_, w| w[0]), Error::TooFewRows { .. });
    assert_refused!(HypothesisTest::new(&empty, SignFlip).run(Mean), Error::TooFewRows { .. });
    let ab = many.versus(&empty);
    let gap = Difference(Mean);
    assert_refused!(Bootstrap::new(&ab).run(gap), Error::TooFewRows { sample: 1, .. });
    assert_refused!(HypothesisTest::new(&ab, Permutation).run(gap), Error::TooFewRows { .. });
    // The lone row is as likely to be 1 as 2.
    let ab = many.versus(&one);
    let test = HypothesisTest::new(&ab, Permutation).alternative(Alternative::Greater);
    assert_close(test.run(gap)?.p_value(), 0.5, 1e-9);
    Ok(())
}

#[test]
fn a_single_value() -> Outcome {
    let tally = Tally::new([(2.5, MANY)]);
    let [mean, sd] = Bootstrap::new(&tally).run((Mean, StdDev))?;
    assert_eq!((mean.estimate(), mean.standard_error(), sd.estimate()), (2.5, 0.0, 0.0));
    assert_refused!(mean.interval(0.95), Error::NoVariation { .. });
    let ab = tally.versus(&tally);
    assert_eq!(HypothesisTest::new(&ab, Permutation).run(Difference(Mean))?.p_value(), 1.0);
    Ok(())
}

#[test]
fn values_that_are_not_finite() {
    for bad in [f64::NAN, f64::INFINITY] {
        let tally = Tally::new([(bad, 5), (1.0, MANY), (2.0, MANY)]);
        assert_refused!(
            Bootstrap::new(&tally).run(Median),
            Error::NonFiniteData { position: 2, .. }
        );
        let ab = Tally::new([(1.0, MANY)]).versus(tally);
        let test = HypothesisTest::new(&ab, Permutation).run(Difference(Mean));
        assert_refused!(test, Error::NonFiniteData { sample: 1, .. });
    }
}

#[test]
fn huge_values_do_not_overflow() -> Outcome {
    let boot = Bootstrap::new(&Tally::new([(-1e305, MANY), (3e305, MANY)])).run(Mean)?;
    assert_close(boot.estimate(), 1e305, 1e-12);
    // Five standard errors: a false alarm once in a million.
    assert_close(boot.standard_error(), 2e305 / 2e12f64.sqrt(), 0.036);
    Ok(())
}

#[test]
fn counts_past_the_limit() {
    for count in [10u64.pow(15), u64::MAX] {
        let tally = Tally::new([(1.0, count), (1.0, count), (2.0, count)]);
        assert_refused!(Bootstrap::new(&tally).run(Mean), Error::OutOfRange { .. });
        assert_refused!(Bootstrap::new(&tally).run_weighted(|_, w| w[0]), Error::OutOfRange { .. });
        let ab = tally.versus(&tally);
        let test = HypothesisTest::new(&ab, Permutation).run(Difference(Mean));
        assert_refused!(test, Error::OutOfRange { .. });
    }
}

#[test]
fn rows_past_the_limit_are_not_written_out() {
    let tally = Tally::new([(1.0, 5_000_000), (2.0, 5_000_000), (4.0, 1)]);
    let error = Bootstrap::new(&tally).run_fn(mean).unwrap_err();
    assert_eq!(error, Error::TallyTooLarge { rows: 10_000_001 });
    assert!(error.to_string().contains("run_weighted"));
    let clustered = Bootstrap::new(&tally).cluster_by(|x| x.to_bits());
    assert_refused!(clustered.run(Mean), Error::TallyTooLarge { .. });
    let test = HypothesisTest::new(&tally, SignFlip);
    assert_refused!(test.run_fn(mean), Error::TallyTooLarge { .. });
    assert_refused!(test.exact().run(Mean), Error::TallyTooLarge { .. });
}

#[test]
fn a_tally_has_no_blocks() {
    for count in [10, MANY] {
        let tally = Tally::new([(1.0, count), (2.0, count)]);
        assert_refused!(Bootstrap::new(&tally).blocks(2).run(Mean), Error::IncompatibleSchemes);
        assert_refused!(Bootstrap::new(&tally).auto_blocks().run(Mean), Error::IncompatibleSchemes);
    }
}

#[test]
fn a_position_counts_distinct_rows_at_any_size() {
    for count in [1, 5, 5_000] {
        let tally = Tally::new([(1.0, count), (2.0, count), (f64::INFINITY, 2)]);
        let errors = [
            Bootstrap::new(&tally).run(Mean).err(),
            HypothesisTest::new(&tally, SignFlip).run(Mean).err(),
        ];
        for error in errors {
            assert!(
                matches!(error, Some(reshuffle::Error::NonFiniteData { position: 2, .. })),
                "{error:?}"
            );
        }
    }
}
