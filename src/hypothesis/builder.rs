//! The hypothesis-test driver and its settings.

use std::fmt;
use std::hash::Hash;
use std::ops::ControlFlow;
use std::sync::Mutex;

use super::find::{Mode, Options};
use super::{result::TestResult, setup::run_test};
use crate::data::counts::Counts;
use crate::data::kinds::{AsData, Data, Records};
use crate::design::keys::Keys;
use crate::engine::progress::Progress;
use crate::estimator::{output::Output, traits::TestStatistic};
use crate::null::model::{NullModel, TakesClusters, TakesStrata};
use crate::{alternative::Alternative, error::Error};

/// Could this effect be chance? Compares a statistic with its values under a null model.
///
/// The test is exact where that is cheap:
///
/// - up to 250,000 arrangements, unless many rows or outputs make listing them cost far more time
///   or memory than simulating;
/// - for [`Successes`](crate::Successes);
/// - for built-in statistics (other than quantiles and trimmed means) of two samples with only two
///   values, such as 0 and 1, or of signs alone, up to about 10<sup>10</sup> rows.
///
/// Otherwise it simulates, and the p-value is (hits + 1) / (resamples + 1). Settings chain in any
/// order.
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
/// your own type tie within 10<sup>-9</sup> of the null distribution's spread (its central 98%) and,
/// unless it may be 0 on paper, within 10<sup>-7</sup> of the observed value. So subtract any huge
/// offset from the data first.
#[must_use = "a test does nothing until it is run"]
pub struct HypothesisTest<'a, D: ?Sized, N> {
    data: &'a D,
    counts: Option<Counts<'a, D>>,
    null: N,
    keys: Keys,
    options: Options<'a>,
}

impl<'a, D: Data + ?Sized, N> HypothesisTest<'a, D, N> {
    /// A test of `data` against `null`.
    pub fn new<X: AsData<Data = D> + ?Sized>(data: &'a X, null: N) -> Self
    where
        N: NullModel<D>,
    {
        HypothesisTest {
            data: data.as_data(),
            counts: data.counts(),
            null,
            keys: Keys::default(),
            options: Options::default(),
        }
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
    ///   [`Error::TailNeeded`], [`Error::TallyTooLarge`].
    /// - After [`exact`](HypothesisTest::exact): [`Error::TooManyArrangements`],
    ///   [`Error::NotEnumerable`].
    /// - While running: [`Error::UndefinedResamples`], [`Error::Cancelled`],
    ///   [`Error::OutOfMemory`].
    pub fn run<S: TestStatistic<D>>(
        &self,
        statistic: S,
    ) -> Result<<S::Output as Output>::Each<TestResult>, Error>
    where
        N: NullModel<D>,
    {
        run_test(self.data, self.counts.as_ref(), &self.null, &self.keys, &self.options, &statistic)
            .map(S::Output::each)
    }

    /// As [`run`](HypothesisTest::run), for a closure whose argument then needs no type.
    ///
    /// An exact permutation test visits each division of the rows once, so the closure should not
    /// depend on their order within a sample. Unless you name the tail, it is also called a few
    /// times with the samples swapped, or all rows flipped, to see whether it is a distance. The
    /// sizes swap too, so name the tail of a closure that assumes them. If it fails on those calls,
    /// the test goes on.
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

impl<'a, D: Records + ?Sized, N> HypothesisTest<'a, D, N> {
    /// Lets rows trade samples, or halves under [`Independence`](crate::Independence), only with rows
    /// of the same key. Use it when treatment was assigned within blocks, sites or days.
    ///
    /// A built-in [`Studentized`](crate::Studentized) statistic then measures each row from the mean
    /// of its stratum, and takes its standard error from within the strata.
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
    pub fn stratify_by<K: Hash + Eq>(mut self, key: impl Fn(&'a D::Row) -> K) -> Self
    where
        N: TakesStrata,
    {
        self.keys.stratify_by(&self.data.samples(), &key);
        self
    }

    /// Moves whole clusters of rows with equal keys. Use it when treatment was assigned by user,
    /// school or machine. A built-in [`Studentized`](crate::Studentized) statistic then takes its
    /// standard error from the clusters' totals.
    ///
    /// Under [`Permutation`](crate::Permutation), a key that occurs in several samples is one
    /// cluster, whose parts trade samples only with each other. Under
    /// [`PairSwap`](crate::PairSwap), all pairs with one key swap together.
    /// [`SignFlip`](crate::SignFlip) has no records to take keys from, so pass the pairs.
    pub fn cluster_by<K: Hash + Eq>(mut self, key: impl Fn(&'a D::Row) -> K) -> Self
    where
        N: TakesClusters,
    {
        self.keys.cluster_by(&self.data.samples(), &key);
        self
    }
}

impl<D: ?Sized, N> fmt::Debug for HypothesisTest<'_, D, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.options.settings.debug("HypothesisTest", f)
    }
}
