//! Null models: what data would look like if there were no effect.

mod flips;
mod independence;
mod permutation;
mod rates;
mod simulation;

pub use flips::{Flip, PairSwap, SignFlip, WholeClusters};
pub use independence::Independence;
pub use permutation::{Permutation, Permuting, Restricted};
pub use rates::{CategoryRates, SuccessRate};
pub use simulation::Simulation;

use crate::Error;
use crate::plan::{Draw, Seal};
use crate::rng::Stream;

/// A way to simulate data of type `D` under a null hypothesis.
///
/// Implement [`simulate`](NullModel::simulate). Add [`outcome_count`](NullModel::outcome_count) and
/// [`enumerate`](NullModel::enumerate) to make exact tests possible.
///
/// ```
/// use rand::RngExt;
/// use reshuffle::prelude::*;
///
/// /// Arrival times that are uniform over one hour.
/// struct NoRush;
///
/// impl NullModel<[f64]> for NoRush {
///     fn simulate(&self, _observed: &[f64], rng: &mut Stream, out: &mut Vec<f64>) {
///         out.fill_with(|| rng.random_range(0.0..60.0));
///     }
///
///     fn name(&self) -> String {
///         "uniform arrivals".into()
///     }
/// }
///
/// let minutes = [48.0, 51.5, 39.0, 58.2, 55.1, 44.7];
/// assert!(HypothesisTest::new(&minutes, NoRush).run(Mean)?.p_value() < 0.01);
/// # Ok::<(), reshuffle::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a null model for `{D}`",
    note = "`Permutation` takes `TwoSample::new(&a, &b)` or `Groups::new([&a, &b, &c])`",
    note = "for one sample or paired differences use `SignFlip`; for pairs, `PairSwap` or `Independence`",
    note = "`SuccessRate` takes a `Count`, and `&CategoryRates` takes counts as `&[u64]`"
)]
pub trait NullModel<D: ?Sized + ToOwned>: Sync {
    /// Overwrites `out` with one simulated data set, using only `rng` for randomness.
    ///
    /// `out` is a copy of `observed` at first, and from then on may hold an earlier simulation.
    fn simulate(&self, observed: &D, rng: &mut Stream, out: &mut D::Owned);

    /// The hypothesis in a few words, for printed results. By default, the name of the type.
    fn name(&self) -> String {
        let path = std::any::type_name::<Self>().split('<').next().unwrap_or_default();
        path.rsplit("::").next().unwrap_or_default().to_owned()
    }

    /// Called once, on the observed data, before anything else.
    ///
    /// # Errors
    ///
    /// Whatever makes the data or the model's settings unfit. By default, nothing does.
    fn check(&self, _observed: &D) -> Result<(), Error> {
        Ok(())
    }

    /// At most how many outcomes [`enumerate`](NullModel::enumerate) visits, saturating at
    /// `u64::MAX`. By default `None`: the outcomes cannot be listed.
    fn outcome_count(&self, _observed: &D) -> Option<u64> {
        None
    }

    /// Calls `visit` with each possible data set and a weight in proportion to its probability.
    fn enumerate(&self, _observed: &D, _visit: &mut dyn FnMut(&D, f64)) {}

    #[doc(hidden)]
    fn draw<'a>(&'a self, _observed: &D, _: Seal) -> Draw<'a, D::Owned> {
        Draw::Opaque
    }
}

/// The ways to choose `k` of `n`, saturating.
fn choose(n: u64, k: u64) -> u64 {
    let step = |ways: u64, i: u64| {
        u64::try_from(u128::from(ways) * u128::from(n - i) / u128::from(i + 1)).ok()
    };
    (0..k.min(n - k)).try_fold(1, step).unwrap_or(u64::MAX)
}

/// Steps to the next distinct order of `items`. After the last, sorts them and returns false.
fn next_order<T: Ord>(items: &mut [T]) -> bool {
    let Some(rise) = items.windows(2).rposition(|pair| pair[0] < pair[1]) else {
        items.reverse();
        return false;
    };
    let (head, tail) = items.split_at_mut(rise + 1);
    tail.reverse();
    let successor = tail.partition_point(|item| *item <= head[rise]);
    std::mem::swap(&mut head[rise], &mut tail[successor]);
    true
}
