//! Runs replicates in fixed chunks. The only module that knows of threads.
//!
//! A chunk's values depend on the seed and the chunk's number alone, and its size on the job
//! alone, so the number of threads cannot change a result.

use std::fmt;
use std::ops::{ControlFlow, Range};
use std::sync::{Mutex, PoisonError};

use crate::Error;
use crate::rng::{Purpose, Stream};

/// How far a run has come, as told to a progress callback.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The resamples, or arrangements of an exact test, finished so far.
    pub done: usize,
    /// How many there are in all.
    pub total: usize,
}

/// The settings that both drivers share.
pub(crate) struct Settings<'a> {
    pub resamples: usize,
    pub seed: u64,
    pub drop_undefined: bool,
    pub on_progress: Option<Box<dyn Report + 'a>>,
}

const MAX_RESAMPLES: usize = 100_000_000;

impl Default for Settings<'_> {
    fn default() -> Self {
        Settings { resamples: 9_999, seed: 0, drop_undefined: false, on_progress: None }
    }
}

impl Settings<'_> {
    /// `least` is 2 where a spread is to be taken, and otherwise 1.
    pub fn check(&self, name: &'static str, least: usize) -> Result<(), Error> {
        let in_range = (least..=MAX_RESAMPLES).contains(&self.resamples);
        let expected = if least == 1 { "from 1 to 1e8" } else { "from 2 to 1e8" };
        Error::require(in_range, name, self.resamples as f64, expected).map(drop)
    }

    pub fn debug(&self, driver: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(driver)
            .field("resamples", &self.resamples)
            .field("seed", &self.seed)
            .finish_non_exhaustive()
    }

    pub fn job(&self, width: usize, cost: f64) -> Job<'_> {
        let report = self.on_progress.as_deref();
        Job {
            seed: self.seed,
            purpose: Purpose::Resamples,
            count: self.resamples,
            width,
            cost,
            report,
        }
    }

    pub fn report(&self, done: usize, total: usize) -> Result<(), Error> {
        self.on_progress
            .as_ref()
            .map_or(Ok(()), |callback| callback.report(Progress { done, total }))
    }

    /// Refuses undefined resamples unless they may be dropped and two or more are left.
    pub fn allow_undefined(&self, undefined: usize, resamples: usize) -> Result<(), Error> {
        if undefined == 0 || (self.drop_undefined && resamples - undefined >= 2) {
            Ok(())
        } else {
            Err(Error::UndefinedResamples { undefined, resamples })
        }
    }
}

pub(crate) trait Report: Sync {
    fn report(&self, progress: Progress) -> Result<(), Error>;
}

impl<F: FnMut(Progress) -> ControlFlow<()> + Send> Report for Mutex<F> {
    fn report(&self, progress: Progress) -> Result<(), Error> {
        match self.lock().unwrap_or_else(PoisonError::into_inner)(progress) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Error::Cancelled),
        }
    }
}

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

impl Job<'_> {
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

type ChunkFn<'a> = dyn Fn(usize, &mut [f64]) -> Result<(), Error> + Sync + 'a;

/// Waking threads costs tens of microseconds, so shorter work stays on the caller's.
#[cfg(feature = "parallel")]
const WORTH_THREADS_NS: f64 = 5e5;

/// Calls `work` on each numbered chunk, and returns the error of the first that fails.
#[cfg_attr(not(feature = "parallel"), expect(unused_variables))]
fn for_each_chunk(
    values: &mut [f64],
    size: usize,
    guess_ns: f64,
    work: &ChunkFn,
) -> Result<(), Error> {
    let chunks = values.len().div_ceil(size);
    #[cfg(feature = "parallel")]
    let start = std::time::Instant::now();
    for chunk in 0..chunks {
        let rest = &mut values[chunk * size..];
        #[cfg(feature = "parallel")]
        {
            use rayon::prelude::*;
            // A closure may be far slower than the guess, which the first chunk shows.
            let left_ns = match chunk {
                0 => guess_ns,
                1 => start.elapsed().as_nanos() as f64 * (chunks - 1) as f64,
                _ => 0.0,
            };
            if left_ns > WORTH_THREADS_NS && rayon::current_num_threads() > 1 {
                // Chunks are handed out in order, so that no thread is left with a long tail.
                let queue = Mutex::new((chunk..).zip(rest.chunks_mut(size)));
                let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
                let drain = |_| {
                    loop {
                        let (chunk, out) = lock().next()?;
                        if let Err(error) = work(chunk, out) {
                            lock().by_ref().for_each(drop);
                            return Some((chunk, error));
                        }
                    }
                };
                let failures = (0..rayon::current_num_threads()).into_par_iter().filter_map(drain);
                return failures.min_by_key(|(chunk, _)| *chunk).map_or(Ok(()), |(_, e)| Err(e));
            }
        }
        let len = size.min(rest.len());
        work(chunk, &mut rest[..len])?;
    }
    Ok(())
}

/// `work` of each item, on several threads if that is worth it.
#[cfg_attr(not(feature = "parallel"), expect(unused_variables))]
pub(crate) fn map<T: Send, R: Send>(
    items: Vec<T>,
    guess_ns: f64,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    #[cfg(feature = "parallel")]
    if items.len() > 1 && guess_ns > WORTH_THREADS_NS && rayon::current_num_threads() > 1 {
        use rayon::prelude::*;
        return items.into_par_iter().map(&work).collect();
    }
    items.into_iter().map(work).collect()
}
