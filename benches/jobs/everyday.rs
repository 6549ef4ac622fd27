//! Rank statistics, regression, weights and tallies. The loops sort once and count their draws, and
//! assume that no values tie.

use rand::RngExt;
use reshuffle::prelude::*;

use super::intervals::{mean, ours, plain, widths, widths_by_hand};
use super::loops::{p_value, width};
use super::{Job, job, normal, rows, tests};

fn counted(len: usize, resamples: usize, mut statistic: impl FnMut(&[u32]) -> f64) -> f64 {
    let mut counts = vec![0; len];
    width(resamples, |hand| {
        hand.count(&mut counts);
        statistic(&counts)
    })
}

fn order(values: impl Iterator<Item = f64>) -> Vec<u32> {
    let mut keyed: Vec<(f64, u32)> = values.zip(0..).collect();
    keyed.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    keyed.into_iter().map(|(_, row)| row).collect()
}

fn auc(scored: &[(f64, bool)], resamples: usize) -> f64 {
    let labels = Vec::from_iter(
        order(scored.iter().map(|row| row.0))
            .into_iter()
            .map(|row| u8::from(scored[row as usize].1)),
    );
    counted(labels.len(), resamples, |counts| {
        let (mut negatives, mut wins) = (0, 0);
        for (&count, &label) in counts.iter().zip(&labels) {
            let positive = u64::from(count * u32::from(label));
            (wins, negatives) =
                (wins + positive * negatives, negatives + u64::from(count) - positive);
        }
        wins as f64 / (negatives * (labels.len() as u64 - negatives)) as f64
    })
}

fn spearman(pairs: &[(f64, f64)], resamples: usize) -> f64 {
    let by_x = order(pairs.iter().map(|pair| pair.0));
    let (by_y, mut ranks) =
        (order(by_x.iter().map(|&row| pairs[row as usize].1)), vec![0.0; pairs.len()]);
    counted(pairs.len(), resamples, |counts| {
        let (middle, mut below, mut sums) = (pairs.len() as f64 / 2.0, 0, [0.0; 3]);
        for (rank, &count) in ranks.iter_mut().zip(counts) {
            *rank = f64::from(2 * below + count) / 2.0 - middle;
            (sums[0], below) = (sums[0] + f64::from(count) * *rank * *rank, below + count);
        }
        below = 0;
        for &row in &by_y {
            let count = counts[row as usize];
            let rank = f64::from(2 * below + count) / 2.0 - middle;
            sums[1] += f64::from(count) * rank * rank;
            (sums[2], below) =
                (sums[2] + f64::from(count) * rank * ranks[row as usize], below + count);
        }
        sums[2] / (sums[0] * sums[1]).sqrt()
    })
}

/// For samples of one size.
fn kolmogorov_smirnov(pool: &mut [f64], first: usize, resamples: usize) -> f64 {
    let mut steps = Vec::from_iter(
        order(pool.iter().copied())
            .into_iter()
            .map(|row| if (row as usize) < first { 1i8 } else { -1 }),
    );
    let widest = |steps: &[i8]| {
        let (mut gap, mut widest) = (0i32, 0);
        for &step in steps {
            gap += i32::from(step);
            widest = widest.max(gap.abs());
        }
        f64::from(widest)
    };
    p_value(resamples, widest(&steps), |hand| {
        hand.swap_sums(&mut steps, pool.len() - 1, |_, _| []);
        widest(&steps)
    })
}

/// Solves the normal equations, of which only the upper triangle is given.
fn solve<const N: usize>(mut products: [[f64; N]; N]) -> [f64; N] {
    for pivot in 0..N - 1 {
        for row in pivot + 1..N - 1 {
            let (factor, above) = (products[pivot][row] / products[pivot][pivot], products[pivot]);
            (row..N).for_each(|k| products[row][k] -= factor * above[k]);
        }
    }
    let mut solution = [0.0; N];
    for row in (0..N - 1).rev() {
        let known: f64 = (row + 1..N - 1).map(|k| products[row][k] * solution[k]).sum();
        solution[row] = (products[row][N - 1] - known) / products[row][row];
    }
    solution
}

/// A row is 1, then K predictors, then the response.
fn regression<const K: usize, const N: usize>(len: usize, resamples: usize) -> Job {
    let fit = least_squares(
        |row: &[f64; N]| std::array::from_fn::<_, K, _>(|k| row[k + 1]),
        |row: &[f64; N]| row[N - 1],
    );
    job(
        format!("Regression, {K} predictors, {len} rows"),
        resamples,
        rows(len, |rng| std::array::from_fn(|k| if k == 0 { 1.0 } else { normal(rng) })),
        move |rows, b| widths(&Bootstrap::new(rows).resamples(b).run(fit)?),
        |rows, b| {
            let mut counts = vec![0; rows.len()];
            widths_by_hand(b, |hand| {
                hand.count(&mut counts);
                let mut products = [[0.0; N]; N];
                for (row, &count) in rows.iter().zip(&counts) {
                    for j in 0..N - 1 {
                        let weighted = f64::from(count) * row[j];
                        (j..N).for_each(|k| products[j][k] += weighted * row[k]);
                    }
                }
                solve(products)
            })
        },
    )
}

fn gini(sorted: &[f64], weights: impl Iterator<Item = f64>) -> f64 {
    let (mut total, mut area) = (0.0, 0.0);
    for (value, weight) in sorted.iter().zip(weights) {
        area += weight * (2.0 * total + weight * value);
        total += weight * value;
    }
    1.0 - area / (sorted.len() as f64 * total)
}

pub fn add(jobs: &mut Vec<Job>) {
    for size @ (len, resamples) in [(200, 9_999), (100_000, 999)] {
        let scored = |rng: &mut Stream| {
            let label = rng.random_bool(0.3);
            (normal(rng) + f64::from(label), label)
        };
        jobs.push(plain("AUC", size, scored, Auc, auc));
        jobs.push(plain("Spearman", size, |rng| (normal(rng), normal(rng)), Spearman, spearman));
        jobs.push(tests::two_sample(
            "Kolmogorov-Smirnov",
            (len * 3 / 5, len * 3 / 5, resamples),
            KolmogorovSmirnov,
            kolmogorov_smirnov,
        ));
        jobs.push(job(
            format!("Gini by run_weighted, {len} rows"),
            resamples,
            move |rng| {
                let mut incomes = rows(len, |rng| normal(rng).exp())(rng);
                incomes.sort_by(f64::total_cmp);
                incomes
            },
            |x, b| {
                ours(
                    &Bootstrap::new(x)
                        .resamples(b)
                        .run_weighted(|x, weights| gini(x, weights.iter().copied()))?,
                )
            },
            |x, b| {
                counted(x.len(), b, |counts| gini(x, counts.iter().map(|&count| f64::from(count))))
            },
        ));
    }
    for (len, resamples) in [(200, 9_999), (50_000, 999)] {
        jobs.extend([regression::<2, 4>(len, resamples), regression::<10, 12>(len, resamples)]);
    }
    jobs.push(mean("Mean, untied", (250_000, 999), |rng| rng.random::<f64>()));
    jobs.push(mean("Mean, 4000 values", (250_000, 999), |rng| {
        (4000.0 * rng.random::<f64>()).floor()
    }));
    for total in [1e6, 1e12] {
        jobs.push(job(
            format!("Mean of a tally, 500 values, {total:e} rows"),
            999,
            move |rng| {
                Vec::from_iter((0..500).map(|_| (total / 250.0 * rng.random::<f64>()) as u64 + 1))
            },
            |counts, b| {
                ours(
                    &Bootstrap::new(&Tally::new((0u32..).zip(counts.iter().copied())))
                        .resamples(b)
                        .run(Mean)?,
                )
            },
            |counts, b| {
                let rows = counts.iter().sum::<u64>() as f64;
                width(b, |hand| {
                    let mut sum = 0.0;
                    hand.redraw(counts, |value, count| sum += value as f64 * count as f64);
                    sum / rows
                })
            },
        ));
    }
}
