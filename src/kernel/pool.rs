//! Columns of numbers that are read a tile at a time, so that big data need not be copied.

use std::ops::Range;

use super::lanes::sum_by;
use crate::engine;
use crate::plan::Read;

/// Rows in a tile: a few columns of them fit the first-level cache.
pub(super) const TILE: usize = 1024;

pub(super) fn tiles(rows: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(size).map(move |start| start..rows.end.min(start + size))
}

/// Rows in a part, the share of a set-up pass that is worth a thread of its own.
pub(super) const PART: usize = 128 * TILE;

/// `work` on each part of the rows. The parts do not depend on the number of threads.
pub(super) fn map_parts<R: Send>(
    rows: Range<usize>,
    work: impl Fn(Range<usize>) -> R + Sync,
) -> Vec<R> {
    engine::map(tiles(rows.clone(), PART).collect(), 0.3 * rows.len() as f64, work)
}

/// Where to read `runs` short runs of `len` rows, spread so that no period in the data can hide.
pub(super) fn probes(rows: Range<usize>, runs: usize, len: usize) -> impl Iterator<Item = usize> {
    let stride = rows.len() / runs;
    let jitter = move |run: usize| (run as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 33;
    (0..runs).map(move |run| rows.start + run * stride + jitter(run) as usize % (stride - len + 1))
}

pub(super) trait Columns: Sync {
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

/// The plan's columns over the rows of some samples, one after another.
#[derive(Clone)]
pub(super) struct Pool<'a> {
    read: &'a Read<'a>,
    width: usize,
    /// Each sample, and where its rows lie in the pool.
    pub samples: Vec<(usize, Range<usize>)>,
}

impl<'a> Pool<'a> {
    pub fn new(
        read: &'a Read<'a>,
        width: usize,
        sizes: impl Iterator<Item = (usize, usize)>,
    ) -> Self {
        let samples = sizes.scan(0, |end, (sample, size)| {
            *end += size;
            Some((sample, *end - size..*end))
        });
        Pool { read, width, samples: samples.collect() }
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
            (self.read)(column, *sample, start - rows.start, part);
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
