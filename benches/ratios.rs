//! Prints a table of every job's speed as a multiple of its hand-written loop's.
//!
//! Rivals take turns and the best time of each counts, so that the ratios survive a busy machine.
//! Arguments pick the jobs whose names contain any of them.

mod jobs;
mod timing;

use timing::{three_digits, time};

fn main() {
    let words: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    let (one_thread, two_threads) = (jobs::threads(1), jobs::threads(2));
    println!("| Job | Loop, ms | Ours, ms | Ratio | Gain from 2 threads |");
    println!("|---|--:|--:|--:|--:|");
    for job in jobs::all() {
        if !words.is_empty() && !words.iter().any(|word| job.name.contains(word)) {
            continue;
        }
        let jobs::Rivals { ours, by_hand } = (job.prepare)();
        let turns = [(&one_thread, &by_hand), (&one_thread, &ours), (&two_threads, &ours)];
        let mut results = [(0.0, f64::INFINITY); 3];
        for _ in 0..4 {
            for ((answer, best), (pool, call)) in results.iter_mut().zip(turns) {
                let (this_answer, this_time) = pool.install(|| time(call));
                (*answer, *best) = (this_answer, best.min(this_time));
            }
        }
        let [(expected, by_hand), (answer, one), (_, two)] = results;
        // Widths and p-values differ by method and seed, but not if both answer the same question.
        let agree = (answer - expected).abs() <= 0.5 * answer.max(expected);
        assert!(agree, "{}: {answer} against the loop's {expected}", job.name);
        let cells = [by_hand, one, by_hand / one].map(three_digits).join(" | ");
        println!("| {} | {cells} | {:.2} |", job.name, one / two);
    }
}
