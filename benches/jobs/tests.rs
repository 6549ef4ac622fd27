//! Test jobs, from data to a simulated upper-tail p-value.

use reshuffle::prelude::*;
use reshuffle::{Data, Error};

use super::loops::{p_value, quantile};
use super::{Job, job, normal, rows};

pub fn ours<D: Data + ?Sized, N: NullModel<D>>(
    test: HypothesisTest<D, N>,
    resamples: usize,
    statistic: impl TestStatistic<D, Output = f64>,
) -> Result<f64, Error> {
    Ok(test
        .alternative(Alternative::Greater)
        .monte_carlo()
        .resamples(resamples)
        .run(statistic)?
        .p_value())
}

fn sum(x: &[f64]) -> f64 {
    x.iter().sum()
}

/// A permutation test of two samples. `by_hand` gets the pooled rows and the size of the first.
pub fn two_sample(
    name: &str,
    (a, b, resamples): (usize, usize, usize),
    statistic: impl TestStatistic<TwoSample<f64>, Output = f64> + Copy + Send + 'static,
    by_hand: impl Fn(&mut [f64], usize, usize) -> f64 + Send + Sync + 'static,
) -> Job {
    job(
        format!("Permutation, {name}, {a} + {b} rows"),
        resamples,
        move |rng| TwoSample::new(&rows(a, normal)(rng), &rows(b, normal)(rng)),
        move |ab, resamples| ours(HypothesisTest::new(ab, Permutation), resamples, statistic),
        move |ab, resamples| by_hand(&mut [ab.a(), ab.b()].concat(), a, resamples),
    )
}

/// The loop for any statistic: shuffle `count` rows to the front, then compute.
fn shuffled(
    pool: &mut [f64],
    count: usize,
    resamples: usize,
    statistic: impl Fn(&mut [f64]) -> f64,
) -> f64 {
    p_value(resamples, statistic(pool), |hand| {
        hand.swap_sums(pool, count, |_, _| []);
        statistic(pool)
    })
}

pub fn add(jobs: &mut Vec<Job>) {
    let sizes = [
        (20, 20, 9_999),
        (200, 200, 9_999),
        (500, 500, 9_999),
        (300, 700, 9_999),
        (20, 980, 9_999),
        (50_000, 50_000, 999),
        (30_000, 70_000, 999),
        (10_000, 90_000, 999),
        (5_000, 95_000, 999),
        (1_000, 99_000, 999),
    ];
    for size in sizes {
        jobs.push(two_sample("mean", size, Difference(Mean), |pool, a, b| {
            p_value(b, sum(&pool[..a]), |hand| hand.swap_sums(pool, a, |_, x| [x])[0])
        }));
    }
    for (len, resamples) in [(30, 9_999), (10_000, 999)] {
        jobs.push(job(
            format!("Sign flip, {len} rows"),
            resamples,
            rows(len, normal),
            |x, b| ours(HypothesisTest::new(x, SignFlip), b, Mean),
            |x, b| p_value(b, sum(x), |hand| hand.signed_sum(x)),
        ));
    }
    for (half, resamples) in [(60, 9_999), (60_000, 499)] {
        add_statistics(jobs, (half, half, resamples));
        add_nulls(jobs, 2 * half, resamples);
    }
}

fn add_statistics(jobs: &mut Vec<Job>, size: (usize, usize, usize)) {
    jobs.push(two_sample("Welch's t", size, Studentized(Difference(Mean)), |pool, a, b| {
        let powers = |x: &[f64]| [sum(x), x.iter().map(|x| x * x).sum()];
        let ([total, total_squares], n) = (powers(pool), a as f64);
        let t = |[sum, squares]: [f64; 2]| {
            let rest = total - sum;
            (sum - rest)
                / ((squares - sum * sum / n) + (total_squares - squares - rest * rest / n)).sqrt()
        };
        p_value(b, t(powers(&pool[..a])), |hand| t(hand.swap_sums(pool, a, |_, x| [x, x * x])))
    }));
    jobs.push(two_sample("median", size, Difference(Median), |pool, a, b| {
        shuffled(pool, a, b, |x| quantile(&mut x[..a], 0.5) - quantile(&mut x[a..], 0.5))
    }));
    // A closure may depend on order, so both rivals shuffle all rows.
    jobs.push(two_sample(
        "closure",
        size,
        |ab: &TwoSample<f64>| sum(ab.a()) - sum(ab.b()),
        |pool, a, b| shuffled(pool, pool.len() - 1, b, |x| sum(&x[..a]) - sum(&x[a..])),
    ));
}

type Keyed = (u32, f64);

fn add_nulls(jobs: &mut Vec<Job>, len: usize, resamples: usize) {
    for groups in [3, 12] {
        let size = len / groups;
        jobs.push(job(
            format!("F of {groups} groups, {len} rows"),
            resamples,
            move |rng| Groups::new((0..groups).map(|_| rows(size, normal)(rng))),
            |data, b| ours(HypothesisTest::new(data, Permutation), b, FStatistic),
            move |data, b| {
                let mut pool: Vec<f64> = data.iter().flatten().copied().collect();
                let total = sum(&pool);
                p_value(b, data.iter().map(|x| sum(x).powi(2)).sum(), |hand| {
                    let (mut squares, mut rest) = (0.0, total);
                    for group in 0..groups - 1 {
                        let [sum] = hand.swap_sums(&mut pool[group * size..], size, |_, x| [x]);
                        (squares, rest) = (squares + sum * sum, rest - sum);
                    }
                    squares + rest * rest
                })
            },
        ));
    }
    jobs.push(job(
        format!("Independence, correlation, {len} rows"),
        resamples,
        rows(len, |rng| (normal(rng), normal(rng))),
        |pairs, b| ours(HypothesisTest::new(pairs, Independence), b, Correlation),
        move |pairs, b| {
            let (x, mut y): (Vec<f64>, Vec<f64>) = pairs.iter().copied().unzip();
            p_value(b, pairs.iter().map(|(x, y)| x * y).sum(), |hand| {
                hand.swap_sums(&mut y, len, |i, y| [x[i] * y])[0]
            })
        },
    ));
    jobs.push(job(
        format!("Pair swap, mean, {len} rows"),
        resamples,
        rows(len, |rng| (normal(rng), normal(rng))),
        |pairs, b| ours(HypothesisTest::new(pairs, PairSwap), b, Difference(Mean)),
        |pairs, b| {
            let differences: Vec<f64> = pairs.iter().map(|(a, b)| a - b).collect();
            p_value(b, sum(&differences), |hand| hand.signed_sum(&differences))
        },
    ));

    // Each sample has `len / 2` rows, in runs of `run` that share a key.
    let keyed = move |run: usize| {
        let sample = move |rng: &mut Stream| {
            Vec::from_iter((0..len / 2).map(|i| ((i / run) as u32, normal(rng))))
        };
        move |rng: &mut Stream| TwoSample::new(&sample(rng), &sample(rng))
    };
    let gap = Difference(Of(Mean, |row: &Keyed| row.1));
    let observed = |ab: &TwoSample<Keyed>| ab.a().iter().map(|row| row.1).sum();
    for run in [2, len / 6] {
        jobs.push(job(
            format!("Permutation in {} strata, {len} rows", len / 2 / run),
            resamples,
            keyed(run),
            move |ab, b| {
                ours(HypothesisTest::new(ab, Permutation).stratify_by(|row| row.0), b, gap)
            },
            move |ab, b| {
                let strata = ab.a().chunks(run).zip(ab.b().chunks(run));
                let mut pool: Vec<f64> =
                    strata.flat_map(|(a, b)| a.iter().chain(b)).map(|row| row.1).collect();
                p_value(b, observed(ab), |hand| {
                    let (mut rng, mut sum) = (hand.clone(), 0.0);
                    for stratum in pool.chunks_exact_mut(2 * run) {
                        for i in 0..run {
                            stratum.swap(i, i + rng.below(2 * run - i));
                            sum += stratum[i];
                        }
                    }
                    *hand = rng;
                    sum
                })
            },
        ));
    }
    jobs.push(job(
        format!("Permutation of clusters of 3, {len} rows"),
        resamples,
        move |rng| {
            // A key on both sides would be one cluster.
            let mut ab = keyed(3)(rng);
            ab.b_mut().iter_mut().for_each(|row| row.0 += len as u32);
            ab
        },
        move |ab, b| ours(HypothesisTest::new(ab, Permutation).cluster_by(|row| row.0), b, gap),
        move |ab, b| {
            let clusters = ab.a().chunks(3).chain(ab.b().chunks(3));
            let mut totals: Vec<[f64; 2]> = clusters
                .map(|rows| [rows.iter().map(|row| row.1).sum(), rows.len() as f64])
                .collect();
            let mean = |[sum, count]: [f64; 2]| sum / count;
            p_value(b, mean([observed(ab), ab.a().len() as f64]), |hand| {
                mean(hand.swap_sums(&mut totals, len / 6, |_, total| total))
            })
        },
    ));
}
