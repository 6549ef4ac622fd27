//! Draws from counted items, in a time that hardly depends on the counts.

use rand::{Rng, RngExt};
use rand_distr::{Binomial, Distribution};

use super::stream::Stream;
use crate::numeric::scratch::with_buffer;

/// One binomial draw, for parameters that change from call to call.
pub(crate) fn draw_binomial<R: Rng + ?Sized>(rng: &mut R, trials: u64, rate: f64) -> u64 {
    // The library works with 1 - rate, which loses a tiny rate's digits. Two stages keep them.
    if rate > 0.0 && rate < 1e-7 {
        let first = draw_binomial(rng, trials, rate.sqrt());
        return draw_binomial(rng, first, rate.sqrt());
    }
    // A rate made by division can round to just over 1.
    Binomial::new(trials, rate.clamp(0.0, 1.0)).map_or(0, |law| law.sample(rng))
}

/// Draws as many items as there are, with replacement, and gives the number of each kind. The
/// largest count should come last, where it takes what is left and needs no rate near 1.
pub(crate) fn redraw(rng: &mut Stream, counts: &[u64]) -> impl Iterator<Item = u64> {
    let mut items: u64 = counts.iter().sum();
    let mut draws = items;
    counts.iter().map(move |&count| {
        let own = draw_binomial(rng, draws, count as f64 / items as f64);
        (draws, items) = (draws - own, items - count);
        own
    })
}

/// Moves `wanted` items at random from `kept` to `taken`, without replacement.
///
/// Each item moves by a coin of its own. That misses `wanted` by about its square root, and the
/// miss is mended in the same way. No step tells items apart, so all subsets are equally likely.
pub(crate) fn take_some(rng: &mut Stream, kept: &mut [u64], taken: &mut Vec<u64>, wanted: u64) {
    taken.clear();
    taken.resize(kept.len(), 0);
    loop {
        let have: u64 = taken.iter().sum();
        let (from, to) =
            if have < wanted { (&mut *kept, &mut taken[..]) } else { (&mut taken[..], &mut *kept) };
        let (miss, items) = (have.abs_diff(wanted), from.iter().sum::<u64>());
        let kinds = from.len() as u64;
        let each = from.iter_mut().zip(to);
        if miss == 0 {
            return;
        } else if miss > 2 * kinds + 4 {
            for (from, to) in each {
                let moved = draw_binomial(rng, *from, miss as f64 / items as f64);
                (*from, *to) = (*from - moved, *to + moved);
            }
            continue;
        }
        with_buffer(|picks| {
            picks.extend((0..miss).map(|_| rng.random_range(0..items)));
            picks.sort_unstable();
            picks.dedup();
            let (mut end, mut rest) = (0, &picks[..]);
            for (from, to) in each {
                end += *from;
                let moved = rest.iter().take_while(|&&pick| pick < end).count();
                (*from, *to, rest) = (*from - moved as u64, *to + moved as u64, &rest[moved..]);
            }
        });
    }
}
