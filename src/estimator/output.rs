//! The shapes of a statistic's value.

/// What a statistic returns: `f64`, `[f64; N]` or `Vec<f64>`.
///
/// The drivers answer in the same shape: one result, an array of results, or a vector of them,
/// all from the same resamples. This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "a statistic must return `f64`, `[f64; N]` or `Vec<f64>`, not `{Self}`",
    note = "convert a number with `as f64`"
)]
pub trait Output: Values {
    /// One `R` for each value: `R`, `[R; N]` or `Vec<R>`.
    type Each<R>;

    #[doc(hidden)]
    fn each<R>(results: Vec<R>) -> Self::Each<R>;
}

pub trait Values {
    /// The number of values, if the type fixes it.
    const WIDTH: Option<usize>;

    fn values(&self) -> &[f64];

    fn values_mut(&mut self) -> &mut [f64];
}

impl Values for f64 {
    const WIDTH: Option<usize> = Some(1);

    #[inline]
    fn values(&self) -> &[f64] {
        std::slice::from_ref(self)
    }

    #[inline]
    fn values_mut(&mut self) -> &mut [f64] {
        std::slice::from_mut(self)
    }
}

impl Output for f64 {
    type Each<R> = R;

    fn each<R>(results: Vec<R>) -> R {
        let [result] = <[f64; 1]>::each(results);
        result
    }
}

impl<const N: usize> Values for [f64; N] {
    const WIDTH: Option<usize> = Some(N);

    fn values(&self) -> &[f64] {
        self
    }

    fn values_mut(&mut self) -> &mut [f64] {
        self
    }
}

impl<const N: usize> Output for [f64; N] {
    type Each<R> = [R; N];

    fn each<R>(results: Vec<R>) -> [R; N] {
        results.try_into().unwrap_or_else(|_| unreachable!("the drivers give one result a value"))
    }
}

impl Values for Vec<f64> {
    const WIDTH: Option<usize> = None;

    fn values(&self) -> &[f64] {
        self
    }

    fn values_mut(&mut self) -> &mut [f64] {
        self
    }
}

impl Output for Vec<f64> {
    type Each<R> = Vec<R>;

    fn each<R>(results: Vec<R>) -> Vec<R> {
        results
    }
}
