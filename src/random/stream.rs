//! Seeded random streams.

use std::convert::Infallible;

use rand::{SeedableRng, TryRng};
use rand_chacha::ChaCha8Rng;

/// The crate's random generator: ChaCha8, seeded.
///
/// It works with everything in [`rand`] and [`rand_distr`]. The drivers hand one to a
/// [`NullModel`](crate::NullModel); make your own to simulate repeatable data.
///
/// ```
/// use rand::RngExt;
/// use reshuffle::prelude::*;
///
/// let first: f64 = Stream::new(7).random();
/// assert_eq!(first, Stream::new(7).random());
/// ```
#[derive(Debug, Clone)]
pub struct Stream(ChaCha8Rng);

/// Keeps apart the streams of one seed, so that data made from a seed is independent of the
/// resamples drawn with the same seed.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Purpose {
    User,
    Resamples,
    Jackknife,
    Studies,
    Probes,
}

impl Stream {
    /// The stream of `seed`. It is independent of the streams a driver derives from that seed.
    pub fn new(seed: u64) -> Self {
        Stream::for_chunk(seed, Purpose::User, 0)
    }

    pub(crate) fn for_chunk(seed: u64, purpose: Purpose, chunk: usize) -> Self {
        let mut key = [0; 32];
        for (bytes, word) in key.chunks_exact_mut(8).zip([seed, purpose as u64, chunk as u64]) {
            bytes.copy_from_slice(&word.to_le_bytes());
        }
        Stream(ChaCha8Rng::from_seed(key))
    }
}

impl TryRng for Stream {
    type Error = Infallible;

    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        self.0.try_next_u32()
    }

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        self.0.try_next_u64()
    }

    #[inline]
    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.0.try_fill_bytes(bytes)
    }
}
