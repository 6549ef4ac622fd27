//! Tests of null hypotheses that are true.

use rand::RngExt;
use reshuffle::prelude::*;
use reshuffle::{Error, max_t};

use super::population::{BINARY, EXPONENTIAL, Population, TIED, normal, normals};
use super::trials::{Rate, Rng, repeat};

/// Makes (resamples + 1) × level whole at 1% and 5%, halved too, so that no test is conservative
/// through rounding alone.
const RESAMPLES: usize = 199;

pub const POPULATIONS: [Population; 3] = [EXPONENTIAL, TIED, BINARY];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mode {
    Exact,
    Simulated,
}

/// The p-values of tests of a true null.
pub struct PValues(Vec<f64>);

impl PValues {
    fn of(data_sets: u64, test: impl Fn(&mut Rng, u64) -> Result<f64, Error> + Sync) -> PValues {
        PValues(repeat(data_sets, |rng, seed| test(rng, seed).expect("the test has an answer")))
    }

    pub fn rejected_at(&self, level: f64) -> Rate {
        Rate::of(self.0.iter().map(|&p| p <= level))
    }
}

/// One test's data and settings.
struct Trial<'a> {
    rng: &'a mut Rng,
    population: Population,
    mode: Mode,
    seed: u64,
}

impl Trial<'_> {
    /// Few rows where outcomes are listed, and five times as many where they are simulated.
    fn rows(&self, few: usize) -> usize {
        if self.mode == Mode::Exact { few } else { 5 * few }
    }

    fn draw(&mut self) -> f64 {
        (self.population.draw)(self.rng)
    }

    fn sample(&mut self, few: usize) -> Vec<f64> {
        self.population.sample(self.rng, self.rows(few))
    }

    fn two_samples(&mut self, a: usize, b: usize) -> TwoSample<f64> {
        TwoSample::new(&self.sample(a), &self.sample(b))
    }

    fn pairs(&mut self, few: usize) -> Vec<(f64, f64)> {
        self.sample(few).into_iter().zip(self.sample(few)).collect()
    }

    fn differences(&mut self, few: usize) -> Vec<f64> {
        self.pairs(few).into_iter().map(|(a, b)| a - b).collect()
    }

    /// Clusters of 1 to 3 rows, which repeat one value. Their keys count from `first`.
    fn clusters(&mut self, few: usize, first: usize) -> Vec<Keyed> {
        let values = (first..).zip(self.sample(few));
        values.flat_map(|row| vec![row; self.rng.random_range(1..=3)]).collect()
    }

    /// Strata whose levels differ, with `sizes` rows in each.
    fn strata(&mut self, sizes: [usize; 2]) -> Vec<Keyed> {
        let keys = (0..2).flat_map(|key| vec![key; self.rows(sizes[key])]).collect::<Vec<_>>();
        keys.into_iter().map(|key| (key, 2.0 * key as f64 + self.draw())).collect()
    }

    fn configure<'a, D: reshuffle::Data + ?Sized, N>(
        &self,
        test: HypothesisTest<'a, D, N>,
    ) -> HypothesisTest<'a, D, N> {
        match self.mode {
            Mode::Exact => test.exact(),
            Mode::Simulated => test.monte_carlo().resamples(RESAMPLES).seed(self.seed),
        }
    }
}

type Keyed = (usize, f64);

fn value(row: &Keyed) -> f64 {
    row.1
}

/// A null model and a statistic, on data for which the null holds.
pub struct Null {
    pub name: &'static str,
    /// The data it is tried on. Counts have no choice of population.
    pub populations: &'static [Population],
    pub modes: &'static [Mode],
    test: fn(&mut Trial) -> Result<TestResult, Error>,
}

impl Null {
    const fn new(name: &'static str, test: fn(&mut Trial) -> Result<TestResult, Error>) -> Null {
        Null { name, populations: &POPULATIONS, modes: &[Mode::Exact, Mode::Simulated], test }
    }

    pub fn p_values(&self, population: Population, mode: Mode, data_sets: u64) -> PValues {
        PValues::of(data_sets, |rng, seed| {
            match (self.test)(&mut Trial { rng, population, mode, seed }) {
                // A constant column has no correlation, and so rejects nothing.
                Err(Error::NonFiniteStatistic { .. }) if population.name != EXPONENTIAL.name => {
                    Ok(1.0)
                }
                test => test.map(|test| test.p_value()),
            }
        })
    }
}

pub const NULLS: [Null; 18] = [
    Null::new("`Permutation`, mean difference", |t| {
        let ab = t.two_samples(5, 7);
        t.configure(HypothesisTest::new(&ab, Permutation)).run(Difference(Mean))
    }),
    Null::new("`Permutation`, mean difference, 15 + 10 rows", |t| {
        let [a, b] = [15, 10].map(|rows| t.population.sample(t.rng, rows));
        let ab = TwoSample::new(&a, &b);
        let test = HypothesisTest::new(&ab, Permutation).alternative(Alternative::Greater);
        t.configure(test).run(Difference(Mean))
    }),
    Null::new("`Permutation`, median difference", |t| {
        let ab = t.two_samples(5, 6);
        t.configure(HypothesisTest::new(&ab, Permutation)).run(Difference(Median))
    }),
    Null::new("`Permutation`, Welch's t", |t| {
        let ab = t.two_samples(4, 8);
        t.configure(HypothesisTest::new(&ab, Permutation)).run(Studentized(Difference(Mean)))
    }),
    Null::new("`Permutation`, closure", |t| {
        let ab = t.two_samples(4, 6);
        t.configure(HypothesisTest::new(&ab, Permutation)).run_fn(|d| d.a().iter().sum::<f64>())
    }),
    Null::new("`Permutation`, F", |t| {
        let groups = Groups::new([2, 3, 3].map(|few| t.sample(few)));
        t.configure(HypothesisTest::new(&groups, Permutation)).run(FStatistic)
    }),
    Null::new("`Permutation` within strata", |t| {
        let ab = TwoSample::new(&t.strata([4, 2]), &t.strata([2, 4]));
        let test = HypothesisTest::new(&ab, Permutation).stratify_by(|row| row.0);
        t.configure(test).run(Difference(Of(Mean, value)))
    }),
    Null::new("`Permutation` of clusters", |t| {
        let ab = TwoSample::new(&t.clusters(4, 0), &t.clusters(6, 100));
        let test = HypothesisTest::new(&ab, Permutation).cluster_by(|row| row.0);
        t.configure(test).run(Difference(Of(Mean, value)))
    }),
    Null::new("`Permutation` of clusters, some on both sides", |t| {
        let ab = TwoSample::new(&t.clusters(6, 0), &t.clusters(7, t.rows(2)));
        let test = HypothesisTest::new(&ab, Permutation).cluster_by(|row| row.0);
        t.configure(test).run(Difference(Of(Mean, value)))
    }),
    Null::new("`Permutation` within strata, Welch's t", |t| {
        let ab = TwoSample::new(&t.strata([4, 2]), &t.strata([2, 4]));
        let test = HypothesisTest::new(&ab, Permutation).stratify_by(|row| row.0);
        t.configure(test).run(Studentized(Difference(Of(Mean, value))))
    }),
    Null::new("`SignFlip`", |t| {
        let differences = t.differences(9);
        t.configure(HypothesisTest::new(&differences, SignFlip)).run(Mean)
    }),
    Null::new("`SignFlip`, 20 rows", |t| {
        let differences: Vec<f64> = (0..20).map(|_| t.draw() - t.draw()).collect();
        t.configure(HypothesisTest::new(&differences, SignFlip)).run(Mean)
    }),
    Null::new("`PairSwap`", |t| {
        let pairs = t.pairs(9);
        t.configure(HypothesisTest::new(&pairs, PairSwap)).run(Difference(Mean))
    }),
    Null::new("`PairSwap` of clusters", |t| {
        let mut pairs = Vec::new();
        for (key, (a, b)) in t.pairs(8).into_iter().enumerate() {
            pairs.extend(vec![((key, a), (key, b)); t.rng.random_range(1..=3)]);
        }
        let test = HypothesisTest::new(&pairs, PairSwap).cluster_by(|pair| pair.0.0);
        t.configure(test).run(Difference(Of(Mean, value)))
    }),
    Null::new("`Independence`", |t| {
        let pairs = t.pairs(6);
        t.configure(HypothesisTest::new(&pairs, Independence)).run(Correlation)
    }),
    Null {
        populations: &[BINARY],
        ..Null::new("`SuccessRate`", |t| {
            let outcomes = t.sample(50);
            let count = Count::new(outcomes.iter().sum::<f64>() as u64, outcomes.len() as u64)?;
            t.configure(HypothesisTest::new(&count, SuccessRate(BINARY.mean))).run(Successes)
        })
    },
    Null {
        populations: &[TIED],
        ..Null::new("`CategoryRates`", |t| {
            // The five equally likely tenths fall into three categories.
            let (rates, mut counts) = (CategoryRates::new([1.0, 2.0, 2.0])?, [0u64; 3]);
            for x in t.sample(20) {
                counts[usize::from(x > 36.65) + usize::from(x > 36.85)] += 1;
            }
            t.configure(HypothesisTest::new(&counts, &rates)).run(ChiSquared(&rates))
        })
    },
    Null {
        modes: &[Mode::Simulated],
        ..Null::new("`Simulation`", |t| {
            let (rows, population) = (t.sample(2), t.population);
            let null = Simulation::new("the population", |_: &[f64], stream, out| {
                let mut rng = rand::SeedableRng::from_rng(stream);
                out.fill_with(|| (population.draw)(&mut rng));
            });
            t.configure(HypothesisTest::new(&rows, null)).run(Mean)
        })
    },
];

/// Equal means, with 20 rows at SD 3 against 180 at SD 1.
pub fn unequal_spreads(
    statistic: impl TestStatistic<TwoSample<f64>, Output = f64> + Copy,
    data_sets: u64,
) -> PValues {
    PValues::of(data_sets, |rng, seed| {
        let ab = TwoSample::new(&normals(rng, 20, 3.0), &normals(rng, 180, 1.0));
        let test = HypothesisTest::new(&ab, Permutation).resamples(999).seed(seed);
        Ok(test.run(statistic)?.p_value())
    })
}

/// Equal means in two strata of different levels, which treat 20% and 70% of their 100 rows. The
/// treated rows have three times the spread.
pub fn unequal_spreads_in_strata(data_sets: u64) -> PValues {
    PValues::of(data_sets, |rng, seed| {
        let mut side = |sizes: [usize; 2], sd: f64| {
            let keys = (0..2).flat_map(|key| vec![key; sizes[key]]);
            Vec::from_iter(keys.map(|key| (key, 9.0 * key as f64 + sd * normal(rng))))
        };
        let ab = TwoSample::new(&side([20, 70], 3.0), &side([80, 30], 1.0));
        let test = HypothesisTest::new(&ab, Permutation).stratify_by(|row| row.0);
        let statistic = Studentized(Difference(Of(Mean, value)));
        Ok(test.resamples(RESAMPLES).seed(seed).run(statistic)?.p_value())
    })
}

/// The least max-T p-value among the metrics with no effect, of 20 that correlate at 0.5 and
/// differ in scale. The first `shifted` metrics have a real effect.
pub fn max_t_of_20_metrics(shifted: usize, data_sets: u64) -> PValues {
    type Metrics = [f64; 20];
    let sample = |rng: &mut Rng, rows: usize, shift: f64| -> Vec<Metrics> {
        let row = |_| {
            let shared = normal(rng);
            std::array::from_fn(|k| {
                (k + 1) as f64 * (shared + normal(rng) + if k < shifted { shift } else { 0.0 })
            })
        };
        (0..rows).map(row).collect()
    };
    PValues::of(data_sets, |rng, seed| {
        let ab = TwoSample::new(&sample(rng, 15, 3.0), &sample(rng, 25, 0.0));
        let metric = |k| Studentized(Difference(Of(Mean, move |row: &Metrics| row[k])));
        let test = HypothesisTest::new(&ab, Permutation).resamples(RESAMPLES).seed(seed);
        let adjusted = max_t(&test.run(Vec::from_iter((0..20).map(metric)))?)?;
        Ok(adjusted[shifted..].iter().copied().fold(1.0, f64::min))
    })
}
