//! Turns a plan's measures into terms to sum over rows, and sums of terms back into measures.

use std::ops::Range;

use foldhash::HashMap;

use super::ranked::{Cursor, Ranked};
use super::sums::Sums;
use crate::engine::threads::map_on_threads;
use crate::numeric::lanes::{vectorized, zip};
use crate::numeric::order::{Position, trimmed_count};
use crate::numeric::{moments::correlation_from, scratch::with_buffer};
use crate::plan::columns::{Columns, Pool};
use crate::plan::summary::{Measure, Summary};
use crate::plan::values::Series;
use crate::rounding::{profile::Profile, profiled::Profiled};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Term {
    /// A centred column.
    Value(usize),
    /// The product of two centred columns.
    Product(usize, usize),
    /// 1 for the rows of a column that sort before this rank.
    Below(usize, usize),
    /// A centred column, for the rows that sort within these ranks.
    Between(usize, usize, usize),
}

/// The terms that the measures of one pool need.
pub(crate) struct Terms<'a> {
    pub profiled: &'a Profiled<'a>,
    pub pool: &'a Pool<'a>,
    /// For each sample in the pool, the observed total of each term.
    pub totals: Vec<Vec<f64>>,
    terms: Vec<Term>,
    numbers: HashMap<Term, usize>,
    /// Each sorted column, with its number.
    ranked: Vec<(usize, Ranked)>,
    stored: HashMap<Term, Vec<f64>>,
    walks: Vec<Walk>,
}

/// An order statistic, to be found by walking from pivots.
struct Walk {
    measure: Measure,
    /// Each pivot's rank, and the term that weighs the rows below it.
    pivots: [(usize, usize); 2],
    between: usize,
    /// The place of its column among the sorted ones.
    ranked: usize,
}

impl<'a> Terms<'a> {
    /// The terms of the measures that are sums. Order statistics get none yet.
    pub fn new(profiled: &'a Profiled<'a>) -> Self {
        let (terms, numbers, ranked, stored, walks) = Default::default();
        let (pool, totals) = (&profiled.pool, vec![Vec::new(); profiled.pool.samples.len()]);
        let mut this = Terms { profiled, pool, totals, terms, numbers, ranked, stored, walks };
        for (_, measure) in &profiled.measures {
            use Term::{Product, Value};
            let needed = match measure.summary {
                Summary::Mean(x) => vec![Value(x)],
                Summary::Spread(x, _) => vec![Value(x), Product(x, x)],
                Summary::Correlation(x, y) | Summary::CorrelationOfMeans(x, y) => {
                    vec![Value(x), Value(y), Product(x, x), Product(y, y), Product(x, y)]
                }
                _ => vec![],
            };
            needed.into_iter().for_each(|term| _ = this.add(term));
        }
        this.add_totals();
        this
    }

    fn add(&mut self, term: Term) -> usize {
        let number = *self.numbers.entry(term).or_insert(self.terms.len());
        if number == self.terms.len() {
            self.terms.push(term);
        }
        number
    }

    /// Works out the totals of the terms that were added since the last call.
    fn add_totals(&mut self) {
        let new = Vec::from_iter(self.totals[0].len()..self.terms.len());
        let of_term = |term| {
            Vec::from_iter(self.pool.samples.iter().map(|(_, rows)| self.total(term, rows.clone())))
        };
        for own in map_on_threads(new, self.pool.pass_ns(), of_term) {
            self.totals.iter_mut().zip(own).for_each(|(totals, total)| totals.push(total));
        }
    }

    /// Sorts the columns of order statistics, and adds the terms that [`Self::walk`] starts from.
    pub fn prepare_walks(&mut self) {
        for &(_, measure) in &self.profiled.measures {
            let rows = self.pool.rows().len();
            let (x, ranks) = match measure.summary {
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
            let place = self.ranked.iter().position(|(own, _)| *own == x).unwrap_or_else(|| {
                self.ranked.push((x, Ranked::new(&self.pool.to_vec(x, 0..rows))));
                self.ranked.len() - 1
            });
            let ranked = &self.ranked[place].1;
            let below = ranks.map(|rank| Term::Below(x, rank));
            for (term, rank) in below.into_iter().zip(ranks) {
                self.stored.entry(term).or_insert_with(|| ranked.column(0..rank, |_| 1.0));
            }
            let mut between = below[0];
            if let Summary::TrimmedMean(..) = measure.summary {
                between = Term::Between(x, ranks[0], ranks[1]);
                let column = || ranked.column(ranks[0]..ranks[1], |value| profile.centred(value));
                self.stored.entry(between).or_insert_with(column);
            }
            let pivots = [0, 1].map(|end| (ranks[end], self.add(below[end])));
            let between = self.add(between);
            self.walks.push(Walk { measure, pivots, between, ranked: place });
        }
        self.add_totals();
    }

    pub fn has_walks(&self) -> bool {
        !self.walks.is_empty()
    }

    pub fn profile(&self, column: usize) -> &Profile {
        self.profiled.profile(column)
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

    /// Finds the order statistics of one sample in some replicates, whose sums are complete.
    /// `weights` takes the number of replicates done, and gives the weight of a row in the next.
    pub fn walk<W: Fn(usize) -> u8>(
        &self,
        sample: usize,
        sums: &mut Sums,
        replicates: Range<usize>,
        weights: impl Fn(usize) -> W,
    ) {
        let own = (self.size_row() + 1..)
            .zip(&self.walks)
            .filter(|(_, walk)| walk.measure.sample == sample);
        for (row, walk) in own {
            let (ranked, [low, high]) = (&self.ranked[walk.ranked].1, walk.pivots);
            for (done, replicate) in replicates.clone().enumerate() {
                let (sum, weight) = (|term| sums.row(term)[replicate], weights(done));
                let size = sum(self.size_row()) as usize;
                let cursor = |(rank, below)| Cursor::new(ranked, &weight, rank, sum(below));
                sums.row_mut(row)[replicate] = match walk.measure.summary {
                    Summary::Quantile(_, share) if size > 0 => cursor(low).quantile(size, share),
                    Summary::TrimmedMean(x, share) if size > 0 => {
                        let ends = [cursor(low), cursor(high)];
                        Cursor::trimmed_mean(ends, sum(walk.between), size, share, self.profile(x))
                    }
                    // A resample of shared clusters can miss one sample altogether.
                    _ => f64::NAN,
                };
            }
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

    /// Writes the measures of one sample. Order statistics are skipped unless they were walked to.
    pub fn write_measures(&self, sample: usize, sums: &Sums, measures: &mut [Series]) {
        let sizes = sums.row(self.size_row());
        let mut walked = (self.size_row() + 1..).take(self.walks.len());
        for &(number, measure) in &self.profiled.measures {
            let is_walk =
                matches!(measure.summary, Summary::Quantile(..) | Summary::TrimmedMean(..));
            let walked = if is_walk { walked.next() } else { None };
            if measure.sample != sample {
                continue;
            }
            let unscale = |x| 1.0 / self.profile(x).scale;
            let (offset, deviations) = match (measure.summary, walked.map(|row| sums.row(row))) {
                (Summary::Size, _) => (0.0, sizes.to_vec()),
                (Summary::Mean(x), _) => {
                    let (totals, unscale) = (sums.row(self.number(Term::Value(x))), unscale(x));
                    (
                        self.profile(x).centre,
                        zip([totals, sizes], move |[total, n]| total / n * unscale),
                    )
                }
                (Summary::Spread(x, spread), _) => {
                    let (squares, unscale) = (self.products(sums, x, x), unscale(x));
                    let std_devs = zip([&squares, sizes], move |[squares, n]| {
                        (squares / (n - 1.0)).sqrt() * unscale
                    });
                    (0.0, spread.given_each(std_devs, sizes))
                }
                (Summary::Correlation(x, y) | Summary::CorrelationOfMeans(x, y), _) => {
                    let [xx, yy, xy] =
                        [(x, x), (y, y), (x, y)].map(|(x, y)| self.products(sums, x, y));
                    (0.0, zip([&xx, &yy, &xy], |[xx, yy, xy]| correlation_from(xx, yy, xy)))
                }
                (Summary::TrimmedMean(x, _), Some(values)) => {
                    let unscale = unscale(x);
                    (self.profile(x).centre, zip([values], move |[value]| value * unscale))
                }
                (_, Some(values)) => (0.0, values.to_vec()),
                (_, None) => continue,
            };
            measures[number] = Series::new(offset, deviations);
        }
    }

    /// The observed sums of one sample, as a single replicate.
    pub fn observed_sums(&self, sample: usize) -> Sums {
        let mut sums = self.sums(1, self.pool.rows_of(sample).len());
        let totals = &self.totals[sample - self.pool.samples[0].0];
        totals.iter().enumerate().for_each(|(term, &total)| sums.row_mut(term)[0] = total);
        sums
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
            Term::Product(x, y) => with_buffer(|ys| {
                ys.resize(out.len(), 0.0);
                self.read_centred(x, start, out);
                self.read_centred(y, start, ys);
                out.iter_mut().zip(ys).for_each(|(x, y)| *x *= *y);
            }),
            stored => self.stored[&stored].read(0, start, out),
        }
    }
}
