//! Seeded random streams.

use std::convert::Infallible;

use rand::{Rng, SeedableRng, TryRng};
use rand_chacha::{ChaCha8Core, rand_core::block::Generator};

/// The 32-bit words that ChaCha makes at a time.
const BLOCK: usize = 64;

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
#[derive(Clone)]
#[repr(C, align(64))]
pub struct Stream {
    /// The block in use, and the next. A block takes long to arrive but keeps few of the processor's
    /// units busy, so it is asked for early and made while the one before it is used.
    blocks: [[u32; BLOCK]; 2],
    current: usize,
    used: usize,
    core: ChaCha8Core,
}

impl std::fmt::Debug for Stream {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Stream").finish_non_exhaustive()
    }
}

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
        let (mut core, mut blocks) = (ChaCha8Core::from_seed(key), [[0; BLOCK]; 2]);
        core.generate(&mut blocks[1]);
        Stream { blocks, current: 0, used: BLOCK, core }
    }

    /// The unused words of the block in use, after moving on if there are fewer than `least`.
    #[inline(always)]
    fn unused(&mut self, least: usize) -> &[u32] {
        if self.used > BLOCK - least {
            self.advance();
        }
        &self.blocks[self.current % 2][self.used..]
    }

    #[inline(always)]
    fn advance(&mut self) {
        let spent = self.current % 2;
        (self.current, self.used) = (spent ^ 1, 0);
        self.core.generate(&mut self.blocks[spent]);
    }

    /// From 1 to `most` groups of N words of 64 bits, for a loop that cannot afford a call for each.
    #[inline(always)]
    pub(crate) fn some_words<const N: usize>(&mut self, most: usize) -> &[[Halves; N]] {
        let len = 2 * N * most.min(self.unused(2 * N).len() / (2 * N));
        self.used += len;
        self.blocks[self.current % 2][self.used - len..self.used].as_chunks().0.as_chunks().0
    }
}

/// A word of 64 bits as ChaCha makes it.
pub(crate) type Halves = [u32; 2];

#[inline(always)]
pub(crate) fn joined([low, high]: Halves) -> u64 {
    low as u64 | (high as u64) << 32
}

impl TryRng for Stream {
    type Error = Infallible;

    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        let word = self.unused(1)[0];
        self.used += 1;
        Ok(word)
    }

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(joined(if self.used <= BLOCK - 2 {
            self.used += 2;
            let block = &self.blocks[self.current % 2];
            [block[self.used - 2], block[self.used - 1]]
        } else {
            [self.next_u32(), self.next_u32()]
        }))
    }

    #[inline]
    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        let (mut words, rest) = bytes.as_chunks_mut::<4>();
        while !words.is_empty() {
            let unused = self.unused(1);
            let len = unused.len().min(words.len());
            for word in 0..len {
                words[word] = unused[word].to_le_bytes();
            }
            (words, self.used) = (&mut words[len..], self.used + len);
        }
        if !rest.is_empty() {
            rest.copy_from_slice(&self.next_u32().to_le_bytes()[..rest.len()]);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_gives_the_words_of_chacha8_however_they_are_asked_for() {
        let mut key = [0; 32];
        key[0] = 7;
        let (mut ours, mut theirs) = (Stream::new(7), rand_chacha::ChaCha8Rng::from_seed(key));
        for len in 0..700 {
            let (mut own, mut other) = (vec![0; len], vec![0; len]);
            ours.fill_bytes(&mut own);
            theirs.fill_bytes(&mut other);
            assert_eq!(own, other);
            assert_eq!((ours.next_u64(), ours.next_u32()), (theirs.next_u64(), theirs.next_u32()));
            // A block's last word is passed over if it has no partner.
            if ours.used == BLOCK - 1 {
                theirs.next_u32();
            }
            for &[word] in ours.some_words(1 + len % 40) {
                assert_eq!(joined(word), theirs.next_u64());
            }
        }
    }
}
