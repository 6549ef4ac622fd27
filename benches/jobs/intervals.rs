//! Bootstrap jobs, from data to the default 95% interval.

use rand::RngExt;
use reshuffle::prelude::*;
use reshuffle::{Error, Real};

use super::loops::{Hand, quantile, replicates, uniform, width, width_of};
use super::{Job, job, normal, rows};

pub fn ours(boot: &Replicates) -> Result<f64, Error> {
    boot.interval(0.95).map(|interval| interval.high() - interval.low())
}

pub fn widths(boots: &[Replicates]) -> Result<f64, Error> {
    boots.iter().map(ours).sum()
}

pub fn widths_by_hand<const K: usize>(
    resamples: usize,
    replicate: impl FnMut(&mut Hand) -> [f64; K],
) -> f64 {
    let all = replicates(resamples, replicate);
    (0..K).map(|k| width_of(all.iter().map(|values| values[k]).collect())).sum()
}

/// A job that bootstraps one estimator on independent rows.
pub fn plain<T, E>(
    name: &str,
    (len, resamples): (usize, usize),
    row: impl Fn(&mut Stream) -> T + Copy + 'static,
    estimator: E,
    by_hand: impl Fn(&[T], usize) -> f64 + Send + Sync + 'static,
) -> Job
where
    T: Clone + Send + Sync + 'static,
    E: Estimator<[T], Output = f64> + Copy + Send + 'static,
{
    let ours = move |x: &Vec<T>, b| ours(&Bootstrap::new(x).resamples(b).run(estimator)?);
    job(format!("{name}, {len} rows"), resamples, rows(len, row), ours, move |x, b| by_hand(x, b))
}

pub fn mean<T: Real + Send + 'static>(
    name: &str,
    size: (usize, usize),
    row: impl Fn(&mut Stream) -> T + Copy + 'static,
) -> Job {
    plain(name, size, row, Mean, |x, b| {
        width(b, |hand| hand.sums(x, x.len(), |x| [x.real()])[0] / x.len() as f64)
    })
}

/// The loop for any statistic: fill a buffer, then compute.
fn buffered(x: &[f64], resamples: usize, statistic: impl Fn(&mut [f64]) -> f64) -> f64 {
    let mut buffer = x.to_vec();
    width(resamples, |hand| {
        hand.fill(x, &mut buffer);
        statistic(&mut buffer)
    })
}

fn average(x: &[f64]) -> f64 {
    x.iter().sum::<f64>() / x.len() as f64
}

fn mean_and_sd(hand: &mut Hand, x: &[f64]) -> [f64; 2] {
    let ([sum, squares], n) = (hand.sums(x, x.len(), |&x| [x, x * x]), x.len() as f64);
    [sum / n, ((squares - sum * sum / n) / (n - 1.0)).sqrt()]
}

#[derive(Clone, Copy)]
struct OwnMean;

impl Estimator<[f64]> for OwnMean {
    type Output = f64;

    fn estimate(&self, x: &[f64]) -> f64 {
        average(x)
    }
}

pub fn add(jobs: &mut Vec<Job>) {
    for size in
        [(30, 9_999), (100, 9_999), (300, 9_999), (1_000, 9_999), (100_000, 999), (4_000_000, 49)]
    {
        jobs.push(mean("Mean", size, normal));
    }
    jobs.push(mean("Mean of bool, 3% true", (1_000_000, 499), |rng| rng.random_bool(0.03)));
    jobs.push(mean("Mean, about 60 values", (50_000, 9_999), |rng| (8.0 * normal(rng)).round()));
    let revenue = |rng: &mut Stream| if rng.random_bool(0.05) { normal(rng).exp() } else { 0.0 };
    jobs.push(mean("Mean, 95% zeros", (1_000_000, 199), revenue));
    for size in [(30, 9_999), (1_000, 9_999), (100_000, 999)] {
        jobs.push(plain(
            "Closure",
            size,
            normal,
            |x: &[f64]| average(x),
            |x, b| buffered(x, b, |x| average(x)),
        ));
    }
    for size in [(30, 9_999), (1_000, 9_999)] {
        jobs.push(plain("Median", size, normal, Median, |x, b| {
            buffered(x, b, |x| quantile(x, 0.5))
        }));
    }
    let latencies = rows(100_000, |rng| normal(rng).exp());
    jobs.push(job(
        "Difference of p99, 2 x 100000 rows".into(),
        999,
        move |rng| TwoSample::new(&latencies(rng), &latencies(rng)),
        |ab, b| ours(&Bootstrap::new(ab).resamples(b).run(Difference(Quantile(0.99)))?),
        |ab, b| {
            let mut buffer = ab.a().to_vec();
            let mut p99 = |hand: &mut Hand, x| {
                hand.fill(x, &mut buffer);
                quantile(&mut buffer, 0.99)
            };
            width(b, |hand| p99(hand, ab.a()) - p99(hand, ab.b()))
        },
    ));
    for size in [(100, 9_999), (100_000, 499)] {
        add_statistics(jobs, size);
        add_schemes(jobs, size);
    }
}

fn add_statistics(jobs: &mut Vec<Job>, size @ (len, resamples): (usize, usize)) {
    jobs.push(mean("Mean of f32", size, |rng| normal(rng) as f32));
    jobs.push(mean("Mean of i32", size, |rng| (1e6 * normal(rng)) as i32));
    jobs.push(plain("Own estimator", size, normal, OwnMean, |x, b| buffered(x, b, |x| average(x))));
    jobs.push(plain("SD", size, normal, StdDev, |x, b| width(b, |hand| mean_and_sd(hand, x)[1])));
    jobs.push(plain("Trimmed mean", size, normal, TrimmedMean(0.2), |x, b| {
        buffered(x, b, |x| {
            let cut = x.len() / 5;
            let (_, _, upper) = x.select_nth_unstable_by(cut - 1, f64::total_cmp);
            average(upper.select_nth_unstable_by(upper.len() - cut, f64::total_cmp).0)
        })
    }));
    jobs.push(plain("Studentized mean", size, normal, Studentized(Mean), |x, b| {
        let centre = average(x);
        width(b, |hand| {
            let [mean, sd] = mean_and_sd(hand, x);
            (mean - centre) / sd
        })
    }));
    let pair = |rng: &mut Stream| (normal(rng), 5.0 + normal(rng));
    jobs.push(plain("Correlation", size, pair, Correlation, |pairs, b| {
        let n = pairs.len() as f64;
        width(b, |hand| {
            let [x, y, xx, yy, xy] =
                hand.sums(pairs, pairs.len(), |&(x, y)| [x, y, x * x, y * y, x * y]);
            (xy - x * y / n) / ((xx - x * x / n) * (yy - y * y / n)).sqrt()
        })
    }));
    let ratio = from_means(|&(x, y): &(f64, f64)| [x, y], |[x, y]| x / y);
    jobs.push(plain("Ratio by from_means", size, pair, ratio, |pairs, b| {
        width(b, |hand| {
            let [x, y] = hand.sums(pairs, pairs.len(), |&(x, y)| [x, y]);
            x / y
        })
    }));
    jobs.push(job(
        format!("20 means at once, {len} rows"),
        resamples,
        rows(len, |rng| [(); 20].map(|()| normal(rng))),
        |x, b| {
            widths(
                &Bootstrap::new(x)
                    .resamples(b)
                    .run(from_means(|row: &[f64; 20]| *row, |means| means))?,
            )
        },
        |x, b| {
            widths_by_hand(b, |hand| {
                hand.sums(x, x.len(), |row| *row).map(|sum| sum / x.len() as f64)
            })
        },
    ));
    jobs.push(job(
        format!("Mean and median at once, {len} rows"),
        resamples,
        rows(len, normal),
        |x, b| widths(&Bootstrap::new(x).resamples(b).run((Mean, Median))?),
        |x, b| {
            let mut buffer = x.clone();
            widths_by_hand(b, |hand| {
                hand.fill(x, &mut buffer);
                [average(&buffer), quantile(&mut buffer, 0.5)]
            })
        },
    ));
}

type Keyed = (u32, f64);

fn add_schemes(jobs: &mut Vec<Job>, (len, resamples): (usize, usize)) {
    let keyed = move |keys: usize| {
        move |rng: &mut Stream| Vec::from_iter((0..len).map(|i| ((i % keys) as u32, normal(rng))))
    };
    let value = Of(Mean, |row: &Keyed| row.1);
    let by_key = |x: &[Keyed], keys: usize| {
        let mut groups = vec![Vec::new(); keys];
        x.iter().for_each(|&(key, value)| groups[key as usize].push(value));
        groups
    };
    jobs.push(job(
        format!("Clusters of 4, {len} rows"),
        resamples,
        keyed(len / 4),
        move |x, b| ours(&Bootstrap::new(x).cluster_by(|row| row.0).resamples(b).run(value)?),
        move |x, b| {
            let mut totals = vec![[0.0; 2]; len / 4];
            x.iter().for_each(|&(key, value)| {
                totals[key as usize] =
                    [totals[key as usize][0] + value, totals[key as usize][1] + 1.0]
            });
            width(b, |hand| {
                let [sum, count] = hand.sums(&totals, totals.len(), |total| *total);
                sum / count
            })
        },
    ));
    for strata in [5, len / 4] {
        jobs.push(job(
            format!("{strata} strata, {len} rows"),
            resamples,
            keyed(strata),
            move |x, b| ours(&Bootstrap::new(x).stratify_by(|row| row.0).resamples(b).run(value)?),
            move |x, b| {
                let (values, size) = (by_key(x, strata).concat(), len / strata);
                let uniform = uniform(size);
                width(b, |hand| {
                    let (mut rng, mut sum) = (hand.clone(), 0.0);
                    values.chunks(size).for_each(|stratum| {
                        (0..size).for_each(|_| sum += stratum[rng.pick(uniform)])
                    });
                    *hand = rng;
                    sum / len as f64
                })
            },
        ));
    }
    const BLOCK: usize = 10;
    jobs.push(job(
        format!("Blocks of {BLOCK}, mean, {len} rows"),
        resamples,
        rows(len, normal),
        |x, b| ours(&Bootstrap::new(x).blocks(BLOCK).resamples(b).run(Mean)?),
        move |x, b| {
            let totals: Vec<f64> = [x, &x[..BLOCK - 1]]
                .concat()
                .windows(BLOCK)
                .map(|block| block.iter().sum())
                .collect();
            width(b, |hand| hand.sums(&totals, len / BLOCK, |&total| [total])[0] / len as f64)
        },
    ));
    jobs.push(job(
        format!("Blocks of {BLOCK}, median, {len} rows"),
        resamples,
        rows(len, normal),
        |x, b| ours(&Bootstrap::new(x).blocks(BLOCK).resamples(b).run(Median)?),
        move |x, b| {
            let (wrapped, mut buffer, uniform) =
                ([x, &x[..BLOCK]].concat(), x.clone(), uniform(len));
            width(b, |hand| {
                buffer.chunks_exact_mut(BLOCK).for_each(|block| {
                    block.copy_from_slice(&wrapped[hand.pick(uniform)..][..BLOCK])
                });
                quantile(&mut buffer, 0.5)
            })
        },
    ));
}
