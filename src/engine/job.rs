//! Runs replicates in fixed chunks.
//!
//! A chunk's values depend on the seed and the chunk's number alone, and its size on the job
//! alone, so the number of threads cannot change a result.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::settings::{Progress, Report, Settings};
use super::threads::for_each_chunk;
use crate::error::Error;
use crate::random::stream::{Purpose, Stream};

/// Fills one chunk: the given replicates of output 0, then those of output 1, and so on.
pub(crate) type Work<'a> =
    dyn Fn(&mut Stream, Range<usize>, &mut [f64]) -> Result<(), Error> + Sync + 'a;

/// `count` replicates of `width` outputs each.
pub(crate) struct Job<'a> {
    pub seed: u64,
    pub purpose: Purpose,
    pub count: usize,
    pub width: usize,
    /// A low guess at the nanoseconds that one replicate takes, from the size of the data.
    pub cost: f64,
    pub report: Option<&'a dyn Report>,
}

impl<'a> Job<'a> {
    /// The resamples that `settings` ask for.
    pub fn new(settings: &'a Settings, width: usize, cost: f64) -> Self {
        let (seed, report) = (settings.seed, settings.on_progress.as_deref());
        Job { seed, purpose: Purpose::Resamples, count: settings.resamples, width, cost, report }
    }

    /// Enough chunks to keep threads busy and progress moving, each worth its set-up.
    fn chunk_size(&self) -> usize {
        let (shortest_ns, longest_ns) = (8e3, 2e7);
        let cost = self.cost.max(1.0);
        let size = (self.count as f64 / 40.0).clamp(shortest_ns / cost, longest_ns / cost);
        let size = (size as usize).min(self.count.div_ceil(16)).clamp(1, 4096);
        // Kernels work on 4, 8 or 64 replicates at a time.
        size.next_multiple_of(if size <= 4 && self.count < 128 {
            4
        } else if size < 24 {
            8
        } else {
            64
        })
    }

    /// Returns one vector of replicates for each output.
    pub fn run(&self, work: &Work) -> Result<Vec<Vec<f64>>, Error> {
        if self.width == 0 {
            return Ok(Vec::new());
        }
        let size = self.chunk_size();
        // The count of finished replicates, or the cancellation that every later chunk must see.
        let done: Mutex<Result<usize, Error>> = Mutex::new(Ok(0));
        let lock = || done.lock().unwrap_or_else(PoisonError::into_inner);
        let run_chunk = |chunk: usize, out: &mut [f64]| {
            if self.report.is_some() {
                lock().clone()?;
            }
            let len = out.len() / self.width;
            let mut rng = Stream::for_chunk(self.seed, self.purpose, chunk);
            work(&mut rng, chunk * size..chunk * size + len, out)?;
            let Some(callback) = self.report else { return Ok(()) };
            let mut state = lock();
            let done = state.clone()? + len;
            *state = callback.report(Progress { done, total: self.count }).map(|()| done);
            state.clone().map(drop)
        };

        let too_big = || Error::OutOfRange {
            name: "resamples times outputs",
            value: self.count as f64 * self.width as f64,
            expected: "at most 1e9",
        };
        let total = self.count.checked_mul(self.width).filter(|&total| total <= 1_000_000_000);
        let mut values = vec![0.0; total.ok_or_else(too_big)?];
        for_each_chunk(&mut values, size * self.width, self.cost * self.count as f64, &run_chunk)?;
        if self.width == 1 {
            return Ok(vec![values]);
        }
        let mut outputs: Vec<_> = (0..self.width).map(|_| Vec::with_capacity(self.count)).collect();
        for chunk in values.chunks(size * self.width) {
            for (output, part) in outputs.iter_mut().zip(chunk.chunks(chunk.len() / self.width)) {
                output.extend_from_slice(part);
            }
        }
        Ok(outputs)
    }
}
