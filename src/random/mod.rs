//! Random streams, and ways to turn their bytes into draws.

pub(crate) mod beta;
pub(crate) mod byte_law;
pub(crate) mod counts;
pub(crate) mod ordered;
pub(crate) mod picks;
pub(crate) mod pmf;
pub(crate) mod sets;
pub(crate) mod shuffle;
pub(crate) mod stream;
pub(crate) mod words;
