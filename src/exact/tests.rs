use super::sum_law::*;
use super::{event::*, fourier::Fourier, halves::Halves, lattice::Lattice};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use std::collections::BTreeMap;

fn law(values: &[f64], draw: Draw, rounding: f64) -> Option<SumLaw> {
    match draw {
        Draw::Subset(chosen) => SumLaw::of_subset(values, chosen, rounding),
        Draw::CoinFlips => SumLaw::of_coin_flips(values, rounding),
    }
}

fn law_of_integers(values: impl IntoIterator<Item = i64>, draw: Draw) -> SumLaw {
    law(&values.into_iter().map(|value| value as f64).collect::<Vec<_>>(), draw, 0.0).unwrap()
}

fn integers(len: usize, range: std::ops::Range<i64>, seed: u64) -> Vec<i64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    (0..len).map(|_| rng.random_range(range.clone())).collect()
}

fn continuous(len: usize) -> Vec<f64> {
    integers(len, 0..1 << 53, 1).into_iter().map(|value| value as f64 * f64::EPSILON).collect()
}

/// The law of S - observed S, from integer counts of the outcomes.
struct Counted(BTreeMap<i64, u128>);

impl Counted {
    fn new(values: &[i64], draw: Draw) -> Counted {
        let chosen = draw.required_count();
        let growth = usize::from(matches!(draw, Draw::Subset(_)));
        let mut ways = BTreeMap::from([((0, -values[..chosen].iter().sum::<i64>()), 1)]);
        for value in values {
            for ((size, sum), count) in ways.clone() {
                if size + growth <= chosen {
                    *ways.entry((size + growth, sum + value)).or_insert(0) += count;
                }
            }
        }
        let complete = ways.into_iter().filter(|&((size, _), _)| size == chosen);
        Counted(complete.map(|((_, sum), count)| (sum, count)).collect())
    }

    fn chance(&self, sums: impl std::ops::RangeBounds<i64>) -> f64 {
        let hits: u128 = self.0.range(sums).map(|(_, count)| count).sum();
        hits as f64 / self.0.values().sum::<u128>() as f64
    }

    /// Compares tails at the observed sum, at both ends and across the range, on and between sums.
    #[track_caller]
    fn assert_matches(&self, law: &SumLaw, scale: f64) {
        let sums: Vec<i64> = self.0.keys().copied().collect();
        let across = sums.iter().step_by(sums.len() / 8 + 1);
        for &sum in across.chain([&0, &sums[sums.len() - 1]]) {
            let (on, above) = (sum as f64 * scale, (sum as f64 + 0.5) * scale);
            assert_close(law.at_least(on), self.chance(sum..));
            assert_close(law.at_most(on), self.chance(..=sum));
            assert_close(law.at_least(above), self.chance(sum + 1..));
            assert_close(law.at_most(above), self.chance(..=sum));
        }
    }
}

#[track_caller]
fn assert_close(actual: f64, expected: f64) {
    assert!((actual - expected).abs() <= 1e-10 * expected, "{actual:e} is not {expected:e}");
}

#[test]
fn meeting_in_the_middle_matches_counting() {
    let cases = [(2, 1), (9, 4), (16, 8), (17, 11), (45, 3), (18, 16), (100, 1)];
    let subsets = cases.map(|(len, chosen)| (len, Draw::Subset(chosen)));
    for (len, draw) in subsets.into_iter().chain([(1, Draw::CoinFlips), (15, Draw::CoinFlips)]) {
        let values = integers(len, -(1 << 40)..1 << 40, len as u64);
        let law = law_of_integers(values.clone(), draw);
        assert!(len <= 2 || matches!(law.method, Algorithm::Halves(_)));
        Counted::new(&values, draw).assert_matches(&law, 1.0);
    }
}

#[test]
fn fourier_inversion_matches_counting() {
    let even = integers(70, -6..12, 2);
    let mostly_zero = even.iter().map(|&value| if value > 4 { value } else { 0 }).collect();
    let outliers = even.iter().map(|value| value % 2).chain([400, -250]).collect();
    let nearly_coarser = even.iter().map(|value| value % 3 * 20).chain([1]).collect();
    for values in [even, mostly_zero, outliers, nearly_coarser] {
        for draw in [Draw::Subset(35), Draw::Subset(9), Draw::Subset(55), Draw::CoinFlips] {
            let law = law_of_integers(values.clone(), draw);
            assert!(matches!(law.method, Algorithm::Fourier(_)));
            Counted::new(&values, draw).assert_matches(&law, 1.0);
        }
    }
}

#[test]
fn offsets_and_scales_change_nothing() {
    let changes = [(0.1, 1e9), (0.01, -5e3), (1e-12, 0.0), (1.0 / 3.0, 7.0), (1e300, 0.0)];
    for (len, chosen) in [(12, 5), (60, 28)] {
        let values = integers(len, -15..15, 3);
        for draw in [Draw::Subset(chosen), Draw::CoinFlips] {
            let counted = Counted::new(&values, draw);
            for (scale, offset) in changes {
                // Sign flips see an offset only as the rounding it leaves in differences.
                let baseline = if matches!(draw, Draw::CoinFlips) { offset } else { 0.0 };
                let moved = values.iter().map(|&value| value as f64 * scale + offset - baseline);
                let rounding = f64::EPSILON * (f64::abs(offset) + 15.0 * scale);
                let law = law(&moved.collect::<Vec<_>>(), draw, rounding).unwrap();
                counted.assert_matches(&law, scale);
            }
        }
    }
}

#[test]
fn ties_on_paper_are_hits_without_a_lattice() {
    let values = [0.1, 0.2, -0.3, std::f64::consts::PI, std::f64::consts::E];
    let law = SumLaw::of_coin_flips(&values, 1e-15).unwrap();
    // Below 0 are -0.3 alone, with 0.1 and with 0.2; all three together tie with keeping none.
    assert_eq!((law.at_least(0.0), law.at_most(0.0)), (29.0 / 32.0, 5.0 / 32.0));
    assert_eq!(law.outline().len(), 28);
}

#[test]
fn the_step_need_not_be_a_gap_in_the_data() {
    let values = [0, 6, 16, 31, 1031].map(|steps| steps * 1_000_003 + steps % 3);
    let lattice = Lattice::find(&values, 2).unwrap();
    assert_eq!(values.map(|value| lattice.position(value)), [0, 6, 16, 31, 1031]);
}

#[test]
fn continuous_data_has_no_lattice() {
    for len in [3, 4, 6, 40, 1000] {
        for seed in 0..50 {
            let mut values = integers(len, 0..1 << 30, seed);
            values.sort_unstable();
            assert!(Lattice::find(&values, 100).is_none(), "{len} values, seed {seed}");
        }
    }
}

// The next four tests expect ratios of big-integer counts, made in Python by expanding the
// generating polynomial or, for the ratings, summing products of binomial coefficients.

#[test]
fn far_tails_of_subsets_keep_their_digits() {
    for (shift, expected) in
        [(1, 0.030285242366248986), (10, 8.567792329960807e-45), (22, 3.6459258743975064e-103)]
    {
        let values = (0..350).map(|i| i * i % 23 + if i < 200 { shift } else { 0 });
        assert_close(law_of_integers(values.clone(), Draw::Subset(200)).at_least(0.0), expected);
        assert_close(law_of_integers(values.map(|v| -v), Draw::Subset(200)).at_most(0.0), expected);
    }
}

#[test]
fn far_tails_of_signed_ranks_keep_their_digits() {
    for (period, expected) in [(3, 1.160401944909164e-20), (50, 1.0006818647478691e-222)] {
        let ranks = (1..=1000).map(|rank| if rank % period == 0 { rank } else { -rank });
        assert_close(law_of_integers(ranks, Draw::CoinFlips).at_least(0.0), expected);
    }
}

#[test]
fn many_tied_ratings_keep_their_digits() {
    for (high, expected) in [(50_200, 0.03718065514574639), (54_000, 7.429239862862078e-281)] {
        let ratings = (0..200_000).map(|i| if i < high || i >= 100_000 + high { 5 } else { 1 });
        assert_close(law_of_integers(ratings, Draw::Subset(100_000)).at_least(0.0), expected);
    }
}

#[test]
fn two_to_the_64_outcomes_do_not_overflow() {
    let differences = [-4, 3, -1, 6, 2, -2, 5, 1, -3, 4, 1].into_iter().cycle().take(64);
    let law = law_of_integers(differences.map(|x| -2 * x), Draw::CoinFlips);
    assert_close(law.at_least(0.0), 118001969852999581.0 / 18446744073709551616.0);
}

#[test]
fn a_tail_past_underflow_is_zero() {
    let law = law_of_integers((0..4000).map(|i| i / 100), Draw::Subset(2000));
    assert_eq!((law.at_most(0.0), law.at_least(0.0)), (0.0, 1.0));
}

#[test]
fn costly_data_is_refused() {
    assert!(SumLaw::of_subset(&continuous(50), 25, 1e-16).is_none());
    assert!(SumLaw::of_subset(&continuous(1_000_000), 3, 1e-16).is_none());
    assert!(SumLaw::of_coin_flips(&continuous(49), 1e-16).is_none());
    let ranks: Vec<f64> = (1..=100_000).map(f64::from).collect();
    assert!(SumLaw::of_subset(&ranks, 50_000, 0.0).is_none());
    assert!(SumLaw::of_coin_flips(&ranks, 0.0).is_none());
}

#[test]
fn the_documented_sizes_are_within_the_limits() {
    for (chosen, rest) in [(24, 24), (10, 48), (5, 270), (4, 850), (3, 8000), (2, 1_600_000)] {
        assert!(Halves::load(chosen + rest, Draw::Subset(chosen)) <= 1.0);
    }
    assert!(Halves::load(48, Draw::CoinFlips) <= 1.0);
    // Ties bring in half ranks, which doubles the number of steps.
    let half_ranks = |len: usize| (0..len as i64).map(|rank| 2 * rank).collect::<Vec<_>>();
    for size in [420, 900, 4000] {
        assert!(Fourier::load(&half_ranks(2 * size), Draw::Subset(size)) <= 1.0);
    }
    for len in [1000, 1700, 1800, 5000] {
        assert!(Fourier::load(&half_ranks(len), Draw::CoinFlips) <= 1.0);
    }
}

#[test]
fn constant_data_has_one_outcome() {
    let noisy: Vec<f64> = (0..1000).map(|i| if i % 2 == 0 { 0.3 } else { 0.1 + 0.2 }).collect();
    for law in [
        law_of_integers([7; 3], Draw::Subset(1)),
        law_of_integers([7; 1000], Draw::Subset(500)),
        law_of_integers([0; 1000], Draw::CoinFlips),
        SumLaw::of_subset(&noisy, 400, 1e-16).unwrap(),
    ] {
        assert_eq!((law.at_least(0.0), law.at_most(0.0)), (1.0, 1.0));
        assert_eq!((law.at_least(0.01), law.at_most(-0.01)), (0.0, 0.0));
        assert_eq!(law.outline(), [(0.0, 1.0)]);
    }
}

#[test]
fn extreme_magnitudes_are_handled() {
    for size in [f64::MAX, 5e-324] {
        let law = SumLaw::of_subset(&[size, size, 0.0, -size], 2, 0.0).unwrap();
        assert_close(law.at_least(0.0), 1.0 / 6.0);
        assert_close(law.at_least(-size), 3.0 / 6.0);
        assert_eq!((law.at_most(f64::INFINITY), law.at_most(f64::NEG_INFINITY)), (1.0, 0.0));
        assert!(law.outline().iter().all(|(sum, _)| sum.is_finite()));
    }
}

#[test]
fn a_small_outline_lists_the_atoms() {
    for (len, range, draw) in [(10, 0..1 << 40, Draw::Subset(4)), (60, 0..9, Draw::Subset(30))] {
        let values = integers(len, range, 4);
        let counted = Counted::new(&values, draw);
        let mut listed = 0.0;
        for (sum, chance) in law_of_integers(values, draw).outline() {
            let expected = counted.chance(sum as i64..=sum as i64);
            assert!((chance - expected).abs() < 1e-10);
            listed += expected;
        }
        assert_close(listed, 1.0);
    }
}

#[test]
fn a_large_outline_has_even_bins_and_the_right_moments() {
    let ranks: Vec<f64> = (1..=300).map(f64::from).collect();
    for values in [continuous(30), ranks] {
        let outline = SumLaw::of_coin_flips(&values, 1e-16).unwrap().outline();
        assert!((1000..=OUTLINE_POINTS).contains(&outline.len()));
        let width = outline[1].0 - outline[0].0;
        outline.windows(2).for_each(|pair| assert_close(pair[1].0 - pair[0].0, width));

        let mean = values.iter().sum::<f64>() / 2.0;
        let variance = values.iter().map(|value| value * value).sum::<f64>() / 4.0;
        let moment = |power| outline.iter().map(|(x, p)| p * (x - mean).powi(power)).sum::<f64>();
        assert_close(moment(0), 1.0);
        assert!(moment(1).abs() < width / 10.0);
        assert!((moment(2) - variance).abs() < width * width);
    }
}
