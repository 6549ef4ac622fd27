//! A growing column of numbers that can start on a cache line.
//!
//! A vector load that straddles two lines costs twice as much, and a `Vec` may start anywhere.

use std::ops::{Deref, DerefMut};

/// The numbers in a cache line.
const LINE: usize = 8;

#[derive(Clone, Default)]
pub(crate) struct Column {
    storage: Vec<f64>,
    start: usize,
}

impl Column {
    /// `len` zeros from a line on, with room to pad them to whole lines.
    pub fn zeros(len: usize) -> Self {
        let mut storage = vec![0.0; len + 2 * LINE];
        let start = first_line(&storage);
        storage.truncate(start + len);
        Column { storage, start }
    }

    /// Cuts the column, or adds zeros.
    pub fn resize(&mut self, len: usize) {
        // Fresh zeroed memory is free until it is touched, so threads can share the cost of that too.
        if self.is_empty() && self.start + len > self.storage.capacity() {
            *self = Column::zeros(len);
        }
        self.storage.resize(self.start + len, 0.0);
    }

    pub fn extend(&mut self, values: &[f64]) {
        self.storage.extend_from_slice(values);
    }

    /// Moves the numbers to the start of a line, where they stay until the column grows.
    pub fn align(&mut self) {
        if first_line(&self.storage) != self.start {
            let mut aligned = Column::zeros(self.len());
            aligned.copy_from_slice(self);
            *self = aligned;
        }
    }
}

fn first_line(storage: &[f64]) -> usize {
    storage.as_ptr().align_offset(LINE * size_of::<f64>()).min(LINE)
}

impl From<Vec<f64>> for Column {
    fn from(storage: Vec<f64>) -> Self {
        Column { storage, start: 0 }
    }
}

impl Deref for Column {
    type Target = [f64];

    #[inline(always)]
    fn deref(&self) -> &[f64] {
        &self.storage[self.start..]
    }
}

impl DerefMut for Column {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut self.storage[self.start..]
    }
}
