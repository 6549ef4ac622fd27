//! Ways to collect data and estimate from it, each with its true value.

use rand::RngExt;
use rand_distr::{Beta, Binomial};
use reshuffle::Error;
use reshuffle::prelude::*;

use super::population::{EXPONENTIAL, Population, autoregressive, normal, normals};
use super::trials::{Coverage, LEVEL, Rng, repeat};

/// The settings of one bootstrap.
#[derive(Clone, Copy)]
pub struct Settings {
    pub resamples: usize,
    pub seed: u64,
}

/// A `Bootstrap` of some data under some [`Settings`].
macro_rules! bootstrap {
    ($data:expr, $settings:expr) => {
        Bootstrap::new(&$data).resamples($settings.resamples).seed($settings.seed)
    };
}
pub(crate) use bootstrap;

type Experiment = dyn Fn(&mut Rng, Settings) -> Result<Replicates, Error> + Sync;

pub struct Design {
    pub name: String,
    truth: f64,
    experiment: Box<Experiment>,
}

impl Design {
    pub fn new(
        name: impl Into<String>,
        truth: f64,
        experiment: impl Fn(&mut Rng, Settings) -> Result<Replicates, Error> + Sync + 'static,
    ) -> Design {
        Design { name: name.into(), truth, experiment: Box::new(experiment) }
    }

    /// The coverage of the default interval.
    pub fn coverage(&self, data_sets: u64, resamples: usize) -> Coverage {
        self.coverage_by([Method::Automatic], data_sets, resamples)[0]
    }

    /// The coverage of each method on the same replicates.
    pub fn coverage_by<const N: usize>(
        &self,
        methods: [Method; N],
        data_sets: u64,
        resamples: usize,
    ) -> [Coverage; N] {
        let intervals = repeat(data_sets, |rng, seed| {
            let boot = (self.experiment)(rng, Settings { resamples, seed });
            let by = |method| boot.as_ref().map_err(Error::clone)?.interval_with(LEVEL, method);
            (methods.map(by), by(Method::ExpandedBca))
        });
        std::array::from_fn(|i| {
            Coverage::of(self.truth, intervals.iter().map(|(own, bca)| [&own[i], bca]))
        })
    }
}

/// Any statistic of one sample.
pub fn one_sample(
    name: &str,
    statistic: impl Estimator<[f64], Output = f64> + Copy + 'static,
    truth: f64,
    population: Population,
    rows: usize,
) -> Design {
    Design::new(format!("{name} of {rows} {} values", population.name), truth, move |rng, s| {
        bootstrap!(population.sample(rng, rows), s).run(statistic)
    })
}

pub fn mean(population: Population, rows: usize) -> Design {
    one_sample("Mean", Mean, population.mean, population, rows)
}

/// The two samples differ in spread and skew as well as in mean: `a` is twice a draw.
pub fn mean_difference(population: Population, rows: usize) -> Design {
    let name = format!("Mean difference of {rows} {} values a side", population.name);
    Design::new(name, population.mean, move |rng, s| {
        let doubled = Vec::from_iter(population.sample(rng, rows).iter().map(|x| 2.0 * x));
        bootstrap!(TwoSample::new(&doubled, &population.sample(rng, rows)), s).run(Difference(Mean))
    })
}

pub fn std_dev(population: Population, rows: usize) -> Design {
    one_sample("SD", StdDev, population.variance.sqrt(), population, rows)
}

pub fn variance(population: Population, rows: usize) -> Design {
    one_sample("Variance", Variance, population.variance, population, rows)
}

/// Values with a mean of 0 are moved to 10.
pub fn variation(population: Population, rows: usize) -> Design {
    let shift = if population.mean == 0.0 { 10.0 } else { 0.0 };
    let truth = population.variance.sqrt() / (population.mean + shift);
    one_sample("CV", Of(CoefficientOfVariation, move |x: &f64| x + shift), truth, population, rows)
}

pub fn studentized_mean(population: Population, rows: usize) -> Design {
    one_sample("Studentized mean", Studentized(Mean), population.mean, population, rows)
}

pub fn unequal_mean_difference() -> Design {
    Design::new("Mean difference, 8 rows at SD 3 against 200 at SD 1", 0.0, |rng, s| {
        let ab = TwoSample::new(&normals(rng, 8, 3.0), &normals(rng, 200, 1.0));
        bootstrap!(ab, s).run(Difference(Mean))
    })
}

#[derive(Clone)]
pub struct Visit {
    pub user: usize,
    pub clicks: f64,
    pub views: f64,
}

/// The mean of the users' click rates, which are independent of how much they view.
pub const CLICK_RATE: f64 = 0.2;

/// Users with 1 to about 30 visits (geometric, mean 5.5), and click rates from Beta(2, 8).
pub fn visits(rng: &mut Rng, users: usize) -> Vec<Visit> {
    let mut visits = Vec::new();
    for user in 0..users {
        let rate = rng.sample(Beta::new(2.0, 8.0).unwrap());
        for _ in 0..1 + (5.0 * (EXPONENTIAL.draw)(rng)) as usize {
            let views = rng.random_range(1..=10);
            let clicks = rng.sample(Binomial::new(views, rate).unwrap());
            visits.push(Visit { user, clicks: clicks as f64, views: views as f64 });
        }
    }
    visits
}

pub fn clustered_ratio(users: usize) -> Design {
    Design::new(format!("Ratio over {users} unequal clusters"), CLICK_RATE, move |rng, s| {
        let rate = from_means(|v: &Visit| [v.clicks, v.views], |[clicks, views]| clicks / views);
        bootstrap!(visits(rng, users), s).cluster_by(|v| v.user).run(rate)
    })
}

/// Stratum k is normal about k.
pub fn stratified_mean(strata: usize, size: usize) -> Design {
    let truth = (strata - 1) as f64 / 2.0;
    Design::new(format!("Mean over {strata} strata of {size}"), truth, move |rng, s| {
        let row = |row: usize| (row / size, (row / size) as f64 + normal(rng));
        let rows: Vec<_> = (0..strata * size).map(row).collect();
        bootstrap!(rows, s).stratify_by(|row| row.0).run(Of(Mean, |row: &(usize, f64)| row.1))
    })
}

pub fn series_mean(rows: usize, correlation: f64) -> Design {
    let name = format!("Mean of {rows} AR({correlation}) values, automatic blocks");
    Design::new(name, 0.0, move |rng, s| {
        bootstrap!(autoregressive(rng, rows, correlation), s).auto_blocks().run(Mean)
    })
}
