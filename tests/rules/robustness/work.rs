//! The work of a run is bounded, reported and stoppable. It is counted in calls, and never timed.

use std::ops::ControlFlow::{Break, Continue};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;
use reshuffle::prelude::*;

use crate::common::*;
use crate::rules::assert_fails;

type Row = (usize, f64);

/// Ten clusters a side, which have 184,756 arrangements.
fn markets(rows: usize) -> TwoSample<Row> {
    let row = |(i, x): (usize, f64)| (i * 20 / rows, x);
    let all: Vec<Row> = normal(rows, 1).into_iter().enumerate().map(row).collect();
    TwoSample::new(&all[..rows / 2], &all[rows / 2..])
}

#[test]
fn enumeration_starts_unasked_only_where_it_is_cheap() -> Outcome {
    let median = Difference(Of(Median, |row: &Row| row.1));
    for (rows, is_exact) in [(20, true), (2_000, false)] {
        let ab = markets(rows);
        let test = HypothesisTest::new(&ab, Permutation).cluster_by(|row| row.0);
        assert_eq!(test.run(median)?.is_exact(), is_exact);
        assert_eq!(test.run_fn(|ab| ab.a()[0].1)?.is_exact(), is_exact);
    }
    let ab = markets(20);
    let metrics = |count: usize| {
        let metric = |k| Difference(Of(Mean, move |row: &Row| (row.1 * k as f64).sin()));
        HypothesisTest::new(&ab, Permutation).run(Vec::from_iter((1..=count).map(metric)))
    };
    assert!(metrics(3)?[0].is_exact() && !metrics(100)?[0].is_exact());
    Ok(())
}

#[test]
fn a_run_too_big_for_memory_is_an_error() {
    let x = normal(20, 1);
    let boot = Bootstrap::new(&x).resamples(100_000_000);
    assert_fails!(boot.run(vec![Mean; 1_000]), OutOfRange { .. });
    let test = HypothesisTest::new(&x, SignFlip).exact();
    assert_fails!(test.run(vec![Median; 100_000]), OutOfRange { .. });
}

/// It would hang, not fail.
#[test]
fn a_progress_callback_may_use_rayon() -> Outcome {
    let (x, other) = (normal(2_000, 2), normal(5_000, 3));
    let report = |_| {
        std::hint::black_box(other.par_iter().map(|x| x.sin()).sum::<f64>());
        Continue(())
    };
    let unwatched = Bootstrap::new(&x).run(Mean)?;
    on_threads(8, || {
        for _ in 0..40 {
            assert_eq!(Bootstrap::new(&x).on_progress(report).run(Mean)?, unwatched);
        }
        Ok(())
    })
}

#[test]
fn cancelling_stops_an_enumeration() {
    // Each arrangement copies every row, whether or not the statistic is then called.
    static COPIES: AtomicUsize = AtomicUsize::new(0);
    struct Counted(Row);
    impl Clone for Counted {
        fn clone(&self) -> Self {
            COPIES.fetch_add(1, Relaxed);
            Counted(self.0)
        }
    }
    let rows = markets(200);
    let ab = TwoSample::from(
        [rows.a(), rows.b()].map(|rows| Vec::from_iter(rows.iter().copied().map(Counted))),
    );
    let test = HypothesisTest::new(&ab, Permutation).cluster_by(|row| row.0.0).exact();
    let test = test.alternative(Alternative::Greater).on_progress(|_| Break(()));
    assert_fails!(test.run_fn(|ab| ab.a()[0].0.1), Cancelled);
    assert_fails!(test.run(Difference(Of(Median, |row: &Counted| row.0.1))), Cancelled);
    assert!(COPIES.load(Relaxed) < 4_000 * 200, "{COPIES:?}");
}

#[test]
fn progress_covers_a_closures_jackknife_and_cancelling_stops_it() -> Outcome {
    let groups = Groups::new((0..40).map(|seed| normal(500, seed)));
    // Returns the calls made by the last report, and in all.
    let run = |most_calls: usize| {
        let (calls, mut reported) = (AtomicUsize::new(0), 0);
        let report = |_| {
            reported = calls.load(Relaxed);
            if reported > most_calls { Break(()) } else { Continue(()) }
        };
        let counted = |groups: &Groups<f64>| (calls.fetch_add(1, Relaxed), groups[0][0]).1;
        let boot = on_threads(1, || {
            Bootstrap::new(&groups).resamples(99).on_progress(report).run(counted)
        });
        (boot, reported, calls.into_inner())
    };
    let (boot, reported, calls) = run(usize::MAX);
    assert_eq!((boot?.values().len(), reported), (99, calls));
    assert!((1_000..2_200).contains(&calls), "{calls}");
    // The first 100 calls are the estimate and the resamples.
    let (boot, reported, calls) = run(100);
    assert_fails!(boot, Cancelled);
    assert!(reported == calls && calls < 500, "{reported}, {calls}");
    Ok(())
}

#[test]
fn a_panic_in_a_closure_stops_the_other_threads() {
    let (x, calls) = (normal(1_000, 2), AtomicUsize::new(0));
    let fragile = |x: &[f64]| {
        if calls.fetch_add(1, Relaxed) == 10 {
            // This skips the panic hook, during which the other threads would rightly go on.
            resume_unwind(Box::new("fragile"));
        }
        x[0]
    };
    let run = || on_threads(4, || Bootstrap::new(&x).resamples(500_000).run(fragile));
    let panic = catch_unwind(AssertUnwindSafe(run)).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"fragile"));
    assert!(calls.load(Relaxed) < 250_000, "{calls:?}");
}

#[test]
fn a_closure_keeps_its_jackknife_with_many_strata() -> Outcome {
    for strata in [600, 5_000] {
        // Every stratum is 0, 0, 1, whose skewness is 1 / √2.
        let rows: Vec<Row> = (0..3 * strata).map(|i| (i / 3, f64::from(i % 3 == 0))).collect();
        let calls = AtomicUsize::new(0);
        let boot = Bootstrap::new(&rows).stratify_by(|row| row.0).resamples(99).run_fn(|rows| {
            calls.fetch_add(1, Relaxed);
            rows.iter().map(|row| row.1).sum::<f64>() / rows.len() as f64
        })?;
        let expected = 0.5f64.sqrt() / 6.0 / (rows.len() as f64).sqrt();
        assert_close(boot.acceleration(), expected, 0.25);
        assert!(calls.load(Relaxed) < 2_200, "{calls:?}");
    }
    Ok(())
}

#[test]
fn each_metric_and_group_is_read_equally_often_however_many_there_are() -> Outcome {
    let reads = AtomicUsize::new(0);
    let read = |row: &Row| (reads.fetch_add(1, Relaxed), row.1).1;
    let (ab, mut counts) = (markets(400), Vec::new());
    for size in [300, 3_000] {
        let rare = |k: u32| move |row: &Row| (read(row) * f64::from(k + 9)).sin() > 0.9;
        let metrics = Vec::from_iter((0..size).map(|k| Difference(Of(Mean, rare(k)))));
        HypothesisTest::new(&ab, Permutation).resamples(99).run(metrics)?;
        let of_metrics = reads.swap(0, Relaxed);

        let groups = Groups::new((0..size).map(|k| &ab.a()[k as usize % 190..][..5]));
        HypothesisTest::new(&groups, Permutation).resamples(99).run(Of(FStatistic, read))?;
        Bootstrap::new(&groups).resamples(99).run(Of(FStatistic, read))?;
        counts.push([of_metrics, reads.swap(0, Relaxed)]);
    }
    assert!((0..2).all(|kind| counts[1][kind] <= 11 * counts[0][kind]), "{counts:?}");
    Ok(())
}

#[test]
fn a_median_of_one_row_against_many_is_not_enumerated() -> Outcome {
    let x = normal(50_001, 4);
    let ab = TwoSample::new(&x[..1], &x[1..]);
    let test = HypothesisTest::new(&ab, Permutation).alternative(Alternative::Greater);
    // The difference rises with the lone row, so the p-value is that row's rank.
    let rank = x.iter().filter(|&&other| other >= x[0]).count();
    assert_simulates(&test.resamples(999).run(Difference(Median))?, rank as f64 / 50_001.0);
    Ok(())
}
