//! The confidence sequence for a rate. Nothing here is simulated.

use reshuffle::{Error, prelude::*};

use super::support::*;

#[test]
fn the_ends_match_mpmath() -> Outcome {
    // The roots of p^s (1 - p)^f = 0.05 B(a + s, b + f) / B(a, b), bisected at 150 digits.
    let cases = [
        ([1.0, 1.0], [12, 49], [0.09252440629990091, 0.46090415173074073]),
        ([0.5, 0.5], [1, 1_000_000_000_000], [1.410473978764288e-20, 2.11273220411088e-11]),
        ([30.0, 10.0], [3, 20], [0.0006264440628401328, 0.7112045107498697]),
        ([1e-100, 1e-100], [5, 9], [1.5493744696956498e-21, 1.0]),
        (
            [1000000000000000.0, 1000000000000000.0],
            [10, 100],
            [0.0007285269781074904, 0.5182964242789142],
        ),
        (
            [1.0, 1.0],
            [300_000_000_000_000_000, 1_000_000_000_000_000_000],
            [0.29999999685297585, 0.3000000031470242],
        ),
    ];
    for ([a, b], [successes, trials], expected) in cases {
        // One count holds at most 1e15 trials.
        let parts = 1.max(trials / 10u64.pow(15));
        let part = Count::new(successes / parts, trials / parts)?;
        let posterior = (0..parts).fold(BetaBinomial::new(a, b)?, |seen, _| seen.update(part));
        let interval = posterior.anytime_interval(0.95)?;
        for (end, expected) in [interval.low(), interval.high()].into_iter().zip(expected) {
            assert!((end / expected - 1.0).abs() < 1e-12, "{end:e} for {expected:e}");
        }
    }
    Ok(())
}

#[test]
fn no_data_no_successes_and_no_failures() -> Outcome {
    let ends = |successes, trials| {
        let posterior = BetaBinomial::uniform().update(Count::new(successes, trials)?);
        posterior.anytime_interval(0.95).map(|interval| [interval.low(), interval.high()])
    };
    assert_eq!(ends(0, 0)?, [0.0, 1.0]);
    for trials in [1, 99, 1_000_000_000, 10u64.pow(15)] {
        // The end solves (n + 1)(1 - p)^n = 0.05.
        let n = trials as f64;
        let end = -((0.05 / (n + 1.0)).ln() / n).exp_m1();
        let (none, all) = (ends(0, trials)?, ends(trials, trials)?);
        assert!(none[0] == 0.0 && (none[1] / end - 1.0).abs() < 1e-12, "{none:?}");
        assert!(all[1] == 1.0 && all[0] < 1.0 && (1.0 - all[0] - end).abs() < 1e-14, "{all:?}");
    }
    let refusal = BetaBinomial::uniform().anytime_interval(1.0);
    assert!(matches!(refusal, Err(Error::InvalidLevel { .. })));
    Ok(())
}

#[test]
fn a_look_after_every_trial_holds_the_level() -> Outcome {
    type Method = fn(&BetaBinomial, f64) -> Result<Interval, Error>;
    // The chance that any of 300 intervals misses, summed over every path.
    let ever_missed = |rate: f64, method: Method| {
        let mut paths = vec![1.0];
        for trials in 1..=300 {
            paths.push(0.0);
            for hits in (0..=trials).rev() {
                let from_below = if hits > 0 { rate * paths[hits - 1] } else { 0.0 };
                paths[hits] = from_below + (1.0 - rate) * paths[hits];
                let seen = BetaBinomial::uniform().update(Count::new(hits as u64, trials as u64)?);
                if paths[hits] > 0.0 && !method(&seen, 0.95)?.contains(rate) {
                    paths[hits] = 0.0;
                }
            }
        }
        Ok::<_, Error>(1.0 - paths.iter().sum::<f64>())
    };
    for rate in [0.02, 0.5] {
        let anytime = ever_missed(rate, BetaBinomial::anytime_interval)?;
        let credible = ever_missed(rate, BetaBinomial::credible_interval)?;
        println!("rate {rate}: anytime {anytime:.4}, credible {credible:.4}");
        assert!(anytime <= 0.05 && credible > 0.2);
    }
    Ok(())
}
