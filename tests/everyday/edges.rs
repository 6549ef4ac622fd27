//! Default tails, exact answers, rare classes and refusals.

use reshuffle::{Error, prelude::*};

use crate::common::*;

/// The default interval's refusal, which a stored result must repeat.
#[track_caller]
pub fn refusal(boot: &Replicates) -> Error {
    let refusal = boot.interval(0.95).unwrap_err();
    assert_eq!(boot.p_value(0.0, Alternative::TwoSided), Err(refusal.clone()));
    #[cfg(feature = "serde")]
    {
        let text = serde_json::to_string(boot).unwrap();
        let bytes = postcard::to_stdvec(boot).unwrap();
        let copies: [Replicates; 2] =
            [serde_json::from_str(&text).unwrap(), postcard::from_bytes(&bytes).unwrap()];
        copies.iter().for_each(|copy| assert_eq!(copy.interval(0.95), Err(refusal.clone())));
    }
    refusal
}

#[test]
fn default_tails_give_the_counted_p_values() -> Outcome {
    let (upper, both) = (Alternative::Greater, Alternative::TwoSided);
    let ab = TwoSample::new(&[1, 2, 3, 4], &[5, 6, 7, 8]);
    let rising = [(1, 1), (2, 4), (3, 9), (4, 16), (5, 25)];
    let scored = [(1, false), (2, false), (3, false), (4, true), (5, true)];
    let tea = [(0, 0), (0, 0), (0, 0), (0, 1), (1, 0), (1, 1), (1, 1), (1, 1)];
    let groups = Groups::new([[1, 2, 3], [11, 12, 13], [21, 22, 23]]);
    for (test, tail, p_value) in [
        (HypothesisTest::new(&ab, Permutation).run(CohensD)?, both, 2.0 / 70.0),
        (HypothesisTest::new(&ab, Permutation).run(KolmogorovSmirnov)?, upper, 2.0 / 70.0),
        (HypothesisTest::new(&rising, Independence).run(Spearman)?, both, 2.0 / 120.0),
        (HypothesisTest::new(&scored, Independence).run(Auc)?, both, 2.0 / 10.0),
        (HypothesisTest::new(&tea, Independence).run(CramersV)?, upper, 34.0 / 70.0),
        (
            HypothesisTest::new(&groups, Permutation).run(Studentized(FStatistic))?,
            upper,
            6.0 / 1680.0,
        ),
    ] {
        assert_eq!(test.alternative(), tail, "{test}");
        assert_close(test.p_value(), p_value, 1e-12);
    }
    Ok(())
}

/// Of two groups, Welch's F is the square of Welch's t, whatever the design.
#[test]
fn welchs_f_of_two_groups_is_welchs_t() -> Outcome {
    type Row = (f64, usize, usize);
    let sample = |len: usize, spread: f64, first: usize| {
        let rows = normal(len, first as u64).into_iter().enumerate();
        Vec::from_iter(rows.map(|(i, z)| (spread * z + (i % 2) as f64, i % 2, first + i / 2)))
    };
    let samples: [Vec<Row>; 2] = [sample(6, 3.0, 0), sample(8, 1.0, 100)];
    let (groups, ab) = (Groups::new(&samples), TwoSample::from(samples));
    let x = |row: &Row| row.0;
    for design in 0..3 {
        let (f, t) =
            (HypothesisTest::new(&groups, Permutation), HypothesisTest::new(&ab, Permutation));
        let (f, t) = match design {
            0 => (f, t),
            1 => (f.stratify_by(|row| row.1), t.stratify_by(|row| row.1)),
            _ => (f.cluster_by(|row| row.2), t.cluster_by(|row| row.2)),
        };
        let f = f.exact().run(Studentized(Of(FStatistic, x)))?;
        let t = t.exact().run(Studentized(Difference(Of(Mean, x))))?;
        assert_close(f.observed(), t.observed().powi(2), 1e-10);
        assert_close(f.p_value(), t.p_value(), 1e-10);
    }
    Ok(())
}

#[test]
fn a_rare_class_leaves_auc_defined() -> Outcome {
    for (len, positives) in [(40, 2), (400, 3)] {
        let rows = normal(len, 0).into_iter().enumerate();
        let scored =
            Vec::from_iter(rows.map(|(i, z)| (z + f64::from(i < positives), i < positives)));
        let boot = Bootstrap::new(&scored).resamples(999).run(Auc)?;
        assert_eq!(boot.dropped(), 0);
        let [low, high] = ends(boot.interval(0.95)?);
        assert!(0.0 <= low && low <= boot.estimate() && boot.estimate() <= high && high <= 1.0);
    }
    assert!(Bootstrap::new(&[(0.1, true), (0.2, true), (0.3, true)]).run(Auc).is_err());
    Ok(())
}

#[test]
fn a_distance_is_refused_near_zero_and_answered_far_from_it() -> Outcome {
    let (a, b) = (normal(200, 0), normal(200, 1));
    let distances = |shift: f64| -> Result<_, Error> {
        let ab = TwoSample::new(&a, &Vec::from_iter(b.iter().map(|x| x + shift)));
        let kinds = a.iter().zip(&b).map(|(a, b)| (*a > 0.0, (shift * a + b).round() as i8));
        let kinds = Vec::from_iter(kinds);
        Ok([Bootstrap::new(&ab).run(KolmogorovSmirnov)?, Bootstrap::new(&kinds).run(CramersV)?])
    };
    for boot in distances(0.0)? {
        assert_eq!(refusal(&boot), Error::DistanceNearZero { estimate: boot.estimate() });
    }
    for boot in distances(1.5)? {
        assert!(boot.interval(0.95)?.contains(boot.estimate()));
    }
    Ok(())
}
