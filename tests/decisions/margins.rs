//! P-values of margins.

use rand::RngExt;
use reshuffle::Alternative::{FartherFrom, Greater, Less, TwoSided};
use reshuffle::{Error, prelude::*};

use super::support::*;

#[test]
fn a_p_value_agrees_with_the_interval_at_every_level() -> Outcome {
    let rng = &mut Stream::new(1);
    let (skewed, shifted) = (lognormals(40, rng), normals(30, rng));
    let shifted = Vec::from_iter(shifted.iter().map(|x| x + 0.6));
    let tied = Vec::from_iter(skewed.iter().map(|x| x.round()));
    let boots = [
        Bootstrap::new(&skewed).run(Mean)?,
        Bootstrap::new(&skewed).run(Studentized(Mean))?,
        Bootstrap::new(&skewed).run(Variance)?,
        Bootstrap::new(&skewed).blocks(3).run(Mean)?,
        Bootstrap::new(&skewed[..3]).run(Mean)?,
        Bootstrap::new(&tied).run(Median)?,
        Bootstrap::new(&TwoSample::new(&skewed, &shifted)).run(Ratio(Mean))?,
    ];
    for boot in boots {
        for level in [0.2, 0.8, 0.95, 0.99, 0.9998] {
            let Ok(interval) = boot.interval(level) else {
                assert!(boot.p_value(1e9, TwoSided)? > 1.0 - level);
                continue;
            };
            let (low, high, nudge) = (interval.low(), interval.high(), 1e-7);
            for margin in [low - nudge, low + nudge, high - nudge, high + nudge] {
                let rejects = |side, tail: f64| Ok::<_, Error>(boot.p_value(margin, side)? <= tail);
                let alpha = (1.0 - level) * (1.0 + 1e-9);
                assert_eq!(rejects(TwoSided, alpha)?, !interval.contains(margin), "{boot}");
                assert_eq!(rejects(Greater, alpha / 2.0)?, margin < low, "{boot}");
                assert_eq!(rejects(Less, alpha / 2.0)?, margin > high, "{boot}");
            }
        }
    }
    Ok(())
}

#[test]
fn two_rows_give_the_p_value_of_students_t() -> Outcome {
    // The mean is 2 and its standard error 1. With one degree of freedom, t is Cauchy.
    let boot = Bootstrap::new(&[1.0, 3.0]).run(Mean)?;
    for margin in [-30.0, 0.0, 2.0, 2.5, 9.0] {
        let above = 0.5 - f64::atan(2.0 - margin) / std::f64::consts::PI;
        let both = 2.0 * above.min(1.0 - above);
        for (side, expected) in [(Greater, above), (Less, 1.0 - above), (TwoSided, both)] {
            assert!((boot.p_value(margin, side)? - expected).abs() < 1e-7, "{margin} {side:?}");
        }
    }
    Ok(())
}

#[test]
fn floors_and_refusals() -> Outcome {
    let rng = &mut Stream::new(2);
    let data = normals(50, rng);
    let boot = Bootstrap::new(&data).resamples(999).run(Mean)?;
    assert_eq!(boot.p_value(-f64::MAX, Greater)?, 0.001);
    assert_eq!(boot.p_value(-f64::MAX, TwoSided)?, 0.002);
    assert_eq!(boot.p_value(-f64::MAX, Less)?, 0.999);
    assert_eq!(boot.p_value(0.0, FartherFrom(0.0)), Err(Error::SecondCentre));
    for margin in [f64::NAN, f64::INFINITY] {
        assert!(matches!(boot.p_value(margin, Less), Err(Error::OutOfRange { .. })));
    }
    let centred = Vec::from_iter(data.iter().map(|x| x - boot.estimate() + 0.01));
    for refused in [
        Bootstrap::new(&[3.0; 9]).run(Mean)?,
        Bootstrap::new(&data[..4]).run(Median)?,
        Bootstrap::new(&data).resamples(20).run(Mean)?,
        Bootstrap::new(&TwoSample::new(&data, &centred)).run(Ratio(Mean))?,
    ] {
        for side in [Greater, Less, TwoSided] {
            assert_eq!(refused.p_value(0.0, side), Err(refused.interval(0.95).unwrap_err()));
        }
    }
    Ok(())
}

/// Prints the rejections of `Greater`, `Less` and `TwoSided`, and the refusals.
fn holds_its_level(
    name: &str,
    truth: f64,
    most: f64,
    boot: impl Fn(&mut Stream) -> Result<Replicates, Error> + Sync,
) -> Outcome {
    let ([rates @ .., refused], sets) = study(name, 400, |rng| {
        let boot = boot(rng)?;
        let [a, b, c] = [Greater, Less, TwoSided].map(|side| boot.p_value(truth, side));
        let [rejects, refused] = [|p| p <= 0.05, f64::is_nan];
        let [a, b, c] = [a, b, c].map(|p| p.unwrap_or(f64::NAN));
        Ok([rejects(a), rejects(b), rejects(c), refused(c)].map(f64::from))
    })?;
    rates.into_iter().for_each(|rate| assert_rate(rate / (1.0 - refused), [0.0, most], sets));
    Ok(())
}

#[test]
fn a_true_margin_of_a_mean_is_rarely_rejected() -> Outcome {
    let mean = |data: Vec<f64>, rng: &mut Stream| {
        Bootstrap::new(&data).resamples(1999).seed(rng.random()).run(Mean)
    };
    holds_its_level("normal mean", 0.0, 0.065, |rng| mean(normals(20, rng), rng))?;
    holds_its_level("lognormal mean", 0.5f64.exp(), 0.065, |rng| mean(lognormals(50, rng), rng))?;
    holds_its_level("lognormal difference", 0.0, 0.065, |rng| {
        let ab = TwoSample::new(&lognormals(30, rng), &lognormals(90, rng));
        Bootstrap::new(&ab).resamples(1999).seed(rng.random()).run(Difference(Mean))
    })
}

#[test]
fn a_true_margin_of_a_series_or_a_quantile_is_rarely_rejected() -> Outcome {
    holds_its_level("series", 0.0, 0.065, |rng| {
        let mut last = normal(rng);
        let series = [(); 200].map(|()| {
            last = 0.8 * last + 0.6 * normal(rng);
            last
        });
        Bootstrap::new(&series).auto_blocks().resamples(1999).seed(rng.random()).run(Mean)
    })?;
    // The second sample is four times as spread, about the same quantile.
    for (name, share, at, len) in [("medians", 0.5, 0.0, 30), ("deciles", 0.9, 1.281_551_566, 200)]
    {
        holds_its_level(name, 0.0, 0.065, |rng| {
            let wide = Vec::from_iter(normals(len, rng).iter().map(|x| at + 4.0 * (x - at)));
            let ab = TwoSample::new(&normals(3 * len, rng), &wide);
            Bootstrap::new(&ab).resamples(1999).seed(rng.random()).run(Difference(Quantile(share)))
        })?;
    }
    Ok(())
}
