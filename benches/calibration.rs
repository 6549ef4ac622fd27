//! The calibration study. `cargo bench --bench calibration` prints the manual's tables.

#[path = "../tests/calibration/study/mod.rs"]
mod study;

use reshuffle::prelude::*;
use study::designs::{self, Design, bootstrap, one_sample};
use study::hard;
use study::nulls::{self, Mode, NULLS, POPULATIONS};
use study::population::{EXPONENTIAL, LOGNORMAL, NORMAL, Population};
use study::trials::{Coverage, Rate};

const DATA_SETS: u64 = 4_000;
const RESAMPLES: usize = 1_999;

fn main() {
    println!("\nEach figure is a percentage of {DATA_SETS} simulated data sets.");
    println!("Intervals use {RESAMPLES} resamples, and their coverage is of those not refused.");
    methods();
    println!("\n### Coverage of the default 95% interval in other designs\n");
    default_coverage(study_designs());
    println!("\n### Coverage of the default 95% interval on hard data\n");
    default_coverage(hard_data());
    false_positives();
}

fn header(names: &[&str], text_columns: usize) {
    let rules = (0..names.len()).map(|column| if column < text_columns { "---|" } else { "--:|" });
    println!("| {} |\n|{}", names.join(" | "), String::from_iter(rules));
}

fn percent(rate: Rate) -> String {
    format!("{:.1}", rate.percent())
}

/// The two samples differ in spread and skew as well as in mean: `a` is twice a draw.
fn mean_difference(population: Population, rows: usize) -> Design {
    Design::new("", population.mean, move |rng, s| {
        let doubled = Vec::from_iter(population.sample(rng, rows).iter().map(|x| 2.0 * x));
        bootstrap!(TwoSample::new(&doubled, &population.sample(rng, rows)), s).run(Difference(Mean))
    })
}

fn methods() {
    use Method::{Basic, Bca, Normal, Percentile};
    type Family = fn(Population, usize) -> Design;
    let statistics: [(&str, Family); 4] = [
        ("Mean", designs::mean),
        ("Median", |p, rows| one_sample("", Median, p.median, p, rows)),
        ("SD", |p, rows| one_sample("", StdDev, p.variance.sqrt(), p, rows)),
        ("Mean difference", mean_difference),
    ];
    println!("\n### Coverage of 95% intervals by method\n");
    println!("A mean difference has n rows a side, and one side is scaled by 2.\n");
    let columns =
        ["Statistic", "Data", "n", "Percentile", "Basic", "Normal", "BCa", "Default", "Refused"];
    header(&columns, 2);
    let methods = [Some(Percentile), Some(Basic), Some(Normal), Some(Bca), None];
    for (statistic, design) in statistics {
        for population in [NORMAL, EXPONENTIAL, LOGNORMAL] {
            for rows in [8, 20, 50, 200] {
                let each = design(population, rows).coverage_by(methods, DATA_SETS, RESAMPLES);
                let covered = each.map(|coverage| percent(coverage.covered)).join(" | ");
                let [.., default] = each;
                let refused = percent(default.refused);
                println!("| {statistic} | {} | {rows} | {covered} | {refused} |", population.name);
            }
        }
    }
}

fn study_designs() -> Vec<Design> {
    vec![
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
        hard::very_skewed_mean(20),
        hard::very_skewed_mean(200),
        hard::rare_events(200, 0.01),
        designs::mean(hard::REVENUE, 200),
        hard::revenue_comparison("Difference", Difference(Mean), 200),
        hard::revenue_comparison("Lift", Lift(Mean), 200),
        hard::tied_median(30),
        hard::p99(500),
        hard::p99_by_closure(50),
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
    header(&["Design", "Covers", "Refused"], 1);
    for design in designs {
        let Coverage { covered, refused } = design.coverage(DATA_SETS, RESAMPLES);
        println!("| {} | {} | {} |", design.name, percent(covered), percent(refused));
    }
}

fn false_positives() {
    println!("\n### False positives at the 5% level\n");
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
        ("Max-T, any of 20 correlated metrics".into(), nulls::max_t_of_20_metrics(0, DATA_SETS)),
    ] {
        println!("| {name} | {} |", percent(p_values.rejected_at(0.05)));
    }
}
