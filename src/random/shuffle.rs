//! Shuffles that take several indices from each random word, as `words` explains.
//!
//! Each index moves a row as soon as it is known. That work fills the wait for the next random bytes.

use super::stream::Stream;
use super::words::{FairWord, split, threshold};

/// Puts `items` in a uniformly random order (Fisher and Yates).
pub(crate) fn shuffle<T>(rng: &mut Stream, mut items: &mut [T]) {
    // Each stage takes as many indices a word as leaves rejections rare.
    macro_rules! stages {
        ($($per_word:literal down to $floor:expr),*) => {$(
            items = shuffle_down_to::<T, $per_word>(rng, items, $floor);
        )*};
    }
    stages!(1 down to 1 << 30, 2 down to 1 << 20, 3 down to 38_000, 4 down to 1 << 12);
    stages!(5 down to 1 << 10, 6 down to 1 << 7, 8 down to 7);
    if items.len() > 1 {
        let mut word = FairWord::draw(rng, (1..=items.len() as u64).product());
        (1..items.len()).rev().for_each(|last| items.swap(last, word.split(last + 1)));
    }
}

/// Fills the last places, K at a time, until at most `floor` are left. Returns those.
#[inline(always)]
fn shuffle_down_to<'a, T, const K: usize>(
    rng: &mut Stream,
    mut items: &'a mut [T],
    floor: usize,
) -> &'a mut [T] {
    while items.len() > floor {
        // No threshold is as high as this, so most words need no division.
        let doubtful = (items.len() as u64).pow(K as u32);
        for mut word in rng.some_words((items.len() - floor).div_ceil(K)) {
            let (len, mut picks, mut k) = (items.len(), [0; K], 0);
            if len < K {
                break;
            }
            // This is compiled in the caller's crate, perhaps unoptimised, where iterators are slow.
            while k < K {
                picks[k] = split(&mut word, len - k);
                k += 1;
            }
            if word < doubtful && is_rejected(word, len - K, K) {
                continue;
            }
            k = 0;
            while k < K {
                let last = items.len() - 1;
                items.swap(picks[k], last);
                (items, k) = (&mut items[..last], k + 1);
            }
        }
    }
    items
}

#[cold]
fn is_rejected(last_half: u64, left: usize, places: usize) -> bool {
    last_half < threshold((1..=places).map(|place| (left + place) as u64).product(), 8)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::words::next_digits;

    /// A word that is wrongly kept bends the law too little for a statistical test to see.
    #[test]
    fn each_word_is_rejected_or_used_as_division_says() {
        let (mut ours, mut plain) = (Vec::from_iter(0..38_000), Vec::from_iter(0..38_000));
        shuffle_down_to::<_, 4>(&mut Stream::new(0), &mut ours, 20_000);
        let rng = &mut Stream::new(0);
        for len in (20_004..=38_000).rev().step_by(4) {
            let picks = next_digits(rng, &[len, len - 1, len - 2, len - 3]);
            (1..).zip(picks).for_each(|(k, pick)| plain.swap(len - k, pick));
        }
        assert_eq!(ours, plain);
    }
}
