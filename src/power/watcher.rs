//! Lets `Power` hold a progress callback, and stay `Copy` and free of lifetimes without one.

use std::{ops::ControlFlow, sync::Mutex};

use crate::engine::progress::{Callback, Progress};

/// A progress callback, or `()` for none. It is public only because it bounds public methods.
pub trait Watcher: Send + Sync {
    /// Whether there is anyone to report to.
    const IS_PRESENT: bool;

    /// Passes a report on.
    fn report(&self, progress: Progress) -> ControlFlow<()>;
}

impl Watcher for () {
    const IS_PRESENT: bool = false;

    fn report(&self, _: Progress) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

impl<F: FnMut(Progress) -> ControlFlow<()> + Send> Watcher for Mutex<F> {
    const IS_PRESENT: bool = true;

    fn report(&self, progress: Progress) -> ControlFlow<()> {
        self.call(progress)
    }
}

/// The watcher in the form that the engine takes.
pub(super) fn callback<W: Watcher>(watcher: &W) -> Option<Box<dyn Callback + '_>> {
    W::IS_PRESENT.then(|| Box::new(Mutex::new(|progress| watcher.report(progress))) as _)
}
