//! Finds units with equal terms. Many equal units make a *cell*, which needs only one count.

use std::ops::Range;

use fearless_simd::{f64x8, mask64x8, prelude::*};

use super::lanes::vectorized;
use super::pool::{Columns, TILE, probes, tiles};
use super::sums::Sums;
use super::table::Table;

#[derive(Debug, Clone)]
pub(super) struct Cell {
    pub terms: Vec<f64>,
    pub size: usize,
}

impl Cell {
    #[inline(always)]
    pub fn add(&self, count: u32, sums: &mut Sums, replicate: usize) {
        for (term, value) in self.terms.iter().enumerate() {
            sums.row_mut(term)[replicate] += f64::from(count) * value;
        }
    }
}

/// A few units' terms, with room for whole vectors.
struct Tile {
    columns: Vec<[f64; TILE + 8]>,
    len: usize,
}

impl Tile {
    fn new(width: usize) -> Self {
        Tile { columns: vec![[0.0; TILE + 8]; width], len: 0 }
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

    fn cell_at(&self, unit: usize) -> Cell {
        Cell { terms: self.columns.iter().map(|column| column[unit]).collect(), size: 0 }
    }

    /// Moves the units that belong to `cell` out of the tile.
    fn peel(&mut self, cell: &mut Cell) {
        let (mut kept, len) = (0, self.len);
        vectorized!(simd => for start in (0..len).step_by(8) {
            let mut same = 0xFF;
            for (column, &term) in self.columns.iter().zip(&cell.terms) {
                same &= f64x8::from_slice(simd, &column[start..start + 8]).simd_eq(term).to_bitmask();
            }
            let others = !same & (0xFF >> 8usize.saturating_sub(len - start));
            for column in &mut self.columns {
                let values = f64x8::from_slice(simd, &column[start..start + 8]);
                values.compress(mask64x8::from_bitmask(simd, others)).store_slice(&mut column[kept..kept + 8]);
            }
            kept += others.count_ones() as usize;
        });
        cell.size += len - kept;
        self.len = kept;
    }
}

/// The cells of `units`, if there are no more than `most` and they cover every unit.
pub(super) fn few_cells(
    source: &impl Columns,
    units: Range<usize>,
    most: usize,
) -> Option<Vec<Cell>> {
    let (mut tile, mut cells) = (Tile::new(source.width()), Vec::new());
    for part in tiles(units, TILE) {
        tile.load(source, part);
        cells.iter_mut().for_each(|cell| tile.peel(cell));
        while tile.len > 0 {
            if cells.len() == most {
                return None;
            }
            let mut cell = tile.cell_at(0);
            tile.peel(&mut cell);
            cells.push(cell);
        }
    }
    Some(cells)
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
    dominant: Vec<Cell>,
    /// Whether a typical other unit has enough equals to make a cell.
    has_more: bool,
}

impl Probe {
    fn new(source: &impl Columns, units: Range<usize>, least: usize) -> Self {
        if units.len() < 256.max(2 * least) {
            return Probe::default();
        }
        let mut tile = Tile::new(source.width());
        let runs = (units.len() / 16).min(128);
        probes(units.clone(), runs, 4).for_each(|start| tile.extend(source, start..start + 4));
        let probed = tile.len;
        let hash = |unit: usize| hash_of(tile.columns.iter().map(|column| column[unit]));
        let mut hashes: Vec<(u64, usize)> = (0..probed).map(|unit| (hash(unit), unit)).collect();
        hashes.sort_unstable();
        let mut groups: Vec<_> = hashes.chunk_by(|a, b| a.0 == b.0).collect();
        groups.sort_by_key(|group| std::cmp::Reverse(group.len()));

        let (mut dominant, mut left) = (Vec::new(), probed);
        for group in groups.iter().take(4) {
            if group.len() * 3 < left || group.len() * units.len() < 2 * least * probed {
                break;
            }
            dominant.push(tile.cell_at(group[0].1));
            left -= group.len();
        }
        let equal_pairs: usize =
            groups[dominant.len()..].iter().map(|g| g.len() * (g.len() - 1)).sum();
        Probe { dominant, has_more: equal_pairs * units.len() > least * left * probed }
    }
}

/// Whether [`split`] is likely to find cells.
pub(super) fn looks_tied(source: &impl Columns, units: Range<usize>, least: usize) -> bool {
    let probe = Probe::new(source, units, least);
    probe.has_more || !probe.dominant.is_empty()
}

/// Returns cells of `least` units or more, largest first, and appends all other units to `rest`.
pub(super) fn split(
    source: &impl Columns,
    units: Range<usize>,
    least: usize,
    rest: &mut Table,
) -> Vec<Cell> {
    let Probe { dominant: mut cells, has_more } = Probe::new(source, units.clone(), least);
    let first = rest.len;
    if cells.is_empty() {
        rest.append(source, units);
    } else {
        let mut tile = Tile::new(source.width());
        for part in tiles(units, TILE) {
            tile.load(source, part);
            cells.iter_mut().for_each(|cell| tile.peel(cell));
            rest.len += tile.len;
            rest.columns
                .iter_mut()
                .zip(&tile.columns)
                .for_each(|(to, from)| to.extend(&from[..tile.len]));
        }
    }
    if has_more {
        cells.extend(hash_out(rest, first, least));
    }
    cells.sort_by_key(|cell| std::cmp::Reverse(cell.size));
    cells
}

/// Takes cells of `least` units or more out of the table's units from `first` on.
fn hash_out(table: &mut Table, first: usize, least: usize) -> Vec<Cell> {
    const UNLISTED: u16 = u16::MAX;
    let slots = (table.len - first).next_power_of_two().clamp(2, 1 << 15);
    let mut cell_in_slot = vec![UNLISTED; slots];
    // The first unit of each kind, and the number of them.
    let mut kinds: Vec<(usize, usize)> = Vec::new();
    let terms = |unit: usize| table.columns.iter().map(move |column| column[unit]);
    let kind_of = (first..table.len).map(|unit| {
        let mut slot = (hash_of(terms(unit)) >> 40) as usize & (slots - 1);
        loop {
            let kind = cell_in_slot[slot];
            if kind == UNLISTED {
                if kinds.len() >= slots / 2 {
                    return UNLISTED;
                }
                cell_in_slot[slot] = kinds.len() as u16;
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
    let cells: Vec<_> =
        frequent.map(|&(unit, size)| Cell { terms: terms(unit).collect(), size }).collect();
    for column in &mut table.columns {
        let mut kept = first;
        for (unit, &kind) in (first..).zip(&kind_of) {
            column[kept] = column[unit];
            kept += usize::from(kinds.get(usize::from(kind)).is_none_or(|(_, size)| *size < least));
        }
        column.truncate(kept);
    }
    table.len -= cells.iter().map(|cell| cell.size).sum::<usize>();
    cells
}

/// Finds the cell of a unit, when the units of cells are numbered one cell after another.
pub(super) struct CellIndex {
    ends: Vec<u32>,
    /// The cell of every `2^shift`th unit. No cell is shorter than that step.
    guide: Vec<u16>,
    shift: u32,
}

impl CellIndex {
    pub fn new(cells: &[Cell]) -> Self {
        let ends = cells.iter().scan(0, |end, cell| {
            *end += cell.size as u32;
            Some(*end)
        });
        let ends: Vec<u32> = ends.collect();
        let shift = cells.iter().map(|cell| cell.size.max(1).ilog2()).min().unwrap_or(0);
        let mut guide = Vec::new();
        for (cell, end) in (0..).zip(&ends) {
            guide.resize(end.div_ceil(1 << shift) as usize, cell);
        }
        CellIndex { ends, guide, shift }
    }

    /// The cell, and the number of its units that come after this one.
    #[inline(always)]
    pub fn find(&self, unit: u32) -> (usize, u32) {
        let guess = usize::from(self.guide[(unit >> self.shift) as usize]);
        let cell = guess + usize::from(unit >= self.ends[guess]);
        (cell, self.ends[cell] - 1 - unit)
    }
}
