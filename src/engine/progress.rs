//! Reports how far a run has come, and stops it on request.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::clock::Clock;
use crate::error::Error;

/// How far a run has come, as told to a progress callback.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The share of all the work that is finished, counted in resamples or in the arrangements of an
    /// exact test. It reaches `total` only at the very end.
    pub done: usize,
    /// How many there are in all.
    pub total: usize,
}

/// A user's callback behind a lock.
pub(crate) trait Callback: Send + Sync {
    fn call(&self, progress: Progress) -> ControlFlow<()>;
}

impl<F: FnMut(Progress) -> ControlFlow<()> + Send> Callback for Mutex<F> {
    fn call(&self, progress: Progress) -> ControlFlow<()> {
        self.lock().unwrap_or_else(PoisonError::into_inner)(progress)
    }
}

/// Slow work reports this often, so that a cancellation takes effect within 0.1 s.
const REPORT_EVERY_NS: f64 = 2.5e7;

thread_local! {
    static IS_IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread is inside a progress callback. One that waits on rayon may be handed the
/// run's own work, and nothing could be reported until that was done.
#[cfg(feature = "parallel")]
pub(super) fn is_in_callback() -> bool {
    IS_IN_CALLBACK.get()
}

/// Watches one run, which takes a known number of steps.
pub(crate) struct Monitor<'a> {
    callback: Option<&'a dyn Callback>,
    steps: usize,
    /// What the callback is told that those steps come to.
    total: usize,
    done: AtomicUsize,
    is_stopped: AtomicBool,
    /// The last report. Holding it is the right to call the callback.
    reported: Mutex<Option<usize>>,
}

impl<'a> Monitor<'a> {
    pub fn new(callback: Option<&'a dyn Callback>, steps: usize, total: usize) -> Self {
        let (done, is_stopped, reported) = Default::default();
        Monitor { callback, steps, total, done, is_stopped, reported }
    }

    /// Counts finished steps. An `overdue` report is made even if it says nothing new.
    pub fn advance(&self, steps: usize, overdue: bool) -> Result<(), Error> {
        if self.callback.is_some() {
            self.done.fetch_add(steps, Relaxed);
            // Waiting for another thread's report could deadlock, and a later one will do.
            if let Ok(mut reported) = self.reported.try_lock() {
                let share = self.done.load(Relaxed) as f64 / self.steps as f64;
                let done = ((share * self.total as f64) as usize).min(self.total.saturating_sub(1));
                if reported.replace(done) != Some(done) || overdue {
                    return self.report(done);
                }
            }
        }
        require_running(&self.is_stopped)
    }

    /// Reports that all the work is done.
    pub fn finish(self) -> Result<(), Error> {
        self.report(self.total)
    }

    fn report(&self, done: usize) -> Result<(), Error> {
        struct Restore(bool);
        impl Drop for Restore {
            fn drop(&mut self) {
                IS_IN_CALLBACK.set(self.0);
            }
        }
        if let Some(callback) = self.callback.filter(|_| !self.is_stopped.load(Relaxed)) {
            let _restore = Restore(IS_IN_CALLBACK.replace(true));
            let wish = callback.call(Progress { done, total: self.total });
            self.is_stopped.fetch_or(wish.is_break(), Relaxed);
        }
        require_running(&self.is_stopped)
    }
}

#[inline]
fn require_running(is_stopped: &AtomicBool) -> Result<(), Error> {
    if is_stopped.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
}

/// Counts the calls of the user's code on one thread, whose speed nothing else can foresee.
pub(crate) struct Ticker<'a> {
    monitor: &'a Monitor<'a>,
    ticks: usize,
    reported: usize,
    /// The clock is read at doubling intervals, so that fast code does not pay for it.
    next_look: usize,
    clock: Option<Clock>,
}

impl<'a> Ticker<'a> {
    pub fn new(monitor: &'a Monitor<'a>) -> Self {
        let clock = monitor.callback.is_some().then(Clock::start);
        let next_look = if clock.is_some() { 1 } else { usize::MAX };
        Ticker { monitor, ticks: 0, reported: 0, next_look, clock }
    }

    #[inline]
    pub fn tick(&mut self) -> Result<(), Error> {
        self.ticks += 1;
        if self.ticks >= self.next_look {
            self.look()
        } else {
            require_running(&self.monitor.is_stopped)
        }
    }

    #[cold]
    fn look(&mut self) -> Result<(), Error> {
        let unreported = self.ticks - self.reported;
        if self.clock.as_ref().is_none_or(|clock| clock.elapsed_ns() < REPORT_EVERY_NS) {
            self.next_look = self.ticks + unreported;
            return require_running(&self.monitor.is_stopped);
        }
        (self.reported, self.next_look) = (self.ticks, self.ticks + 1);
        self.clock = Some(Clock::start());
        self.monitor.advance(unreported, true)
    }

    /// Reports that `steps` are done since this ticker was made or last settled, ticked or not.
    pub fn settle(&mut self, steps: usize) -> Result<(), Error> {
        let reported = std::mem::replace(self, Ticker::new(self.monitor)).reported;
        self.monitor.advance(steps.saturating_sub(reported), false)
    }
}

/// A panic in the user's code passes through here, and stops the other threads.
impl Drop for Ticker<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.monitor.is_stopped.store(true, Relaxed);
        }
    }
}
