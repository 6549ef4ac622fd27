//! What `Buckets` costs, and how well it is calibrated. The figures are in `src/manual/logs.md`.
//!
//! Name a part to run it alone: `speed`, `memory`, `coverage` or `level`.

#[path = "../examples/event_logs/simulated.rs"]
#[allow(dead_code, reason = "the example uses the rest")]
mod simulated;
#[path = "../tests/logs/study.rs"]
mod study;

use std::hint::black_box;
use std::time::Instant;

use rand::{Rng, RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use reshuffle::prelude::*;

type Outcome = Result<(), Box<dyn std::error::Error>>;
type Row = (u64, [f64; 2]);

fn main() -> Outcome {
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    // Memory comes first, because a process has only one peak.
    let parts: [(_, fn() -> Outcome); 4] =
        [("memory", memory), ("speed", speed), ("coverage", coverage), ("level", level)];
    let mut parts = parts.iter().filter(|(name, _)| wanted.as_ref().is_none_or(|w| w == name));
    parts.try_for_each(|(_, run)| run())
}

fn log(rows: usize) -> impl Iterator<Item = Row> {
    let events = simulated::events(rows as u64 / 20).take(rows);
    events.map(|event| (event.user, [event.clicks, event.views].map(f64::from)))
}

/// Reads the peak as Linux reports it.
fn memory() -> Outcome {
    for rows in [1_000_000, 1_000_000_000] {
        let mut buckets = Buckets::new();
        log(rows).try_for_each(|(user, values)| buckets.add(user, values))?;
        Bootstrap::new(&buckets).run(of_means(|[clicks, views]| clicks / views))?;
        let status = std::fs::read_to_string("/proc/self/status")?;
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        println!("{buckets}: peak memory {}", peak.unwrap_or_default().trim());
    }
    Ok(())
}

/// The best of several turns, in nanoseconds a row.
fn time<T, R>(rows: &[T], work: impl Fn(&[T]) -> R) -> f64 {
    let turn = |_| {
        let start = Instant::now();
        black_box(work(black_box(rows)));
        start.elapsed().as_secs_f64() * 1e9 / rows.len() as f64
    };
    (0..25).map(turn).fold(f64::INFINITY, f64::min)
}

/// The usual one-pass bootstrap: each resample weighs a row by a Poisson count, which is seeded
/// by the user so that all of a user's rows get the same one.
fn poisson(rows: &[Row], weight: impl Fn(&mut Xoshiro256PlusPlus) -> f64) -> Vec<[f64; 2]> {
    let mut sums = vec![[0.0; 2]; 1_000];
    for &(user, [clicks, views]) in rows {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(user);
        for sum in &mut sums {
            let weight = weight(&mut rng);
            *sum = [sum[0] + weight * clicks, sum[1] + weight * views];
        }
    }
    sums
}

/// The Poisson(1) count at each of 65,536 evenly spaced quantiles.
fn poisson_table() -> [u8; 1 << 16] {
    let (mut count, mut mass, mut below) = (0, (-1f64).exp(), 0.0);
    std::array::from_fn(|i| {
        while below + mass < (i as f64 + 0.5) / 65_536.0 {
            count += 1;
            below += mass;
            mass /= f64::from(count);
        }
        count
    })
}

fn speed() -> Outcome {
    let rows = Vec::from_iter(log(1_000_000));
    let add = |rows: &[Row]| {
        let mut buckets = Buckets::new();
        rows.iter().try_for_each(|&(user, values)| buckets.add(user, values)).map(|()| buckets)
    };
    let by_number = time(&rows, add);
    // Fractions mixed with zeros, as prices are, take the slower path at random.
    let priced =
        Vec::from_iter(rows.iter().map(|&(user, values)| (user, values.map(|x| x * 0.99))));
    println!("add: {:.1} ns a row of fractions", time(&priced, add));
    let named = Vec::from_iter(rows.iter().map(|(user, values)| (format!("u{user:015}"), *values)));
    let by_name = time(&named, |rows| {
        let mut buckets = Buckets::new();
        rows.iter().try_for_each(|(user, values)| buckets.add(user, *values)).map(|()| buckets)
    });
    println!(
        "add: {by_number:.1} ns a row of counts by u64, and {by_name:.1} by a name of 16 bytes"
    );

    let (law, table) = (rand_distr::Poisson::new(1.0)?, poisson_table());
    let drawn = time(&rows[..2_000], |rows| poisson(rows, |rng| rng.sample(law)));
    let looked_up = time(&rows[..2_000], |rows| {
        poisson(rows, |rng| f64::from(table[(rng.next_u64() >> 48) as usize]))
    });
    for (name, cost) in [("rand_distr", drawn), ("a table", looked_up)] {
        println!("Poisson by {name}: {cost:.0} ns a row, {:.0} times add", cost / by_number);
    }
    Ok(())
}

fn coverage() -> Outcome {
    println!("| Users | Studies | Buckets cover | Users cover | Error of the gap | Width ratio |");
    let sizes =
        [(50, 10_000), (1_000, 10_000), (10_000, 10_000), (100_000, 2_000), (1_000_000, 500)];
    for (users, studies) in sizes {
        let all = (0..studies).into_par_iter().map(|seed| study::intervals(users, seed));
        let all = all.collect::<Result<Vec<_>, _>>()?;
        let mean =
            |f: &dyn Fn(&[Interval; 2]) -> f64| all.iter().map(f).sum::<f64>() / studies as f64;
        let covers = |interval: Interval| 100.0 * f64::from(interval.contains(study::RATE));
        let [buckets, by_user] = [0, 1].map(|way| mean(&|both| covers(both[way])));
        let error = (mean(&|&[a, b]| (covers(a) - covers(b)).powi(2)) / studies as f64).sqrt();
        let width = mean(&|[a, b]| (a.high() - a.low()) / (b.high() - b.low()));
        println!("| {users} | {studies} | {buckets:.1} | {by_user:.1} | {error:.2} | {width:.3} |");
    }
    Ok(())
}

fn level() -> Outcome {
    println!("| Users | Studies | 50/50 | 80/20 | 90/10 | 98/2 |");
    for (users, studies) in [(500, 5_000), (5_000, 5_000), (20_000, 5_000), (200_000, 3_000)] {
        print!("| {users} | {studies} |");
        for percent in [50, 20, 10, 2] {
            let all = (0..studies).into_par_iter().map(|seed| study::rejects(users, percent, seed));
            let rejected = all.map(|rejects| rejects.map(u32::from)).sum::<Result<u32, _>>()?;
            print!(" {:.1} |", 100.0 * f64::from(rejected) / studies as f64);
        }
        println!();
    }
    Ok(())
}
