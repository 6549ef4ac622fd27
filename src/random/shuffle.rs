//! Shuffles that take several indices from each random word, as `words` explains.

use rand::Rng;

use super::{stream::Stream, words::Rejection};

/// Puts `items` in a uniformly random order (Fisher and Yates).
#[inline]
pub(crate) fn shuffle<T>(rng: &mut Stream, items: &mut [T]) {
    shuffle_tail(rng, items, items.len());
}

/// Fills the last `count` places, or a few more, with uniformly random items.
#[inline]
pub(crate) fn shuffle_tail<T>(rng: &mut Stream, items: &mut [T], count: usize) {
    let (mut len, stop) = (items.len(), items.len() - count);
    // Each stage takes as many indices a word as leaves rejections rare.
    macro_rules! stages {
        ($($per_word:literal down to $floor:expr),*) => {$(
            while len > stop.max($floor) {
                shuffle_last::<T, $per_word>(rng, &mut items[..len]);
                len -= $per_word;
            }
        )*};
    }
    stages!(1 down to 1 << 30, 2 down to 1 << 20, 3 down to 1 << 15, 4 down to 1 << 12);
    stages!(5 down to 1 << 10, 6 down to 1 << 7, 8 down to 8, 4 down to 4, 2 down to 2, 1 down to 1);
}

/// Fills the last K places with random items.
#[inline(always)]
fn shuffle_last<T, const K: usize>(rng: &mut Stream, items: &mut [T]) {
    let len = items.len();
    let product: u64 = (0..K).map(|k| (len - k) as u64).product();
    let mut word = loop {
        let word = rng.next_u64();
        let last = word.wrapping_mul(product);
        // The first test settles nearly every word without a division.
        if last >= product || last >= Rejection::new(product).threshold {
            break word;
        }
    };
    for k in 0..K {
        let wide = u128::from(word) * (len - k) as u128;
        items.swap(len - 1 - k, (wide >> 64) as usize);
        word = wide as u64;
    }
}
