//! Finds units with equal terms. Many equal units make a *tie*, which needs only one count.
//!
//! Both drivers use this in large strata whose probe shows repeated values. It is exact because a
//! sum depends on how many of the equal units were drawn, and not on which.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::{sums::Sums, table::Table};
use crate::numeric::lanes::{bits_where, vectorized};
use crate::numeric::tiles::{TILE, probes, tiles};
use crate::plan::columns::Columns;

#[derive(Debug, Clone)]
pub(crate) struct Tie {
    pub terms: Vec<f64>,
    pub size: usize,
}

impl Tie {
    #[inline(always)]
    pub fn add(&self, count: u32, sums: &mut Sums, replicate: usize) {
        for (term, value) in self.terms.iter().enumerate() {
            sums.row_mut(term)[replicate] += f64::from(count) * value;
        }
    }
}

/// A few units' terms.
struct UnitTile {
    columns: Vec<[f64; TILE]>,
    len: usize,
}

impl UnitTile {
    fn new(width: usize) -> Self {
        UnitTile { columns: vec![[0.0; TILE]; width], len: 0 }
    }

    fn load(&mut self, source: &impl Columns, units: Range<usize>) {
        self.len = 0;
        self.extend(source, units);
    }

    fn extend(&mut self, source: &impl Columns, units: Range<usize>) {
        for (number, column) in self.columns.iter_mut().enumerate() {
            source.read(number, units.start, &mut column[self.len..][..units.len()]);
        }
        self.len += units.len();
    }

    fn tie_at(&self, unit: usize) -> Tie {
        Tie { terms: self.columns.iter().map(|column| column[unit]).collect(), size: 0 }
    }

    /// Moves the units that belong to any of the `ties` out of the tile.
    fn peel(&mut self, ties: &mut [Tie]) {
        let (mut kept, len) = (0, self.len);
        vectorized!(simd => for start in (0..len).step_by(64) {
            let mut others = u64::MAX >> 64usize.saturating_sub(len - start);
            for tie in &mut *ties {
                let mut same = others;
                for (column, &term) in self.columns.iter().zip(&tie.terms) {
                    same &= bits_where(simd, &column.as_chunks().0[start / 64], #[inline(always)] |values| values.simd_eq(term));
                }
                tie.size += same.count_ones() as usize;
                others ^= same;
            }
            for column in &mut self.columns {
                let mut left = others;
                for place in kept..kept + others.count_ones() as usize {
                    column[place] = column[start + left.trailing_zeros() as usize];
                    left &= left - 1;
                }
            }
            kept += others.count_ones() as usize;
        });
        self.len = kept;
    }
}

/// The ties of `units`, if there are no more than `most` and they cover every unit.
pub(crate) fn few_ties(
    source: &impl Columns,
    units: Range<usize>,
    most: usize,
) -> Option<Vec<Tie>> {
    let (mut tile, mut ties) = (UnitTile::new(source.width()), Vec::new());
    for part in tiles(units, TILE) {
        tile.load(source, part);
        tile.peel(&mut ties);
        while tile.len > 0 {
            if ties.len() == most {
                return None;
            }
            let mut tie = [tile.tie_at(0)];
            tile.peel(&mut tie);
            ties.extend(tie);
        }
    }
    Some(ties)
}

fn hash_of(terms: impl Iterator<Item = f64>) -> u64 {
    terms.fold(0, |hash, term| {
        let mixed = hash ^ term.to_bits();
        (mixed ^ mixed >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    })
}

/// What a few hundred units suggest, so that data without ties costs little.
#[derive(Default)]
struct Probe {
    /// Values that fill much of what is left, and are cheapest to take out by comparison.
    dominant: Vec<Tie>,
    /// Whether a typical other unit has enough equals to make a tie.
    has_more: bool,
}

impl Probe {
    fn new(source: &impl Columns, units: Range<usize>, least: usize) -> Self {
        if units.len() < 256.max(least.saturating_mul(2)) {
            return Probe::default();
        }
        let mut tile = UnitTile::new(source.width());
        let runs = (units.len() / 16).min(128);
        probes(units.clone(), runs, 4).for_each(|start| tile.extend(source, start..start + 4));
        let probed = tile.len;
        let hash = |unit: usize| hash_of(tile.columns.iter().map(|column| column[unit]));
        let mut hashes: Vec<(u64, usize)> = (0..probed).map(|unit| (hash(unit), unit)).collect();
        hashes.sort_unstable();
        let mut groups: Vec<_> = hashes.chunk_by(|a, b| a.0 == b.0).collect();
        groups.sort_by_key(|group| std::cmp::Reverse(group.len()));

        // The product would overflow a 32-bit `usize`.
        let in_all = |count: usize| count as u64 * units.len() as u64;
        let (mut dominant, mut left) = (Vec::new(), probed);
        for group in groups.iter().take(4) {
            if group.len() * 3 < left || in_all(group.len()) < (2 * least * probed) as u64 {
                break;
            }
            dominant.push(tile.tie_at(group[0].1));
            left -= group.len();
        }
        let equal_pairs: usize =
            groups[dominant.len()..].iter().map(|g| g.len() * (g.len() - 1)).sum();
        Probe { dominant, has_more: in_all(equal_pairs) > (least * left * probed) as u64 }
    }
}

/// Whether [`split_ties`] is likely to find ties.
pub(crate) fn looks_tied(source: &impl Columns, units: Range<usize>, least: usize) -> bool {
    let probe = Probe::new(source, units, least);
    probe.has_more || !probe.dominant.is_empty()
}

/// Returns ties of `least` units or more, largest first, and appends all other units to `rest`.
pub(crate) fn split_ties(
    source: &impl Columns,
    units: Range<usize>,
    least: usize,
    rest: &mut Table,
) -> Vec<Tie> {
    let Probe { dominant: mut ties, has_more } = Probe::new(source, units.clone(), least);
    let first = rest.len;
    if ties.is_empty() {
        rest.append(source, units);
    } else {
        let mut tile = UnitTile::new(source.width());
        for part in tiles(units, TILE) {
            tile.load(source, part);
            tile.peel(&mut ties);
            rest.len += tile.len;
            rest.columns
                .iter_mut()
                .zip(&tile.columns)
                .for_each(|(to, from)| to.extend(&from[..tile.len]));
        }
    }
    if has_more {
        ties.extend(hash_out(rest, first, least));
    }
    ties.sort_by_key(|tie| std::cmp::Reverse(tie.size));
    ties
}

/// Takes ties of `least` units or more out of the table's units from `first` on.
fn hash_out(table: &mut Table, first: usize, least: usize) -> Vec<Tie> {
    const UNLISTED: u16 = u16::MAX;
    let slots = (table.len - first).next_power_of_two().clamp(2, 1 << 15);
    let mut kind_in_slot = vec![UNLISTED; slots];
    // The first unit of each kind, and the number of them.
    let mut kinds: Vec<(usize, usize)> = Vec::new();
    let terms = |unit: usize| table.columns.iter().map(move |column| column[unit]);
    let kind_of = (first..table.len).map(|unit| {
        let mut slot = (hash_of(terms(unit)) >> 40) as usize & (slots - 1);
        loop {
            let kind = kind_in_slot[slot];
            if kind == UNLISTED {
                if kinds.len() >= slots / 2 {
                    return UNLISTED;
                }
                kind_in_slot[slot] = kinds.len() as u16;
                kinds.push((unit, 0));
            } else if let (example, size) = &mut kinds[usize::from(kind)]
                && table
                    .columns
                    .iter()
                    .all(|column| column[*example].to_bits() == column[unit].to_bits())
            {
                *size += 1;
                return kind;
            } else {
                slot = (slot + 1) & (slots - 1);
            }
        }
    });
    let kind_of: Vec<u16> = kind_of.collect();
    let frequent = kinds.iter().filter(|(_, size)| *size >= least);
    let ties: Vec<_> =
        frequent.map(|&(unit, size)| Tie { terms: terms(unit).collect(), size }).collect();
    for column in &mut table.columns {
        let mut kept = first;
        for (unit, &kind) in (first..).zip(&kind_of) {
            column[kept] = column[unit];
            kept += usize::from(kinds.get(usize::from(kind)).is_none_or(|(_, size)| *size < least));
        }
        column.resize(kept);
    }
    table.len -= ties.iter().map(|tie| tie.size).sum::<usize>();
    ties
}

/// Finds the tie of a unit, when the units of ties are numbered one tie after another.
pub(crate) struct TieIndex {
    ends: Vec<u32>,
    /// The tie of every `2^shift`th unit. No tie is shorter than that step.
    guide: Vec<u16>,
    shift: u32,
}

impl TieIndex {
    pub fn new(ties: &[Tie]) -> Self {
        let ends = ties.iter().scan(0, |end, tie| {
            *end += tie.size as u32;
            Some(*end)
        });
        let ends: Vec<u32> = ends.collect();
        let shift = ties.iter().map(|tie| tie.size.max(1).ilog2()).min().unwrap_or(0);
        let mut guide = Vec::new();
        for (tie, end) in (0..).zip(&ends) {
            guide.resize(end.div_ceil(1 << shift) as usize, tie);
        }
        TieIndex { ends, guide, shift }
    }

    /// The tie, and the number of its units that come after this one.
    #[inline(always)]
    pub fn find(&self, unit: u32) -> (usize, u32) {
        let guess = usize::from(self.guide[(unit >> self.shift) as usize]);
        let tie = guess + usize::from(unit >= self.ends[guess]);
        (tie, self.ends[tie] - 1 - unit)
    }
}
