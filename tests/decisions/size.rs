//! The search for a study's size, and its progress.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rand::RngExt;
use reshuffle::{Error, prelude::*};

use super::support::*;

/// A test that rejects, or does not.
fn verdict(rejects: bool) -> Result<TestResult, Error> {
    let count = Count::new(if rejects { 10 } else { 5 }, 10)?;
    HypothesisTest::new(&count, SuccessRate(0.5)).run(Successes)
}

#[test]
fn the_size_matches_the_t_tests() -> Outcome {
    // The paired t test needs 90 pairs for 80% power at 0.3 standard deviations. The answer's own
    // standard deviation is about 3, so this fails about once in 10,000.
    let calls = AtomicUsize::new(0);
    let size = Power::new(0.05).smallest_size(0.8, |n, rng| {
        calls.fetch_add(1, Relaxed);
        let gaps = Vec::from_iter(normals(n, rng).iter().map(|x| x + 0.3));
        HypothesisTest::new(&gaps, SignFlip).resamples(999).seed(rng.random()).run(Mean)
    })?;
    println!("{size} pairs, from {calls:?} studies");
    assert!((78..=103).contains(&size));
    Ok(())
}

#[test]
fn a_step_is_found_exactly_past_sizes_too_small_to_test() -> Outcome {
    for step in [2, 3, 64, 1234, 1_000_000] {
        let study = |n: usize, _: &mut Stream| match n < step.min(100) {
            true => Err(Error::TooFewRows { sample: 0, rows: n, needed: 100 }),
            false => verdict(n >= step),
        };
        assert_eq!(Power::new(0.05).smallest_size(0.8, study)?, step);
    }
    Ok(())
}

#[test]
fn a_power_out_of_reach_is_refused_after_few_studies() {
    let calls = AtomicUsize::new(0);
    let answer = Power::new(0.05).smallest_size(0.8, |_, rng| {
        calls.fetch_add(1, Relaxed);
        verdict(rng.random_bool(0.05))
    });
    assert_eq!(answer, Err(Error::PowerNotReached { power: 0.8, size: 1_000_000 }));
    // More than 16 studies a size would take 5 rejections in 16: once in 1,000.
    println!("refused after {calls:?} studies");
    assert!(calls.into_inner() <= 20 * 16);
}

#[test]
#[ignore = "simulates studies of a million rows"]
fn a_real_study_with_no_effect_is_refused() {
    let answer = Power::new(0.05).smallest_size(0.8, |n, rng| {
        HypothesisTest::new(&normals(n, rng), SignFlip).seed(rng.random()).run(Mean)
    });
    assert!(matches!(answer, Err(Error::PowerNotReached { .. })));
}

#[test]
fn mistakes_are_reported() {
    let plan = Power::new(0.05);
    for power in [0.05, 1.0, 80.0, f64::NAN] {
        let answer = plan.smallest_size(power, |_, _| verdict(true));
        assert!(matches!(answer, Err(Error::OutOfRange { .. })));
    }
    for error in [Error::TailNeeded, Error::NothingToPermute, Error::Cancelled] {
        assert_eq!(plan.smallest_size(0.8, |_, _| Err(error.clone())), Err(error));
    }
}

#[test]
fn progress_rises_to_its_total_and_changes_no_answer() -> Outcome {
    let study = |n: usize, rng: &mut Stream| verdict(rng.random::<f64>() < n as f64 / 500.0);
    let plan: Power = Power::new(0.05).studies(200);
    for searches in [true, false] {
        let mut seen = Vec::new();
        let watched = plan.on_progress(|progress| {
            seen.push(progress);
            ControlFlow::Continue(())
        });
        let stopped = plan.on_progress(|_| ControlFlow::Break(()));
        if searches {
            assert_eq!(watched.smallest_size(0.8, study)?, plan.smallest_size(0.8, study)?);
            assert_eq!(stopped.smallest_size(0.8, study), Err(Error::Cancelled));
        } else {
            let study = |rng: &mut Stream| study(300, rng);
            assert_eq!(watched.run(study)?, plan.run(study)?);
            assert_eq!(stopped.run(study), Err(Error::Cancelled));
        }
        let (last, earlier) = seen.split_last().unwrap();
        assert!(last.done == last.total && earlier.iter().all(|own| own.done < last.total));
        assert!(earlier.len() > 1 && seen.is_sorted_by_key(|own| own.done));
    }
    Ok(())
}
