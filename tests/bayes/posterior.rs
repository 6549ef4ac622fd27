//! One rate: density, tails, quantiles, summaries and intervals.

use reshuffle::Error;
use reshuffle::prelude::*;

use super::support::*;

fn check_density_and_tails(name: &str, rows: &[[f64; 6]]) {
    let functions = [BetaBinomial::pdf, BetaBinomial::cdf, BetaBinomial::sf];
    for (index, (label, f)) in ["pdf", "cdf", "sf"].into_iter().zip(functions).enumerate() {
        assert_worst(&format!("{name} {label}"), rows, 1e-9, |row| {
            relative_error(f(&beta(row[0], row[1]), row[2]), row[3 + index])
        });
    }
}

#[test]
fn matches_the_reference_posteriors() {
    let mut rows = table::<8>(include_str!("references/beta_reference.csv"));
    let densities: Vec<[f64; 6]> = rows.iter().map(|row| row[..6].try_into().unwrap()).collect();
    check_density_and_tails("beta_reference", &densities);
    rows.retain(|row| !row[6].is_nan());
    assert_worst("beta_reference quantile", &rows, 1e-9, |[a, b, .., p, quantile]| {
        relative_error(beta(a, b).quantile(p).unwrap(), quantile)
    });
}

#[test]
fn matches_mpmath_from_the_smallest_shape_to_the_largest() {
    check_density_and_tails("shapes", &table(include_str!("references/shapes.csv")));
}

#[test]
fn twelve_of_forty_nine() {
    let posterior = BetaBinomial::uniform().update(count(12, 49));
    assert_eq!([posterior.alpha(), posterior.beta()], [13.0, 38.0]);
    assert_eq!(posterior.mode(), Some(12.0 / 49.0));
    assert_close(posterior.mean(), 13.0 / 51.0, 1e-15);
    assert_close(posterior.variance(), 13.0 * 38.0 / (51.0 * 51.0 * 52.0), 1e-15);
    let interval = posterior.credible_interval(0.95).unwrap();
    assert_eq!(format!("{interval:.6}"), "95% interval 0.146301 to 0.381691");
}

#[test]
fn the_mode_is_absent_only_when_it_is_not_unique() {
    for (a, b) in [(1.0, 25.0), (0.5, 1.0), (0.5, 7.0)] {
        assert_eq!([beta(a, b).mode(), beta(b, a).mode()], [Some(0.0), Some(1.0)]);
    }
    for (a, b) in [(1.0, 1.0), (0.5, 0.5), (0.2, 0.9)] {
        assert_eq!(beta(a, b).mode(), None);
    }
}

#[test]
fn ends_outsides_and_nan() {
    let p = beta(1.0, 25.0);
    assert_close(p.pdf(0.0), 25.0, 1e-15);
    assert_eq!([p.pdf(1.0), beta(3.0, 0.5).pdf(1.0)], [0.0, f64::INFINITY]);
    for x in [-f64::INFINITY, -1e-320] {
        assert_eq!([p.pdf(x), p.cdf(x), p.sf(x)], [0.0, 0.0, 1.0]);
    }
    for x in [1.0, 1.5, f64::INFINITY] {
        assert_eq!([p.pdf(x), p.cdf(x), p.sf(x)], [0.0, 1.0, 0.0]);
    }
    assert_eq!([p.cdf(-0.0), p.sf(0.0)], [0.0, 1.0]);
    assert_eq!([p.quantile(0.0), p.quantile(1.0)], [Ok(0.0), Ok(1.0)]);
    assert!([p.pdf(f64::NAN), p.cdf(f64::NAN), p.sf(f64::NAN)].iter().all(|v| v.is_nan()));
}

#[test]
fn the_log_density_outlasts_the_density() {
    // Beta(a, 1) has density a x^(a - 1) and cdf x^a.
    assert_close(beta(1e9, 1.0).ln_pdf(0.5), 1e9f64.ln() + (1e9 - 1.0) * 0.5f64.ln(), 1e-14);
    assert_close(beta(3.0, 1.0).ln_pdf(1e-320), 3f64.ln() + 2.0 * 1e-320f64.ln(), 1e-14);
    assert_close(beta(0.001, 1.0).cdf(1e-320), 1e-320f64.powf(0.001), 1e-14);
}

#[test]
fn the_hdi_holds_its_level_between_equal_densities() {
    let shapes = [1.2, 2.0, 13.0, 150.5, 1e4, 1e6];
    for (a, b) in shapes.iter().flat_map(|&a| [1.0, 1.01, 3.0, 1e6].map(|times| (a, a * times))) {
        for level in [1e-3, 0.5, 0.95, 0.9999] {
            let posterior = beta(a, b);
            let hdi = posterior.hdi(level).unwrap();
            assert_close(posterior.cdf(hdi.low()) + posterior.sf(hdi.high()), 1.0 - level, 1e-9);
            assert_close(posterior.pdf(hdi.low()), posterior.pdf(hdi.high()), 1e-9);
            let mirrored = beta(b, a).hdi(level).unwrap();
            assert_close(mirrored.low(), 1.0 - hdi.high(), 1e-12);
            assert_close(mirrored.high(), 1.0 - hdi.low(), 1e-12);
        }
    }
}

#[test]
fn the_hdi_is_continuous_as_the_mode_leaves_zero() {
    let hdi = beta(1.0 + 1e-12, 25.0).hdi(0.95).unwrap();
    assert_eq!(hdi.low(), 0.0);
    assert_close(hdi.high(), 1.0 - 0.05f64.powf(1.0 / 25.0), 1e-10);
}

#[test]
fn bad_settings_are_refused() {
    let out_of_range = |error| matches!(error, Some(Error::OutOfRange { .. }));
    let p = BetaBinomial::uniform();
    for bad in [0.0, -1.0, 1e-320, 1e300, f64::INFINITY, f64::NAN] {
        assert!(out_of_range(BetaBinomial::new(bad, 1.0).err()));
        assert!(out_of_range(BetaBinomial::new(1.0, bad).err()));
        assert!(out_of_range(BetaBinomial::from_mean_and_strength(bad, 1.0).err()));
        assert!(out_of_range(BetaBinomial::from_mean_and_strength(0.5, bad).err()));
    }
    for bad in [-0.1, 1.1, f64::NAN] {
        assert!(out_of_range(p.quantile(bad).err()));
        assert!(out_of_range(p.bayes_factor(count(1, 2), bad).err()));
    }
    for bad in [0.0, 1.0, 95.0, f64::NAN] {
        for interval in [
            p.credible_interval(bad),
            p.hdi(bad),
            p.difference_interval(&p, bad),
            p.lift_interval(&p, bad),
            p.predictive(3).unwrap().interval(bad),
        ] {
            assert!(matches!(interval, Err(Error::InvalidLevel { .. })));
        }
    }
    assert!(out_of_range(p.predictive(u64::MAX).err()));
    assert!(out_of_range(BetaBinomial::probability_best(&[]).err()));
}

#[test]
fn prints_a_line_for_a_report() {
    // Jeffreys' prior has quantiles sin²(πp/2).
    let prior = "Beta(0.5, 0.5) prior: mean 0.5000, 95% interval 0.0015 to 0.9985";
    assert_eq!(BetaBinomial::jeffreys().to_string(), prior);
    let posterior = BetaBinomial::uniform().update(count(12, 49));
    let line = "Beta(13, 38) after 12 of 49: mean 0.25, 95% interval 0.15 to 0.38";
    assert_eq!(format!("{posterior:.2}"), line);
    let rounded = BetaBinomial::from_mean_and_strength(0.07, 100.0).unwrap();
    assert!(rounded.to_string().starts_with("Beta(7, 93) prior"));
    assert!(beta(1e-9, 1e15).to_string().starts_with("Beta(1e-9, 1e15) prior"));
}

#[test]
fn the_curve_follows_the_mass() {
    for (a, b) in [(1.0, 1.0), (1.0, 25.0), (13.0, 38.0), (1e8, 9e8), (1e9, 2.0)] {
        let curve = beta(a, b).density_curve();
        let strips =
            curve.windows(2).map(|w| (w[1].rate - w[0].rate) * (w[0].density + w[1].density));
        assert_close(strips.sum::<f64>() / 2.0, 1.0, 1e-3);
        let peak = curve.iter().map(|point| point.density).fold(0.0, f64::max);
        assert!(curve.iter().filter(|point| point.density > 0.01 * peak).count() > 150);
    }
    let curve = BetaBinomial::jeffreys().density_curve();
    assert_close(curve[0].rate, 1.0 / 400.0, 1e-12);
    assert_close(curve.last().unwrap().rate, 399.0 / 400.0, 1e-12);
}
