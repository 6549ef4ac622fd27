//! Agreement with SciPy, R and arch, as recorded in `references.json`.

use reshuffle::prelude::*;
use reshuffle::{Error, StandardError, WithStandardError, ranks, signed_ranks};
use serde_json::Value;

use super::json::*;
use crate::common::*;

const AB: [&str; 2] = ["a", "b"];

fn section(name: &str) -> Value {
    let all: Value = serde_json::from_str(include_str!("../references/references.json")).unwrap();
    all[name].clone()
}

/// Six standard errors, as the tool's own is an estimate from 30 runs: a false alarm once in 1e5.
/// Where the tool's runs never varied, `jump` is the distance to the next possible value.
#[track_caller]
fn assert_like_runs(case: &str, actual: f64, runs: &Value, jump: f64) {
    let (centre, sd) = (number(&runs["mean"]), number(&runs["sd"]));
    assert!((actual - centre).abs() <= 6.0 * sd + jump, "{case}: {actual} is not {runs}");
}

fn assert_like_tools(name: &str, boot: Replicates, studentized: Option<Replicates>) -> Outcome {
    let case = &section("bootstrap")["cases"][name];
    let (scipy, r) = (&case["scipy"], &case["r_boot"]);
    assert_close(boot.estimate(), number(&case["estimate"]), 1e-12);
    assert_like_runs(name, boot.standard_error(), &scipy["standard_error"], 0.0);
    assert_like_runs(name, boot.bias(), &r["bias"], 0.0);

    let mut intervals = Vec::new();
    for (method, key) in METHODS.into_iter().zip(["percentile", "basic", "normal", "bca"]) {
        // R counts no ties in BCa's bias term, and a median has many.
        let tools = if (name, key) == ("median", "bca") { vec![scipy] } else { vec![scipy, r] };
        for runs in tools.into_iter().filter_map(|tool| tool.get(key)) {
            intervals.push((boot.interval_with(0.95, method)?, runs));
        }
    }
    if let Some(boot) = studentized {
        intervals.push((boot.interval(0.95)?, &r["studentized"]));
    }
    for (interval, runs) in intervals {
        for (end, key) in ends(interval).into_iter().zip(["low", "high"]) {
            let jump = if name == "median" { 0.32 } else { 0.0 };
            assert_like_runs(
                name,
                end,
                &runs[key],
                if runs[key]["sd"] == 0.0 { jump } else { 0.0 },
            );
        }
    }
    Ok(())
}

#[test]
fn bootstrap_intervals() -> Outcome {
    let data = &section("bootstrap")["data"];
    let (x, pairs) = (numbers(&data["skewed"]["x"]), pairs(&data["pairs"]));
    let boot = Bootstrap::new(&x);
    assert_like_tools("mean", boot.run(Mean)?, Some(boot.run(Studentized(Mean))?))?;
    assert_like_tools("mean", boot.run_fn(mean)?, None)?;
    assert_like_tools("median", boot.run(Median)?, None)?;
    assert_like_tools("standard_deviation", boot.run(StdDev)?, None)?;
    assert_like_tools("trimmed_mean_20", boot.run(TrimmedMean(0.2))?, None)?;

    let error = |pairs: &[(f64, f64)]| {
        StandardError::new((1.0 - Correlation.estimate(pairs).powi(2)) / 27f64.sqrt())
    };
    let boot = Bootstrap::new(&pairs);
    let studentized = boot.run(Studentized(WithStandardError(Correlation, error)))?;
    assert_like_tools("correlation", boot.run(Correlation)?, Some(studentized))?;

    let ab = two_samples(&data["two_samples"], AB);
    let boot = Bootstrap::new(&ab);
    let studentized = boot.run(Studentized(Difference(Mean)))?;
    assert_like_tools("mean_difference", boot.run(Difference(Mean))?, Some(studentized))?;
    assert_like_tools("mean_ratio", boot.run(Ratio(Mean))?, None)
}

#[test]
fn automatic_block_lengths() -> Outcome {
    for case in section("block_length")["cases"].as_object().unwrap().values() {
        let boot =
            Bootstrap::new(&numbers(&case["series"])).auto_blocks().resamples(2).run(Mean)?;
        assert_eq!(boot.block_lengths(), [number(&case["circular"]).ceil() as usize]);
    }
    Ok(())
}

#[track_caller]
fn assert_all_close(actual: &[f64], expected: &Value) {
    assert_eq!(actual.len(), list(expected).len());
    actual.iter().zip(numbers(expected)).for_each(|(&a, b)| assert_close(a, b, 1e-12));
}

#[test]
fn adjusted_p_values() -> Outcome {
    let case = section("adjusted_p_values");
    let p = numbers(&case["p"]);
    assert_all_close(&reshuffle::holm(&p)?, &case["holm"]);
    assert_all_close(&reshuffle::benjamini_hochberg(&p)?, &case["benjamini_hochberg"]);
    Ok(())
}

fn groups(case: &Value) -> Groups<f64> {
    Groups::new(list(&case["groups"]).iter().map(numbers))
}

#[test]
fn plain_statistics() -> Outcome {
    let cases = section("plain_statistics");
    let check =
        |name: &str, actual: f64| assert_close(actual, number(&cases[name]["value"]), 1e-12);
    check("welch_t", Studentized(Difference(Mean)).estimate(&two_samples(&cases["welch_t"], AB)));
    check("one_way_f", FStatistic.estimate(&groups(&cases["one_way_f"])));
    check("trimmed_mean_20", TrimmedMean(0.2).estimate(&numbers(&cases["trimmed_mean_20"]["x"])));
    let case = &cases["type_7_quantiles"];
    let quantiles: Vec<_> = numbers(&case["probabilities"]).into_iter().map(Quantile).collect();
    assert_all_close(&quantiles.estimate(&numbers(&case["x"])[..]), &case["values"]);
    assert_all_close(&ranks(&numbers(&cases["midranks"]["x"]))?, &cases["midranks"]["values"]);
    Ok(())
}

#[track_caller]
fn assert_tails(p: &Value, centre: f64, test: impl Fn(Alternative) -> Result<TestResult, Error>) {
    for (name, expected) in p.as_object().unwrap() {
        let tail = match name.as_str() {
            "less" => Alternative::Less,
            "greater" => Alternative::Greater,
            "two_sided" => Alternative::TwoSided,
            _ => Alternative::FartherFrom(centre),
        };
        let test = test(tail).unwrap();
        assert!(test.is_exact());
        assert_close(test.p_value(), number(expected), 1e-8);
    }
}

#[test]
fn rank_tests() -> Outcome {
    let cases = section("exact_tests");
    let ranked = two_samples(&cases["mann_whitney"], AB).ranks()?;
    assert_tails(&cases["mann_whitney"]["p"], 0.0, |tail| {
        HypothesisTest::new(&ranked, Permutation).alternative(tail).run(Difference(Mean))
    });
    let signed = signed_ranks(&numbers(&cases["signed_ranks"]["differences"]))?;
    assert_tails(&cases["signed_ranks"]["p"], 0.0, |tail| {
        HypothesisTest::new(&signed, SignFlip).alternative(tail).run(Mean)
    });
    Ok(())
}

#[test]
fn fisher_tests_are_exact_unasked() {
    for case in list(&section("exact_tests")["fisher"]["cases"]) {
        let [a, b] = AB.map(|side| {
            let mut rows = vec![false; number(&case[side]["trials"]) as usize];
            rows[..number(&case[side]["successes"]) as usize].fill(true);
            rows
        });
        let ab = TwoSample::new(&a, &b);
        assert_tails(&case["p"], 0.0, |tail| {
            HypothesisTest::new(&ab, Permutation).alternative(tail).run(Difference(Mean))
        });
    }
}

#[test]
fn three_groups_and_correlations() -> Outcome {
    let cases = section("exact_tests");
    let case = &cases["three_groups"];
    for (name, groups) in [("f", groups(case)), ("kruskal_wallis", groups(case).ranks()?)] {
        assert_tails(&case[name]["p"], 0.0, |_| {
            HypothesisTest::new(&groups, Permutation).run(FStatistic)
        });
    }
    let case = &cases["correlations"];
    let ranked = ranks(&numbers(&case["x"]))?.into_iter().zip(ranks(&numbers(&case["y"]))?);
    for (name, pairs) in [("pearson", pairs(case)), ("spearman", ranked.collect())] {
        let test = |tail| HypothesisTest::new(&pairs, Independence).alternative(tail);
        assert_close(Correlation.estimate(&pairs), number(&case[name]["value"]), 1e-12);
        assert_tails(&case[name]["p"], 0.0, |tail| test(tail).run(Correlation));
        let simulated = test(Alternative::Greater).monte_carlo().run(Correlation)?;
        assert_simulates(&simulated, number(&case[name]["p"]["greater"]));
    }
    Ok(())
}

#[test]
fn a_stratified_test() {
    let case = &section("exact_tests")["stratified"];
    let [a, b] = AB.map(|side| {
        let rows = |(k, stratum): (usize, &Value)| {
            Vec::from_iter(numbers(&stratum[side]).into_iter().map(|x| (k, x)))
        };
        Vec::from_iter(list(&case["strata"]).iter().enumerate().flat_map(rows))
    });
    let ab = TwoSample::new(&a, &b);
    assert_tails(&case["p"], number(&case["null_mean"]), |tail| {
        let test = HypothesisTest::new(&ab, Permutation).stratify_by(|row| row.0).alternative(tail);
        test.run(Difference(Of(Mean, |row: &(usize, f64)| row.1)))
    });
}
