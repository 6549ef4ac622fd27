//! The hypothesis-test driver and its settings.

use std::fmt;
use std::hash::Hash;
use std::ops::ControlFlow;
use std::sync::Mutex;

use super::find::{Mode, Options};
use super::{result::TestResult, run::run_test};
use crate::data::kinds::{AsData, Data, Grouped};
use crate::design::keys::Keys;
use crate::engine::settings::Progress;
use crate::estimator::{output::Output, traits::TestStatistic};
use crate::null::flips::{Flip, WholeClusters};
use crate::null::model::NullModel;
use crate::null::permutation::{Permuting, Restricted};
use crate::{alternative::Alternative, error::Error};

/// Could this effect be chance? Compares a statistic with its values under a null model.
///
/// The test is exact where that is cheap: up to 250,000 arrangements, for
/// [`Successes`](crate::Successes), and for built-in statistics (other than quantiles and trimmed
/// means) of two samples with only two values, such as 0 and 1, or of signs alone. Otherwise it
/// simulates, and the p-value is (hits + 1) / (resamples + 1). Settings chain in any order.
///
/// ```
/// # use reshuffle::prelude::*;
/// let ab = TwoSample::new(&[36.6, 37.0, 37.1, 36.8, 37.1], &[36.8, 36.8, 36.7, 36.4, 36.6]);
/// let test = HypothesisTest::new(&ab, Permutation)
///     .alternative(Alternative::Greater)
///     .run(Difference(Mean))?;
/// assert!(test.is_exact());
/// assert_eq!(test.p_value(), 13.0 / 252.0);
/// # Ok::<(), reshuffle::Error>(())
/// ```
///
/// # Ties
///
/// Outcomes that equal the observed one on paper count as hits, although floating point may split
/// them. A built-in statistic traces the data's rounding error to decide. Values of a closure or of
/// your own type tie within 10<sup>-9</sup> of the null distribution's spread (its central 98%), so
/// subtract any huge offset from the data first.
#[must_use = "a test does nothing until it is run"]
pub struct HypothesisTest<'a, D: ?Sized, N> {
    data: &'a D,
    null: N,
    options: Options<'a>,
}

impl<'a, D: Data + ?Sized, N> HypothesisTest<'a, D, N> {
    /// A test of `data` against `null`.
    pub fn new<X: AsData<Data = D> + ?Sized>(data: &'a X, null: N) -> Self
    where
        N: NullModel<D>,
    {
        HypothesisTest { data: data.as_data(), null, options: Options::default() }
    }

    /// The tail to count. The default is the statistic's own: two-sided, except where its docs say.
    pub fn alternative(mut self, alternative: Alternative) -> Self {
        self.options.alternative = Some(alternative);
        self
    }

    /// The number of simulated data sets, from 1 to 10<sup>8</sup>. The default is 9,999. An exact
    /// test has no use for it.
    pub fn resamples(mut self, resamples: usize) -> Self {
        self.options.settings.resamples = resamples;
        self
    }

    /// The seed of the random streams. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.options.settings.seed = seed;
        self
    }

    /// Insists on an exact p-value, or an immediate error.
    ///
    /// Any statistic is enumerated up to 10 million arrangements, and 10<sup>10</sup> arrangements
    /// × rows. `Difference(Mean)` under [`Permutation`](crate::Permutation) or
    /// [`PairSwap`](crate::PairSwap), and `Mean` under [`SignFlip`](crate::SignFlip), go much
    /// further without strata or clusters:
    ///
    /// | Data | Method | Reaches |
    /// |---|---|---|
    /// | Any | Meeting in the middle | 48 sign flips; groups of 24 + 24, 10 + 48, 5 + 270 or 3 + 8,000 |
    /// | Integers, fixed decimals | Fourier inversion | Ratings to millions of rows; with a standard deviation of 100 steps, 500 + 500 |
    /// | Ranks | Fourier inversion | 420 + 420, and 900 + 900 to 4,000 + 4,000; 5,000 signed ranks |
    ///
    /// At these limits a test takes a few seconds and about 300 MB. Tails are right to about
    /// 10<sup>-10</sup> of their size.
    pub fn exact(mut self) -> Self {
        self.options.mode = Mode::Exact;
        self
    }

    /// Simulates even where an exact answer is cheap.
    pub fn monte_carlo(mut self) -> Self {
        self.options.mode = Mode::MonteCarlo;
        self
    }

    /// Goes on without the data sets on which the statistic is NaN, and counts them in
    /// [`TestResult::dropped`]. Infinite values are not undefined: they are the most extreme.
    pub fn drop_undefined(mut self) -> Self {
        self.options.settings.drop_undefined = true;
        self
    }

    /// Reports progress and can cancel, as [`Bootstrap::on_progress`](crate::Bootstrap::on_progress).
    /// An exact test that is computed, not enumerated, is one step.
    pub fn on_progress(
        mut self,
        callback: impl FnMut(Progress) -> ControlFlow<()> + Send + 'a,
    ) -> Self {
        self.options.settings.on_progress = Some(Box::new(Mutex::new(callback)));
        self
    }

    /// Tests `statistic`. One value gives a [`TestResult`]; a tuple or an array gives an array of
    /// them, and a vector a vector, all from the same resamples.
    ///
    /// Time grows at most as rows × resamples, and memory as rows + resamples.
    ///
    /// # Errors
    ///
    /// - Unfit data: [`Error::TooFewRows`], [`Error::NonFiniteData`], [`Error::NonFiniteStatistic`],
    ///   [`Error::WrongLength`].
    /// - Unfit settings: [`Error::OutOfRange`], [`Error::MissingCluster`], [`Error::SingleCluster`],
    ///   [`Error::ClusterSpansStrata`], [`Error::NothingToPermute`],
    ///   [`Error::ClusteredErrorUnavailable`].
    /// - After [`exact`](HypothesisTest::exact): [`Error::TooManyArrangements`],
    ///   [`Error::NotEnumerable`].
    /// - While running: [`Error::UndefinedResamples`], [`Error::Cancelled`].
    pub fn run<S: TestStatistic<D>>(
        &self,
        statistic: S,
    ) -> Result<<S::Output as Output>::Each<TestResult>, Error>
    where
        N: NullModel<D>,
    {
        run_test(self.data, &self.null, &self.options, &statistic).map(S::Output::each)
    }

    /// As [`run`](HypothesisTest::run), for a closure whose argument then needs no type.
    ///
    /// An exact permutation test visits each division of the rows once, so the closure should not
    /// depend on their order within a sample.
    ///
    /// # Errors
    ///
    /// As for [`run`](HypothesisTest::run).
    pub fn run_fn<O: Output>(
        &self,
        statistic: impl Fn(&D) -> O + Sync,
    ) -> Result<O::Each<TestResult>, Error>
    where
        N: NullModel<D>,
    {
        self.run(statistic)
    }
}

impl<'a, D: Grouped, N: Permuting> HypothesisTest<'a, D, N> {
    /// Under [`Permutation`](crate::Permutation), lets rows trade samples only with rows of the same
    /// key. Use it when treatment was assigned within blocks, sites or days.
    ///
    /// ```
    /// # use reshuffle::prelude::*;
    /// type Plot = (&'static str, f64);
    /// let new: [Plot; 4] = [("clay", 5.2), ("clay", 5.5), ("sand", 2.4), ("sand", 2.6)];
    /// let old: [Plot; 4] = [("clay", 4.8), ("clay", 5.0), ("sand", 2.0), ("sand", 2.3)];
    /// let test = HypothesisTest::new(&TwoSample::new(&new, &old), Permutation)
    ///     .stratify_by(|plot| plot.0)
    ///     .run(Difference(Of(Mean, |plot: &Plot| plot.1)))?;
    /// assert_eq!(test.p_value(), 2.0 / 36.0);
    /// # Ok::<(), reshuffle::Error>(())
    /// ```
    pub fn stratify_by<K: Hash + Eq>(
        self,
        key: impl Fn(&'a D::Row) -> K,
    ) -> HypothesisTest<'a, D, Restricted> {
        self.restrict(|keys, samples| keys.stratify_by(samples, key))
    }

    /// Under [`Permutation`](crate::Permutation), moves whole clusters of rows with equal keys. Use
    /// it when treatment was assigned by user, school or machine. Keys are read as in
    /// [`Bootstrap::cluster_by`](crate::Bootstrap::cluster_by). A built-in
    /// [`Studentized`](crate::Studentized) statistic then takes its standard error from the
    /// clusters' totals.
    pub fn cluster_by<K: Hash + Eq>(
        self,
        key: impl Fn(&'a D::Row) -> K,
    ) -> HypothesisTest<'a, D, Restricted> {
        self.restrict(|keys, samples| keys.cluster_by(samples, key))
    }

    fn restrict(
        self,
        add: impl FnOnce(&mut Keys, &[&'a [D::Row]]),
    ) -> HypothesisTest<'a, D, Restricted> {
        let mut keys = self.null.into_keys();
        add(&mut keys, &self.data.samples());
        HypothesisTest {
            data: self.data,
            null: Restricted::new(keys, &self.data.sizes()),
            options: self.options,
        }
    }
}

impl<'a, T, N: Flip<T>> HypothesisTest<'a, [T], N> {
    /// Under [`PairSwap`](crate::PairSwap), swaps all pairs with equal keys together, such as all the
    /// sentences of one document. [`SignFlip`](crate::SignFlip) has no records to take keys from, so
    /// pass the pairs here.
    pub fn cluster_by<K: Hash + Eq>(
        self,
        key: impl Fn(&'a T) -> K,
    ) -> HypothesisTest<'a, [T], WholeClusters<N>> {
        let mut keys = Keys::default();
        keys.cluster_by(&[self.data], key);
        let null = WholeClusters(self.null, keys.units(0, self.data.len()));
        HypothesisTest { data: self.data, null, options: self.options }
    }
}

impl<D: ?Sized, N> fmt::Debug for HypothesisTest<'_, D, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.options.settings.debug("HypothesisTest", f)
    }
}
