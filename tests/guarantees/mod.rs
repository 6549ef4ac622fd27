//! The manual's guarantees, each a property of the same name. `PROPTEST_CASES` sets the number of
//! inputs tried, and `PROPTEST_RNG_SEED` picks others.

mod at_scale;
mod brute_force;
mod decimals;
mod due_errors;
mod hostile;
mod intervals;
mod p_values;
mod paths;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    let given = Config::default();
    Config {
        cases: if std::env::var_os("PROPTEST_CASES").is_some() { given.cases } else { cases },
        rng_seed: if given.rng_seed == RngSeed::Random {
            RngSeed::Fixed(0)
        } else {
            given.rng_seed
        },
        failure_persistence: None,
        ..given
    }
}
