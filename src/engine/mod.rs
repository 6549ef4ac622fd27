//! Runs work in chunks, on threads, and reports its progress.

mod clock;
pub(crate) mod job;
pub(crate) mod progress;
pub(crate) mod settings;
pub(crate) mod threads;
