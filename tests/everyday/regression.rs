//! Regression under each scheme, and on designs that leave a coefficient unknown.

use reshuffle::{Error, prelude::*};

use super::edges::refusal;
use crate::common::*;

#[derive(Clone, Copy)]
struct Row {
    x: f64,
    y: f64,
    id: usize,
    cluster: usize,
}

fn rows(len: usize, clusters: usize) -> Vec<Row> {
    let (x, noise) = (normal(len, 0), normal(len, 1));
    let row = |id: usize| {
        let cluster = id % clusters;
        Row { x: x[id], y: 2.0 * x[id] + (cluster % 3) as f64 + noise[id], id, cluster }
    };
    (0..len).map(row).collect()
}

const X: fn(&Row) -> [f64; 1] = |row| [row.x];
const Y: fn(&Row) -> f64 = |row| row.y;

#[test]
fn a_collinear_predictor_is_named() {
    type Predictors = fn(&Row) -> [f64; 3];
    let cases: [(Predictors, usize); 5] = [
        (|r| [0.1, r.x, r.x * r.x], 0),
        (|r| [r.x, 0.3 * r.x + 7.0, r.x * r.x], 1),
        (|r| [r.x, r.x + 1e9, r.x * r.x], 1),
        (|r| [r.x + 1e9, r.x * r.x, r.x], 2),
        (|r| [0, 1, 2].map(|level| f64::from(r.cluster == level)), 2),
    ];
    for (predictors, predictor) in cases {
        let fit = Bootstrap::new(&rows(60, 3)).run(least_squares(predictors, Y));
        assert_eq!(fit.unwrap_err(), Error::Collinear { predictor });
    }
}

#[test]
fn a_coefficient_that_rests_on_one_unit_is_refused() -> Outcome {
    let rows = rows(200, 10);
    let one_row = least_squares(|r: &Row| [r.x, f64::from(r.id == 3)], Y);
    let one_cluster = least_squares(|r: &Row| [r.x, f64::from(r.cluster == 3)], Y);
    for fit in [
        Bootstrap::new(&rows).run(one_row)?,
        Bootstrap::new(&rows).cluster_by(|r| r.cluster).run(one_cluster)?,
    ] {
        assert!(fit[0].interval(0.95).is_ok() && fit[1].interval(0.95).is_ok());
        assert_eq!(refusal(&fit[2]), Error::RestsOnOneUnit { sample: 0 });
    }
    Ok(())
}

/// A code for missing data leaves its row a leverage that rounds to 1, although the other rows settle
/// every slope. The errors must be the jackknife's, and the 3.5% allowed is five simulation errors.
#[test]
fn a_row_that_dwarfs_the_rest_keeps_its_pull() -> Outcome {
    type Predictors = fn(&Row) -> [f64; 2];
    let cases: [Predictors; 3] = [
        |r| if r.id == 3 { [9_999_999.0; 2] } else { [r.x, (r.id % 7) as f64] },
        |r| if r.id == 3 { [99_999.0; 2] } else { [r.x, (r.id % 7) as f64] },
        |r| [if r.id == 3 { 1e9 } else { r.x }, (r.id % 7) as f64],
    ];
    for (predictors, units) in cases.into_iter().flat_map(|case| [(case, 100), (case, 20)]) {
        let (rows, plane) = (rows(100, units), least_squares(predictors, Y));
        let boot = Bootstrap::new(&rows);
        let fit = if units < 100 { boot.cluster_by(|r| r.cluster) } else { boot }.run(plane)?;
        let without = |unit| Vec::from_iter(rows.iter().copied().filter(|r| r.cluster != unit));
        let refits = Vec::from_iter((0..units).map(|unit| plane.estimate(&without(unit))));
        for (k, own) in fit.iter().enumerate() {
            let spread = moment(&Vec::from_iter(refits.iter().map(|refit| refit[k])), 2);
            assert_close(own.standard_error(), ((units - 1) as f64 * spread).sqrt(), 0.035);
        }
    }
    Ok(())
}

/// The same where no cluster can be left out without its effect.
#[test]
fn a_row_that_dwarfs_the_rest_keeps_its_pull_among_fixed_effects() -> Outcome {
    fn pair(r: &Row) -> [f64; 2] {
        if r.id == 3 || r.id == 4 { [9_999_999.0; 2] } else { [r.x, (r.id % 7) as f64] }
    }
    for code_row in [3, 4] {
        let mut rows = rows(120, 4);
        rows.retain(|r| r.id != 7 - code_row);
        let effects = |r: &Row| {
            let [a, b, c] = [1, 2, 3].map(|level| f64::from(r.cluster == level));
            [pair(r)[0], pair(r)[1], a, b, c]
        };
        let fit = Bootstrap::new(&rows).cluster_by(|r| r.cluster).run(least_squares(effects, Y))?;
        let slopes = Vec::from_iter((0..4).map(|unit| {
            let kept = Vec::from_iter(rows.iter().copied().filter(|r| r.cluster != unit));
            let fewer = |r: &Row| {
                let [a, b] = [1, 2].map(|step| f64::from(r.cluster == (unit + step) % 4));
                [pair(r)[0], pair(r)[1], a, b]
            };
            least_squares(fewer, Y).estimate(&kept)[2]
        }));
        assert_close(fit[2].standard_error(), (3.0 * moment(&slopes, 2)).sqrt(), 0.035);
        assert_eq!(refusal(&fit[5]), Error::RestsOnOneUnit { sample: 0 });
    }
    Ok(())
}

/// The slope's error is the jackknife's of the regression on values centred within each cluster.
/// The 3.5% allowed is five simulation errors.
#[test]
fn fixed_effects_leave_the_slope_answered() -> Outcome {
    let rows = rows(160, 8);
    let effects = |r: &Row| -> [f64; 8] {
        std::array::from_fn(|k| if k == 0 { r.x } else { f64::from(r.cluster == k) })
    };
    let fit = Bootstrap::new(&rows).cluster_by(|r| r.cluster).run(least_squares(effects, Y))?;
    for effect in &fit[2..] {
        assert_eq!(refusal(effect), Error::RestsOnOneUnit { sample: 0 });
    }

    let products = Vec::from_iter((0..8).map(|cluster| {
        let own = rows.iter().filter(|r| r.cluster == cluster);
        let centre = own.clone().map(|r| r.x).sum::<f64>() / 20.0;
        own.fold([0.0; 2], |[xy, xx], r| [xy + (r.x - centre) * r.y, xx + (r.x - centre).powi(2)])
    }));
    let [xy, xx] = [0, 1].map(|k| products.iter().map(|own| own[k]).sum::<f64>());
    let slopes = Vec::from_iter(products.iter().map(|own| (xy - own[0]) / (xx - own[1])));
    assert_close(fit[1].estimate(), xy / xx, 1e-10);
    assert_close(fit[1].standard_error(), (7.0 * moment(&slopes, 2)).sqrt(), 0.035);
    assert!(fit[1].interval(0.95)?.contains(xy / xx));
    Ok(())
}

/// With many units, pseudo-values and refits have one spread. The 10% allowed is five simulation
/// errors, and 2% for the jackknife's excess.
#[test]
fn large_samples_agree_with_refitting_under_each_scheme() -> Outcome {
    let (rows, line) = (rows(900, 150), least_squares(X, Y));
    let boot = || Bootstrap::new(&rows).resamples(3_999);
    for boot in [
        boot(),
        boot().stratify_by(|r| r.cluster % 3),
        boot().cluster_by(|r| r.cluster),
        boot().blocks(6),
    ] {
        for (fast, plain) in boot.run(line)?.iter().zip(boot.run_fn(|rows| line.estimate(rows))?) {
            assert_close(fast.estimate(), plain.estimate(), 1e-10);
            assert_close(fast.standard_error(), plain.standard_error(), 0.1);
        }
    }
    let ab = TwoSample::new(&rows[..450], &rows[450..]);
    let boot = || Bootstrap::new(&ab).resamples(3_999);
    for boot in [boot(), boot().cluster_by(|r| r.cluster), boot().cluster_by(|r| r.id / 3)] {
        let plain = boot.run_fn(|ab| Difference(line).estimate(ab))?;
        for (fast, plain) in boot.run(Difference(line))?.iter().zip(plain) {
            assert_close(fast.estimate(), plain.estimate(), 1e-10);
            assert_close(fast.standard_error(), plain.standard_error(), 0.1);
        }
    }
    Ok(())
}

/// With three equal clusters and no slope, this is Student's interval on their means.
#[test]
fn three_clusters_get_a_t_interval() -> Outcome {
    let rows = rows(30, 3);
    let level = least_squares(|_: &Row| [0.0; 0], Y);
    let fit = Bootstrap::new(&rows).cluster_by(|r| r.cluster).run(level)?;
    let means = [0, 1, 2].map(|k| rows.iter().skip(k).step_by(3).map(Y).sum::<f64>() / 10.0);
    let reach = 4.302_653 * (moment(&means, 2) / 2.0).sqrt();
    assert_close(fit[0].interval(0.95)?.high() - mean(&means), reach, 0.035);
    Ok(())
}

#[test]
fn a_test_fits_each_arrangement_anew() -> Outcome {
    let pairs = [(1.0, 1.0), (2.0, 4.0), (3.0, 9.0), (4.0, 16.0), (5.0, 25.0)];
    let line = least_squares(|p: &(f64, f64)| [p.0], |p: &(f64, f64)| p.1);
    let tests = HypothesisTest::new(&pairs, Independence).run(line)?;
    assert_close(tests[1].observed(), 6.0, 1e-12);
    assert_close(tests[1].p_value(), 2.0 / 120.0, 1e-12);
    Ok(())
}
