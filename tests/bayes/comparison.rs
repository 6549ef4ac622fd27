//! Two or more rates.

use reshuffle::Error;
use reshuffle::prelude::*;

use super::support::*;

#[test]
fn probabilities_and_losses_match_mpmath() {
    let rows = table::<8>(include_str!("references/comparisons.csv"));
    let both_directions = |f: fn(&BetaBinomial, &BetaBinomial) -> f64, row: [f64; 8], at: usize| {
        let (a, b) = (beta(row[0], row[1]), beta(row[2], row[3]));
        relative_error(f(&a, &b), row[at]) + relative_error(f(&b, &a), row[at + 1])
    };
    assert_worst("probability greater", &rows, 1e-8, |row| {
        both_directions(BetaBinomial::probability_greater_than, row, 4)
    });
    assert_worst("expected loss", &rows, 1e-8, |row| {
        both_directions(BetaBinomial::expected_loss, row, 6)
    });
}

#[test]
fn powers_of_a_uniform_have_closed_forms() {
    // Beta(s, 1) is the greatest of s uniforms, so each arm wins in proportion to its s.
    let shapes = [1e-100, 1e-9, 0.01, 0.5, 7.0, 1e4, 1e9, 1e15];
    for (s, t) in shapes.iter().flat_map(|&s| shapes.map(|t| (s, t))) {
        assert_close(beta(s, 1.0).probability_greater_than(&beta(t, 1.0)), s / (s + t), 1e-10);
        assert_close(beta(1.0, s).probability_greater_than(&beta(1.0, t)), t / (s + t), 1e-10);
        let loss = t / ((s + 1.0) * (s + t + 1.0));
        assert_close(beta(s, 1.0).expected_loss(&beta(t, 1.0)), loss, 1e-10);
    }
    let arms: Vec<_> = (1..=200).map(|s| beta(f64::from(s), 1.0)).collect();
    for (arm, chance) in arms.iter().zip(BetaBinomial::probability_best(&arms).unwrap()) {
        assert_close(chance, arm.alpha() / 20_100.0, 1e-10);
    }
}

#[test]
fn chances_of_being_best_match_mpmath() {
    let rows = table::<4>(include_str!("references/best.csv"));
    assert_worst("probability best", &rows, 1e-10, |row| {
        let group: Vec<_> = rows.iter().filter(|other| other[0] == row[0]).collect();
        let arms: Vec<_> = group.iter().map(|arm| beta(arm[1], arm[2])).collect();
        let position = group.iter().position(|&&arm| arm == row).unwrap();
        BetaBinomial::probability_best(&arms).unwrap()[position] - row[3]
    });
    assert_eq!(BetaBinomial::probability_best(&[beta(2.0, 3.0)]), Ok(vec![1.0]));
}

#[test]
fn difference_and_lift_match_mpmath() {
    let rows = table::<7>(include_str!("references/contrasts.csv"));
    assert_worst("difference and lift", &rows, 1e-8, |[a1, b1, a2, b2, is_lift, value, below]| {
        let interval = if is_lift == 1.0 {
            BetaBinomial::lift_interval
        } else {
            BetaBinomial::difference_interval
        };
        let ends = interval(&beta(a2, b2), &beta(a1, b1), (1.0 - 2.0 * below).abs()).unwrap();
        relative_error(if below < 0.5 { ends.low() } else { ends.high() }, value)
    });
}

#[test]
fn two_uniforms_have_a_triangular_difference_and_a_pareto_ratio() {
    let uniform = BetaBinomial::uniform();
    for level in [0.01, 0.5, 0.95, 1.0 - 1e-6, 1.0 - 1e-10] {
        let outside: f64 = 1.0 - level;
        let difference = uniform.difference_interval(&uniform, level).unwrap();
        assert_close(difference.low(), outside.sqrt() - 1.0, 1e-8);
        assert_close(difference.high(), 1.0 - outside.sqrt(), 1e-8);
        let lift = uniform.lift_interval(&uniform, level).unwrap();
        assert_close(lift.low(), -level, 1e-8);
        assert_close(lift.high(), level / outside, 1e-8);
    }
}

#[test]
fn a_lift_too_large_for_f64_is_an_error() {
    assert_eq!(beta(5.0, 5.0).lift_interval(&beta(0.001, 25.0), 0.95), Err(Error::UnboundedLift));
}
