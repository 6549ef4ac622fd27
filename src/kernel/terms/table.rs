//! The terms of units, stored by column.

use std::ops::Range;

use crate::design::units::Units;
use crate::engine::threads::map_on_threads;
use crate::numeric::{column::Column, tiles::TILE};
use crate::plan::columns::{Columns, PART};

/// Column `t` adds to row `t` of [`Sums`].
#[derive(Clone)]
pub(crate) struct Table {
    pub columns: Vec<Column>,
    pub len: usize,
}

impl Columns for Table {
    fn width(&self) -> usize {
        self.columns.len()
    }

    fn read(&self, column: usize, start: usize, out: &mut [f64]) {
        self.columns[column].read(0, start, out);
    }
}

/// The terms of units: their totals where those were worked out, and otherwise the rows'.
pub(crate) struct UnitTerms<'a, C> {
    pub totals: Option<&'a Table>,
    pub rows: &'a C,
}

impl<C: Columns> Columns for UnitTerms<'_, C> {
    fn width(&self) -> usize {
        self.totals.map_or(self.rows.width(), Table::width)
    }

    fn read(&self, column: usize, start: usize, out: &mut [f64]) {
        match self.totals {
            Some(totals) => totals.read(column, start, out),
            None => self.rows.read(column, start, out),
        }
    }
}

impl Table {
    pub fn new(width: usize) -> Self {
        Table { columns: vec![Column::default(); width], len: 0 }
    }

    /// An empty table that can grow to so many units without moving.
    pub fn with_room(width: usize, units: usize) -> Self {
        let mut table =
            Table { columns: (0..width).map(|_| Column::zeros(units)).collect(), len: 0 };
        table.columns.iter_mut().for_each(|column| column.resize(0));
        table
    }

    pub fn of_columns(len: usize, columns: impl IntoIterator<Item = Vec<f64>>) -> Self {
        Table { columns: columns.into_iter().map(Column::from).collect(), len }
    }

    /// Each unit's totals of the terms of its rows. With `count_rows`, a last column counts them.
    pub fn of_units(terms: &impl Columns, units: &Units, count_rows: bool) -> Self {
        let mut columns = vec![vec![0.0; units.count()]; terms.width() + usize::from(count_rows)];
        for (term, totals) in columns.iter_mut().enumerate() {
            if term == terms.width() {
                (0..units.rows).for_each(|row| totals[units.of_row(row)] += 1.0);
            } else {
                terms.for_each_tile(term, 0..units.rows, |start, tile| {
                    (start..).zip(tile).for_each(|(row, value)| totals[units.of_row(row)] += value);
                });
            }
        }
        Table::of_columns(units.count(), columns)
    }

    pub fn append(&mut self, source: &impl Columns, units: Range<usize>) {
        let (work_ns, mut parts) = ((units.len() * self.columns.len()) as f64, Vec::new());
        for (number, column) in self.columns.iter_mut().enumerate() {
            column.resize(self.len + units.len());
            let starts = units.clone().step_by(PART);
            parts
                .extend(starts.zip(column[self.len..].chunks_mut(PART)).map(|part| (number, part)));
        }
        map_on_threads(parts, work_ns, |(number, (start, part))| {
            for (start, tile) in (start..).step_by(TILE).zip(part.chunks_mut(TILE)) {
                source.read(number, start, tile);
            }
        });
        self.len += units.len();
    }

    /// Adds units of zeros, up to a multiple of eight.
    pub fn pad(&mut self) {
        self.len = self.len.next_multiple_of(8);
        self.columns.iter_mut().for_each(|column| column.resize(self.len));
    }

    /// Makes a finished table faster to add up.
    pub fn align(&mut self) {
        self.columns.iter_mut().for_each(Column::align);
    }
}
