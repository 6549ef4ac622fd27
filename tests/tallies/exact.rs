//! Exact tests of tallies, against SciPy's values from `references.py`.

use reshuffle::prelude::*;

use super::tally_of;
use crate::common::*;

/// Each table's cells, with each tail and its p-value.
fn references(test: &str) -> impl Iterator<Item = ([u64; 4], Alternative, f64)> {
    let lines = include_str!("references.csv").lines().filter(move |line| line.starts_with(test));
    lines.flat_map(|line| {
        let fields = Vec::from_iter(line.split(',').skip(1).map(|x| x.parse::<f64>().unwrap()));
        let cells = [0, 1, 2, 3].map(|cell| fields[cell] as u64);
        [(cells, Alternative::Less, fields[4]), (cells, Alternative::Greater, fields[5])]
    })
}

fn table([a, b, c, d]: [u64; 4]) -> Tally<(bool, bool)> {
    Tally::new([((true, true), a), ((true, false), b), ((false, true), c), ((false, false), d)])
}

/// SciPy's hypergeometric tails keep about six digits at these sizes.
#[track_caller]
fn assert_exact(test: TestResult, p_value: f64) {
    assert!(test.is_exact(), "{test}");
    assert_close(test.p_value(), p_value, 1e-6);
}

#[test]
fn fishers_test_reaches_two_billion_trials_an_arm() -> Outcome {
    for ([a, b, c, d], tail, p_value) in references("fisher") {
        let ab = Count::new(a, a + b)?.versus(Count::new(c, c + d)?);
        let test = HypothesisTest::new(&ab, Permutation).alternative(tail);
        assert_exact(test.run(Difference(Mean))?, p_value);
        assert_simulates(&test.monte_carlo().run(Difference(Mean))?, p_value);
    }
    Ok(())
}

#[test]
fn independence_in_a_two_by_two_table_is_fishers_test() -> Outcome {
    for (cells, tail, p_value) in references("fisher") {
        let table = table(cells);
        let test = HypothesisTest::new(&table, Independence).alternative(tail);
        assert_exact(test.run(Correlation)?, p_value);
        assert_simulates(&test.monte_carlo().run(Correlation)?, p_value);
    }
    Ok(())
}

#[test]
fn mcnemars_test_and_the_sign_test() -> Outcome {
    for (cells @ [a, b, c, d], tail, p_value) in references("mcnemar") {
        let (pairs, signs) = (table(cells), Tally::new([(1.0, b), (-1.0, c), (0.0, a + d)]));
        let test = HypothesisTest::new(&pairs, PairSwap).alternative(tail);
        assert_exact(test.run(Difference(Mean))?, p_value);
        assert_simulates(&test.monte_carlo().run(Difference(Mean))?, p_value);
        let test = HypothesisTest::new(&signs, SignFlip).alternative(tail);
        assert_exact(test.run(Mean)?, p_value);
        assert_simulates(&test.monte_carlo().run(Mean)?, p_value);
    }
    Ok(())
}

/// Arms this large share out 42 events by fair coins, to one part in 10^12.
#[test]
fn rare_events_in_the_largest_arms() -> Outcome {
    let trials = 10u64.pow(15);
    let ab = Count::new(30, trials)?.versus(Count::new(12, trials)?);
    let mirrored = Count::new(trials - 12, trials)?.versus(Count::new(trials - 30, trials)?);
    for (_, tail, p_value) in references("mcnemar").filter(|(cells, ..)| cells[1] == 30) {
        for ab in [&ab, &mirrored] {
            let test = HypothesisTest::new(ab, Permutation).alternative(tail);
            assert_exact(test.run(Difference(Mean))?, p_value);
            assert_simulates(&test.monte_carlo().run(Difference(Mean))?, p_value);
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs RESHUFFLE_DATA"]
fn first_babies_in_the_nsfg() -> Outcome {
    let folder = std::env::var("RESHUFFLE_DATA").expect("RESHUFFLE_DATA names the data's folder");
    let csv = std::fs::read_to_string(format!("{folder}/nsfg_pregnancies.csv")).unwrap();
    let birth = |line: &str| {
        let mut cells = line.split(',').map(|cell| cell.parse::<f64>().ok());
        Some((cells.next()?? == 1.0, cells.next()??))
    };
    let weeks = |first| {
        let births = csv.lines().filter_map(birth).filter(|birth| birth.0 == first);
        tally_of(&Vec::from_iter(births.map(|birth| birth.1)))
    };
    let ab = weeks(true).versus(weeks(false));
    let test = || HypothesisTest::new(&ab, Permutation).alternative(Alternative::Greater);
    assert_within(test().exact().run(Difference(Mean))?.p_value(), 0.001030966056, 5e-13);
    assert_simulates(&test().resamples(99_999).run(Difference(Mean))?, 0.001030966056);
    Ok(())
}
