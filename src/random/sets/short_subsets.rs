//! Uniform subsets of one size among at most 64 units, as the bits of a word.
//!
//! All units but the last ten get a fair bit. A random byte then picks one of the ways in which the
//! last ten make up the number, and the word is rejected if there are too few ways. Every subset
//! comes from just one such word, so all are equally likely.

use rand::Rng;

use crate::random::stream::Stream;

/// Ten units have at most 252 subsets of one size, which a byte can number.
const LAST: usize = 10;
const NO_WAY: u16 = u16::MAX;

/// For each size, the subsets of the last units. A last row stands for the sizes that cannot be.
static WAYS: [[u16; 256]; LAST + 2] = {
    let (mut ways, mut found, mut subset) = ([[NO_WAY; 256]; LAST + 2], [0; LAST + 1], 0u16);
    while subset < 1 << LAST {
        let size = subset.count_ones() as usize;
        ways[size][found[size]] = subset;
        (found[size], subset) = (found[size] + 1, subset + 1);
    }
    ways
};

pub(crate) struct ShortSubsets {
    units: usize,
    size: usize,
    /// The words that it takes to accept one, on average.
    tries: f64,
}

impl ShortSubsets {
    /// `None` unless the size is near enough to half of the units for words to be accepted often.
    pub fn new(units: usize, size: usize) -> Option<Self> {
        (LAST..=64).contains(&units).then_some(())?;
        let subsets = (0..size).fold(1.0, |ways, i| ways * (units - i) as f64 / (i + 1) as f64);
        let tries = (256u64 << (units - LAST)) as f64 / subsets;
        (tries < 6.0).then_some(ShortSubsets { units, size, tries })
    }

    /// Overwrites `subsets` with `count` of them.
    #[inline(always)]
    pub fn draw(
        &self,
        rng: &mut Stream,
        bytes: &mut Vec<u8>,
        count: usize,
        subsets: &mut Vec<u64>,
    ) {
        let (fair, mut found) = (self.units - LAST, 0);
        let step = fair.div_ceil(8) + 1;
        while found < count {
            let tries = ((count - found) as f64 * self.tries) as usize + 4;
            bytes.resize(bytes.len().max(tries * step + 8), 0);
            subsets.resize(subsets.len().max(found + tries), 0);
            rng.fill_bytes(&mut bytes[..tries * step]);
            for word in bytes[..tries * step + 7].windows(8).step_by(step) {
                let word = u64::from_le_bytes(word.try_into().expect("a window has eight bytes"));
                let bits = word >> 8 & ((1 << fair) - 1);
                let lacking = self.size.wrapping_sub(bits.count_ones() as usize);
                let way = WAYS[lacking.min(LAST + 1)][word as usize % 256];
                subsets[found] = bits | u64::from(way) << fair;
                found += usize::from(way != NO_WAY);
            }
        }
        subsets.truncate(count);
    }
}
