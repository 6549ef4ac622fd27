//! How CPU time and peak memory grow when the rows, groups, strata, clusters or outputs grow tenfold.
//!
//! Each size runs on one thread in a process of its own, and is read from Linux's `/proc`. Arguments
//! pick the cases whose names contain any of them. It fails if anything grows over 15 times.

use std::process::{Command, ExitCode};

use rand::RngExt;
use reshuffle::prelude::*;

const MOST_GROWTH: f64 = 15.0;
const RESAMPLES: usize = 999;

/// A key and a value.
type Row = (usize, f64);
type Statistic<D> = Box<dyn Estimator<D, Output = f64>>;
type Job = Box<dyn Fn()>;

const VALUE: fn(&Row) -> f64 = |row| row.1;

#[derive(Clone, Copy, PartialEq)]
enum Driver {
    Bootstrap,
    Test,
}

#[derive(Clone, Copy)]
enum Key {
    Unused,
    Stratum,
    Cluster,
}

/// A name, the usual size, and what makes the data of a size and the job on it.
type Case = (&'static str, usize, fn(Driver, usize) -> Job);

const CASES: [Case; 13] = [
    ("rows, mean", 100_000, |driver, n| two(driver, sides(n, 1), Key::Unused, mean)),
    ("rows, median", 100_000, |driver, n| two(driver, sides(n, 1), Key::Unused, median)),
    ("rows, closure", 10_000, |driver, n| two(driver, sides(n, 1), Key::Unused, closure)),
    ("rows, median of 2 against", 10_000, |driver, n| {
        two(driver, TwoSample::new(&rows(2, 1, 1), &rows(n, 1, 2)), Key::Unused, median)
    }),
    ("groups of 5, F", 500, groups),
    ("strata of 10, mean", 500, |driver, n| two(driver, sides(10 * n, 5), Key::Stratum, mean)),
    ("strata of 10, Welch", 500, |driver, n| two(driver, sides(10 * n, 5), Key::Stratum, welch)),
    ("strata of 10, closure", 500, |driver, n| {
        two(driver, sides(10 * n, 5), Key::Stratum, closure)
    }),
    ("clusters of 10, mean", 2_000, |driver, n| two(driver, clusters(n), Key::Cluster, mean)),
    ("clusters of 10, median", 2_000, |driver, n| two(driver, clusters(n), Key::Cluster, median)),
    ("shared clusters of 10, mean", 2_000, |driver, n| {
        two(driver, sides(10 * n, 5), Key::Cluster, mean)
    }),
    ("outputs, means", 300, |driver, n| outputs(driver, n, |x| x)),
    ("outputs, 0/1 rates", 300, |driver, n| outputs(driver, n, |x| f64::from(x < 0.05))),
];

fn mean() -> Statistic<TwoSample<Row>> {
    Box::new(Difference(Of(Mean, VALUE)))
}

fn median() -> Statistic<TwoSample<Row>> {
    Box::new(Difference(Of(Median, VALUE)))
}

fn welch() -> Statistic<TwoSample<Row>> {
    Box::new(Studentized(Difference(Of(Mean, VALUE))))
}

fn closure() -> Statistic<TwoSample<Row>> {
    Box::new(|ab: &TwoSample<Row>| Difference(Of(Mean, VALUE)).estimate(ab))
}

fn rows(count: usize, per_key: usize, seed: u64) -> Vec<Row> {
    let mut rng = Stream::new(seed);
    (0..count).map(|row| (row / per_key, rng.random())).collect()
}

/// Both sides have the same keys.
fn sides(count: usize, per_key: usize) -> TwoSample<Row> {
    TwoSample::new(&rows(count / 2, per_key, 1), &rows(count / 2, per_key, 2))
}

fn clusters(count: usize) -> TwoSample<Row> {
    let all = rows(10 * count, 10, 1);
    TwoSample::new(&all[..5 * count], &all[5 * count..])
}

fn run_two(driver: Driver, ab: &TwoSample<Row>, key: Key, all: Vec<Statistic<TwoSample<Row>>>) {
    let boot = Bootstrap::new(ab).resamples(RESAMPLES);
    let test = HypothesisTest::new(ab, Permutation).resamples(RESAMPLES);
    if driver == Driver::Bootstrap {
        let boot = match key {
            Key::Unused => boot,
            Key::Stratum => boot.stratify_by(|row| row.0),
            Key::Cluster => boot.cluster_by(|row| row.0),
        };
        for result in boot.run(all).unwrap() {
            std::hint::black_box(&result.interval(0.95));
        }
    } else {
        let test = match key {
            Key::Unused => test,
            Key::Stratum => test.stratify_by(|row| row.0),
            Key::Cluster => test.cluster_by(|row| row.0),
        };
        std::hint::black_box(test.run(all).unwrap());
    }
}

fn two(driver: Driver, ab: TwoSample<Row>, key: Key, of: fn() -> Statistic<TwoSample<Row>>) -> Job {
    Box::new(move || run_two(driver, &ab, key, vec![of()]))
}

/// Each metric of 1,000 rows is worked out from the row's value, so the data does not grow.
fn outputs(driver: Driver, count: usize, shape: fn(f64) -> f64) -> Job {
    let ab = sides(1_000, 1);
    let metric = move |k: usize| -> Statistic<TwoSample<Row>> {
        Box::new(Difference(Of(Mean, move |row: &Row| shape((row.1 * (k + 7) as f64).fract()))))
    };
    Box::new(move || run_two(driver, &ab, Key::Unused, (0..count).map(metric).collect()))
}

fn groups(driver: Driver, count: usize) -> Job {
    let groups = Groups::new(rows(5 * count, 1, 1).chunks(5));
    let f = Of(FStatistic, VALUE);
    Box::new(move || match driver {
        Driver::Bootstrap => drop(Bootstrap::new(&groups).resamples(RESAMPLES).run(f).unwrap()),
        Driver::Test => {
            drop(HypothesisTest::new(&groups, Permutation).resamples(RESAMPLES).run(f).unwrap())
        }
    })
}

fn read_proc(file: &str) -> String {
    std::fs::read_to_string(format!("/proc/self/{file}")).expect("this benchmark needs Linux")
}

/// User and system time, which Linux counts in steps of 10 ms.
fn cpu_ms() -> f64 {
    let stat = read_proc("stat");
    let fields = stat.rsplit(") ").next().unwrap().split(' ');
    fields.skip(11).take(2).map(|ticks| 10.0 * ticks.parse::<f64>().unwrap()).sum()
}

/// The most memory that the process has held, less the part that is its code.
fn peak_mb() -> f64 {
    let status = read_proc("status");
    let kb = |name| {
        let line = status.lines().find_map(|line| line.strip_prefix(name));
        line.map_or(0.0, |line| line.trim().trim_end_matches(" kB").parse().unwrap())
    };
    (kb("VmHWM:") - kb("RssFile:")) / 1024.0
}

/// Prints the time of one run, and the peak memory with the data.
fn measure(job: Job) {
    let (start, mut runs) = (cpu_ms(), 0.0);
    while cpu_ms() - start < 300.0 {
        job();
        runs += 1.0;
    }
    println!("{} {}", (cpu_ms() - start) / runs, peak_mb());
}

fn in_own_process(case: usize, driver: usize, size: usize) -> [f64; 2] {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.arg("--measure").args([case, driver, size].map(|number| number.to_string()));
    let output = command.env("RAYON_NUM_THREADS", "1").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    let mut numbers = text.split_whitespace().map(|number| number.parse().unwrap());
    [(); 2].map(|()| numbers.next().unwrap())
}

fn main() -> ExitCode {
    let mut words: Vec<String> = std::env::args().skip(1).collect();
    if words.first().is_some_and(|word| word == "--measure") {
        let [case, driver, size] = [1, 2, 3].map(|place| words[place].parse::<usize>().unwrap());
        measure(CASES[case].2([Driver::Bootstrap, Driver::Test][driver], size));
        return ExitCode::SUCCESS;
    }
    words.retain(|word| !word.starts_with("--"));
    println!("{RESAMPLES} resamples on one thread, at the usual size and at ten times it.\n");
    println!("| What grows | Usual size | Driver | CPU ms | Growth | Peak MB | Growth |");
    println!("|---|--:|---|--:|--:|--:|--:|");
    let mut worst = 0.0f64;
    for (case, (name, size, _)) in CASES.into_iter().enumerate() {
        if !words.is_empty() && !words.iter().any(|word| name.contains(word)) {
            continue;
        }
        for (driver, title) in ["Bootstrap", "Test"].into_iter().enumerate() {
            let [usual, large] = [size, 10 * size].map(|size| {
                // Other work on the machine can only slow a run, by taking its cache.
                let tries = [(); 3].map(|()| in_own_process(case, driver, size));
                tries.into_iter().min_by(|a, b| a[0].total_cmp(&b[0])).unwrap()
            });
            let cells = [0, 1].map(|k| {
                worst = worst.max(large[k] / usual[k]);
                format!("{:.1} to {:.1} | {:.1}", usual[k], large[k], large[k] / usual[k])
            });
            println!("| {name} | {size} | {title} | {} |", cells.join(" | "));
        }
    }
    println!("\nThe most growth is {worst:.1} times, and {MOST_GROWTH} is allowed.");
    if worst <= MOST_GROWTH { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
