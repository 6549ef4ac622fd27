//! Shares work among threads. No other module knows of them.

use std::sync::{Mutex, PoisonError};

use crate::error::Error;

type ChunkFn<'a> = dyn Fn(usize, &mut [&mut [f64]]) -> Result<(), Error> + Sync + 'a;

/// Waking threads costs tens of microseconds, so shorter work stays on the caller's.
#[cfg(feature = "parallel")]
const WORTH_THREADS_NS: f64 = 5e5;

/// Calls `work` on each numbered chunk, and returns the error of the first that fails.
#[cfg_attr(not(feature = "parallel"), expect(unused_variables))]
pub(crate) fn for_each_chunk(
    parts: &mut [Vec<&mut [f64]>],
    guess_ns: f64,
    work: &ChunkFn,
) -> Result<(), Error> {
    let chunks = parts.len();
    #[cfg(feature = "parallel")]
    let start = super::clock::Clock::start();
    for chunk in 0..chunks {
        let rest = &mut parts[chunk..];
        #[cfg(feature = "parallel")]
        {
            use rayon::prelude::*;
            // A closure may be far slower than the guess, which the first chunk shows.
            let left_ns = match chunk {
                0 => guess_ns,
                1 => start.elapsed_ns() * (chunks - 1) as f64,
                _ => 0.0,
            };
            if left_ns > WORTH_THREADS_NS && rayon::current_num_threads() > 1 {
                // Chunks are handed out in order, so that no thread is left with a long tail.
                let queue = Mutex::new((chunk..).zip(rest));
                let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
                let drain = || {
                    loop {
                        let (chunk, out) = lock().next()?;
                        if let Err(error) = work(chunk, out) {
                            lock().by_ref().for_each(drop);
                            return Some((chunk, error));
                        }
                    }
                };
                let helpers = (0..rayon::current_num_threads()).into_par_iter();
                let failures =
                    helpers.filter(|_| !super::progress::is_in_callback()).filter_map(|_| drain());
                // If this run was itself started by a callback, every helper may have declined.
                let failure = failures.min_by_key(|(chunk, _)| *chunk).or_else(drain);
                return failure.map_or(Ok(()), |(_, e)| Err(e));
            }
        }
        work(chunk, &mut rest[0])?;
    }
    Ok(())
}

/// `work` of each item, on several threads if that is worth it.
pub(crate) fn map_on_threads<T: Send, R: Send>(
    items: Vec<T>,
    guess_ns: f64,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    // Items and results wait in slots, so that the threads' code is compiled only once.
    let slots = Vec::from_iter(items.into_iter().map(|item| Mutex::new((Some(item), None))));
    for_each_number(slots.len(), guess_ns, &|number| {
        let (item, result) = &mut *slots[number].lock().unwrap_or_else(PoisonError::into_inner);
        *result = item.take().map(&work);
    });
    slots.into_iter().filter_map(|slot| slot.into_inner().ok()?.1).collect()
}

#[cfg_attr(not(feature = "parallel"), expect(unused_variables))]
fn for_each_number(count: usize, guess_ns: f64, work: &(dyn Fn(usize) + Sync)) {
    #[cfg(feature = "parallel")]
    if count > 1 && guess_ns > WORTH_THREADS_NS && rayon::current_num_threads() > 1 {
        use rayon::prelude::*;
        return (0..count).into_par_iter().for_each(work);
    }
    (0..count).for_each(work);
}
