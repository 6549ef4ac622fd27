//! Tallies too large to write out, against theory.
//!
//! Each check of a simulated value allows five standard errors: a false alarm once in a million.

use reshuffle::prelude::*;

use crate::common::*;

const SIZES: [u64; 2] = [10u64.pow(12), 10u64.pow(15)];

/// The whole numbers under `values`, equally often. Their variance is (values² - 1) / 12.
fn uniform(values: u32, rows: u64) -> Tally<f64> {
    Tally::new((0..values).map(|x| (f64::from(x), rows / u64::from(values))))
}

#[track_caller]
fn assert_normal(values: &[f64], centre: f64, sd: f64) {
    let scores = Vec::from_iter(values.iter().map(|x| (x - centre) / sd));
    let error = 5.0 / (values.len() as f64).sqrt();
    assert_within(mean(&scores), 0.0, error);
    assert_within(moment(&scores, 2), 1.0, error * 2f64.sqrt());
    assert_within(moment(&scores, 3), 0.0, error * 6f64.sqrt());
}

/// An end's standard error is 3.7 / √resamples of the estimate's.
#[track_caller]
fn assert_bootstrap(boot: &Replicates, estimate: f64, error: f64) {
    assert_within(boot.estimate(), estimate, 1e-4 * error);
    assert_normal(boot.values(), estimate, error);
    let scores = ends(boot.interval(0.95).unwrap()).map(|end| (end - estimate) / error);
    let distance = 5.0 * 3.7 / (boot.values().len() as f64).sqrt();
    assert_within(scores[0], -1.96, distance);
    assert_within(scores[1], 1.96, distance);
    assert_within(boot.acceleration(), 0.0, 1e-3);
}

#[test]
fn moments_have_their_textbook_errors() -> Outcome {
    for rows in SIZES {
        let (tally, n) = (uniform(10, rows), rows as f64);
        let [mean, variance, t] =
            Bootstrap::new(&tally).run((Mean, Variance, Studentized(Mean)))?;
        assert_bootstrap(&mean, 4.5, (8.25 / n).sqrt());
        assert_bootstrap(&t, 4.5, (8.25 / n).sqrt());
        // The fourth central moment is 120.8625.
        assert_bootstrap(&variance, 8.25, ((120.8625 - 8.25 * 8.25) / n).sqrt());
    }
    Ok(())
}

#[test]
fn associations_have_their_textbook_errors() -> Outcome {
    for rows in SIZES {
        let n = rows as f64;
        let cells = [((0, false), 3), ((0, true), 1), ((1, false), 1), ((1, true), 3)];
        let table = Tally::new(cells.map(|(cell, eighths)| (cell, rows / 8 * eighths)));
        let boot = Bootstrap::new(&table);
        // With even margins, phi has the variance (1 - phi²) / n.
        for phi in boot.run((Correlation, Spearman, CramersV))? {
            assert_bootstrap(&phi, 0.5, (0.75 / n).sqrt());
        }
        assert_bootstrap(&boot.run(Auc)?, 0.75, (0.1875 / n).sqrt());
        let fit = boot.run(least_squares(|r: &(i32, bool)| [r.0], |r: &(i32, bool)| r.1))?;
        assert_bootstrap(&fit[1], 0.5, (0.75 / n).sqrt());
    }
    Ok(())
}

#[test]
fn a_lift_has_the_error_of_the_delta_method() -> Outcome {
    for rows in SIZES {
        let ab = Count::new(rows / 5, rows)?.versus(Count::new(rows / 10, rows)?);
        let error = 2.0 * ((4.0 + 9.0) / rows as f64).sqrt();
        assert_bootstrap(&Bootstrap::new(&ab).run(Lift(Mean))?, 1.0, error);
    }
    Ok(())
}

#[test]
fn null_laws_have_their_textbook_spreads() -> Outcome {
    for rows in SIZES {
        let (tally, n) = (uniform(10, rows), rows as f64);
        let ab = tally.versus(uniform(10, rows / 4));
        let test = HypothesisTest::new(&ab, Permutation);
        let [gap, t] = test.run((Difference(Mean), Studentized(Difference(Mean))))?;
        assert_normal(gap.null_values(), 0.0, (8.25 * 5.0 / n).sqrt());
        assert_normal(t.null_values(), 0.0, 1.0);
        let flips = HypothesisTest::new(&tally, SignFlip).run(Mean)?;
        assert_normal(flips.null_values(), 0.0, (28.5 / n).sqrt());
        let grid = Tally::new((0..20).map(|cell| ((cell / 5, cell % 5), rows / 20)));
        let pairing = HypothesisTest::new(&grid, Independence).run(Correlation)?;
        assert_normal(pairing.null_values(), 0.0, n.sqrt().recip());
    }
    Ok(())
}

/// The count is Poisson, with the acceleration 1 / (6√30). Garwood's interval is 20.24 to 42.83.
#[test]
fn a_rare_kind_keeps_its_law() -> Outcome {
    for rows in SIZES {
        let tally = Tally::new([(0.0, rows - 30), (1.0, 30)]);
        let boot = Bootstrap::new(&tally).resamples(99_999).run(Mean)?;
        let counts = Vec::from_iter(boot.values().iter().map(|rate| rate * rows as f64));
        assert!(counts.iter().all(|count| (count - count.round()).abs() < 1e-6));
        assert_within(mean(&counts), 30.0, 0.087);
        assert_within(moment(&counts, 2), 30.0, 0.68);
        assert_within(moment(&counts, 3), 30.0, 6.7);
        assert_close(boot.acceleration(), 1.0 / (6.0 * 30f64.sqrt()), 1e-3);
        let [low, high] = ends(boot.interval(0.95)?).map(|end| end * rows as f64);
        assert_within(low, 20.24, 1.5);
        assert_within(high, 42.83, 1.5);
    }
    Ok(())
}

/// Half of the rows are 0, so the median of a resample is 0 or 1 by a fair coin.
#[test]
fn a_quantile_on_the_edge_of_a_bin_takes_both_values() -> Outcome {
    let tally = uniform(2, SIZES[1]);
    let [median, inside] = Bootstrap::new(&tally).run((Median, Quantile(0.6)))?;
    assert_eq!((median.estimate(), ends(median.interval(0.95)?)), (0.5, [0.0, 1.0]));
    assert_within(mean(median.values()), 0.5, 0.025);
    assert_eq!(ends(inside.interval(0.95)?), [1.0, 1.0]);
    Ok(())
}

#[test]
fn many_distinct_rows() -> Outcome {
    for rows in [100_000, SIZES[1]] {
        let boot = Bootstrap::new(&uniform(5_000, rows)).resamples(999).run(Mean)?;
        assert_bootstrap(&boot, 2_499.5, ((25e6 - 1.0) / 12.0 / rows as f64).sqrt());
    }
    Ok(())
}

/// Past 16,384 distinct rows, the jackknife takes 200 random subsets. Their skewness has a standard
/// error of √(6 / 200), which gives the acceleration one of 0.002.
#[test]
fn too_many_distinct_rows_to_lower_each() -> Outcome {
    let boot = Bootstrap::new(&uniform(20_000, SIZES[0])).resamples(199).run(Mean)?;
    let error = ((4e8 - 1.0) / 12.0 / SIZES[0] as f64).sqrt();
    assert_normal(boot.values(), 9_999.5, error);
    assert_within(boot.acceleration(), 0.0, 5.0 * 0.002);
    // The guard's width rests on the subsets' variance, which is known to a tenth.
    let [low, high] = ends(boot.interval(0.95)?);
    assert_within((high - low) / error, 2.0 * 1.96, 5.0 * 0.3);
    Ok(())
}

#[test]
fn threads_change_nothing() {
    let tally = uniform(100, SIZES[0]);
    let ab = tally.versus(uniform(50, SIZES[0]));
    let run = || {
        let boot = Bootstrap::new(&tally).resamples(2_999);
        let own = boot.run_weighted(|_, weights| weights[7]).unwrap();
        let test = HypothesisTest::new(&ab, Permutation).resamples(999).run(CohensD).unwrap();
        [boot.run(Mean).unwrap().values(), own.values(), test.null_values()].concat()
    };
    assert_eq!(on_threads(1, run), on_threads(3, run));
}

#[cfg(feature = "plot")]
#[test]
fn results_can_be_drawn() -> Outcome {
    use reshuffle::Figure;

    for rows in [1_000_000, SIZES[1]] {
        let ab = Count::new(rows / 10 + 900, rows)?.versus(Count::new(rows / 10, rows)?);
        let boot = Bootstrap::new(&ab).run(Lift(Mean))?;
        let test = HypothesisTest::new(&ab, Permutation).run(Difference(Mean))?;
        let forest = Figure::intervals([("lift", &boot)]);
        for svg in [Figure::bootstrap(&boot), Figure::test(&test), forest].map(|own| own.to_svg()) {
            assert!(roxmltree::Document::parse(&svg).is_ok() && !svg.contains("NaN"));
            assert!(svg.len() < 200_000, "{} bytes", svg.len());
        }
    }
    Ok(())
}
