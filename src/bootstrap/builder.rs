//! The bootstrap driver and its settings.

use std::fmt;
use std::hash::Hash;
use std::ops::ControlFlow;
use std::sync::Mutex;

use super::{replicates::Replicates, scheme::Scheme, setup::Setup};
use crate::data::counts::Counts;
use crate::data::kinds::{AsData, Records, Samples};
use crate::data::real::{Real, require_finite};
use crate::design::keys::Keys;
use crate::engine::{progress::Progress, settings::Settings};
use crate::error::Error;
use crate::estimator::{output::Output, traits::Estimator};
use crate::random::stream::Stream;

/// How precise is this estimate? Resamples the data, and repeats the estimate on each resample.
///
/// Several samples are resampled separately. Rows are taken to be independent unless you name
/// [clusters](Bootstrap::cluster_by), [strata](Bootstrap::stratify_by) or
/// [blocks](Bootstrap::blocks). Settings chain in any order.
///
/// ```
/// # use reshuffle::prelude::*;
/// let heights = [171.2, 180.5, 168.9, 175.0, 183.3, 177.4, 169.8, 174.1, 178.6, 172.7];
/// let boot = Bootstrap::new(&heights).seed(7).run(Mean)?;
/// assert!(boot.interval(0.95)?.contains(178.0));
///
/// // Several statistics share their resamples.
/// let [median, sd] = Bootstrap::new(&heights).run((Median, StdDev))?;
/// println!("{median}\n{sd}");
/// # Ok::<(), reshuffle::Error>(())
/// ```
///
/// Every setting returns the same type, so a scheme can be chosen at run time. Clusters and strata
/// combine. Blocks and parametric models combine with no other scheme.
#[must_use = "a bootstrap does nothing until it is run"]
pub struct Bootstrap<'a, D: ToOwned + ?Sized> {
    data: &'a D,
    counts: Option<Counts<'a, D>>,
    settings: Settings<'a>,
    scheme: Scheme<'a, D>,
}

impl<'a, D: Samples + ?Sized> Bootstrap<'a, D> {
    /// Takes a slice, vector or array of rows, a [`TwoSample`](crate::TwoSample),
    /// [`Groups`](crate::Groups), a [`Tally`](crate::Tally), [`Buckets`](crate::Buckets), what
    /// `versus` returns, or a type of your own that has [`Rows`](crate::Rows).
    pub fn new<X: AsData<Data = D> + ?Sized>(data: &'a X) -> Self {
        let scheme = Scheme::Units(Keys::default());
        Bootstrap {
            data: data.as_data(),
            counts: data.counts(),
            settings: Settings::default(),
            scheme,
        }
    }

    /// Resamples runs of `length` neighbouring rows, for a stationary series whose neighbours are
    /// correlated. Blocks wrap round from the end to the start.
    ///
    /// The length must be at least 1 and shorter than each sample.
    pub fn blocks(mut self, length: usize) -> Self {
        self.scheme.settle_on(Scheme::Blocks(length));
        self
    }

    /// Simulates each resample from a model that you fitted to the data.
    ///
    /// The closure works as [`NullModel::simulate`](crate::NullModel::simulate) does. The
    /// statistic's true value under the model should be the estimate, or the bias is misjudged.
    ///
    /// ```
    /// use rand::RngExt;
    /// use reshuffle::prelude::*;
    ///
    /// let lifetimes = [4.0, 9.0, 13.0, 22.0, 41.0, 57.0, 80.0, 96.0, 118.0, 153.0, 240.0, 410.0];
    /// let fitted = rand_distr::Exp::new(1.0 / Mean.estimate(&lifetimes)).unwrap();
    /// let boot = Bootstrap::new(&lifetimes)
    ///     .parametric(|_, rng, out| out.fill_with(|| rng.sample(fitted)))
    ///     .run(Mean)?;
    /// assert!((boot.standard_error() - boot.estimate() / 12f64.sqrt()).abs() < 1.0);
    /// # Ok::<(), reshuffle::Error>(())
    /// ```
    pub fn parametric(
        mut self,
        simulate: impl Fn(&D, &mut Stream, &mut D::Owned) + Send + Sync + 'a,
    ) -> Self {
        self.scheme.settle_on(Scheme::Parametric(Box::new(simulate)));
        self
    }
}

impl<'a, D: Records + ?Sized> Bootstrap<'a, D> {
    /// As [`blocks`](Bootstrap::blocks), with each sample's length chosen by the rule of Politis
    /// and White, with Patton's correction. [`Replicates::block_lengths`] reports the choice.
    ///
    /// The rule is applied to the series and to each row's influence on each statistic, and the
    /// longest length is taken. For a closure, the series' ranks and its distances from its median
    /// stand in for the influence. A block is at most 3√n rows, and at most a fifth of the series.
    pub fn auto_blocks(self) -> Self
    where
        D::Row: Real,
    {
        self.auto_blocks_by(|row| row.real())
    }

    /// As [`auto_blocks`](Bootstrap::auto_blocks), for records: `value` picks the series.
    pub fn auto_blocks_by(mut self, value: impl Fn(&D::Row) -> f64) -> Self {
        let series = |(sample, rows): (usize, &[D::Row])| {
            require_finite(rows, &value).map_err(|error| error.in_sample(sample))?;
            Ok(rows.iter().map(&value).collect())
        };
        let series: Result<_, _> =
            self.data.samples().into_iter().enumerate().map(series).collect();
        self.scheme.settle_on(series.map_or_else(Scheme::Unfit, Scheme::AutomaticBlocks));
        self
    }

    /// Resamples whole clusters of rows with equal keys, such as all the visits of one user.
    ///
    /// A key that occurs in several samples is one cluster, and its rows in all of them are drawn
    /// together. If each sample numbers its own clusters, make the sample part of the key. A key of `None`, or a sample of one cluster, is an error.
    ///
    /// ```
    /// # use reshuffle::prelude::*;
    /// #[derive(Clone)]
    /// struct Visit { user: u32, clicks: f64, views: f64 }
    ///
    /// let visits: Vec<_> = (0..200)
    ///     .map(|i| Visit { user: i % 30, clicks: f64::from(i % 3), views: f64::from(5 + i % 7) })
    ///     .collect();
    /// let rate = Bootstrap::new(&visits)
    ///     .cluster_by(|v| v.user)
    ///     .run(from_means(|v: &Visit| [v.clicks, v.views], |[clicks, views]| clicks / views))?;
    /// assert!(rate.interval(0.95)?.contains(0.125));
    /// # Ok::<(), reshuffle::Error>(())
    /// ```
    pub fn cluster_by<K: Hash + Eq>(mut self, key: impl Fn(&'a D::Row) -> K) -> Self {
        self.scheme.add_keys(|keys| keys.cluster_by(&self.data.samples(), &key));
        self
    }

    /// Resamples within each stratum of rows with equal keys, keeping its size. Use it when the
    /// study fixed those sizes. With clusters too, each cluster must lie in one stratum.
    pub fn stratify_by<K: Hash + Eq>(mut self, key: impl Fn(&'a D::Row) -> K) -> Self {
        self.scheme.add_keys(|keys| keys.stratify_by(&self.data.samples(), &key));
        self
    }
}

impl<'a, D: Samples + ?Sized> Bootstrap<'a, D> {
    /// The number of resamples, from 2 to 10<sup>8</sup>. The default is 9,999.
    pub fn resamples(mut self, resamples: usize) -> Self {
        self.settings.resamples = resamples;
        self
    }

    /// The seed of the random streams. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = seed;
        self
    }

    /// Goes on without the resamples on which the statistic is NaN or infinite, and counts them in
    /// [`Replicates::dropped`]. The result is then conditional on the statistic having a value.
    pub fn drop_undefined(mut self) -> Self {
        self.settings.drop_undefined = true;
        self
    }

    /// Calls `callback` as the work advances, from any thread but one call at a time. Returning
    /// `ControlFlow::Break(())` ends the run with [`Error::Cancelled`], within 0.1 s and one call of
    /// your own code. The callback may use rayon.
    ///
    /// ```
    /// use reshuffle::prelude::*;
    /// use std::ops::ControlFlow;
    ///
    /// Bootstrap::new(&[2.0, 3.5, 4.1, 5.9, 7.2])
    ///     .on_progress(|p| {
    ///         eprint!("\r{} of {}", p.done, p.total);
    ///         ControlFlow::Continue(())
    ///     })
    ///     .run(Mean)?;
    /// # Ok::<(), reshuffle::Error>(())
    /// ```
    pub fn on_progress(
        mut self,
        callback: impl FnMut(Progress) -> ControlFlow<()> + Send + 'a,
    ) -> Self {
        self.settings.on_progress = Some(Box::new(Mutex::new(callback)));
        self
    }

    /// Bootstraps `estimator`. One value gives [`Replicates`]; a tuple or an array gives an array
    /// of them, and a vector a vector.
    ///
    /// Time grows at most as rows × resamples, and memory as rows + resamples.
    ///
    /// # Errors
    ///
    /// - Unfit data: [`Error::TooFewRows`] (a sample needs 2), [`Error::NonFiniteData`],
    ///   [`Error::NonFiniteStatistic`], [`Error::Collinear`].
    /// - Unfit settings: [`Error::OutOfRange`], [`Error::InvalidBlockLength`],
    ///   [`Error::MissingCluster`], [`Error::SingleCluster`], [`Error::ClusterSpansStrata`],
    ///   [`Error::IncompatibleSchemes`], [`Error::TallyTooLarge`].
    /// - While running: [`Error::UndefinedResamples`], [`Error::Cancelled`], [`Error::OutOfMemory`], and
    ///   [`Error::WrongLength`] if a closure's vector changes length.
    pub fn run<E: Estimator<D>>(
        &self,
        estimator: E,
    ) -> Result<<E::Output as Output>::Each<Replicates>, Error> {
        self.setup().run(&estimator).map(E::Output::each)
    }

    fn setup(&self) -> Setup<'_, 'a, D> {
        Setup {
            data: self.data,
            counts: self.counts.as_ref(),
            settings: &self.settings,
            scheme: &self.scheme,
        }
    }

    /// As [`run`](Bootstrap::run), for a closure whose argument then needs no type.
    ///
    /// The closure sees each resample in the order drawn. For the jackknife it is also called with
    /// rows left out, up to 1,000 times a sample and about 2,000 in all.
    ///
    /// # Errors
    ///
    /// As for [`run`](Bootstrap::run).
    pub fn run_fn<O: Output>(
        &self,
        estimator: impl Fn(&D) -> O + Sync,
    ) -> Result<O::Each<Replicates>, Error> {
        self.run(estimator)
    }
}

impl<T: Clone + Sync> Bootstrap<'_, [T]> {
    /// As [`run_fn`](Bootstrap::run_fn), but the rows stay as they are and each has a weight: the
    /// number of times that the resample holds it. Sort once beforehand, and no row is ever copied.
    ///
    /// The estimate has all weights 1. Of a [`Tally`](crate::Tally) the rows are the distinct ones,
    /// in rising order, and the weights start as their counts, which may be of any size. A
    /// [`parametric`](Bootstrap::parametric) model makes new rows, which come with weights of 1.
    ///
    /// ```
    /// # use reshuffle::prelude::*;
    /// let sorted = [9.0, 14.0, 17.0, 22.0, 25.0, 31.0, 38.0, 52.0, 70.0, 122.0];
    /// let gini = Bootstrap::new(&sorted).run_weighted(|incomes, weights| {
    ///     let (mut people, mut total, mut area) = (0.0, 0.0, 0.0);
    ///     for (income, weight) in incomes.iter().zip(weights) {
    ///         area += weight * (2.0 * total + weight * income);
    ///         (people, total) = (people + weight, total + weight * income);
    ///     }
    ///     1.0 - area / (people * total)
    /// })?;
    /// assert!((gini.estimate() - 0.4095).abs() < 1e-12);
    /// # Ok::<(), reshuffle::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`run`](Bootstrap::run).
    pub fn run_weighted<O: Output>(
        &self,
        estimator: impl Fn(&[T], &[f64]) -> O + Sync,
    ) -> Result<O::Each<Replicates>, Error> {
        self.setup().run_weighted(&estimator).map(O::each)
    }
}

impl<D: ToOwned + ?Sized> fmt::Debug for Bootstrap<'_, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.settings.debug("Bootstrap", f)
    }
}
