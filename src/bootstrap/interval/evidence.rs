//! What a run knows about one output, from which its default interval is chosen.

use super::named::Replicated;
use crate::bootstrap::influence::SampleInfluence;
use crate::bootstrap::path::pseudo_values::Coefficient;
use crate::design::units::Resampling;
use crate::numeric::moments::{mean, std_dev};
use crate::numeric::weighted::ranks::Ascent;
use crate::numeric::{lanes::zip, order::quantile};
use crate::plan::recipe::{OutputPlan, Recipe};
use crate::plan::summary::{Measure, Scanned, Spread, Summary};
use crate::plan::{columns::Columns, formula::Formula, values::Inexact};
use crate::rounding::{profile::Profile, profiled::Profiled};

/// The observed data of a bootstrap, as its plan sees it.
#[derive(Clone, Copy)]
pub(crate) struct Study<'a> {
    pub recipe: &'a Recipe<'a>,
    /// One for each sample.
    pub pools: &'a [Profiled<'a>],
    pub observed: &'a [Inexact],
    /// For each sample, the series that the user named for automatic blocks.
    pub series: &'a [Vec<f64>],
    /// The measures that stand for coefficients of a regression.
    pub coefficients: &'a [Coefficient],
}

pub(crate) struct Evidence<'a> {
    pub study: Study<'a>,
    pub schemes: &'a [Resampling],
    pub output: &'a OutputPlan<'a>,
    /// What the value reads from each sample. All are empty unless the statistic is built in.
    pub measures: Vec<Vec<Measure>>,
    pub own: &'a Replicated,
    pub influence: &'a [SampleInfluence],
    /// The same for the spread that the value is in proportion to, if there is one.
    pub spread_influence: Option<Vec<SampleInfluence>>,
}

impl Evidence<'_> {
    pub fn all_measures(&self) -> impl Iterator<Item = Measure> + Clone {
        self.measures.iter().flatten().copied()
    }

    /// The coefficients of a regression that the value reads.
    pub fn coefficients(&self) -> impl Iterator<Item = &Coefficient> {
        let numbers = self.output.value.measures();
        self.study.coefficients.iter().filter(move |own| numbers.contains(&own.measure))
    }

    pub fn is_built_in(&self) -> bool {
        self.all_measures().next().is_some()
    }

    pub fn has_only_means(&self) -> bool {
        self.is_built_in() && self.all_measures().all(|m| matches!(m.summary, Summary::Mean(_)))
    }

    pub fn has_quantile(&self) -> bool {
        self.all_measures().any(|measure| matches!(measure.summary, Summary::Quantile(..)))
    }

    /// Whether the value is a mean or a difference of means.
    pub fn is_linear(&self) -> bool {
        self.has_only_means() && self.output.value.signed_measures().is_some()
    }

    /// The profiles of the columns that the value reads.
    pub fn profiles(&self) -> impl Iterator<Item = &Profile> {
        self.all_measures().flat_map(move |Measure { sample, summary }| {
            summary.columns().into_iter().map(move |x| self.study.pools[sample].profile(x))
        })
    }

    /// Whether the value is a function of the means of columns that hold only 0 and 1.
    pub fn is_of_rates(&self) -> bool {
        self.has_only_means() && self.profiles().all(Profile::is_zero_or_one)
    }
}

impl Study<'_> {
    /// The number of rows that a sample stands for.
    pub fn size(&self, sample: usize) -> f64 {
        self.pools[sample].pool.source.size(sample)
    }

    /// How much each row of a sample moves a built-in `value`, times the number of rows.
    pub fn row_influence(&self, value: &Formula, sample: usize) -> Vec<f64> {
        let (rows, size) = (self.pools[sample].pool.rows().len(), self.size(sample));
        let numbers = value
            .on_own_measures()
            .1
            .into_iter()
            .filter(|&m| self.recipe.measures[m].sample == sample);
        let own: Vec<_> = numbers.map(|number| (number, self.measure_influence(number))).collect();
        // A step well inside the measure's standard error finds the formula's slope.
        let step = |(number, influence): &(usize, Vec<f64>)| {
            (*number, 1e-3 * std_dev(influence) / size.sqrt())
        };
        let steps: Vec<_> = own.iter().map(step).collect();
        let slopes = value
            .effects(self.observed, &steps)
            .into_iter()
            .zip(&steps)
            .map(|(effect, step)| effect / step.1);
        let parts = own.iter().zip(slopes).filter(|(_, slope)| slope.is_finite() && *slope != 0.0);
        parts.fold(vec![0.0; rows], |sum, ((_, own), slope)| {
            zip([&sum, own], move |[sum, own]| sum + slope * own)
        })
    }

    /// The influence function of one measure, at each row.
    fn measure_influence(&self, number: usize) -> Vec<f64> {
        let (Measure { sample, summary }, value) =
            (self.recipe.measures[number], self.observed[number].value());
        let pool = &self.pools[sample].pool;
        let column = |x| pool.to_vec(x, pool.rows());
        let centred = |values: Vec<f64>, unit: f64| {
            let centre = mean(&values);
            zip([&values], move |[x]| (x - centre) / unit)
        };
        let scores = |x| centred(column(x), std_dev(&column(x)));
        let between = |x, shares: [f64; 2]| shares.map(|share| quantile(&column(x), share));
        let influence = match summary {
            Summary::Mean(x) => return zip([&column(x)], move |[x]| x - value),
            // These only have to persist in time as the true ones do.
            Summary::Scanned(kind, x, y) => {
                let [x, y] = [x, y].map(|x| Ascent::new(&column(x), |_| false).centred_ranks());
                let unit = 1.0 / x.len() as f64;
                zip([&x, &y], move |[x, y]| {
                    x * unit * if kind == Scanned::KolmogorovSmirnov { 1.0 } else { y * unit }
                })
            }
            Summary::Spread(x, spread) => {
                let power = if spread == Spread::Variance { 1.0 } else { 0.5 };
                zip([&scores(x)], move |[z]| z * z * power * value)
            }
            Summary::Correlation(x, y) | Summary::CorrelationOfMeans(x, y) => {
                zip([&scores(x), &scores(y)], move |[x, y]| x * y - value * (x * x + y * y) / 2.0)
            }
            Summary::Quantile(x, share) => {
                // The quantiles nearby show how steeply this one rises with its probability.
                let reach = share.min(1.0 - share) / 2.0;
                let [low, high] = between(x, [share - reach, share + reach]);
                let slope =
                    if high > low { (high - low) / (2.0 * reach) } else { std_dev(&column(x)) };
                zip([&column(x)], move |[x]| {
                    (f64::from(x > value) - f64::from(x < value)) / 2.0 * slope
                })
            }
            Summary::TrimmedMean(x, share) => {
                let [low, high] = between(x, [share, 1.0 - share]);
                zip([&column(x)], move |[x]| x.max(low).min(high) / (1.0 - 2.0 * share))
            }
            Summary::Size | Summary::Opaque { .. } => vec![0.0; pool.rows().len()],
        };
        centred(influence, 1.0)
    }
}
