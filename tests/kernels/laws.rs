//! Checks that simulated values follow a distribution.

use crate::common::{mean, moment};

/// A normal score passes this once in 5e8.
const Z_LIMIT: f64 = 6.0;
/// ln(2 / 1e-8), for the inequality of Dvoretzky, Kiefer and Wolfowitz.
const LN_ODDS: f64 = 19.1;

/// As many resamples as `work` rows in all allow.
pub fn resamples_for(rows: usize, work: usize) -> usize {
    (work / rows).clamp(600, 40_000)
}

#[track_caller]
pub fn assert_score(case: &str, deviation: f64, variance: f64) {
    let limit = Z_LIMIT * variance.sqrt() + 1e-12;
    assert!(deviation.abs() <= limit, "{case}: off by {deviation:e}, over {limit:e}");
}

/// Bernstein's inequality, which holds for rare events too.
#[track_caller]
pub fn assert_frequency(case: &str, hits: usize, trials: usize, rate: f64) {
    let expected = trials as f64 * rate;
    let limit = (2.0 * LN_ODDS * expected * (1.0 - rate)).sqrt() + 2.0 / 3.0 * LN_ODDS;
    assert!((hits as f64 - expected).abs() <= limit, "{case}: {hits} hits, not {expected}");
}

#[track_caller]
pub fn assert_moments(case: &str, values: &[f64], centre: f64, variance: f64) {
    let count = values.len() as f64;
    assert_score(&format!("mean of {case}"), mean(values) - centre, variance / count);
    let squares: Vec<f64> = values.iter().map(|x| (x - centre).powi(2) / variance).collect();
    assert_score(&format!("variance of {case}"), mean(&squares) - 1.0, moment(&squares, 2) / count);
}

/// `masses[k]` is the probability of `k`.
#[track_caller]
pub fn assert_counts_follow(case: &str, counts: impl Iterator<Item = f64>, masses: &[f64]) {
    let mut seen = vec![0; masses.len()];
    for count in counts {
        assert!((count - count.round()).abs() < 1e-5 && count > -0.5, "{case}: count {count}");
        seen[count.round() as usize] += 1;
    }
    let (trials, mut hits_below, mut mass_below) = (seen.iter().sum(), 0, 0.0);
    for (&hits, &mass) in seen.iter().zip(masses) {
        assert!(hits == 0 || mass > 1e-15, "{case}: an impossible count");
        (hits_below, mass_below) = (hits_below + hits, f64::min(mass_below + mass, 1.0));
        assert_frequency(case, hits, trials, mass.min(1.0));
        assert_frequency(case, hits_below, trials, mass_below);
    }
}

pub fn are_tied(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() <= 1e-7 * a.abs().min(b.abs()).max(1e-2)
}

/// Kolmogorov and Smirnov's test, and rank tests of location and of spread. Each side is its
/// values and its number of undefined ones.
#[track_caller]
pub fn assert_same_law(case: &str, sides: [(&[f64], usize); 2]) {
    let mut pool: Vec<(f64, usize)> = Vec::new();
    for (side, (values, undefined)) in sides.into_iter().enumerate() {
        let values = values.iter().copied().chain(std::iter::repeat_n(f64::MAX, undefined));
        pool.extend(values.map(|value| (value, side)));
    }
    pool.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let sizes = sides.map(|(values, undefined)| (values.len() + undefined) as f64);
    let (harmonic, all) = (1.0 / sizes[0] + 1.0 / sizes[1], pool.len() as f64);

    let (mut gap, mut ranks) = (0.0, Vec::new());
    let sign = |side: usize| [1.0, -1.0][side] / sizes[side];
    for tied in pool.chunk_by(|a, b| are_tied(a.0, b.0)) {
        gap += tied.iter().map(|&(_, side)| sign(side)).sum::<f64>();
        assert!(gap * gap <= LN_ODDS / 2.0 * harmonic, "{case}: gap of {gap} at {}", tied[0].0);
        let rank = (ranks.len() as f64 + tied.len() as f64 / 2.0) / all - 0.5;
        ranks.resize(ranks.len() + tied.len(), rank);
    }
    for power in [1, 2] {
        let scores: Vec<f64> = ranks.iter().map(|rank| rank.powi(power)).collect();
        let gap: f64 = scores.iter().zip(&pool).map(|(score, row)| score * sign(row.1)).sum();
        assert_score(&format!("{case}, ranks^{power}"), gap, moment(&scores, 2) * harmonic);
    }
}
