//! Chooses a small share of many units, as a list, when one group is far smaller than the other.
//!
//! Long lists are scattered, and very short ones are made side by side. One in between is the end of
//! a shuffle, or else comes from indices that are drawn again where they repeat. Each way leaves a
//! uniform subset.

use crate::kernel::terms::by_unit::{Scattered, TermsByUnit};
use crate::kernel::terms::sums::Sums;
use crate::plan::columns::Columns;
use crate::random::sets::{scatter::Scatter, short_lists::ShortLists};
use crate::random::words::{Radix, Row, WORDS};
use crate::random::{picks::Picks, stream::Stream};

pub(crate) enum Sparse {
    Scattered(Box<Scattered>),
    Listed {
        terms: TermsByUnit,
        lists: ShortLists,
        units: usize,
    },
    /// The units' only term, and the words for the swaps that bring some of them to the end.
    Swapped {
        values: Vec<f64>,
        words: Vec<Radix>,
        wanted: usize,
    },
    Marked {
        terms: TermsByUnit,
        radix: Radix,
        wanted: usize,
    },
}

impl Sparse {
    pub fn new(source: &impl Columns, units: usize, wanted: usize) -> Self {
        if let Some(scatter) = Scatter::new(units, wanted, true) {
            return Sparse::Scattered(Box::new(Scattered::new(source, scatter)));
        }
        if let Some(lists) = ShortLists::new(units, wanted) {
            return Sparse::Listed { terms: TermsByUnit::new(source, 0..units), lists, units };
        }
        // Each chunk swaps a copy of its own, which must cost less than its draws.
        if source.width() == 1 && units <= 256 * wanted.min(200) {
            return Sparse::swapped(source.to_vec(0, 0..units), wanted);
        }
        Sparse::Marked {
            terms: TermsByUnit::new(source, 0..units),
            radix: Radix::new(units),
            wanted,
        }
    }

    fn swapped(values: Vec<f64>, wanted: usize) -> Self {
        let bounds = Vec::from_iter((0..wanted).map(|done| (values.len() - done) as u32));
        Sparse::Swapped { values, words: Radix::sequence(&bounds), wanted }
    }

    /// Adds a fresh subset to every replicate of `sums`.
    pub fn add_drawn(&self, rng: &mut Stream, sums: &mut Sums) {
        match self {
            Sparse::Scattered(scattered) => scattered.add_drawn(rng, sums),
            Sparse::Listed { terms, lists, units } => lists.draw(rng, sums.len, |first, picks| {
                terms.add_abreast(0..*units, *units, picks, picks.len(), sums, first)
            }),
            Sparse::Swapped { values, words, wanted } => {
                add_swapped(rng, values.clone(), words, *wanted, sums)
            }
            Sparse::Marked { terms, radix, wanted } => add_marked(rng, terms, radix, *wanted, sums),
        }
    }
}

/// A subset is uniform whatever order the last one left the values in.
fn add_swapped(
    rng: &mut Stream,
    mut values: Vec<f64>,
    words: &[Radix],
    wanted: usize,
    sums: &mut Sums,
) {
    let (len, mut rows) = (sums.len, vec![[0; WORDS]; 4 * wanted]);
    for sums in sums.row_mut(0)[..len].chunks_mut(4 * WORDS) {
        let rows = &mut rows[..sums.len().div_ceil(WORDS) * wanted];
        Radix::fill_sequence(words, rng, rows, wanted);
        for (sums, rows) in sums.chunks_mut(WORDS).zip(rows.chunks(wanted)) {
            sums.iter_mut()
                .enumerate()
                .for_each(|(lane, sum)| *sum += swap_to_end(&mut values, rows, lane % WORDS));
        }
    }
}

/// Swaps the value that each row picks to the end of those left, and returns their sum.
#[inline(always)]
fn swap_to_end(mut values: &mut [f64], rows: &[Row], lane: usize) -> f64 {
    let ((fours, rest), mut totals) = (rows.as_chunks::<4>(), [0.0; 4]);
    let mut swap = |values: &mut [f64], done: usize, row: &Row| {
        let chosen = values[row[lane] as usize];
        values.swap(values.len() - 1 - done, row[lane] as usize);
        totals[done] += chosen;
    };
    for four in fours {
        let left = values.len().checked_sub(4).expect("few of the units are chosen");
        for (done, row) in four.iter().enumerate() {
            swap(values, done, row);
        }
        values = &mut values[..left];
    }
    for (done, row) in (0..3).zip(rest) {
        swap(values, done, row);
    }
    (totals[0] + totals[1]) + (totals[2] + totals[3])
}

/// Finds repeats by a bit for each unit.
fn add_marked(
    rng: &mut Stream,
    terms: &TermsByUnit,
    radix: &Radix,
    wanted: usize,
    sums: &mut Sums,
) {
    let (mut picks, mut list) = (Picks::default(), Vec::new());
    let mut marks = vec![0u64; radix.first_bound() as usize / 64 + 1];
    for replicate in 0..sums.len {
        let ahead = wanted * (sums.len - 1 - replicate);
        picks.take(rng, radix, wanted, ahead).clone_into(&mut list);
        for unit in &mut list {
            while marks[*unit as usize / 64] >> (*unit % 64) & 1 == 1 {
                *unit = picks.take(rng, radix, 1, ahead)[0];
            }
            marks[*unit as usize / 64] |= 1 << (*unit % 64);
            *unit += 1;
        }
        terms.add_list(&list, sums, replicate);
        list.iter().for_each(|&unit| marks[(unit - 1) as usize / 64] = 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A slip in the swaps would tie each subset to the last, too weakly to see among many units.
    /// Six standard deviations raise a false alarm once in 1e7.
    #[test]
    fn a_swapped_subset_is_independent_of_the_one_before() {
        let (mut sums, mut seen) = (Sums::new(1, 36_001), std::collections::BTreeMap::new());
        Sparse::swapped(vec![1.0, 2.0, 4.0, 8.0], 2).add_drawn(&mut Stream::new(0), &mut sums);
        for pair in sums.row(0).windows(2) {
            *seen.entry([pair[0] as u8, pair[1] as u8]).or_insert(0.0f64) += 1.0;
        }
        assert_eq!(seen.len(), 36);
        assert!(seen.values().all(|count| (count - 1000.0).abs() < 6.0 * 31.2), "{seen:?}");
    }
}
