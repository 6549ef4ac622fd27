//! Runs work in chunks, on threads, and reports its progress.

pub(crate) mod job;
pub(crate) mod settings;
pub(crate) mod threads;
