//! Numbers that are read a tile at a time, so that big data need not be copied.

use std::ops::Range;

use super::{lanes::map_into, scratch::with_buffer};

/// Rows in a tile: a few columns of them fit the first-level cache.
pub(crate) const TILE: usize = 1024;

pub(crate) fn tiles(rows: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(size).map(move |start| start..rows.end.min(start + size))
}

/// Where to read `runs` short runs of `len` rows, spread so that no period in the data can hide.
pub(crate) fn probes(rows: Range<usize>, runs: usize, len: usize) -> impl Iterator<Item = usize> {
    let stride = rows.len() / runs.max(1);
    let jitter = move |run: usize| (run as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 33;
    (0..runs).map(move |run| rows.start + run * stride + jitter(run) as usize % (stride - len + 1))
}

/// Some numbers. `read(start, out)` fills `out` with those from `start` on.
pub(crate) struct Numbers<'a, F: ?Sized> {
    pub len: usize,
    /// All of them, if they already lie side by side.
    pub slice: Option<&'a [f64]>,
    pub read: F,
}

/// Numbers from any source, so that the code that works on them is compiled only once.
pub(crate) type AnyNumbers<'a> = Numbers<'a, dyn Fn(usize, &mut [f64]) + 'a>;

/// One number from each row.
pub(crate) fn numbers<T>(
    rows: &[T],
    value: impl Fn(&T) -> f64,
) -> Numbers<'_, impl Fn(usize, &mut [f64])> {
    // Light optimisation inlines a closure, but not a reference to one.
    let read = move |start: usize, out: &mut [f64]| map_into(&rows[start..], out, |row| value(row));
    Numbers { len: rows.len(), slice: None, read }
}

pub(crate) fn floats(values: &[f64]) -> Numbers<'_, impl Fn(usize, &mut [f64])> {
    Numbers { slice: Some(values), ..numbers(values, |&x| x) }
}

impl AnyNumbers<'_> {
    /// Some of the numbers, which are written to `space` if need be.
    pub fn tile<'s>(&'s self, rows: Range<usize>, space: &'s mut [f64]) -> &'s [f64] {
        self.slice.map(|all| &all[rows.clone()]).unwrap_or_else(|| {
            (self.read)(rows.start, &mut space[..rows.len()]);
            &space[..rows.len()]
        })
    }

    /// Calls `work` on a copy of the numbers, which it may reorder.
    pub fn on_copy<R>(&self, work: impl FnOnce(&mut [f64]) -> R) -> R {
        with_buffer(|values| {
            values.resize(self.len, 0.0);
            for (tile, out) in values.chunks_mut(TILE).enumerate() {
                (self.read)(tile * TILE, out);
            }
            work(values)
        })
    }
}
