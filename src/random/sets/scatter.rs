//! Lists a small share of many units, with or without repeats, at little over a random byte each.
//!
//! The units lie in short windows. Multinomial counts for the windows, and a byte for the place of
//! each hit, make uniform draws with replacement. A few spare hits make up for those that repeat or
//! fall past the last unit. A list that still comes out short is drawn again, and a long one loses
//! entries at random. No step tells units apart, so the draws are exactly uniform.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*, u16x8, u16x32};
use rand::Rng;

use super::multinomial::{Multinomial, MultinomialScratch, sum_of};
use crate::numeric::{lanes::vectorized, tiles::tiles};
use crate::random::{picks::Picks, stream::Stream, words::Radix};

/// Entries before the first hit, for the search for repeats to look back on.
const LEAD: usize = 256;

/// The units in one list, so that 16 bits can number them.
const STRETCH: usize = 255 * 256;

pub(crate) struct Scatter {
    units: usize,
    wanted: usize,
    hits: usize,
    are_distinct: bool,
    window: usize,
    counts: Multinomial,
    /// Picks an entry of the lists.
    entries: Radix,
}

#[derive(Default)]
pub(crate) struct ScatterScratch {
    multinomial: MultinomialScratch,
    counts: Vec<u8>,
    places: Vec<u8>,
    hits: Vec<u16>,
    /// The lists of all stretches, and where each lies.
    entries: Vec<u16>,
    lists: Vec<Range<usize>>,
    picks: Picks,
}

impl Scatter {
    /// `None` where plain indices cost less: for short lists, and where windows would be empty.
    /// Distinct units must be a small share of all.
    pub fn new(units: usize, wanted: usize, are_distinct: bool) -> Option<Self> {
        (wanted >= 200 && wanted >= units / 256 && units >= 2048).then_some(())?;
        let window = 1 << ((3.6 * units as f64 / wanted as f64) as usize).min(256).ilog2();
        let (share, windows) = (wanted as f64 / units as f64, units.div_ceil(window));
        let repeats =
            if are_distinct { share * (0.5 + share * (1.0 / 3.0 + share / 4.0)) } else { 0.0 };
        let lost = wanted as f64 * repeats + share * (windows * window - units) as f64;
        let hits = wanted + (lost + 2.5 * lost.sqrt()).ceil() as usize;
        let (counts, entries) = (Multinomial::new(windows, hits as f64, 0.0), Radix::new(hits));
        Some(Scatter { units, wanted, hits, are_distinct, window, counts, entries })
    }

    /// The units that each list draws from.
    pub fn stretches(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        tiles(0..self.units, STRETCH)
    }

    /// The drawn units of each stretch, numbered from 1, among zeros that stand for none.
    /// `repeats` guesses how many calls are to come, this one included.
    pub fn draw<'s>(
        &self,
        rng: &mut Stream,
        scratch: &'s mut ScatterScratch,
        repeats: usize,
    ) -> impl Iterator<Item = &'s [u16]> + use<'s> {
        scratch.counts.resize(self.units.div_ceil(self.window), 0);
        scratch.places.resize(self.hits, 0);
        scratch.hits.resize(LEAD + self.hits + 32, 0);
        scratch.entries.resize(self.hits + 32, 0);
        let mut surplus = loop {
            self.counts.draw(
                rng,
                &mut scratch.multinomial,
                self.hits,
                &mut scratch.counts,
                repeats,
            );
            rng.fill_bytes(&mut scratch.places);
            if let Some(surplus) =
                vectorized!(simd => self.list(simd, scratch)).checked_sub(self.wanted)
            {
                break surplus;
            }
        };
        while surplus > 0 {
            for &entry in scratch.picks.take(rng, &self.entries, surplus, surplus * repeats) {
                surplus -= usize::from(std::mem::take(&mut scratch.entries[entry as usize]) > 0);
            }
        }
        scratch.lists.iter().map(|list| &scratch.entries[list.clone()])
    }

    /// Turns the counts and places into lists, and returns the number of units in them.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn list<S: Simd>(&self, simd: S, scratch: &mut ScatterScratch) -> usize {
        let ScatterScratch { counts, places, hits, entries, lists, .. } = scratch;
        let (mut start, mut found) = (0, 0);
        lists.clear();
        for (stretch, counts) in self.stretches().zip(counts.chunks(STRETCH / self.window)) {
            let len = sum_of(counts);
            self.place(simd, counts, &places[start..start + len], &mut hits[LEAD..]);
            // Only hits in one window can be equal, and those are neighbours.
            let fullest =
                if self.are_distinct { counts.iter().copied().fold(1, u8::max) } else { 1 };
            let (reach, none) = (usize::from(fullest) - 1, u16x32::splat(simd, 0));
            let out = entries[start..start + len.next_multiple_of(32)].as_chunks_mut::<32>().0;
            for (part, out) in out.iter_mut().enumerate() {
                let near = &hits[LEAD + 32 * part - reach..][..reach + 32];
                let own = u16x32::from_slice(simd, &near[reach..]);
                let mut is_void = own.simd_gt(stretch.len() as u16);
                for earlier in near[..reach + 31].windows(32) {
                    is_void |= own.simd_eq(u16x32::from_slice(simd, earlier));
                }
                is_void.select(none, own).store_array(out);
                found += 32 - is_void.to_bitmask().count_ones() as usize;
            }
            lists.push(start..start + len);
            start += len;
        }
        found
    }

    /// Writes the unit of each hit, and then 32 entries that lie past all units.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn place<S: Simd>(&self, simd: S, counts: &[u8], places: &[u8], hits: &mut [u16]) {
        let (mut left, mut start, window) = (&mut *hits, u16x8::splat(simd, 1), self.window as u16);
        for &count in counts {
            // The next window writes over the entries too many.
            start.store_slice(&mut left[..8]);
            if count > 8 {
                repeat_first(&mut left[..usize::from(count)]);
            }
            (left, start) = (&mut left[usize::from(count)..], start + window);
        }
        left[..32].fill(u16::MAX);
        for (hit, &place) in hits.iter_mut().zip(places) {
            *hit += u16::from(place) & (window - 1);
        }
    }
}

#[cold]
#[inline(never)]
fn repeat_first(entries: &mut [u16]) {
    entries.fill(entries[0]);
}
