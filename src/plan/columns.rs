//! One data set as a plan sees it: columns of numbers, whatever the type of its rows.

use std::ops::Range;

use crate::engine::threads::map_on_threads;
use crate::numeric::lanes::sum_by;
use crate::numeric::tiles::{Numbers, TILE, tiles};

/// One data set, read through a plan.
pub(crate) trait Source {
    fn rows(&self, sample: usize) -> usize;

    fn read(&self, column: usize, sample: usize, start: usize, out: &mut [f64]);

    /// Appends what one of the user's routines returns for a sample.
    fn call(&self, routine: usize, sample: usize, out: &mut Vec<f64>);

    /// For a tally, how many rows each of a sample's distinct ones stands for.
    fn counts(&self, _sample: usize) -> Option<&[u64]> {
        None
    }

    /// The number of rows that a sample stands for.
    fn size(&self, sample: usize) -> f64 {
        self.counts(sample).map_or(self.rows(sample) as u64, |counts| counts.iter().sum()) as f64
    }
}

pub(crate) fn to_column(source: &dyn Source, x: usize, sample: usize) -> Vec<f64> {
    let mut values = vec![0.0; source.rows(sample)];
    (0..)
        .step_by(TILE)
        .zip(values.chunks_mut(TILE))
        .for_each(|(start, out)| source.read(x, sample, start, out));
    values
}

/// A data set and, if it is a tally, the counts of each sample.
pub(crate) struct Counted<'a, S>(pub S, pub &'a [&'a [u64]]);

impl<S: Source> Source for Counted<'_, S> {
    fn rows(&self, sample: usize) -> usize {
        self.0.rows(sample)
    }

    fn read(&self, column: usize, sample: usize, start: usize, out: &mut [f64]) {
        self.0.read(column, sample, start, out);
    }

    fn call(&self, routine: usize, sample: usize, out: &mut Vec<f64>) {
        self.0.call(routine, sample, out);
    }

    fn counts(&self, sample: usize) -> Option<&[u64]> {
        self.1.get(sample).copied()
    }
}

impl dyn Source + '_ {
    pub fn column(&self, x: usize, sample: usize) -> Numbers<'_, impl Fn(usize, &mut [f64])> {
        let read = move |start, out: &mut [f64]| self.read(x, sample, start, out);
        Numbers { len: self.rows(sample), slice: None, read }
    }
}

/// The observed data, which all threads read.
pub(crate) type SharedSource<'a> = dyn Source + Sync + 'a;

/// Rows in a part, the share of a set-up pass that is worth a thread of its own.
pub(crate) const PART: usize = 128 * TILE;

/// `work` on each part of the rows. The parts do not depend on the number of threads.
pub(crate) fn map_parts<R: Send>(
    rows: Range<usize>,
    work: impl Fn(Range<usize>) -> R + Sync,
) -> Vec<R> {
    map_on_threads(tiles(rows.clone(), PART).collect(), 0.3 * rows.len() as f64, work)
}

/// Numbered columns that can be read a part at a time.
pub(crate) trait Columns: Sync {
    fn width(&self) -> usize;

    fn read(&self, column: usize, start: usize, out: &mut [f64]);

    fn for_each_tile(
        &self,
        column: usize,
        rows: Range<usize>,
        mut visit: impl FnMut(usize, &[f64]),
    ) {
        let mut buffer = vec![0.0; TILE.min(rows.len())];
        for tile in tiles(rows, TILE) {
            self.read(column, tile.start, &mut buffer[..tile.len()]);
            visit(tile.start, &buffer[..tile.len()]);
        }
    }

    fn to_vec(&self, column: usize, rows: Range<usize>) -> Vec<f64> {
        let mut values = Vec::with_capacity(rows.len());
        self.for_each_tile(column, rows, |_, tile| values.extend_from_slice(tile));
        values
    }

    fn total(&self, column: usize, rows: Range<usize>) -> f64 {
        let of_part = |part| {
            let mut total = 0.0;
            self.for_each_tile(column, part, |_, tile| total += sum_by(tile, |&x| [x])[0]);
            total
        };
        map_parts(rows, of_part).into_iter().fold(0.0, |total, part| total + part)
    }
}

/// The columns of some neighbouring samples, whose rows follow one another.
pub(crate) struct Pool<'a> {
    pub source: &'a SharedSource<'a>,
    width: usize,
    /// Each sample, and where its rows lie in the pool.
    pub samples: Vec<(usize, Range<usize>)>,
}

impl<'a> Pool<'a> {
    pub fn new(source: &'a SharedSource<'a>, width: usize, samples: Range<usize>) -> Self {
        let samples = samples.scan(0, |end, sample| {
            let start = std::mem::replace(end, *end + source.rows(sample));
            Some((sample, start..*end))
        });
        Pool { source, width, samples: samples.collect() }
    }

    pub fn rows_of(&self, sample: usize) -> Range<usize> {
        self.samples[sample - self.samples[0].0].1.clone()
    }

    /// Nanoseconds to read every column once, roughly.
    pub fn pass_ns(&self) -> f64 {
        0.5 * self.width as f64 * self.rows().len() as f64
    }

    pub fn rows(&self) -> Range<usize> {
        0..self.samples.last().map_or(0, |(_, rows)| rows.end)
    }
}

impl Columns for Pool<'_> {
    fn width(&self) -> usize {
        self.width
    }

    fn read(&self, column: usize, mut start: usize, mut out: &mut [f64]) {
        let first = self.samples.partition_point(|(_, rows)| rows.end <= start);
        for (sample, rows) in &self.samples[first..] {
            if out.is_empty() {
                break;
            }
            let (part, rest) = out.split_at_mut(out.len().min(rows.end - start));
            self.source.read(column, *sample, start - rows.start, part);
            (start, out) = (rows.end, rest);
        }
    }
}

impl Columns for [f64] {
    fn width(&self) -> usize {
        1
    }

    fn read(&self, _: usize, start: usize, out: &mut [f64]) {
        out.copy_from_slice(&self[start..][..out.len()]);
    }
}
