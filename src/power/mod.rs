//! The power of a test, and the size that a study needs, by simulation.

pub(crate) mod builder;
mod size;
mod watcher;
