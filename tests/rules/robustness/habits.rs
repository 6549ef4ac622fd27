//! What a Rust programmer expects to compile and work.

use std::ops::{ControlFlow, Neg};

use reshuffle::prelude::*;
use reshuffle::{Error, Real};

use crate::common::*;
use crate::rules::assert_fails;

#[test]
fn f_reads_a_field_of_records() -> Outcome {
    let doses = [&[1.0, 2.0][..], &[4.0, 5.0, 6.0], &[9.0]];
    let records: Groups<(&str, f64)> =
        doses.iter().map(|dose| dose.iter().map(|&x| ("site", x)).collect()).collect();
    let field = Of(FStatistic, |row: &(&str, f64)| row.1);
    let test = HypothesisTest::new(&records, Permutation).run(field)?;
    // The mean squares are 39 / 2 and 2.5 / 3.
    assert_close(test.observed(), 23.4, 1e-12);
    let plain = HypothesisTest::new(&Groups::new(doses), Permutation).run(FStatistic)?;
    assert_eq!(test.p_value(), plain.p_value());
    Ok(())
}

#[test]
fn independence_is_tested_within_strata() -> Outcome {
    // Both halves rise from one stratum to the next, but within each they go opposite ways.
    let pairs = [(1, 3), (2, 2), (3, 1), (11, 14), (12, 13), (13, 12), (14, 11)];
    let test = || {
        let test = HypothesisTest::new(&pairs, Independence).alternative(Alternative::Less);
        test.stratify_by(|pair| pair.0 / 10)
    };
    let products = |pairs: &[(i32, i32)]| f64::from(pairs.iter().map(|(x, y)| x * y).sum::<i32>());
    assert_eq!(test().run(Correlation)?.p_value(), 1.0 / (6.0 * 24.0));
    assert_eq!(test().run(products)?.p_value(), 1.0 / (6.0 * 24.0));
    assert_simulates(&test().monte_carlo().run(Correlation)?, 1.0 / (6.0 * 24.0));
    Ok(())
}

#[test]
fn category_counts_may_be_of_any_integer_type() -> Outcome {
    let rates = CategoryRates::new([1.0, 1.0])?;
    let statistic = ChiSquared(&rates);
    for test in [
        HypothesisTest::new(&[1u8, 9], &rates).run(statistic)?,
        HypothesisTest::new(&[1i32, 9], &rates).run(statistic)?,
        HypothesisTest::new(&[1usize, 9], &rates).run(statistic)?,
    ] {
        assert_close(test.p_value(), 22.0 / 1024.0, 1e-12);
    }
    assert_fails!(HypothesisTest::new(&[-1i32, 9], &rates).run(statistic), OutOfRange { .. });
    // A simulated count could pass 255.
    assert_fails!(HypothesisTest::new(&[250u8, 250], &rates).run(statistic), OutOfRange { .. });
    Ok(())
}

#[derive(Clone, Copy)]
struct Change(f64);

impl Real for Change {
    fn real(self) -> f64 {
        self.0
    }
}

impl Neg for Change {
    type Output = Change;

    fn neg(self) -> Change {
        Change(-self.0)
    }
}

#[test]
fn an_own_number_can_have_its_signs_flipped() -> Outcome {
    let changes = [1.0, 2.5, 4.0, 8.0].map(Change);
    let test = HypothesisTest::new(&changes, SignFlip);
    assert_eq!(test.run(Mean)?.p_value(), 2.0 / 16.0);
    assert_eq!(test.run_fn(|x| x.iter().map(|x| x.0).sum::<f64>())?.p_value(), 2.0 / 16.0);
    Ok(())
}

fn with_scheme<'a>(boot: Bootstrap<'a, [f64]>, scheme: &str) -> Bootstrap<'a, [f64]> {
    match scheme {
        "blocks" => boot.blocks(3),
        "automatic blocks" => boot.auto_blocks(),
        "model" => boot.parametric(|x, _, out| x.clone_into(out)),
        "clusters" => boot.cluster_by(|x| x.to_bits() % 10),
        _ => boot.stratify_by(|x| x.to_bits() % 2),
    }
}

#[test]
fn a_scheme_is_chosen_at_run_time_and_only_clusters_and_strata_combine() -> Outcome {
    let x = normal(60, 1);
    let boot = |scheme| with_scheme(Bootstrap::new(&x).resamples(99), scheme);
    assert_eq!(boot("blocks").run(Mean)?.block_lengths(), [3]);
    let schemes = ["blocks", "automatic blocks", "model", "clusters", "strata"];
    for (first, second) in (0..5).flat_map(|i| (0..5).map(move |j| (i, j))).filter(|(i, j)| i != j)
    {
        let error = with_scheme(boot(schemes[first]), schemes[second]).run(Mean).err();
        assert_eq!(error, (first.min(second) < 3).then_some(Error::IncompatibleSchemes));
    }
    Ok(())
}

#[test]
fn a_builder_can_be_sent_to_another_thread() -> Outcome {
    let (x, go_on) = (normal(60, 2), |_| ControlFlow::Continue(()));
    let boot = || with_scheme(Bootstrap::new(&x), "clusters").on_progress(go_on);
    let test = || HypothesisTest::new(&x, SignFlip).on_progress(go_on);
    let sent = (boot(), test());
    let there = std::thread::scope(|scope| {
        scope.spawn(move || (sent.0.run(Mean), sent.1.run(Mean))).join().unwrap()
    });
    assert_eq!((there.0?, there.1?), (boot().run(Mean)?, test().run(Mean)?));
    Ok(())
}

#[test]
fn groups_are_a_collection_that_takes_vectors_without_copying() {
    let vectors = vec![vec![1, 2], vec![3]];
    let (address, copy) = (vectors[0].as_ptr(), vectors.clone());
    let groups = Groups::from(vectors);
    assert_eq!((groups.len(), groups.is_empty(), groups[0].as_ptr()), (2, false, address));
    assert_eq!(Vec::from_iter(&groups), copy);
    assert_eq!(Vec::from_iter(groups), copy);
}

#[test]
fn a_question_mark_in_main_prints_the_advice() -> Outcome {
    let error = Bootstrap::new(&[1.0, 2.0, 4.0]).run(StdDev)?.interval(0.95).unwrap_err();
    assert!(format!("{error:?}").contains("collect more"), "{error:?}");
    let boxed: Box<dyn std::error::Error + Send + Sync> =
        Error::InvalidLevel { level: 95.0 }.into();
    assert!(format!("{boxed:?}").ends_with("for 95% write 0.95"), "{boxed:?}");
    Ok(())
}
