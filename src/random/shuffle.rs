//! Shuffles that take several indices from each random word, as `words` explains.

use super::{stream::Stream, words::FairWord};

/// Puts `items` in a uniformly random order (Fisher and Yates).
#[inline]
pub(crate) fn shuffle<T>(rng: &mut Stream, items: &mut [T]) {
    let mut len = items.len();
    // Each stage takes as many indices a word as leaves rejections rare.
    macro_rules! stages {
        ($($per_word:literal down to $floor:expr),*) => {$(
            while len > $floor {
                shuffle_last::<T, $per_word>(rng, &mut items[..len]);
                len -= $per_word;
            }
        )*};
    }
    stages!(1 down to 1 << 30, 2 down to 1 << 20, 3 down to 38_000, 4 down to 1 << 12);
    stages!(5 down to 1 << 10, 6 down to 1 << 7, 8 down to 7);
    if len > 1 {
        let mut word = FairWord::draw(rng, (1..=len as u64).product());
        (1..len).rev().for_each(|last| items.swap(last, word.split(last + 1)));
    }
}

/// Fills the last K places with random items.
#[inline(always)]
fn shuffle_last<T, const K: usize>(rng: &mut Stream, items: &mut [T]) {
    let len = items.len();
    let mut word = FairWord::draw(rng, (0..K).map(|k| (len - k) as u64).product());
    for k in 0..K {
        items.swap(len - 1 - k, word.split(len - k));
    }
}
