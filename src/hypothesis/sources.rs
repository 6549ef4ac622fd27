//! Data sets that a test puts together from parts.

use crate::design::rearrangement::{Partition, Rearrangement};
use crate::plan::columns::Source;

/// The observed data as sample 0, and the same with every row flipped as sample 1.
pub(super) struct WithFlipped<S>(pub [S; 2]);

impl<S: Source> Source for WithFlipped<S> {
    fn rows(&self, sample: usize) -> usize {
        self.0[sample].rows(0)
    }

    fn read(&self, column: usize, sample: usize, start: usize, out: &mut [f64]) {
        self.0[sample].read(column, 0, start, out);
    }

    fn call(&self, routine: usize, sample: usize, out: &mut Vec<f64>) {
        self.0[sample].call(routine, 0, out);
    }
}

/// An arrangement whose columns are gathered from the observed pool. Columns that were worked out
/// from clusters or strata can follow their rows only this way.
pub(super) struct Gathered<'a> {
    columns: &'a [Vec<f64>],
    /// Each sample's rows of the pool.
    rows: Vec<Vec<usize>>,
    arranged: &'a dyn Source,
}

impl<'a> Gathered<'a> {
    pub fn new(
        columns: &'a [Vec<f64>],
        design: &Rearrangement,
        labels: &[u32],
        arranged: &'a dyn Source,
    ) -> Self {
        let mut rows = Vec::new();
        if let Rearrangement::Partition(Partition { units, groups, .. }) = design {
            rows.resize(*groups, Vec::new());
            (0..units.rows).for_each(|row| rows[labels[units.of_row(row)] as usize].push(row));
        } else if let Rearrangement::Flips(units) = design {
            let twin = |row| row + labels[units.of_row(row)] as usize * units.rows;
            rows.push((0..units.rows).map(twin).collect());
        }
        Gathered { columns, rows, arranged }
    }
}

impl Source for Gathered<'_> {
    fn rows(&self, sample: usize) -> usize {
        self.rows[sample].len()
    }

    fn read(&self, column: usize, sample: usize, start: usize, out: &mut [f64]) {
        let rows = out.iter_mut().zip(&self.rows[sample][start..]);
        rows.for_each(|(out, &row)| *out = self.columns[column][row]);
    }

    fn call(&self, routine: usize, sample: usize, out: &mut Vec<f64>) {
        self.arranged.call(routine, sample, out);
    }
}
