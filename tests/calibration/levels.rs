//! A true null hypothesis is rejected no more often than the level.
//!
//! A check fails when so many rejections have a binomial chance under 10⁻⁵ at the level. With under
//! 200 such checks, fresh data would raise a false alarm in under 1 run of 500.

use reshuffle::prelude::*;
use statrs::distribution::{Binomial, DiscreteCDF};

use super::study::nulls::{self, Mode, NULLS, PValues};
use super::study::population::EXPONENTIAL;

const FALSE_ALARM: f64 = 1e-5;
const DATA_SETS: u64 = 4_000;

#[track_caller]
fn assert_holds_level(name: &str, p_values: &PValues) {
    println!("{name}: rejects {:.2}% at 5%", p_values.rejected_at(0.05).percent());
    for level in [0.01, 0.05] {
        let rejected = p_values.rejected_at(level);
        let law = Binomial::new(level, rejected.trials as u64).unwrap();
        let most = law.inverse_cdf(1.0 - FALSE_ALARM);
        assert!(rejected.hits as u64 <= most, "{name} rejects {rejected:?} at {level}");
    }
}

/// A test that never rejects would hold any level.
#[track_caller]
fn assert_rejects_some(name: &str, p_values: &PValues) {
    let percent = p_values.rejected_at(0.05).percent();
    assert!(percent > 2.5, "{name} rejects only {percent}% at 5%");
}

fn assert_every_null_holds_its_level(mode: Mode) {
    for null in NULLS.iter().filter(|null| null.modes.contains(&mode)) {
        for &population in null.populations {
            let name = format!("{}, {}, {mode:?}", null.name, population.name);
            let p_values = null.p_values(population, mode, DATA_SETS);
            assert_holds_level(&name, &p_values);
            // Ties rightly make a test conservative.
            if population.name == EXPONENTIAL.name || null.populations.len() == 1 {
                assert_rejects_some(&name, &p_values);
            }
        }
    }
}

#[test]
fn exact_tests() {
    assert_every_null_holds_its_level(Mode::Exact);
}

#[test]
fn simulated_tests() {
    assert_every_null_holds_its_level(Mode::Simulated);
}

#[test]
fn studentizing_mends_unequal_spreads() {
    let plain = nulls::unequal_spreads(Difference(Mean), 2_000).rejected_at(0.05).percent();
    let studentized = nulls::unequal_spreads(Studentized(Difference(Mean)), 8_000);
    let studentized = studentized.rejected_at(0.05).percent();
    println!("Unequal spreads: rejects {studentized:.2}% studentized, {plain:.2}% plain");
    assert!((2.5..=6.5).contains(&studentized) && plain > 25.0);
}

#[test]
fn max_t_holds_its_family_wise_rate() {
    for shifted in [0, 10] {
        let name = format!("Max-T, {shifted} of 20 metrics with an effect");
        let p_values = nulls::max_t_of_20_metrics(shifted, DATA_SETS);
        assert_holds_level(&name, &p_values);
        assert_rejects_some(&name, &p_values);
    }
}
