//! Bins hold what the result holds, and every result gives a well-formed figure that fits its page.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use reshuffle::prelude::*;
use reshuffle::{Bin, Error};

const TAILS: [Alternative; 3] = [Alternative::Greater, Alternative::Less, Alternative::TwoSided];

fn noise(len: usize, seed: u64) -> Vec<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    (0..len).map(|_| rng.sample(rand_distr::StandardNormal)).collect()
}

fn coin(heads: u64, spins: u64, tail: Alternative) -> Result<TestResult, Error> {
    HypothesisTest::new(&Count::new(heads, spins)?, SuccessRate(0.5))
        .alternative(tail)
        .run(Successes)
}

/// Named tests of every origin, and with every oddity, for one tail.
fn tests(tail: Alternative) -> Result<Vec<(&'static str, TestResult)>, Error> {
    let permute = |a: &[f64], b: &[f64]| {
        HypothesisTest::new(&TwoSample::new(a, b), Permutation)
            .alternative(tail)
            .run(Difference(Mean))
    };
    let moved =
        |by: fn(f64) -> f64| [1, 2].map(|seed| Vec::from_iter(noise(40, seed).into_iter().map(by)));
    let ([huge_a, huge_b], [tiny_a, tiny_b]) = (moved(|x| 1e300 * x), moved(|x| 1e-310 * x));
    let [whole_a, whole_b] = moved(|x| (30.0 * x).round());
    let steps = TwoSample::new(&[1.0, 1.0, 1.0], &[0.0, 0.0, 0.0]);
    let ones = |count, len| Vec::from_iter((0..len).map(|i| i < count));
    let rates = TwoSample::new(&ones(5_150, 100_000), &ones(5_000, 100_000));
    let continuous = TwoSample::new(&noise(14, 3), &noise(14, 4));
    let flip = |values: &[f64]| HypothesisTest::new(values, SignFlip).alternative(tail).run(Mean);
    Ok(vec![
        ("continuous", permute(&noise(50, 1), &noise(60, 2))?),
        ("split_ties", permute(&[100.1, 100.2, 100.3, 100.7], &[100.3, 100.0, 100.4, 100.2])?),
        ("lattice", permute(&whole_a, &whole_b)?),
        ("huge", permute(&huge_a, &huge_b)?),
        ("tiny", permute(&tiny_a, &tiny_b)?),
        ("constant", permute(&[3.0; 5], &[3.0; 5])?),
        ("two_values", flip(&[1.7e308])?),
        ("binomial", coin(140, 250, tail)?),
        ("wide_binomial", coin(1_000_017_001, 2_000_000_000, tail)?),
        ("far_out", coin(997, 997, tail)?),
        ("weighted", HypothesisTest::new(&rates, Permutation).alternative(tail).run(Lift(Mean))?),
        (
            "computed",
            HypothesisTest::new(&continuous, Permutation)
                .alternative(tail)
                .exact()
                .run(Difference(Mean))?,
        ),
        (
            "infinite",
            HypothesisTest::new(&steps, Permutation)
                .alternative(tail)
                .run(Studentized(Difference(Mean)))?,
        ),
        (
            "heavy_tails",
            HypothesisTest::new(&continuous, Permutation).alternative(tail).run(Ratio(Median))?,
        ),
    ])
}

fn bootstraps() -> Result<Vec<(&'static str, Replicates)>, Error> {
    let mean = |by: fn(f64) -> f64| {
        Bootstrap::new(&Vec::from_iter(noise(40, 5).into_iter().map(by))).run(Mean)
    };
    Ok(vec![
        ("offset", mean(|x| 1e9 + x)?),
        ("last_bits", mean(|x| 1.0 + 1e-15 * x)?),
        ("huge", mean(|x| 1e300 * x)?),
        ("largest", mean(|x| 1.6e308 + 1e306 * x)?),
        ("subnormal", mean(|x| 1e-322 * x)?),
        ("constant", mean(|_| 7.0)?),
        ("zero_one", mean(|x| f64::from(x > 0.5))?),
        ("median", Bootstrap::new(&noise(25, 6)).run(Median)?),
        ("refused", Bootstrap::new(&[1.0, 2.0, 4.0]).run(Mean)?),
        ("two_resamples", Bootstrap::new(&noise(9, 7)).resamples(2).run(Mean)?),
        ("ratio", Bootstrap::new(&TwoSample::new(&noise(30, 8), &noise(30, 9))).run(Ratio(Mean))?),
    ])
}

#[track_caller]
fn assert_sound(name: &str, bins: &[Bin]) {
    let total: f64 = bins.iter().map(|bin| bin.probability).sum();
    assert!((total - 1.0).abs() < 1e-9, "{name}: {total}");
    assert!(bins.len() <= 130, "{name}: {} bins", bins.len());
    assert!(bins.windows(2).all(|pair| pair[0].high <= pair[1].low), "{name}: {bins:?}");
    for bin in bins {
        assert!(bin.low <= bin.high && bin.probability > 0.0, "{name}: {bin:?}");
        assert!((0.0..=bin.probability).contains(&bin.counted), "{name}: {bin:?}");
    }
}

#[test]
fn the_counted_part_is_the_p_value() -> Result<(), Error> {
    let centres = [0.0, 125.0, 1e9].map(Alternative::FartherFrom);
    for tail in TAILS.into_iter().chain(centres) {
        for (name, test) in tests(tail)? {
            let bins = test.histogram();
            assert_sound(name, &bins);
            let mut p: f64 = bins.iter().map(|bin| bin.counted).sum();
            if !test.is_exact() {
                p = (9_999.0 * p + 1.0) / 10_000.0;
            }
            if tail == Alternative::TwoSided {
                p = (2.0 * p).min(1.0);
            }
            assert!((p - test.p_value()).abs() < 2e-9, "{name}: {p} shaded for {test}");
        }
    }
    Ok(())
}

#[test]
fn one_tail_starts_at_an_edge() -> Result<(), Error> {
    for (name, test) in TAILS.into_iter().map(tests).collect::<Result<Vec<_>, _>>()?.concat() {
        if ["continuous", "lattice", "split_ties", "binomial", "weighted"].contains(&name) {
            let is_whole = |bin: &Bin| bin.counted == 0.0 || bin.counted == bin.probability;
            assert!(test.histogram().iter().all(is_whole), "{name}: {test}");
        }
    }
    Ok(())
}

#[test]
fn bins_hold_the_replicates_between_their_edges() -> Result<(), Error> {
    for (name, boot) in bootstraps()? {
        let bins = boot.histogram();
        assert_sound(name, &bins);
        for bin in bins.iter().filter(|_| ["offset", "huge", "zero_one", "median"].contains(&name))
        {
            let held = boot.values().iter().filter(|value| (bin.low..bin.high).contains(value));
            assert_eq!(held.count() as f64, (bin.probability * 9_999.0).round(), "{name}: {bin:?}");
        }
    }
    Ok(())
}

#[test]
fn a_lattice_gives_no_false_peaks() -> Result<(), Error> {
    for spins in [10, 250, 900, 1_100, 3_001, 20_000, 150_000, 10_000_000] {
        let bins = coin(spins / 2 + 3, spins, Alternative::Greater)?.histogram();
        // The binomial is log-concave, and stays so only in bins of equally many outcomes.
        for near in bins.windows(3).filter(|near| near.iter().all(|bin| bin.probability > 1e-4)) {
            assert!(
                near[1].probability.powi(2) > near[0].probability * near[2].probability,
                "{spins}"
            );
        }
    }
    let centres =
        coin(7, 10, Alternative::Greater)?.histogram().into_iter().map(|bin| bin.low + 0.5);
    assert!(centres.eq((0..=10).map(f64::from)));
    Ok(())
}

#[test]
fn bins_stop_where_the_values_do() -> Result<(), Error> {
    let groups = Groups::new([1, 2, 3].map(|seed| noise(8, seed)));
    let first = HypothesisTest::new(&groups, Permutation).run(FStatistic)?.histogram()[0];
    assert!(first.low.abs() < 0.01 * first.high, "{first:?}");
    Ok(())
}

#[test]
fn bins_of_random_small_data_are_sound() -> Result<(), Error> {
    for seed in 0..600 {
        let unit = [1e-15, 1e-3, 0.1, 1.0][seed as usize % 4];
        let draw = |len, seed| {
            Vec::from_iter(noise(len, seed).iter().map(|x| (x.exp() / unit).round() * unit))
        };
        let ab = TwoSample::new(
            &draw(2 + seed as usize % 7, seed),
            &draw(2 + seed as usize % 11, !seed),
        );
        let test = HypothesisTest::new(&ab, Permutation).alternative(TAILS[seed as usize % 3]);
        let boot = Bootstrap::new(&ab).resamples(2 + seed as usize);
        let gaps = Difference((Mean, Median, Variance));
        for (test, boot) in test.run(gaps)?.iter().zip(boot.run(gaps)?) {
            assert_sound(&format!("test {seed}"), &test.histogram());
            assert_sound(&format!("bootstrap {seed}"), &boot.histogram());
        }
    }
    Ok(())
}

#[test]
fn infinite_values_get_open_bins() -> Result<(), Error> {
    let steps = TwoSample::new(&[1.0, 1.0, 1.0], &[0.0, 0.0, 0.0]);
    let bins =
        HypothesisTest::new(&steps, Permutation).run(Studentized(Difference(Mean)))?.histogram();
    let [first, _, _, last] = bins[..] else { panic!("{bins:?}") };
    assert_eq!([first.low, last.high], [f64::NEG_INFINITY, f64::INFINITY]);
    assert_eq!([first.counted, last.counted], [0.05; 2]);
    Ok(())
}

#[cfg(feature = "plot")]
mod figures;

#[cfg(feature = "plot")]
mod intervals;
