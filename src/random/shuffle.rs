//! Shuffles that take several indices from each random word, as `words` explains.
//!
//! Each index moves a row as soon as it is known. That work fills the wait for the next random bytes.

use super::stream::{Halves, Stream, joined};
use super::words::{FairWord, split, threshold};

/// Puts `items` in a uniformly random order (Fisher and Yates).
pub(crate) fn shuffle<T>(rng: &mut Stream, items: &mut [T]) {
    shuffle_from(rng, items, 0, |_| ());
}

/// The same for the places from `first` on. The items that are left before those are in no fair order.
///
/// Whenever it has asked for more random bytes, it shows `waiting` the last items, whose places are
/// final. A little work costs almost nothing then.
#[inline(always)]
pub(crate) fn shuffle_from<T>(
    rng: &mut Stream,
    items: &mut [T],
    first: usize,
    mut waiting: impl FnMut(&[T]),
) {
    let mut len = items.len();
    // Each stage takes as many indices a word as leaves rejections rare. The two that do most of a
    // long shuffle take two words at a time, which measures 2% faster.
    macro_rules! stages {
        ($($per_word:literal x $words:literal down to $floor:expr),*) => {$(
            len = shuffle_down_to::<T, $per_word, $words>(rng, items, [len, first.max($floor)], &mut waiting);
        )*};
    }
    stages!(1 x 1 down to 1 << 30, 2 x 1 down to 1 << 20, 3 x 2 down to 28_000, 4 x 2 down to 1 << 12);
    stages!(5 x 1 down to 1 << 10, 6 x 1 down to 1 << 7, 8 x 1 down to 7);
    if len > first.max(1) {
        let mut word = FairWord::draw(rng, (1..=len as u64).product());
        (1..len).rev().for_each(|last| items.swap(last, word.split(last + 1)));
    }
}

/// Fills the last of `len` places, K from each word, until at most `floor` are left. Returns how many.
#[inline(always)]
fn shuffle_down_to<T, const K: usize, const WORDS: usize>(
    rng: &mut Stream,
    items: &mut [T],
    [mut len, floor]: [usize; 2],
    waiting: &mut impl FnMut(&[T]),
) -> usize {
    while len > floor {
        let mut groups = rng.some_words::<WORDS>((len - floor).div_ceil(K * WORDS)).iter();
        waiting(&items[len..]);
        while groups.len() > 0 {
            len = swap_until_rejected::<T, K, WORDS>(&mut groups, &mut items[..len]);
        }
    }
    len
}

/// Returns the number of places that are left.
///
/// A word is judged after its swaps. Those of a rejected one need not be undone, since the order of
/// the items that are left does not matter.
#[inline(always)]
fn swap_until_rejected<T, const K: usize, const WORDS: usize>(
    groups: &mut std::slice::Iter<[Halves; WORDS]>,
    mut left: &mut [T],
) -> usize {
    // No threshold is as high as this, so most words need no division.
    let doubtful = (left.len() as u64).pow(K as u32);
    for group in groups {
        // This is compiled in the caller's crate, perhaps unoptimised, where iterators are slow.
        let mut words = 0;
        while words < WORDS {
            let (mut word, mut k) = (joined(group[words]), 0);
            while k < K {
                let (pick, last) = (split(&mut word, left.len()), left.len() - 1);
                left.swap(pick, last);
                (left, k) = (&mut left[..last], k + 1);
            }
            if word < doubtful && is_rejected(word, left.len(), K) {
                return left.len() + K;
            }
            words += 1;
        }
    }
    left.len()
}

#[cold]
fn is_rejected(last_half: u64, left: usize, places: usize) -> bool {
    last_half < threshold((1..=places).map(|place| (left + place) as u64).product(), 8)
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::random::words::digits;

    /// A word that is wrongly kept bends the law too little for a statistical test to see.
    #[test]
    fn each_word_is_rejected_or_used_as_division_says() {
        check::<4, 1>();
        check::<4, 2>();
        check::<3, 2>();
    }

    fn check<const K: usize, const WORDS: usize>() {
        let (mut ours, mut plain) = (Vec::from_iter(0..50_000), Vec::from_iter(0..50_000));
        let range = [50_000, 20_000];
        let left =
            shuffle_down_to::<_, K, WORDS>(&mut Stream::new(0), &mut ours, range, &mut |_| ());
        let (rng, mut len) = (&mut Stream::new(0), 50_000);
        while len > 20_000 {
            for word in [(); WORDS].map(|()| rng.next_u64()) {
                let (picks, is_kept) = digits(word, &Vec::from_iter((0..K).map(|k| len - k)));
                (1..).zip(picks).for_each(|(k, pick)| plain.swap(len - k, pick));
                if !is_kept {
                    break;
                }
                len -= K;
            }
        }
        assert_eq!((left, ours), (len, plain));
    }
}
