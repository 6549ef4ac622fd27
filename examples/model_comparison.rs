//! Is a new classifier better than the old one? Both scored the same records, so rows are pairs.

mod common;

use common::Sampling;
use rand::RngExt;
use rand_distr::StandardNormal;
use reshuffle::prelude::*;

const RECORDS: usize = 600;

/// One model's score for one record. A score above 0 predicts a positive.
#[derive(Clone, Copy)]
struct Scored {
    score: f64,
    is_positive: bool,
}

/// Compares the F1 and AUC of two simulated models on the same records.
#[derive(clap::Parser)]
struct Args {
    #[command(flatten)]
    sampling: Sampling,
}

fn main() -> std::process::ExitCode {
    common::run(model_comparison)
}

fn model_comparison(Args { sampling: Sampling { seed, resamples } }: Args) -> common::Result {
    println!(
        "Simulated data: {RECORDS} records, scored by an old model and a truly better new one."
    );
    let mut rng = Stream::new(seed);
    let pairs: Vec<_> = (0..RECORDS).map(|_| simulate(&mut rng)).collect();

    // F1 is a function of means, which is the fast path. AUC needs all the rows, so it is a function.
    let f1 = from_means(
        |row: &Scored| [row.is_positive && row.score > 0.0, row.is_positive, row.score > 0.0],
        |[found, actual, predicted]| 2.0 * found / (actual + predicted),
    );
    let gains =
        Bootstrap::new(&pairs).resamples(resamples).seed(seed).run(Difference((f1, auc)))?;
    // Swapping scores makes sense because the two models use one scale.
    let swaps = HypothesisTest::new(&pairs, PairSwap).resamples(resamples).seed(seed);
    let tests = swaps.run(Difference((f1, auc)))?;

    let (new, old): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
    let [new, old] = [new, old].map(|model| (f1, auc).estimate(&model[..]));
    for (i, name) in ["F1", "AUC"].into_iter().enumerate() {
        println!("\n{name}: new {:.3}, old {:.3}. New minus old:", new[i], old[i]);
        println!("  {:.3}\n  {:.3}", gains[i], tests[i]);

        #[cfg(feature = "plot")]
        {
            let figure = reshuffle::Figure::bootstrap(&gains[i])
                .title(format!("Gain in {name} (simulated data)"))
                .x_label(format!("{name} of the new model minus that of the old"));
            common::save(&format!("model_comparison_{}", name.to_lowercase()), figure)?;
        }
    }
    Ok(())
}

/// The chance that a positive outscores a negative. A tie counts half.
fn auc(rows: &[Scored]) -> f64 {
    let scores =
        |class| rows.iter().filter(move |row| row.is_positive == class).map(|row| row.score);
    let mut negatives: Vec<f64> = scores(false).collect();
    negatives.sort_unstable_by(f64::total_cmp);
    let half_wins = |score: f64| {
        negatives.partition_point(|&other| other < score)
            + negatives.partition_point(|&other| other <= score)
    };
    let contests = negatives.len() * (rows.len() - negatives.len());
    scores(true).map(half_wins).sum::<usize>() as f64 / (2 * contests) as f64
}

/// The new model's score and the old one's. A record that is hard for one is hard for both.
fn simulate(rng: &mut Stream) -> (Scored, Scored) {
    let is_positive = rng.random_bool(0.3);
    let [difficulty, new_noise, old_noise]: [f64; 3] = [(); 3].map(|()| rng.sample(StandardNormal));
    let signal = if is_positive { 1.0 } else { -1.0 };
    let scored = |skill: f64, noise: f64| Scored {
        score: skill * signal + difficulty + 0.4 * noise,
        is_positive,
    };
    (scored(1.0, new_noise), scored(0.85, old_noise))
}
