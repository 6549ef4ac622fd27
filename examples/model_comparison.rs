//! Is a new classifier better than the old one? Both scored the same records, so rows are pairs.

mod common;

use common::Sampling;
use rand::RngExt;
use rand_distr::StandardNormal;
use reshuffle::prelude::*;

const RECORDS: usize = 600;
/// The largest loss that would be acceptable. Choose it before you see the data.
const MARGIN: f64 = 0.01;

/// One model's score for one record, and its class. A score above 0 predicts a positive.
type Scored = (f64, bool);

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

    let f1 = from_means(
        |&(score, is_positive): &Scored| [is_positive && score > 0.0, is_positive, score > 0.0],
        |[found, actual, predicted]| 2.0 * found / (actual + predicted),
    );
    // Each resample keeps both scores of a record together, and never compares one with the other.
    // So the two models need not share a scale.
    let gains =
        Bootstrap::new(&pairs).resamples(resamples).seed(seed).run(Difference((f1, Auc)))?;

    let (new, old): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
    let [new, old] = [new, old].map(|model| (f1, Auc).estimate(&model[..]));
    for (i, name) in ["F1", "AUC"].into_iter().enumerate() {
        println!("\n{name}: new {:.3}, old {:.3}. New minus old:", new[i], old[i]);
        println!("  {:.3}", gains[i]);
        let differs = gains[i].p_value(0.0, Alternative::TwoSided)?;
        let is_no_worse = gains[i].p_value(-MARGIN, Alternative::Greater)?;
        println!("  Is there a difference? p = {}", common::precisely(differs));
        println!("  Is any loss under {MARGIN}? p = {}", common::precisely(is_no_worse));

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

/// The new model's score and the old one's. A record that is hard for one is hard for both.
fn simulate(rng: &mut Stream) -> (Scored, Scored) {
    let is_positive = rng.random_bool(0.3);
    let [difficulty, new_noise, old_noise]: [f64; 3] = [(); 3].map(|()| rng.sample(StandardNormal));
    let signal = if is_positive { 1.0 } else { -1.0 };
    let score = |skill: f64, noise: f64| skill * signal + difficulty + 0.4 * noise;
    // The new model's scores are on a scale ten times as wide.
    ((10.0 * score(1.0, new_noise), is_positive), (score(0.85, old_noise), is_positive))
}
