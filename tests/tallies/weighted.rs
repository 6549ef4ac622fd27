//! `run_weighted` agrees with `run_fn` under every scheme.

use rand::RngExt;
use reshuffle::Error;
use reshuffle::prelude::*;

use super::{assert_same_bootstrap, tally_of};
use crate::common::*;

/// A value and its place in the data.
type Row = (f64, usize);

fn weighted_mean(rows: &[Row], weights: &[f64]) -> f64 {
    let sum: f64 = rows.iter().zip(weights).map(|(row, weight)| row.0 * weight).sum();
    sum / weights.iter().sum::<f64>()
}

fn plain_mean(rows: &[Row]) -> f64 {
    rows.iter().map(|row| row.0).sum::<f64>() / rows.len() as f64
}

/// Strata of 128 units or more are drawn in another way than smaller ones.
#[test]
fn every_scheme() -> Outcome {
    for len in [60, 900] {
        let rows = Vec::from_iter(Shape::Continuous.values(len, 1).into_iter().zip(0..));
        let new = || Bootstrap::new(&rows).resamples(4_999);
        let schemes = [
            ("rows", new()),
            ("strata", new().stratify_by(|row| row.0 > 4.0)),
            ("a small stratum", new().stratify_by(|row| row.1 > len - 6)),
            ("clusters", new().cluster_by(|row| row.1 % (len / 3 + 1))),
            ("both", new().cluster_by(|row| row.1 / 3).stratify_by(|row| row.1 / 3 % 2)),
            ("blocks", new().blocks(7)),
            ("automatic blocks", new().auto_blocks_by(|row| row.0)),
            ("a model", new().parametric(|_, rng, out| out.fill_with(|| (rng.random(), 0)))),
        ];
        for (name, boot) in schemes {
            let (actual, expected) = (boot.run_weighted(weighted_mean)?, boot.run_fn(plain_mean)?);
            assert_same_bootstrap(name, &actual, &expected, 1e-9);
            assert_eq!(actual.block_lengths(), expected.block_lengths());
        }
    }
    Ok(())
}

#[test]
fn a_tally_gives_its_distinct_rows_and_counts() -> Outcome {
    let rows = Vec::from_iter(Shape::Tied.values(900, 1).into_iter().map(|x| (x, 0)));
    let tally = tally_of(&rows);
    for has_strata in [false, true] {
        let [by_count, by_row] = [Bootstrap::new(&tally), Bootstrap::new(&rows)]
            .map(|boot| if has_strata { boot.stratify_by(|row| row.0 > 3.0) } else { boot });
        let actual = by_count.run_weighted(weighted_mean)?;
        assert_same_bootstrap("a tally", &actual, &by_row.run_fn(plain_mean)?, 1e-3);
    }

    let tally = Tally::new([(2.0, 10u64.pow(15) - 30), (1.0, 30)]);
    let [rare, total] = Bootstrap::new(&tally).run_weighted(|rows, weights| {
        assert_eq!(rows, [1.0, 2.0]);
        [weights[0], weights[0] + weights[1]]
    })?;
    assert_eq!(rare.estimate(), 30.0);
    assert!(total.values().iter().all(|&total| total == 1e15));
    Ok(())
}

#[test]
fn a_vector_that_changes_length_is_refused() {
    let result = Bootstrap::new(&[1.0, 2.0, 3.0]).run_weighted(|_, w| vec![0.0; w[0] as usize]);
    assert!(matches!(result, Err(Error::WrongLength { .. })), "{result:?}");
}
