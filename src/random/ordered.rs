//! Draws with replacement, in order, for code that must see a true resample.
//!
//! It takes several indices from each random word, as `words` explains, and uses each as soon as it
//! is known. That work fills the wait for the next random bytes.

use super::stream::{Stream, joined};
use super::words::{FairWord, split, threshold};

/// Calls `put` on each place of `out` with a uniform index below `bound`. It may do so again for the
/// same place, and the last call counts.
#[inline]
pub(crate) fn draw_each<T>(
    rng: &mut Stream,
    bound: usize,
    out: &mut [T],
    put: impl Fn(&mut T, usize) + Copy,
) {
    // Each case takes as many indices a word as leaves rejections rare.
    let rest = match bound {
        ..=200 => draw_most::<T, 8>(rng, bound, out, put),
        201..=1_200 => draw_most::<T, 6>(rng, bound, out, put),
        1_201..=45_000 => draw_most::<T, 4>(rng, bound, out, put),
        45_001..=1_700_000 => draw_most::<T, 3>(rng, bound, out, put),
        _ => draw_most::<T, 2>(rng, bound, out, put),
    };
    if !rest.is_empty() {
        let mut word = FairWord::draw(rng, (bound as u64).pow(rest.len() as u32));
        rest.iter_mut().for_each(|place| put(place, word.split(bound)));
    }
}

/// Fills `out`, K places at a time, and returns the few that are left over.
#[inline(always)]
fn draw_most<'a, T, const K: usize>(
    rng: &mut Stream,
    bound: usize,
    out: &'a mut [T],
    put: impl Fn(&mut T, usize),
) -> &'a mut [T] {
    let ((groups, rest), mut done) = (out.as_chunks_mut::<K>(), 0);
    let threshold = threshold((bound as u64).pow(K as u32), 8);
    while done < groups.len() {
        for &[halves] in rng.some_words(groups.len() - done) {
            // This is compiled in the caller's crate, perhaps unoptimised, where iterators are slow.
            let (mut word, group, mut k) = (joined(halves), &mut groups[done], 0);
            while k < K {
                put(&mut group[k], split(&mut word, bound));
                k += 1;
            }
            // The next word writes over what a rejected one gave.
            done += usize::from(word >= threshold);
        }
    }
    rest
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::random::words::digits;

    /// A word that is wrongly kept bends the law too little for a statistical test to see.
    #[test]
    fn each_word_is_rejected_or_used_as_division_says() {
        let cases = [(1, 8), (200, 8), (1_200, 6), (45_000, 4), (1_700_000, 3), (4_000_000_000, 2)];
        for (bound, per_word) in cases {
            let (mut ours, rng) = (vec![0; 1001], &mut Stream::new(0));
            draw_each(&mut Stream::new(0), bound, &mut ours, |place, index| *place = index);
            for own in ours.chunks(per_word) {
                let mut words =
                    std::iter::repeat_with(|| digits(rng.next_u64(), &vec![bound; own.len()]));
                assert_eq!(own, words.find(|(_, is_kept)| *is_kept).unwrap().0, "below {bound}");
            }
        }
    }
}
