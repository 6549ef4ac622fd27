//! Rows with counts.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::OnceLock;

use super::counts::{Counts, repeat_each};
use super::{kinds::AsData, two_sample::TwoSample};

/// Distinct rows, each with the number of times that it occurs: a histogram or a contingency table.
///
/// A tally means exactly the rows that it counts, and both drivers take it in their place. With a
/// built-in statistic, time and memory depend on the distinct rows alone. A run takes up to
/// 10<sup>15</sup> rows. A row is anything that can be compared, such as a number, a tuple, or a
/// struct that derives `PartialEq` and `PartialOrd`.
///
/// ```
/// # use reshuffle::prelude::*;
/// let mut latencies = Tally::new([(12.0, 4_000_000), (13.0, 250_000)]);
/// latencies.add(40.0, 60_000);
/// assert_eq!(Bootstrap::new(&latencies).run(Quantile(0.99))?.estimate(), 40.0);
/// # Ok::<(), reshuffle::Error>(())
/// ```
///
/// Closures, your own statistics and null models, parametric models and clusters need the rows one
/// by one. Up to 10 million are written out for them, and more are an
/// [`Error::TallyTooLarge`](crate::Error::TallyTooLarge).
/// [`run_weighted`](crate::Bootstrap::run_weighted) has no such limit. A tally has no order, so it
/// has no blocks. The [manual](crate::manual::logs) covers binned values and survey weights.
#[derive(Clone)]
pub struct Tally<T> {
    counts: BTreeMap<Ordered<T>, u64>,
    /// Rows that hold NaN, which has no place in an order. A statistic that reads it reports it.
    unordered: Vec<(T, u64)>,
    /// The rows and the counts apart, as the drivers read them.
    columns: OnceLock<(Vec<T>, Vec<u64>)>,
}

#[derive(Clone, PartialEq)]
struct Ordered<T>(T);

impl<T: PartialOrd> Eq for Ordered<T> {}

impl<T: PartialOrd> Ord for Ordered<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.partial_cmp(&other.0).unwrap_or(Ordering::Less)
    }
}

impl<T: PartialOrd> PartialOrd for Ordered<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T: Clone + PartialOrd> Tally<T> {
    /// Takes `(row, count)` pairs in any order. Equal rows add up.
    pub fn new(counted: impl IntoIterator<Item = (T, u64)>) -> Self {
        let mut tally = Tally::default();
        counted.into_iter().for_each(|(row, count)| tally.add(row, count));
        tally
    }

    /// Counts `row` so many more times.
    pub fn add(&mut self, row: T, count: u64) {
        self.columns.take();
        if count > 0 && row.partial_cmp(&row).is_none() {
            self.unordered.push((row, count));
        } else if count > 0 {
            let own = self.counts.entry(Ordered(row)).or_default();
            *own = own.saturating_add(count);
        }
    }

    /// Adds all the rows of `other`.
    pub fn merge(&mut self, other: &Self) {
        other.iter().for_each(|(row, count)| self.add(row.clone(), count));
    }

    /// Two independent samples: this tally is `a`, and `other`, owned or borrowed, is `b`.
    pub fn versus(&self, other: impl Borrow<Self>) -> Versus<T> {
        let [(a, a_counts), (b, b_counts)] =
            [self, other.borrow()].map(|own| own.columns().clone());
        Versus { rows: TwoSample::from([a, b]), counts: [a_counts, b_counts] }
    }

    fn columns(&self) -> &(Vec<T>, Vec<u64>) {
        self.columns.get_or_init(|| {
            let counted = Vec::from_iter(self.iter().map(|(row, count)| (row.clone(), count)));
            match &counted[..] {
                // Statistics check that they have two rows by looking at the distinct ones.
                [(row, count @ 2..)] => (vec![row.clone(); 2], vec![1, count - 1]),
                _ => counted.into_iter().unzip(),
            }
        })
    }
}

impl<T> Tally<T> {
    /// The distinct rows in rising order, with their counts. An error's position counts these.
    pub fn iter(&self) -> impl Iterator<Item = (&T, u64)> {
        let ordered = self.counts.iter().map(|(Ordered(row), &count)| (row, count));
        ordered.chain(self.unordered.iter().map(|(row, count)| (row, *count)))
    }
}

impl<T> Default for Tally<T> {
    fn default() -> Self {
        Tally { counts: BTreeMap::new(), unordered: Vec::new(), columns: OnceLock::new() }
    }
}

impl<T: PartialEq> PartialEq for Tally<T> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl<T: fmt::Debug> fmt::Debug for Tally<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl<T: Clone + PartialOrd + Sync> AsData for Tally<T> {
    type Data = [T];

    fn as_data(&self) -> &[T] {
        &self.columns().0
    }

    fn counts(&self) -> Option<Counts<'_, [T]>> {
        Some(Counts {
            samples: vec![&self.columns().1],
            expand: |rows, counts, work| work(&repeat_each(rows, counts[0])),
        })
    }
}

/// Two independent samples of counted rows, from [`Tally::versus`] or
/// [`Count::versus`](crate::Count::versus). The drivers take it as the [`TwoSample`] of those rows.
#[derive(Debug, Clone, PartialEq)]
pub struct Versus<T> {
    rows: TwoSample<T>,
    counts: [Vec<u64>; 2],
}

impl<T: Clone + Sync> AsData for Versus<T> {
    type Data = TwoSample<T>;

    fn as_data(&self) -> &TwoSample<T> {
        &self.rows
    }

    fn counts(&self) -> Option<Counts<'_, TwoSample<T>>> {
        Some(Counts {
            samples: vec![&self.counts[0], &self.counts[1]],
            expand: |ab, counts, work| {
                work(&TwoSample::from([0, 1].map(|s| repeat_each(ab.sample(s), counts[s]))))
            },
        })
    }
}
