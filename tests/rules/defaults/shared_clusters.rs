//! A cluster key on both sides is one cluster, drawn or swapped whole.

use reshuffle::prelude::*;

use crate::common::*;

type Row = (u32, f64);
type Field = fn(&Row) -> f64;

const GAIN: Difference<Of<Mean, Field>> = Difference(Of(Mean, |row| row.1));

fn values(rows: &[Row]) -> Vec<f64> {
    rows.iter().map(|row| row.1).collect()
}

#[test]
fn subjects_measured_twice_are_pairs() -> Outcome {
    let levels = [10.0, 25.0, 41.0, 18.0, 33.0, 52.0, 29.0, 47.0];
    for (subjects, visits) in [(8, 1), (7, 3)] {
        let before = Vec::from_iter((0..subjects).zip(levels)).repeat(visits);
        let gain = |id: u32| 1.0 + 0.1 * f64::from(id);
        // The order of the rows does not matter.
        let after: Vec<Row> = before.iter().rev().map(|&(id, x)| (id, x + gain(id))).collect();
        let (ab, gains) =
            (TwoSample::new(&after, &before), Vec::from_iter((0..subjects).map(gain)));

        let boot = Bootstrap::new(&ab).cluster_by(|row| row.0).run(GAIN)?;
        let paired_error = (moment(&gains, 2) / f64::from(subjects - 1)).sqrt();
        // Five standard errors of a standard deviation: a false alarm once in a million.
        assert_close(boot.standard_error(), paired_error, 0.035);
        let [low, high] = ends(boot.interval(0.95)?);
        assert!(low > 1.0 && high < gain(subjects - 1), "{boot}");

        let test = HypothesisTest::new(&ab, Permutation).cluster_by(|row| row.0).run(GAIN)?;
        assert_eq!(test.p_value(), 2.0 / f64::from(1 << subjects));
    }
    Ok(())
}

/// Clusters 0 to 2 are on both sides, 3 and 4 only in `a`, and 5 and 6 only in `b`.
fn partly_shared() -> TwoSample<Row> {
    let rows = |keys: &[u32], seed| Vec::from_iter(keys.iter().copied().zip(normal(9, seed)));
    TwoSample::new(&rows(&[3, 0, 1, 0, 2, 4, 4], 1), &rows(&[0, 5, 1, 1, 2, 6, 6, 2, 6], 2))
}

#[test]
fn shared_clusters_swap_their_parts_and_the_others_are_dealt() -> Outcome {
    let ab = partly_shared();
    let median = Difference(Of(Median, GAIN.0.1));
    let (mut means, mut medians) = (Vec::new(), Vec::new());
    // A bit for each cluster: whether its parts swap, or whether it goes to `a`.
    for bits in (0..128u32).filter(|bits| (bits >> 3).count_ones() == 2) {
        let mut sides = [Vec::new(), Vec::new()];
        for (was_in_b, rows) in [(false, ab.a()), (true, ab.b())] {
            for &(key, x) in rows {
                let is_set = bits >> key & 1 == 1;
                sides[usize::from(if key < 3 { was_in_b != is_set } else { !is_set })].push(x);
            }
        }
        means.push(mean(&sides[0]) - mean(&sides[1]));
        medians.push(Median.estimate(&sides[0]) - Median.estimate(&sides[1]));
    }
    let test = || {
        HypothesisTest::new(&ab, Permutation).cluster_by(|row| row.0).alternative(Alternative::Less)
    };
    let closure = test().run_fn(|ab| mean(&values(ab.a())) - mean(&values(ab.b())))?;
    for (exact, simulated, expected) in [
        (test().run(GAIN)?, test().monte_carlo().run(GAIN)?, means.clone()),
        (test().run(median)?, test().monte_carlo().run(median)?, medians),
        (closure, test().monte_carlo().run_fn(|ab| GAIN.estimate(ab))?, means),
    ] {
        let [mut listed, mut expected] = [exact.null_values().to_vec(), expected];
        listed.sort_by(f64::total_cmp);
        expected.sort_by(f64::total_cmp);
        assert_eq!(listed.len(), 48);
        listed.iter().zip(&expected).for_each(|(&own, &other)| assert_within(own, other, 1e-12));
        let hits = expected.iter().filter(|&&value| value <= exact.observed() + 1e-12).count();
        assert_eq!(exact.p_value(), hits as f64 / 48.0);
        assert_simulates(&simulated, exact.p_value());
    }
    Ok(())
}

#[test]
fn a_closure_sees_each_cluster_equally_often_on_both_sides() -> Outcome {
    let ab = partly_shared();
    let count = |rows: &[Row], key| rows.iter().filter(|row| row.0 == key).count();
    let is_whole = |drawn: &TwoSample<Row>| {
        let agree = |key| {
            count(drawn.a(), key) * count(ab.b(), key) == count(drawn.b(), key) * count(ab.a(), key)
        };
        f64::from((0..3).all(agree))
    };
    let boot = Bootstrap::new(&ab).cluster_by(|row| row.0).resamples(999).run(is_whole)?;
    assert!(boot.values().iter().all(|&holds| holds == 1.0));
    Ok(())
}
