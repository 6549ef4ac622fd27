//! Estimates and standard errors on real data, against other tools.

use reshuffle::prelude::*;
use serde_json::Value;

use crate::common::*;

fn reference(path: &str) -> f64 {
    let all: Value = serde_json::from_str(include_str!("references/references.json")).unwrap();
    all.pointer(path).and_then(Value::as_f64).expect(path)
}

fn table<const K: usize>(text: &str) -> Vec<[f64; K]> {
    let row = |line: &str| Vec::from_iter(line.split(',').map(|cell| cell.parse().unwrap()));
    text.lines().skip(1).map(|line| row(line).try_into().unwrap()).collect()
}

/// Vote, leaning, party, age, education and income.
fn voters() -> Vec<[f64; 6]> {
    table(include_str!("references/anes96.csv"))
}

/// Investment, value, capital and firm.
fn firms() -> Vec<[f64; 4]> {
    table(include_str!("references/grunfeld.csv"))
}

#[track_caller]
fn assert_estimate<D: ?Sized>(statistic: impl Estimator<D, Output = f64>, data: &D, name: &str) {
    assert_close(statistic.estimate(data), reference(name), 1e-10);
}

/// At 9,999 resamples a standard error is off by 0.7%. Five times that is a false alarm once in a
/// million.
#[track_caller]
fn assert_matches(boot: &Replicates, estimate: &str, error: &str) {
    println!("{error}: ours over theirs {:.4}", boot.standard_error() / reference(error));
    assert_close(boot.estimate(), reference(estimate), 1e-10);
    assert_close(boot.standard_error(), reference(error), 0.035);
}

#[test]
fn estimates_match_with_and_without_an_offset() {
    for offset in [0.0, 1e9] {
        let voters = voters();
        let scored = Vec::from_iter(voters.iter().map(|v| (v[1] + offset, v[0] == 1.0)));
        assert_estimate(Auc, &scored[..], "/auc");
        let tied = Vec::from_iter(voters.iter().map(|v| (v[4] + offset, v[5] - offset)));
        assert_estimate(Spearman, &tied[..], "/spearman_tied");
        let smooth = Vec::from_iter(firms().iter().map(|f| (f[0] + offset, f[2])));
        assert_estimate(Spearman, &smooth[..], "/spearman");
        let kinds = Vec::from_iter(voters.iter().map(|v| (v[4].to_string(), v[2] as u8)));
        assert_estimate(CramersV, &kinds[..], "/cramers_v");

        let column = |x: usize, key: usize, level: u8| {
            let rows = voters.iter().filter(|v| v[key] == f64::from(level));
            Vec::from_iter(rows.map(|v| v[x] + offset))
        };
        let incomes = TwoSample::new(&column(5, 0, 1), &column(5, 0, 0));
        assert_close(CohensD.estimate(&incomes), reference("/cohens_d"), 1e-10);
        assert_estimate(KolmogorovSmirnov, &incomes, "/kolmogorov_smirnov");
        let ages = Groups::new((0..7).map(|party| column(3, 2, party)));
        assert_close(Studentized(FStatistic).estimate(&ages), reference("/welch_f"), 1e-10);
    }
}

#[test]
fn auc_has_delongs_error() -> Outcome {
    let both = voters().into_iter().map(|v| ((v[2], v[0] == 1.0), (v[1], v[0] == 1.0)));
    let both = Vec::from_iter(both);
    let scored = Vec::from_iter(both.iter().map(|pair| pair.1));
    for boot in [Bootstrap::new(&scored), Bootstrap::new(&scored).stratify_by(|row| row.1)] {
        assert_matches(&boot.run(Auc)?, "/auc", "/auc_error");
    }
    assert_matches(&Bootstrap::new(&both).run(Difference(Auc))?, "/auc_gain", "/auc_gain_error");
    Ok(())
}

#[test]
fn regression_has_the_errors_of_hc3_and_cr3() -> Outcome {
    let (voters, firms) = (voters(), firms());
    let income = least_squares(|v: &[f64; 6]| [v[3], v[4], v[0]], |v: &[f64; 6]| v[5]);
    let investment = least_squares(|f: &[f64; 4]| [f[1], f[2]], |f: &[f64; 4]| f[0]);
    // Each firm's first years, from 1 to all 20 of them.
    let years = firms.chunks(20).enumerate().flat_map(|(k, own)| own.iter().take(k * k / 5 + 1));
    let uneven = Vec::from_iter(years.copied());
    for (data, kind, fit) in [
        ("uneven", "cr3", Bootstrap::new(&uneven).cluster_by(|f| f[3] as u8).run(investment)?),
        ("voters", "hc3", Bootstrap::new(&voters).run(income)?),
        ("firms", "hc3", Bootstrap::new(&firms).run(investment)?),
        ("firms", "cr3", Bootstrap::new(&firms).cluster_by(|f| f[3] as u8).run(investment)?),
    ] {
        for (k, boot) in fit.iter().enumerate() {
            let path = |name| format!("/{data}/{name}/{k}");
            assert_matches(boot, &path("coefficients"), &path(kind));
        }
    }
    Ok(())
}

#[test]
fn offsets_leave_slopes_and_their_errors_alone() -> Outcome {
    let far = least_squares(
        |v: &[f64; 6]| [v[3] + 1e9, v[4] - 1e9, v[0] + 1e9],
        |v: &[f64; 6]| v[5] + 1e9,
    );
    for (k, boot) in Bootstrap::new(&voters()).run(far)?.iter().enumerate().skip(1) {
        assert_matches(boot, &format!("/voters/coefficients/{k}"), &format!("/voters/hc3/{k}"));
    }
    Ok(())
}

#[test]
fn classes_that_lie_apart_get_no_interval() {
    // A few resamples miss the eight positives, and only those differ.
    let scored = Vec::from_iter((0..100).map(|score| (score, score >= 92)));
    let boot = Bootstrap::new(&scored).run(Auc).unwrap();
    assert!(boot.values().contains(&0.5));
    assert_eq!(boot.interval(0.95), Err(reshuffle::Error::NoVariation { value: 1.0 }));
}

#[test]
fn a_class_of_one_gets_no_interval() {
    let interval = |positives| {
        let scored =
            Tally::new((0..20).map(|score| ((score, false), 900)).chain([((15, true), positives)]));
        Bootstrap::new(&scored).run(Auc).unwrap().interval(0.95)
    };
    assert_eq!(interval(1), Err(reshuffle::Error::RestsOnOneUnit { sample: 0 }));
    assert!(interval(30).is_ok());
}
