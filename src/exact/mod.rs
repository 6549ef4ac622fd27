//! Exact tails of sums, far past where their outcomes could be listed.

mod characteristic;
mod event;
mod fft;
mod fourier;
mod halves;
mod lattice;
pub(crate) mod sum_law;
#[cfg(test)]
mod tests;
mod tilt;
