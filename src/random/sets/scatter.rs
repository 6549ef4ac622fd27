//! Lists a small share of many units, with or without repeats, at little over a random byte each.
//!
//! The units lie in short windows. Multinomial counts for the windows, and a byte for the place of
//! each hit, make uniform draws with replacement. A few spare hits make up for those that repeat or
//! fall past the last unit. A list that still comes out short is drawn again, and a long one loses
//! entries at random. No step tells units apart, so the draws are exactly uniform.

use std::ops::{Range, RangeInclusive};

use fearless_simd::{Simd, prelude::*, u8x32, u16x16, u16x32, u32x8};

use super::multinomial::{Multinomial, MultinomialScratch};
use crate::numeric::{lanes::vectorized, tiles::tiles};
use crate::random::{picks::Picks, stream::Stream, words::Radix};

/// Entries before the first hit, for the search for repeats to look back on.
const LEAD: usize = 256;

/// The windows whose counts are read together, and the hits that are compared together.
const WINDOWS: usize = 32;
const HITS: usize = 64;

/// The units in one list: as many groups of the widest windows as 16 bits can number.
const STRETCH: usize = 7 * WINDOWS * 256;

/// Lists are padded to a multiple of this, so that their sums need no loop for the last few.
const PADDED: usize = 8;

pub(crate) struct Scatter {
    units: usize,
    wanted: usize,
    /// Removing a few hits too many costs less than drawing the counts again.
    hits: RangeInclusive<usize>,
    are_distinct: bool,
    window: usize,
    counts: Multinomial,
    /// Picks an entry of the lists.
    entries: Radix,
}

pub(crate) struct ScatterScratch {
    multinomial: MultinomialScratch,
    counts: Vec<u8>,
    hits: Vec<u16>,
    /// The lists of all stretches, and where each lies. Zeros follow them.
    entries: Vec<u16>,
    lists: Vec<Range<usize>>,
    picks: Picks,
}

impl Scatter {
    /// `None` where plain indices cost less: for short lists, and where windows would be empty.
    /// No more are wanted than there are units, and distinct ones must be a small share of all.
    pub fn new(units: usize, wanted: usize, are_distinct: bool) -> Option<Self> {
        (wanted >= 200 && wanted >= units / 256 && units >= 2048).then_some(())?;
        let window = 1 << ((3.6 * units as f64 / wanted as f64) as usize).min(256).ilog2();
        let (share, windows) = (wanted as f64 / units as f64, units.div_ceil(window));
        let repeats =
            if are_distinct { share * (0.5 + share * (1.0 / 3.0 + share / 4.0)) } else { 0.0 };
        let lost = wanted as f64 * repeats + share * (windows * window - units) as f64;
        let least = wanted + (lost + 2.5 * lost.sqrt()).ceil() as usize;
        let sd = least.isqrt();
        let hits = least..=least + 2 * sd;
        let counts = Multinomial::aiming_at(windows, (least - sd / 2) as f64, sd);
        let entries = Radix::new(hits.end() + PADDED * units.div_ceil(STRETCH));
        Some(Scatter { units, wanted, hits, are_distinct, window, counts, entries })
    }

    /// The units that each list draws from.
    pub fn stretches(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        tiles(0..self.units, STRETCH)
    }

    /// Room for [`Self::draw`], whose vectors run past the ends of what they work on.
    pub fn scratch(&self) -> ScatterScratch {
        let entries = self.entries.first_bound() as usize;
        ScatterScratch {
            multinomial: MultinomialScratch::default(),
            counts: vec![0; self.windows(self.units).next_multiple_of(WINDOWS)],
            hits: vec![0; LEAD + entries + 8 * 256],
            entries: vec![0; entries + HITS],
            lists: Vec::new(),
            picks: Picks::default(),
        }
    }

    #[inline(always)]
    fn windows(&self, units: usize) -> usize {
        (units + self.window - 1) >> self.window.trailing_zeros()
    }

    /// The drawn units of each stretch, numbered from 1, among zeros that stand for none.
    /// `repeats` guesses how many calls are to come, this one included.
    pub fn draw<'s>(
        &self,
        rng: &mut Stream,
        scratch: &'s mut ScatterScratch,
        repeats: usize,
    ) -> impl Iterator<Item = &'s [u16]> + use<'s> {
        let mut surplus = loop {
            let (counts, hits) =
                (&mut scratch.counts[..self.windows(self.units)], self.hits.clone());
            self.counts.draw(rng, &mut scratch.multinomial, hits, counts, repeats);
            let found = vectorized!(simd => self.list(simd, rng, scratch));
            if let Some(surplus) = found.checked_sub(self.wanted) {
                break surplus;
            }
        };
        let entries = &mut scratch.entries[..];
        while surplus > 0 {
            for &entry in scratch.picks.take(rng, &self.entries, surplus, surplus * repeats) {
                surplus -= usize::from(std::mem::take(&mut entries[entry as usize]) > 0);
            }
        }
        scratch.lists.iter().map(|list| &scratch.entries[list.clone()])
    }

    /// Turns the counts into lists, and returns the number of units in them.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn list<S: Simd>(&self, simd: S, rng: &mut Stream, scratch: &mut ScatterScratch) -> usize {
        let ScatterScratch { counts, hits, entries, lists, .. } = scratch;
        let (mut counts, mut start, mut found) = (&counts[..], 0, 0);
        lists.clear();
        for stretch in self.stretches() {
            let own;
            (own, counts) = counts.split_at(self.windows(stretch.len()).next_multiple_of(WINDOWS));
            let fullest = fullest(simd, own);
            let len = self.write_windows(simd, own, fullest, &mut hits[LEAD..]);
            self.add_places(simd, rng, &mut hits[LEAD..], len);
            // Only hits in one window can be equal, and those are neighbours.
            let reach = if self.are_distinct { (fullest + 2) / 4 * 4 } else { 0 };
            let out = &mut entries[start..start + len.next_multiple_of(HITS)];
            found += copy_new(simd, &hits[LEAD - reach..], reach, stretch.len() as u16, out);
            lists.push(start..start + len.next_multiple_of(PADDED));
            start += len.next_multiple_of(PADDED);
        }
        entries[start..].fill(0);
        found
    }

    /// Writes the first unit of each window as often as it is hit, and returns the number of hits.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    #[expect(clippy::needless_range_loop, reason = "an indexed loop of fixed length is unrolled")]
    fn write_windows<S: Simd>(
        &self,
        simd: S,
        counts: &[u8],
        fullest: usize,
        hits: &mut [u16],
    ) -> usize {
        let (mut len, mut first, window) = (0, u16x16::splat(simd, 1), self.window as u16);
        if fullest > 16 {
            return write_windows_singly(counts, window, hits);
        }
        for eight in counts.as_chunks::<8>().0 {
            // This many entries are enough for any counts, which spares the loop its bounds checks.
            let (near, mut used) = (&mut hits[len..][..8 * 256], 0);
            for k in 0..8 {
                // The next window writes over the entries too many.
                (first + k as u16 * window).store_slice(&mut near[used..used + 16]);
                used += usize::from(eight[k]);
            }
            (len, first) = (len + used, first + 8 * window);
        }
        len
    }

    /// Moves each hit to a random place in its window, and then writes entries that lie past all units.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn add_places<S: Simd>(&self, simd: S, rng: &mut Stream, hits: &mut [u16], len: usize) {
        let within = (self.window - 1) as u8;
        let mut parts = hits[..len.next_multiple_of(32)].as_chunks_mut::<32>().0.iter_mut();
        while parts.len() > 0 {
            for (words, hits) in rng.some_words::<4>(parts.len()).iter().zip(&mut parts) {
                let places: u8x32<S> = u32x8::from_slice(simd, words.as_flattened()).bitcast();
                let (low, high) = (places & within).widen();
                (u16x32::load_array_ref(simd, hits) + low.combine(high)).store_array(hits);
            }
        }
        hits[len..len + HITS].fill(u16::MAX);
    }
}

/// For a count that one vector cannot hold, which fewer than one window in a million has.
#[cold]
fn write_windows_singly(counts: &[u8], window: u16, hits: &mut [u16]) -> usize {
    (0..).zip(counts).fold(0, |len, (before, &count)| {
        hits[len..][..count.into()].fill(1 + before * window);
        len + usize::from(count)
    })
}

#[inline(always)]
fn fullest<S: Simd>(simd: S, counts: &[u8]) -> usize {
    let mut most = u8x32::splat(simd, 0);
    for counts in counts.as_chunks::<WINDOWS>().0 {
        most = most.max(u8x32::load_array_ref(simd, counts));
    }
    most.reduce_max().into()
}

/// Copies the hits that follow the first `reach`, a multiple of 4, with 0 for each that lies past
/// the `last` unit or repeats one within reach before it. Returns the number of the others.
#[cfg_attr(not(target_family = "wasm"), inline(always))]
fn copy_new<S: Simd>(simd: S, hits: &[u16], reach: usize, last: u16, out: &mut [u16]) -> usize {
    let (none, mut found) = (u16x32::splat(simd, 0), u16x32::splat(simd, 0));
    for (part, out) in out.as_chunks_mut::<HITS>().0.iter_mut().enumerate() {
        let mut near = &hits[HITS * part..][..reach + HITS];
        let own = [thirty_two(simd, near, reach), thirty_two(simd, near, reach + 32)];
        let mut are_void = [own[0].simd_gt(last), own[1].simd_gt(last)];
        while near.len() >= HITS + 4 {
            for earlier in 0..4 {
                are_void[0] |= own[0].simd_eq(thirty_two(simd, near, earlier));
                are_void[1] |= own[1].simd_eq(thirty_two(simd, near, earlier + 32));
            }
            near = &near[4..];
        }
        for half in 0..2 {
            are_void[half].select(none, own[half]).store_slice(&mut out[32 * half..][..32]);
            found += are_void[half].select(none, u16x32::splat(simd, 1));
        }
    }
    found.reduce_sum().into()
}

#[inline(always)]
fn thirty_two<S: Simd>(simd: S, hits: &[u16], first: usize) -> u16x32<S> {
    u16x32::from_slice(simd, &hits[first..first + 32])
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::{Rng, RngExt};

    use super::*;

    /// Counts this high, and repeats at both ends of them, are too rare for a test of the law to meet.
    #[test]
    fn lists_hold_each_hit_unit_once_however_full_a_window_is() {
        let (scatter, rng) = (Scatter::new(60_010, 3_000, true).unwrap(), &mut Stream::new(0));
        for (seed, fullest) in (0..200).zip((1..=18).chain([255]).cycle()) {
            let (mut scratch, windows) = (scatter.scratch(), scatter.windows(60_010));
            scratch.counts[..windows].fill_with(|| rng.random_range(0..=1));
            for window in (0..windows).rev().step_by(usize::from(fullest).max(8) / 2) {
                scratch.counts[window] = fullest;
            }
            let (mut expected, same) = (BTreeSet::new(), &mut Stream::new(seed));
            for (stretch, counts) in scatter.stretches().zip(scratch.counts.chunks(STRETCH / 64)) {
                let firsts = (stretch.start..).step_by(64).zip(counts);
                let firsts =
                    Vec::from_iter(firsts.flat_map(|(first, &count)| vec![first; count.into()]));
                let mut places = vec![0; firsts.len().next_multiple_of(32)];
                same.fill_bytes(&mut places);
                let hits =
                    firsts.iter().zip(places).map(|(first, place)| first + usize::from(place) % 64);
                expected.extend(hits.filter(|&hit| hit < 60_010));
            }

            let found =
                vectorized!(simd => scatter.list(simd, &mut Stream::new(seed), &mut scratch));
            let mut listed = Vec::new();
            for (stretch, list) in scatter.stretches().zip(scratch.lists) {
                let units = scratch.entries[list].iter().filter(|&&unit| unit > 0);
                listed.extend(units.map(|&unit| stretch.start + usize::from(unit) - 1));
            }
            listed.sort_unstable();
            assert_eq!((found, listed), (expected.len(), Vec::from_iter(expected)));
        }
    }

    /// Entries out of reach would be kept too often, by too little to see.
    #[test]
    fn any_entry_can_be_removed() {
        let (scatter, rng) = (Scatter::new(120_000, 500, true).unwrap(), &mut Stream::new(0));
        let mut scratch = scatter.scratch();
        for _ in 0..5_000 {
            let entries: usize = scatter.draw(rng, &mut scratch, 1).map(<[u16]>::len).sum();
            assert!(entries <= scatter.entries.first_bound() as usize);
        }
    }
}
