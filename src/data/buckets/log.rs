//! A log of any size, reduced in one pass to the totals of a fixed number of buckets.
//!
//! All the rows of a unit fall in one bucket, so buckets are independent when units are. The
//! drivers see a slice with one row of [`Totals`] for each bucket that is not empty.

use std::borrow::Borrow;
use std::fmt;
use std::sync::OnceLock;

use super::hash::{Unit, seed_of};
use super::sum::Sum;
use crate::data::{counts::MOST_ROWS, kinds::AsData, real::Real, two_sample::TwoSample};
use crate::error::Error;

/// With this many, a standard error is itself uncertain by about 1%. It is also three hexadecimal
/// digits of a hash, which any SQL engine can take.
pub(crate) const BUCKETS: usize = 4096;
/// The most rows of this size still have a finite sum. A limit on the sum itself would be reached
/// in some orders of the rows and not in others.
pub(super) const LARGEST: f64 = 1e290;

/// A summary of an event log with `K` numbers in each row, in which the units, such as users, are
/// independent but a unit's rows are not.
///
/// Each unit is hashed to one of 4,096 buckets, which keeps a count and `K` sums. The drivers
/// resample whole buckets, which serves as [`cluster_by`](crate::Bootstrap::cluster_by) does on
/// the rows. The statistics are [`of_means`](crate::of_means) and, for one column,
/// [`Mean`](crate::Mean).
///
/// The rows may come in any order and be split among any machines: the merged buckets have the
/// same bits. They take about 0.3 MB a column. See the [manual](crate::manual::logs) for SQL
/// and Spark.
///
/// ```
/// # use reshuffle::prelude::*;
/// let (mut new, mut old) = (Buckets::<2>::new(), Buckets::<2>::new());
/// for row in 0..60_000u64 {
///     let user = row % 5_000;
///     let (arm, clicks) = if user < 2_500 { (&mut new, user % 5) } else { (&mut old, user % 4) };
///     arm.add(user, [clicks, 10])?;
/// }
/// let rate = of_means(|[clicks, views]| clicks / views);
/// let lift = Bootstrap::new(&new.versus(old)).run(Lift(rate))?;
/// assert!(lift.interval(0.95)?.contains(1.0 / 3.0));
/// # Ok::<(), reshuffle::Error>(())
/// ```
///
/// Totals say nothing of a median, so asking for one does not compile:
///
/// ```compile_fail,E0277
/// # use reshuffle::prelude::*;
/// Bootstrap::new(&Buckets::<1>::new()).run(Median);
/// ```
#[derive(Clone)]
pub struct Buckets<const K: usize> {
    pub(super) salt: String,
    /// The seed of the hash. Loaded totals have none, since their hash is the engine's.
    pub(super) seed: Option<u64>,
    pub(super) rows: u64,
    pub(super) counts: Box<[u64]>,
    pub(super) sums: Box<[[Sum; K]]>,
    totals: OnceLock<Vec<Totals<K>>>,
}

/// One bucket of a [`Buckets`]. It is not a number, so that only statistics of means can read it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Totals<const K: usize> {
    pub(crate) rows: f64,
    pub(crate) sums: [f64; K],
}

impl<const K: usize> Buckets<K> {
    /// Empty buckets, with the salt `"reshuffle"`.
    pub fn new() -> Self {
        Self::with_salt("reshuffle")
    }

    /// Empty buckets, with a salt that decides which units share a bucket. It must not be the salt
    /// with which the same hash, XXH64, chose the units or their arms.
    pub fn with_salt(salt: &str) -> Self {
        Buckets {
            salt: salt.to_owned(),
            seed: Some(seed_of(salt)),
            rows: 0,
            counts: vec![0; BUCKETS].into(),
            sums: vec![[Sum::default(); K]; BUCKETS].into(),
            totals: OnceLock::new(),
        }
    }

    /// Loads totals that were made elsewhere, as by `GROUP BY`: `(bucket, rows, sums)`.
    ///
    /// The bucket is a hash of the unit, from 0 to 4,095, and may come more than once. `salt` is
    /// any name for that hash and its salt. The result merges only with totals that were loaded
    /// under the same name, and takes no more rows.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfRange`] for a bucket past 4,095, a sum that is NaN or beyond
    /// ±10<sup>290</sup>, a sum of no rows that is not 0, or over 10<sup>15</sup> rows in all.
    pub fn from_totals<X: Real>(
        salt: &str,
        totals: impl IntoIterator<Item = (u64, u64, [X; K])>,
    ) -> Result<Self, Error> {
        let mut buckets = Buckets { seed: None, ..Self::with_salt(salt) };
        for (bucket, rows, sums) in totals {
            let bucket = require_bucket(bucket)?;
            for (sum, value) in buckets.sums[bucket].iter_mut().zip(sums.map(X::real)) {
                require_summable("a sum", value)?;
                Error::require(rows > 0 || value == 0.0, "the sum of no rows", value, "0")?;
                sum.add(value);
            }
            buckets.rows = buckets.rows_with(rows)?;
            buckets.counts[bucket] += rows;
        }
        Ok(buckets)
    }

    /// Adds one row of a unit, which is named by a `u64` or a `&str`. Keep to one of the two:
    /// `7` and `"7"` are different units.
    ///
    /// # Errors
    ///
    /// An error leaves the buckets as they were.
    ///
    /// - [`Error::OutOfRange`] for a value that is NaN or beyond ±10<sup>290</sup>, an integer of
    ///   2<sup>53</sup> or more, or a row past the 10<sup>15</sup>th.
    /// - [`Error::LoadedBuckets`] if they came [`from_totals`](Buckets::from_totals).
    #[inline(always)]
    pub fn add<X: Real>(&mut self, unit: impl Unit, values: [X; K]) -> Result<(), Error> {
        let Some(seed) = self.seed else { return Err(Error::LoadedBuckets) };
        for value in values {
            require_summable("a value", value.real())?;
            let expected = "within 2^53 of 0 (subtract an offset, or pass a float)";
            Error::require(!value.is_rounded(), "an integer", value.real(), expected)?;
        }
        self.rows = self.rows_with(1)?;
        let bucket = unit.hash(seed) as usize % BUCKETS;
        self.counts[bucket] += 1;
        for (sum, value) in self.sums[bucket].iter_mut().zip(values) {
            sum.add(value.real());
        }
        if self.totals.get().is_some() {
            self.totals.take();
        }
        Ok(())
    }

    /// Adds all the rows of `other`. A unit may have rows in both.
    ///
    /// # Errors
    ///
    /// An error leaves the buckets as they were.
    ///
    /// - [`Error::DifferentSalts`], or [`Error::LoadedBuckets`] if just one of the two came
    ///   [`from_totals`](Buckets::from_totals). A unit could then lie in two buckets.
    /// - [`Error::OutOfRange`] past 10<sup>15</sup> rows.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        if self.seed.is_some() != other.seed.is_some() {
            return Err(Error::LoadedBuckets);
        }
        if self.salt != other.salt {
            return Err(Error::DifferentSalts);
        }
        self.rows = self.rows_with(other.rows)?;
        self.counts.iter_mut().zip(&other.counts).for_each(|(count, more)| *count += more);
        let sums = self.sums.as_flattened_mut().iter_mut();
        sums.zip(other.sums.as_flattened()).for_each(|(sum, more)| sum.merge(more));
        self.totals.take();
        Ok(())
    }

    /// Two independent samples: these buckets are `a`, and `other`, owned or borrowed, is `b`.
    /// No unit may be in both. Their salts need not agree.
    ///
    /// A [`Permutation`](crate::Permutation) test of them weighs each outcome by its standard
    /// error, as [`Studentized`](crate::Studentized) does, since the buckets of a larger arm vary less.
    pub fn versus(&self, other: impl Borrow<Self>) -> TwoSample<Totals<K>> {
        TwoSample::from([self.as_data().to_vec(), other.borrow().as_data().to_vec()])
    }

    /// The number, row count and sums of each bucket that is not empty.
    pub(crate) fn filled(&self) -> impl Iterator<Item = (usize, u64, &[Sum; K])> {
        let all = (0..BUCKETS).map(|bucket| (bucket, self.counts[bucket], &self.sums[bucket]));
        all.filter(|&(_, rows, _)| rows > 0)
    }

    #[inline]
    pub(super) fn rows_with(&self, more: u64) -> Result<u64, Error> {
        let rows = self.rows.saturating_add(more);
        Error::require(rows <= MOST_ROWS, "the number of rows", rows as f64, "at most 1e15")?;
        Ok(rows)
    }
}

#[inline]
fn require_summable(name: &'static str, value: f64) -> Result<(), Error> {
    Error::require(value.abs() <= LARGEST, name, value, "a number from -1e290 to 1e290").map(drop)
}

pub(super) fn require_bucket(bucket: u64) -> Result<usize, Error> {
    Error::require(bucket < BUCKETS as u64, "a bucket", bucket as f64, "from 0 to 4095")?;
    Ok(bucket as usize)
}

impl<const K: usize> AsData for Buckets<K> {
    type Data = [Totals<K>];

    fn as_data(&self) -> &[Totals<K>] {
        self.totals.get_or_init(|| {
            let totals = self.filled().map(|(_, rows, sums)| Totals {
                rows: rows as f64,
                sums: sums.each_ref().map(Sum::value),
            });
            totals.collect()
        })
    }
}

impl<const K: usize> Default for Buckets<K> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const K: usize> PartialEq for Buckets<K> {
    fn eq(&self, other: &Self) -> bool {
        (&self.salt, self.seed) == (&other.salt, other.seed) && self.filled().eq(other.filled())
    }
}

impl<const K: usize> fmt::Display for Buckets<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} rows in {} buckets", self.rows, self.filled().count())
    }
}

impl<const K: usize> fmt::Debug for Buckets<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buckets")
            .field("salt", &self.salt)
            .field("loaded", &self.seed.is_none())
            .field("rows", &self.rows)
            .finish_non_exhaustive()
    }
}
