//! Progress, cancelling, and the reuse of buffers.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use reshuffle::prelude::*;
use reshuffle::{Error, Progress};

use crate::common::*;

type Callback<'a> = &'a mut (dyn FnMut(Progress) -> ControlFlow<()> + Send);

type Run = fn(&[f64], Callback) -> Result<f64, Error>;

/// Each way to run, and its number of steps.
const RUNS: [(Run, usize); 6] = [
    (|x, on| Ok(Bootstrap::new(x).on_progress(on).run(Mean)?.bias()), 9999),
    (|x, on| Ok(Bootstrap::new(x).on_progress(on).run_fn(mean)?.bias()), 9999),
    (|x, on| Ok(HypothesisTest::new(x, SignFlip).on_progress(on).run(Mean)?.p_value()), 9999),
    (|x, on| Ok(HypothesisTest::new(x, SignFlip).on_progress(on).run_fn(mean)?.p_value()), 9999),
    (
        |x, on| Ok(HypothesisTest::new(&x[..13], SignFlip).on_progress(on).run(Mean)?.p_value()),
        8192,
    ),
    (
        |x, on| Ok(HypothesisTest::new(&x[..13], SignFlip).on_progress(on).run_fn(mean)?.p_value()),
        8192,
    ),
];

#[test]
fn progress_rises_to_the_total_and_changes_no_result() -> Outcome {
    let x = normal(500, 1);
    for (run, total) in RUNS {
        let mut reports = Vec::new();
        let mut record = |progress: Progress| {
            reports.push((progress.done, progress.total));
            ControlFlow::Continue(())
        };
        on_threads(3, || run(&x, &mut record))?;
        assert!(reports.is_sorted_by(|a, b| a.0 < b.0 && a.1 == b.1));
        assert_eq!(reports.last(), Some(&(total, total)));
    }
    let watched = RUNS[0].0(&x, &mut |_| ControlFlow::Continue(()))?;
    assert_eq!(watched, Bootstrap::new(&x).run(Mean)?.bias());
    Ok(())
}

#[test]
fn cancelling_is_final() {
    let x = normal(500, 2);
    for (run, _) in RUNS {
        let mut calls = 0;
        let mut cancel = |_| {
            calls += 1;
            ControlFlow::Break(())
        };
        assert_eq!(on_threads(3, || run(&x, &mut cancel)), Err(Error::Cancelled));
        assert_eq!(calls, 1);
    }
}

#[test]
fn cancelling_stops_the_work() {
    let (x, calls) = (normal(500, 3), AtomicUsize::new(0));
    let counted = |_: &[f64]| calls.fetch_add(1, Ordering::Relaxed) as f64;
    let boot = || Bootstrap::new(&x).resamples(1_000_000).on_progress(|_| ControlFlow::Break(()));
    assert_eq!(on_threads(3, || boot().run(counted)), Err(Error::Cancelled));
    assert!(calls.into_inner() < 50_000);
}

#[test]
fn a_computed_exact_test_reports_that_it_is_done() -> Outcome {
    let (count, ones) = (Count::new(3, 10)?, [1.0; 50]);
    let cancel = |_| ControlFlow::Break(());
    let binomial = HypothesisTest::new(&count, SuccessRate(0.5)).on_progress(cancel).run(Successes);
    let signs = HypothesisTest::new(&ones, SignFlip).on_progress(cancel).run(Mean);
    assert_eq!([binomial, signs], [Err(Error::Cancelled), Err(Error::Cancelled)]);
    Ok(())
}

#[test]
fn simulations_reuse_their_buffer() -> Outcome {
    // A mark left by one simulation shows whether the next got the same buffer.
    let age = |_: &[f64], _: &mut Stream, out: &mut Vec<f64>| out[0] += 1.0;
    let test = HypothesisTest::new(&[0.0], Simulation::new("ageing", age)).run_fn(|x| x[0])?;
    assert!(test.null_values().iter().filter(|&&age| age == 1.0).count() < 100);
    Ok(())
}
