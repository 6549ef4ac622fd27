//! Intervals for early looks.

use rand::RngExt;
use reshuffle::{Error, prelude::*};

use super::support::*;

/// Thirty looks at an A/A test. Prints the false alarms, those of the ordinary interval, the last
/// width over the ordinary one, how often that is over 1.2, and the share of looks refused.
fn thirty_looks(
    name: &str,
    per_look: usize,
    draw: fn(&mut Stream) -> f64,
    run: fn(Bootstrap<TwoSample<f64>>) -> Result<Replicates, Error>,
) -> Outcome {
    let ([alarms, _, ratio, ..], sets) = study(name, 60, |rng| {
        let [a, b] = [(); 2].map(|()| Vec::from_iter((0..30 * per_look).map(|_| draw(rng))));
        let (mut alarms, mut ratio, mut refused) = ([false; 2], f64::NAN, 0.0);
        for look in 1..=30 {
            let ab = TwoSample::new(&a[..look * per_look], &b[..look * per_look]);
            let Ok(boot) = run(Bootstrap::new(&ab).resamples(1999).seed(rng.random())) else {
                refused += 1.0 / 30.0;
                continue;
            };
            let both = [boot.interim_interval(0.95, look as f64 / 30.0), boot.interval(0.95)];
            for (alarm, interval) in alarms.iter_mut().zip(&both) {
                *alarm |= interval.as_ref().is_ok_and(|interval| !interval.contains(0.0));
            }
            match both {
                [Ok(interim), Ok(fixed)] => ratio = width(interim) / width(fixed),
                _ => refused += 1.0 / 30.0,
            }
        }
        Ok([alarms[0].into(), alarms[1].into(), ratio, (ratio > 1.2).into(), refused])
    })?;
    assert_rate(alarms, [0.0, 0.055], sets);
    assert!(ratio <= 1.2, "{ratio}");
    Ok(())
}

#[test]
fn rare_conversions_raise_few_false_alarms() -> Outcome {
    let draw = |rng: &mut Stream| f64::from(rng.random_bool(0.01));
    thirty_looks("conversions", 200, draw, |boot| boot.run(Difference(Mean)))
}

#[test]
fn a_lift_of_rare_conversions_raises_few_false_alarms() -> Outcome {
    let draw = |rng: &mut Stream| f64::from(rng.random_bool(0.01));
    thirty_looks("lift", 200, draw, |boot| boot.drop_undefined().run(Lift(Mean)))
}

#[test]
fn skewed_revenue_raises_few_false_alarms() -> Outcome {
    let draw = |rng: &mut Stream| f64::from(rng.random_bool(0.1)) * (1.5 * normal(rng)).exp();
    thirty_looks("revenue", 100, draw, |boot| boot.run(Difference(Mean)))
}

#[test]
fn medians_raise_few_false_alarms() -> Outcome {
    thirty_looks("median looks", 10, |rng| normal(rng).exp(), |boot| boot.run(Difference(Median)))
}

#[test]
fn early_intervals_follow_the_boundary_beyond_the_replicates() -> Outcome {
    let data = normals(5000, &mut Stream::new(6));
    for boot in Bootstrap::new(&data).run((Mean, Median))? {
        let mut later = 0.0;
        for share in [1.0f64, 0.9, 0.5, 0.2, 0.03, 1e-4, 1e-300] {
            let own = width(boot.interim_interval(0.95, share)?);
            // The normal score of 0.0125. A median's own replicates are lumpy, hence the room.
            let expected = 2.0 * 2.2414 * boot.standard_error() / share.sqrt();
            assert!(own > later && (0.9..1.25).contains(&(own / expected)), "{share}: {boot}");
            later = own;
        }
    }
    Ok(())
}

#[test]
fn a_rate_stays_within_its_range() -> Outcome {
    let boot = Bootstrap::new(&Vec::from_iter((0..50).map(|i| i < 2))).run(Mean)?;
    let interval = boot.interim_interval(0.95, 1e-4)?;
    assert_eq!([interval.low(), interval.high()], [0.0, 1.0]);
    Ok(())
}

#[test]
fn bad_settings_and_refusals() -> Outcome {
    let data = normals(20, &mut Stream::new(7));
    let boot = Bootstrap::new(&data).resamples(78).run(Mean)?;
    for share in [0.0, -1.0, 1.01, f64::NAN] {
        assert!(matches!(boot.interim_interval(0.9, share), Err(Error::OutOfRange { .. })));
    }
    assert!(matches!(boot.interim_interval(95.0, 0.5), Err(Error::InvalidLevel { .. })));
    let too_few = Error::TooFewResamples { resamples: 78, level: 0.95, needed: 79 };
    assert_eq!(boot.interim_interval(0.95, 0.5), Err(too_few));
    let refused = Bootstrap::new(&data).run(Quantile(0.99))?;
    assert_eq!(refused.interim_interval(0.95, 0.5), refused.interval(0.95));
    Ok(())
}
