//! Runs replicates in fixed chunks.
//!
//! A chunk's values depend on the seed and the chunk's number alone, and its size on the job
//! alone, so the number of threads cannot change a result.

use std::ops::Range;

use super::progress::{Monitor, Ticker};
use super::{settings::Settings, threads::for_each_chunk};
use crate::error::Error;
use crate::random::stream::{Purpose, Stream};

/// Fills one chunk: the given replicates of each output.
pub(crate) type Work<'a> = dyn Fn(&mut Stream, Range<usize>, &mut [&mut [f64]], &mut Ticker) -> Result<(), Error>
    + Sync
    + 'a;

/// `count` replicates of `width` outputs each.
pub(crate) struct Job<'a> {
    pub seed: u64,
    pub purpose: Purpose,
    pub count: usize,
    pub width: usize,
    /// A low guess at the nanoseconds that one replicate takes, from the size of the data.
    pub cost: f64,
    /// False if the user's code runs on each data set, which may take far longer than the guess.
    pub is_cost_known: bool,
    pub monitor: &'a Monitor<'a>,
}

impl<'a> Job<'a> {
    /// The resamples that `settings` ask for.
    pub fn new(settings: &Settings, monitor: &'a Monitor<'a>, width: usize, cost: f64) -> Self {
        let (seed, count) = (settings.seed, settings.resamples);
        Job { seed, purpose: Purpose::Resamples, count, width, cost, is_cost_known: false, monitor }
    }

    /// Enough chunks to keep threads busy and progress moving, each worth its set-up.
    fn chunk_size(&self) -> usize {
        let (shortest_ns, longest_ns) = (2e4, 2e7);
        let cost = self.cost.max(1.0);
        let size = (self.count as f64 / 40.0).clamp(shortest_ns / cost, longest_ns / cost);
        let least_chunks = if self.is_cost_known { 4 } else { 16 };
        let size = (size as usize).min(self.count.div_ceil(least_chunks)).clamp(1, 2048);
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
        require_room(self.count, self.width)?;
        let mut outputs = Vec::from_iter((0..self.width).map(|_| vec![0.0; self.count]));
        let mut chunks =
            Vec::from_iter((0..self.count.div_ceil(size)).map(|_| Vec::with_capacity(self.width)));
        for output in &mut outputs {
            chunks
                .iter_mut()
                .zip(output.chunks_mut(size))
                .for_each(|(parts, part)| parts.push(part));
        }
        let run_chunk = |chunk: usize, parts: &mut [&mut [f64]]| {
            let (len, mut ticker) = (parts[0].len(), Ticker::new(self.monitor));
            let mut rng = Stream::for_chunk(self.seed, self.purpose, chunk);
            work(&mut rng, chunk * size..chunk * size + len, parts, &mut ticker)?;
            ticker.settle(len)
        };
        for_each_chunk(&mut chunks, self.cost * self.count as f64, &run_chunk)?;
        Ok(outputs)
    }
}

/// Refuses a run whose replicates would not fit in memory, with room for one copy of them.
pub(crate) fn require_room(replicates: usize, outputs: usize) -> Result<(), Error> {
    let values = replicates as f64 * outputs as f64;
    Error::require(values <= 1e9, "resamples times outputs", values, "at most 1e9")?;
    let bytes = 16.0 * values;
    // An allocation that fails later would abort the process, so a large one is tried out first.
    let mut trial = Vec::<u8>::new();
    if bytes > 1e7 && trial.try_reserve_exact(bytes as usize).is_err() {
        return Err(Error::OutOfMemory { bytes: bytes as u64 });
    }
    std::hint::black_box(&mut trial);
    Ok(())
}
