//! The documented behaviour and each error, for built-ins, closures and users' own types.

mod bad_input;
mod clustered_t;
mod defaults;
mod intervals;
mod many_tests;
mod own_types;
mod p_values;
mod printing;
mod progress;
mod refusals;
mod robustness;

/// Checks that a result is an error of this pattern.
macro_rules! assert_fails {
    ($result:expr, $($pattern:tt)+) => {{
        let error = $result.err();
        assert!(matches!(error, Some(reshuffle::Error::$($pattern)+)), "{error:?}");
    }};
}
use assert_fails;
