//! The open trait for null models.

use std::borrow::Borrow;

use crate::design::{keys::Keys, rearrangement::Rearrangement, units::Units};
use crate::random::stream::Stream;
use crate::{error::Error, seal::Seal};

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
    note = "`SuccessRate` takes a `Count`, and `&CategoryRates` takes a slice of integer counts"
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
    fn outcome_count(&self, observed: &D) -> Option<u64> {
        self.rearrangement(observed, &Keys::default()).ok()?.count()
    }

    /// Calls `visit` with each possible data set and a weight in proportion to its probability.
    fn enumerate(&self, observed: &D, visit: &mut dyn FnMut(&D, f64)) {
        let Ok(design) = self.rearrangement(observed, &Keys::default()) else { return };
        let (mut labels, mut out) = (design.first_labels(), observed.to_owned());
        while let Some(units) = design.units() {
            self.arrange(observed, units, &labels, &mut out);
            visit(out.borrow(), 1.0);
            if !design.next_labels(&mut labels) {
                return;
            }
        }
    }

    /// As `simulate`, where `out` is known to hold the observed data or an earlier simulation.
    #[doc(hidden)]
    fn simulate_again(&self, observed: &D, rng: &mut Stream, out: &mut D::Owned, _: Seal) {
        self.simulate(observed, rng, out);
    }

    #[doc(hidden)]
    fn rearrangement(&self, _observed: &D, _: &Keys) -> Result<Rearrangement, Error> {
        Ok(Rearrangement::Opaque)
    }

    /// Overwrites `out` with the arrangement that has these labels.
    #[doc(hidden)]
    fn arrange(&self, _observed: &D, _: &Units, _labels: &[u32], _out: &mut D::Owned) {}

    /// The data with its samples' places traded, or every row flipped, if that means anything.
    #[doc(hidden)]
    fn mirrored(&self, _data: &D, _: Seal) -> Option<D::Owned> {
        None
    }
}

/// A null model that can move whole clusters.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot keep clusters whole",
    note = "`cluster_by` works under `Permutation`, `PairSwap` and `SignFlip`"
)]
pub trait TakesClusters {}

/// A null model that can stay within strata.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no use for strata",
    note = "`stratify_by` works under `Permutation` and `Independence`"
)]
pub trait TakesStrata {}
