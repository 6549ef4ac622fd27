//! Simultaneous intervals.

use rand::RngExt;
use reshuffle::{Error, prelude::*, simultaneous};

use super::support::*;

type Row = Vec<f64>;

/// Columns with mean 0, of which every two have the correlation `shared`.
fn correlated(rows: usize, columns: usize, shared: f64, rng: &mut Stream) -> Vec<Row> {
    let row = |_| {
        let common = shared.sqrt() * normal(rng);
        Vec::from_iter((0..columns).map(|_| common + (1.0 - shared).sqrt() * normal(rng)))
    };
    (0..rows).map(row).collect()
}

fn means(rows: &[Row], resamples: usize, rng: &mut Stream) -> Result<Vec<Replicates>, Error> {
    let column = |at: usize| Of(Mean, move |row: &Row| row[at]);
    let columns = Vec::from_iter((0..rows[0].len()).map(column));
    Bootstrap::new(rows).resamples(resamples).seed(rng.random()).run(columns)
}

/// Whether all hold 0, their width over Bonferroni's, and whether that is under 1. The ratio is 0
/// where Bonferroni's level needs more resamples.
fn judge(boots: &[Replicates]) -> Result<[f64; 3], Error> {
    let together = simultaneous(boots, 0.95)?;
    let strict = |boot: &Replicates| boot.interval(1.0 - 0.05 / boots.len() as f64).map(width);
    let bonferroni = boots.iter().map(strict).sum::<Result<f64, _>>().unwrap_or(f64::INFINITY);
    let ratio = together.iter().copied().map(width).sum::<f64>() / bonferroni;
    Ok([f64::from(together.iter().all(|own| own.contains(0.0))), ratio, f64::from(ratio < 1.0)])
}

#[test]
fn twenty_correlated_intervals_hold_together() -> Outcome {
    for shared in [0.5, 0.9] {
        let trial = |rng: &mut Stream| judge(&means(&correlated(100, 20, shared, rng), 9999, rng)?);
        let ([covered, ratio, _], sets) = study(&format!("twenty at {shared}"), 150, trial)?;
        assert_rate(covered, [0.94, 0.965], sets);
        assert!(ratio < 0.99);
    }
    Ok(())
}

#[test]
#[ignore = "takes minutes"]
fn a_band_holds_together() -> Outcome {
    for (name, memory) in [("smooth band", 0.98f64), ("rough band", 0.0)] {
        let ([covered, ..], sets) = study(name, 300, |rng| {
            let mut rows = correlated(60, 300, 0.0, rng);
            for row in &mut rows {
                for at in 1..row.len() {
                    row[at] = memory * row[at - 1] + (1.0 - memory * memory).sqrt() * row[at];
                }
            }
            judge(&means(&rows, 9999, rng)?)
        })?;
        assert_rate(covered, [0.94, 0.98], sets);
    }
    Ok(())
}

#[test]
fn independent_results_get_sidaks_score_even_beyond_the_replicates() -> Outcome {
    // Šidák's normal scores, for 20 and for 400 intervals. The second leaves 0.13 replicates in a
    // tail. Noise in the mean score should be about 1%: under one false alarm in 1,000.
    for (columns, expected) in [(20, 3.016), (400, 3.830)] {
        let rng = &mut Stream::new(3);
        let boots = means(&correlated(1500, columns, 0.0, rng), 1999, rng)?;
        let together = simultaneous(&boots, 0.95)?;
        let scores = together.iter().zip(&boots).map(|(&own, b)| width(own) / b.standard_error());
        let score = scores.sum::<f64>() / 2.0 / columns as f64;
        assert!((0.96..1.08).contains(&(score / expected)), "{score}");
    }
    Ok(())
}

#[test]
fn copies_cost_nothing_and_order_does_not_matter() -> Outcome {
    let data = lognormals(41, &mut Stream::new(4));
    let mut boots = Bootstrap::new(&data).run((Mean, Median, StdDev))?;
    for boot in &boots {
        for copies in [1, 7] {
            let together = simultaneous(&vec![boot.clone(); copies], 0.95)?;
            assert!((width(together[0]) / width(boot.interval(0.95)?) - 1.0).abs() < 0.002);
        }
    }
    let forward = simultaneous(&boots, 0.95)?;
    boots.reverse();
    assert!(simultaneous(&boots, 0.95)?.iter().eq(forward.iter().rev()));
    Ok(())
}

#[test]
fn results_must_be_of_one_run() -> Outcome {
    let data = normals(30, &mut Stream::new(5));
    let boot = || Bootstrap::new(&data);
    for other in [boot().seed(1).run(Mean)?, boot().resamples(999).run(Mean)?, boot().run(Median)?]
    {
        assert_eq!(simultaneous(&[boot().run(Mean)?, other], 0.95), Err(Error::NotOneRun));
    }
    let partial = |rows: &[f64]| [rows[1], if rows[0] == data[7] { f64::NAN } else { rows[2] }];
    let dropped = boot().drop_undefined().run_fn(partial)?;
    assert_eq!(simultaneous(&dropped, 0.95), Err(Error::NotOneRun));

    let boots = boot().run((Mean, Quantile(0.99)))?;
    assert!(matches!(simultaneous(&boots, 0.95), Err(Error::QuantileTooExtreme { .. })));
    assert!(matches!(simultaneous(&[], f64::NAN), Err(Error::InvalidLevel { .. })));
    assert_eq!(simultaneous(&[], 0.95), Ok(Vec::new()));
    for (resamples, level) in [(2, 1e-300), (2, 0.3), (39, 0.95)] {
        let answer = simultaneous(&boot().resamples(resamples).run((Mean, StdDev))?, level);
        assert!(answer.iter().flatten().all(|own| own.low() <= own.high()));
    }
    Ok(())
}
