//! The calibration study. `cargo bench --bench calibration` prints the manual's tables.

#[path = "../tests/calibration/study/mod.rs"]
mod study;

use reshuffle::prelude::*;
use study::designs::{self, Design, one_sample};
use study::nulls::{self, Mode, NULLS, POPULATIONS};
use study::population::{EXPONENTIAL, LOGNORMAL, NORMAL, Population, VERY_SKEWED};
use study::trials::{Coverage, Rate};
use study::{hard, search};

const DATA_SETS: u64 = 4_000;
const RESAMPLES: usize = 1_999;

/// Arguments pick the tables whose titles contain any of them.
fn main() {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    println!("\nEach figure is a percentage of {DATA_SETS} simulated data sets.");
    println!("Intervals use {RESAMPLES} resamples, and their coverage is of those not refused.");
    println!("*Low* and *high* are the default intervals wholly below and wholly above the truth.");
    println!("*Width* is the median of their width over that of expanded BCa.");
    let tables: [(&str, fn()); 7] = [
        ("Coverage of 95% intervals by method", methods),
        ("The default in other designs", || default_coverage(study_designs())),
        ("The default on hard data", || default_coverage(hard_data())),
        ("Populations that it was not tuned to", || default_coverage(search::populations())),
        ("Closures that it was not tuned to", || default_coverage(search::closures())),
        ("Designs that it was not tuned to", || default_coverage(search::other_designs())),
        ("False positives at the 5% level", false_positives),
    ];
    for (title, print) in tables {
        if words.is_empty() || words.iter().any(|word| title.contains(word)) {
            println!("\n### {title}\n");
            print();
        }
    }
}

fn header(names: &[&str], text_columns: usize) {
    let rules = (0..names.len()).map(|column| if column < text_columns { "---|" } else { "--:|" });
    println!("| {} |\n|{}", names.join(" | "), String::from_iter(rules));
}

fn percent(rate: Rate) -> String {
    if rate.trials == 0 { "-".into() } else { format!("{:.1}", rate.percent()) }
}

const DEFAULT_COLUMNS: [&str; 5] = ["Default", "Low", "High", "Width", "Refused"];

fn default_cells(coverage: Coverage) -> String {
    let Coverage { covered, missed: [low, high], refused, relative_width } = coverage;
    let [covered, low, high, refused] = [covered, low, high, refused].map(percent);
    let width = if relative_width.is_nan() { "-".into() } else { format!("{relative_width:.2}") };
    format!("{covered} | {low} | {high} | {width} | {refused}")
}

fn methods() {
    use Method::{Automatic, Basic, Bca, ExpandedBca, Normal, Percentile};
    type Family = fn(Population, usize) -> Design;
    let usual = [NORMAL, EXPONENTIAL, LOGNORMAL];
    let all = [NORMAL, EXPONENTIAL, LOGNORMAL, VERY_SKEWED];
    let statistics: [(&str, Family, &[Population], &[usize]); 6] = [
        ("Mean", designs::mean, &all, &[8, 20, 50, 200]),
        ("Mean difference", designs::mean_difference, &all, &[8, 20, 50, 200]),
        (
            "Median",
            |p, rows| one_sample("", Median, p.median, p, rows),
            &[LOGNORMAL],
            &[8, 20, 50, 200],
        ),
        ("SD", designs::std_dev, &usual, &[8, 20, 50, 200]),
        ("Variance", designs::variance, &usual, &[20, 50, 200]),
        ("CV", designs::variation, &usual, &[20, 50, 200]),
    ];
    println!("A mean difference has n rows a side, and one side is scaled by 2.\n");
    let named = ["Statistic", "Data", "n", "Percentile", "Basic", "Normal", "BCa", "Expanded"];
    header(&[&named[..], &DEFAULT_COLUMNS].concat(), 2);
    let methods = [Percentile, Basic, Normal, Bca, ExpandedBca, Automatic];
    for (statistic, design, populations, sizes) in statistics {
        for (population, &rows) in
            populations.iter().flat_map(|p| sizes.iter().map(move |n| (p, n)))
        {
            let [named @ .., default] =
                design(*population, rows).coverage_by(methods, DATA_SETS, RESAMPLES);
            let (named, default) =
                (named.map(|own| percent(own.covered)).join(" | "), default_cells(default));
            println!("| {statistic} | {} | {rows} | {named} | {default} |", population.name);
        }
    }
}

fn study_designs() -> Vec<Design> {
    vec![
        designs::mean(EXPONENTIAL, 5_000),
        designs::unequal_mean_difference(),
        designs::clustered_ratio(100),
        designs::clustered_ratio(8),
        designs::stratified_mean(30, 2),
        designs::series_mean(500, 0.8),
        designs::studentized_mean(EXPONENTIAL, 8),
        designs::studentized_mean(LOGNORMAL, 8),
    ]
}

fn hard_data() -> Vec<Design> {
    let mean = Of(Mean, hard::value);
    vec![
        hard::rare_events(200, 0.01),
        designs::mean(hard::REVENUE, 200),
        hard::revenue_comparison("Difference", Difference(Mean), 200),
        hard::revenue_comparison("Lift", Lift(Mean), 200),
        hard::revenue_comparison("Difference", Difference(Mean), 800),
        hard::revenue_comparison("Lift", Lift(Mean), 800),
        hard::tied_median(30),
        hard::p99(500),
        hard::p99_by_closure(50),
        hard::lognormal_correlation(20),
        hard::lognormal_correlation(50),
        hard::lognormal_correlation(200),
        hard::dominant_cluster("Mean", mean, 30),
        hard::dominant_cluster("Studentized mean", Studentized(mean), 30),
        designs::stratified_mean(4, 2),
        designs::series_mean(30, 0.8),
        designs::series_mean(100, 0.9),
        designs::series_mean(500, 0.99),
    ]
}

fn default_coverage(designs: Vec<Design>) {
    header(&[&["Design"], &DEFAULT_COLUMNS[..]].concat(), 1);
    for design in designs {
        println!("| {} | {} |", design.name, default_cells(design.coverage(DATA_SETS, RESAMPLES)));
    }
}

fn false_positives() {
    println!("Each cell is exact / simulated. Unless sizes are given, exact tests have few rows");
    println!("and simulated ones five times as many.\n");
    let [continuous, tied, binary] = POPULATIONS.map(|population| population.name);
    header(&["Null", continuous, tied, binary], 1);
    for null in NULLS {
        let cells = POPULATIONS.map(|population| {
            if null.populations.iter().all(|own| own.name != population.name) {
                return String::new();
            }
            let rate = |mode| match null.modes.contains(&mode) {
                true => percent(null.p_values(population, mode, DATA_SETS).rejected_at(0.05)),
                false => "none".into(),
            };
            [Mode::Exact, Mode::Simulated].map(rate).join(" / ")
        });
        println!("| {} | {} |", null.name, cells.join(" | "));
    }

    println!();
    header(&["Test, on normal data", "Rejects"], 1);
    let unequal = "Equal means, 20 rows at SD 3 against 180 at SD 1";
    for (name, p_values) in [
        (format!("{unequal}: plain"), nulls::unequal_spreads(Difference(Mean), DATA_SETS)),
        (
            format!("{unequal}: studentized"),
            nulls::unequal_spreads(Studentized(Difference(Mean)), DATA_SETS),
        ),
        (
            "Equal means, unequal spreads and shares in two strata: studentized".into(),
            nulls::unequal_spreads_in_strata(DATA_SETS),
        ),
        ("Max-T, any of 20 correlated metrics".into(), nulls::max_t_of_20_metrics(0, DATA_SETS)),
    ] {
        println!("| {name} | {} |", percent(p_values.rejected_at(0.05)));
    }
}
