//! Turns a plan's leaves into terms to sum over rows, and sums of terms back into leaves.

use std::collections::HashMap;

use super::cluster_error::Factor;
use super::direct::{Position, correlation_from, trimmed_count};
use super::lanes::{vectorized, zip};
use super::pool::{Columns, Pool, TILE, tiles};
use super::profile::Profile;
use super::ranked::{Cursor, Ranked};
use super::sums::Sums;
use crate::plan::{Leaf, Recipe, Series, Summary, Units};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Term {
    /// A centred column.
    Value(usize),
    /// The product of two centred columns.
    Product(usize, usize),
    /// 1 for the rows of a column that sort before this rank.
    Below(usize, usize),
    /// A centred column, for the rows that sort within these ranks.
    Between(usize, usize, usize),
    /// 1 on one row of each cluster.
    Cluster,
    /// On that row, the product of two of the cluster's totals.
    ClusterProduct(Factor, Factor),
}

/// The terms that some leaves need from a pool of rows.
pub(super) struct Terms<'a> {
    pub pool: Pool<'a>,
    /// The leaves and their numbers in the plan. Equal columns go by one number.
    pub leaves: Vec<(usize, Leaf)>,
    /// For each sample in the pool, the observed total of each term.
    pub totals: Vec<Vec<f64>>,
    profiles: Vec<Option<Profile>>,
    terms: Vec<Term>,
    numbers: HashMap<Term, usize>,
    ranked: Vec<Option<Ranked>>,
    stored: HashMap<Term, Vec<f64>>,
    walks: Vec<Walk>,
}

/// An order statistic, to be found by walking from pivots.
struct Walk {
    leaf: Leaf,
    /// Each pivot's rank, and the term that weighs the rows below it.
    pivots: [(usize, usize); 2],
    between: usize,
}

fn same_values(pool: &Pool, x: usize, y: usize) -> bool {
    tiles(pool.rows(), TILE).all(|tile| pool.to_vec(x, tile.clone()) == pool.to_vec(y, tile))
}

impl<'a> Terms<'a> {
    /// The terms of the leaves on the pool's samples, but none yet for order statistics.
    /// Standard errors count `clusters`, if given, as the independent units.
    pub fn new(pool: Pool<'a>, recipe: &Recipe, clusters: Option<&Units>) -> Self {
        let mut profiles: Vec<Option<Profile>> = vec![None; pool.width()];
        let mut first_equal = vec![None; pool.width()];
        let mut column_number = |x: usize| {
            *first_equal[x].get_or_insert_with(|| {
                let profile = Some(Profile::new(&pool, x, pool.rows().len(), recipe.epsilons[x]));
                let equal = (0..profiles.len())
                    .find(|&y| profiles[y] == profile && same_values(&pool, x, y));
                equal.unwrap_or_else(|| {
                    profiles[x] = profile;
                    x
                })
            })
        };
        let in_pool =
            |leaf: &Leaf| pool.samples.binary_search_by_key(&leaf.sample, |s| s.0).is_ok();
        let leaves = recipe.leaves.iter().enumerate().filter(|(_, leaf)| in_pool(leaf));
        let leaves: Vec<_> = leaves
            .map(|(i, leaf)| {
                let summary = leaf.summary.map_columns(&mut column_number);
                (i, Leaf { summary, for_error: leaf.for_error && clusters.is_some(), ..*leaf })
            })
            .collect();

        let ranked = profiles.iter().map(|_| None).collect();
        let (numbers, stored) = Default::default();
        let totals = vec![Vec::new(); pool.samples.len()];
        let mut this = Terms {
            pool,
            leaves,
            totals,
            profiles,
            terms: vec![],
            numbers,
            ranked,
            stored,
            walks: vec![],
        };
        for (_, leaf) in this.leaves.clone() {
            use Term::{Product, Value};
            let needed = match leaf.summary {
                Summary::Mean(x) => vec![Value(x)],
                Summary::StdDev(x) => vec![Value(x), Product(x, x)],
                Summary::Correlation(x, y) => {
                    vec![Value(x), Value(y), Product(x, x), Product(y, y), Product(x, y)]
                }
                _ => vec![],
            };
            for term in needed {
                match (term, clusters.filter(|_| leaf.for_error)) {
                    (Product(x, y), Some(units)) => this.prepare_cluster_products(units, x, y),
                    _ => _ = this.add(term),
                }
            }
        }
        this
    }

    fn add(&mut self, term: Term) -> usize {
        let number = *self.numbers.entry(term).or_insert(self.terms.len());
        if number == self.terms.len() {
            self.terms.push(term);
            for sample in 0..self.totals.len() {
                let total = self.total(number, self.pool.samples[sample].1.clone());
                self.totals[sample].push(total);
            }
        }
        number
    }

    pub fn add_stored(&mut self, term: Term, column: Vec<f64>) {
        self.stored.insert(term, column);
        self.add(term);
    }

    /// Sorts the columns of order statistics, and adds the terms that [`Self::walk`] starts from.
    pub fn prepare_walks(&mut self) {
        for (_, leaf) in self.leaves.clone() {
            let rows = self.pool.rows().len();
            let (x, ranks) = match leaf.summary {
                Summary::Quantile(x, probability) => {
                    (x, [Position::new(rows, probability).rank; 2])
                }
                Summary::TrimmedMean(x, share) => {
                    let dropped = trimmed_count(rows, share);
                    (x, [dropped, rows - 1 - dropped])
                }
                _ => continue,
            };
            let profile = *self.profile(x);
            let ranked =
                self.ranked[x].get_or_insert_with(|| Ranked::new(&self.pool.to_vec(x, 0..rows)));
            let below = ranks.map(|rank| Term::Below(x, rank));
            for (term, rank) in below.into_iter().zip(ranks) {
                self.stored.entry(term).or_insert_with(|| ranked.column(0..rank, |_| 1.0));
            }
            let mut between = below[0];
            if let Summary::TrimmedMean(..) = leaf.summary {
                between = Term::Between(x, ranks[0], ranks[1]);
                let column = || ranked.column(ranks[0]..ranks[1], |value| profile.centred(value));
                self.stored.entry(between).or_insert_with(column);
            }
            let pivots = [0, 1].map(|end| (ranks[end], self.add(below[end])));
            let between = self.add(between);
            self.walks.push(Walk { leaf, pivots, between });
        }
    }

    pub fn has_walks(&self) -> bool {
        !self.walks.is_empty()
    }

    pub fn profile(&self, column: usize) -> &Profile {
        self.profiles[column].as_ref().expect("every column of a leaf has a profile")
    }

    pub fn number(&self, term: Term) -> usize {
        self.numbers[&term]
    }

    /// The row of [`Sums`] that counts rows.
    pub fn size_row(&self) -> usize {
        self.terms.len()
    }

    /// Zero sums for `len` replicates, each of `size` rows to start with.
    pub fn sums(&self, len: usize, size: usize) -> Sums {
        let mut sums = Sums::new(self.size_row() + 1 + self.walks.len(), len);
        sums.row_mut(self.size_row()).fill(size as f64);
        sums
    }

    /// Finds the order statistics of one sample in one replicate, whose sums are complete.
    pub fn walk(
        &self,
        sample: usize,
        sums: &mut Sums,
        replicate: usize,
        weight: impl Fn(usize) -> u8,
    ) {
        for (row, walk) in (self.size_row() + 1..).zip(&self.walks) {
            let (Summary::Quantile(x, share) | Summary::TrimmedMean(x, share)) = walk.leaf.summary
            else {
                continue;
            };
            let Some(ranked) = self.ranked[x].as_ref().filter(|_| walk.leaf.sample == sample)
            else {
                continue;
            };
            let sum = |term| sums.row(term)[replicate];
            let size = sum(self.size_row()) as usize;
            let [low, high] =
                walk.pivots.map(|(rank, below)| Cursor::new(ranked, &weight, rank, sum(below)));
            sums.row_mut(row)[replicate] = match walk.leaf.summary {
                Summary::Quantile(..) => low.quantile(size, share),
                _ => Cursor::trimmed_mean(
                    [low, high],
                    sum(walk.between),
                    size,
                    share,
                    self.profile(x),
                ),
            };
        }
    }

    /// The sums of products of two columns about each replicate's own means.
    pub fn products(&self, sums: &Sums, x: usize, y: usize) -> Vec<f64> {
        let term = self.number(Term::Product(x, y));
        let [xs, ys] = [x, y].map(|column| sums.row(self.number(Term::Value(column))));
        let floor = sums.subtracted_from.as_ref().map_or(0.0, |totals| totals[term]);
        // What is left of a constant replicate's squares is rounding, and must read as 0.
        let noise = if x == y { 64.0 * f64::EPSILON } else { f64::NAN };
        zip([sums.row(term), sums.row(self.size_row()), xs, ys], move |[raw, n, sum_x, sum_y]| {
            let products = raw - sum_x * sum_y / n;
            if products <= noise * raw.max(floor) { 0.0 } else { products }
        })
    }

    /// Writes the leaves of one sample. Order statistics are skipped unless they were walked to.
    pub fn write_leaves(&self, sample: usize, sums: &Sums, leaves: &mut [Series]) {
        let sizes = sums.row(self.size_row());
        let mut walked = (self.size_row() + 1..).take(self.walks.len());
        for &(number, leaf) in &self.leaves {
            let walked = if leaf.summary.needs_order() { walked.next() } else { None };
            if leaf.sample != sample {
                continue;
            }
            let products = |x, y| {
                if leaf.for_error {
                    self.cluster_products(sums, x, y)
                } else {
                    self.products(sums, x, y)
                }
            };
            leaves[number] = match (leaf.summary, walked.map(|row| sums.row(row))) {
                (Summary::Size, _) => Series::new(0.0, sizes.to_vec()),
                (Summary::Mean(x), _) => {
                    let (profile, totals) =
                        (self.profile(x), sums.row(self.number(Term::Value(x))));
                    let unscale = 1.0 / profile.scale;
                    Series::new(
                        profile.centre,
                        zip([totals, sizes], move |[total, n]| total / n * unscale),
                    )
                }
                (Summary::StdDev(x), _) => {
                    let (unscale, squares) = (1.0 / self.profile(x).scale, products(x, x));
                    Series::new(
                        0.0,
                        zip([&squares, sizes], move |[ss, n]| (ss / (n - 1.0)).sqrt() * unscale),
                    )
                }
                (Summary::Correlation(x, y), _) => {
                    let [xx, yy, xy] = [(x, x), (y, y), (x, y)].map(|(x, y)| products(x, y));
                    Series::new(
                        0.0,
                        zip([&xx, &yy, &xy], |[xx, yy, xy]| correlation_from(xx, yy, xy)),
                    )
                }
                (Summary::Quantile(..), Some(values)) => Series::new(0.0, values.to_vec()),
                (Summary::TrimmedMean(x, _), Some(values)) => {
                    let profile = self.profile(x);
                    Series::new(profile.centre, values.iter().map(|v| v / profile.scale).collect())
                }
                (_, None) => continue,
            };
        }
    }

    fn read_centred(&self, column: usize, start: usize, out: &mut [f64]) {
        self.pool.read(column, start, out);
        let profile = *self.profile(column);
        if profile.centre != 0.0 || profile.scale != 1.0 {
            vectorized!(_ => out.iter_mut().for_each(|x| *x = profile.centred(*x)));
        }
    }
}

impl Columns for Terms<'_> {
    fn width(&self) -> usize {
        self.terms.len()
    }

    fn read(&self, term: usize, start: usize, out: &mut [f64]) {
        match self.terms[term] {
            Term::Value(x) => self.read_centred(x, start, out),
            Term::Product(x, y) if x == y => {
                self.read_centred(x, start, out);
                out.iter_mut().for_each(|x| *x *= *x);
            }
            Term::Product(x, y) => crate::scratch::with_buffer(|ys| {
                ys.resize(out.len(), 0.0);
                self.read_centred(x, start, out);
                self.read_centred(y, start, ys);
                out.iter_mut().zip(ys).for_each(|(x, y)| *x *= *y);
            }),
            stored => self.stored[&stored].read(0, start, out),
        }
    }
}
