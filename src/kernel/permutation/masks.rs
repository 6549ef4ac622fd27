//! Random subsets of a large stratum's units, one bit a unit, for permutation and for flips.
//!
//! Independent bits are a uniform subset given their number, and stay one when a uniformly chosen
//! unit is added or removed. So the bits are drawn at about the right rate and then corrected.

use std::ops::Range;

use rand::Rng;

use super::rearranged::Joining;
use crate::kernel::terms::ties::{Tie, TieIndex, split_ties};
use crate::kernel::terms::{sums::Sums, table::Table, weights::Weights};
use crate::numeric::lanes::vectorized;
use crate::plan::columns::Columns;
use crate::random::byte_law::{ByteLaw, Draws};
use crate::random::pmf::{AliasTable, FOR_SAMPLING, Pmf};
use crate::random::sets::{corrections::Corrections, short_subsets::ShortSubsets};
use crate::random::{stream::Stream, words::Radix};

const LEAST_TIE: usize = 128;

/// A way to draw bits at some rate.
enum Coin {
    Never,
    Always,
    /// The AND of this many fair bits.
    Halved(u32),
    Weighted(ByteLaw),
}

impl Coin {
    /// The cheapest coin for choosing `wanted` of `free` units, its rate, and about how many
    /// random picks the correction will take.
    fn choose(wanted: usize, free: usize, size: usize, loose: usize) -> (Coin, f64, usize) {
        if wanted == 0 || wanted == free {
            return if wanted == 0 { (Coin::Never, 0.0, 0) } else { (Coin::Always, 1.0, 0) };
        }
        let (target, n) = (wanted as f64 / free as f64, free as f64);
        let sd = (n * target * (1.0 - target)).sqrt();
        let picks = |rate: f64| {
            let noise = if rate > 0.0 { 0.4 * sd } else { 0.0 };
            let (adding, removing) =
                ((target - rate).max(0.0) * n + noise, (rate - target).max(0.0) * n + noise);
            (adding / (1.0 - target) + removing / target) * size as f64 / n
        };
        // Nanoseconds: a pick, and a random bit for each loose unit.
        let cost = |rate: f64, bits: f64| 1.2 * picks(rate) + 0.03 * bits * loose as f64;
        let simple = [(0, 0.0), (1, 0.5), (2, 0.25), (3, 0.125)];
        let simple = simple.map(|(bits, rate)| (cost(rate, f64::from(bits)), bits, rate));
        let (simple_cost, bits, rate) =
            simple.into_iter().fold(simple[0], |a, b| if b.0 < a.0 { b } else { a });

        // Aiming low makes the correction add, which seldom misses when few units are chosen.
        let aimed = (target - 1.5 * (1.0 - 2.0 * target) * sd / n)
            .clamp(target / 2.0, (1.0 + target) / 2.0);
        if cost(aimed, 1.2 + 6.0 * target * (1.0 - target)) + 15.0 < simple_cost {
            return (Coin::Weighted(ByteLaw::bernoulli_bits(aimed)), aimed, picks(aimed) as usize);
        }
        (if bits == 0 { Coin::Never } else { Coin::Halved(bits) }, rate, picks(rate) as usize)
    }

    fn toss(&self, rng: &mut Stream, draws: &mut Draws, fair: &mut Vec<u8>, out: &mut [u8]) {
        draws.discard();
        for part in out.chunks_mut(Draws::MOST) {
            match self {
                Coin::Never => part.fill(0),
                Coin::Always => part.fill(0xFF),
                Coin::Halved(times) => {
                    rng.fill_bytes(part);
                    for _ in 1..*times {
                        fair.resize(part.len(), 0);
                        rng.fill_bytes(fair);
                        part.iter_mut().zip(&*fair).for_each(|(bits, fair)| *bits &= fair);
                    }
                }
                Coin::Weighted(law) => part.copy_from_slice(draws.take(rng, law, part.len(), 1)),
            }
        }
    }
}

/// The choice of one group's units from those that earlier groups left.
struct Choice {
    coin: Coin,
    tie_laws: Vec<AliasTable>,
    /// The number of units to choose, or `None` to take what the coin gives.
    wanted: Option<usize>,
    picks: usize,
}

pub(crate) struct MaskedStratum {
    /// The bytes of a mask that hold the units in no tie.
    bytes: Range<usize>,
    loose: usize,
    ties: Vec<Tie>,
    index: TieIndex,
    radix: Radix,
    choices: Vec<Choice>,
    /// Makes the first choice in a short stratum, with no need of correction.
    short: Option<ShortSubsets>,
}

#[derive(Default)]
pub(crate) struct MaskScratch {
    draws: Draws,
    /// The bits of a whole batch, as tossed.
    tossed: Vec<u8>,
    fair: Vec<u8>,
    words: Vec<u64>,
    /// For each replicate of a batch, how many units of each tie are chosen.
    tie_counts: Vec<u32>,
    missing: Corrections,
    surplus: Corrections,
}

impl MaskedStratum {
    /// Appends the loose units to `table`, and pads it. `find_ties` needs a single choice.
    pub fn new(
        source: &impl Columns,
        units: Range<usize>,
        joining: &Joining,
        find_ties: bool,
        table: &mut Table,
    ) -> Self {
        let (first, size) = (table.len, units.len());
        let ties = split_ties(source, units, if find_ties { LEAST_TIE } else { size }, table);
        let loose = table.len - first;
        table.pad();

        let choice = |(coin, rate, picks): (Coin, f64, usize), wanted| {
            let law = |tie: &Tie| Pmf::binomial(tie.size as u64, rate, FOR_SAMPLING).alias_table();
            Choice { coin, tie_laws: ties.iter().map(law).collect(), wanted, picks }
        };
        let mut free = size;
        let choices = match joining {
            Joining::Coins => vec![choice((Coin::Halved(1), 0.5, 0), None)],
            Joining::Shares(shares) => Vec::from_iter(shares.iter().map(|&wanted| {
                free -= wanted;
                choice(Coin::choose(wanted, free + wanted, size, loose), Some(wanted))
            })),
        };
        let (index, radix) = (TieIndex::new(&ties), Radix::new(size));
        let short = joining.shares().first().and_then(|&wanted| ShortSubsets::new(size, wanted));
        MaskedStratum { bytes: first / 8..table.len / 8, loose, ties, index, radix, choices, short }
    }

    /// The places of the loose units' bits in a mask.
    pub fn bits(&self) -> Range<u32> {
        8 * self.bytes.start as u32..(8 * self.bytes.start + self.loose) as u32
    }

    pub fn cost(&self) -> f64 {
        let each = 0.05 * self.loose as f64 + 6.0 * self.ties.len() as f64 + 5.0;
        self.choices.iter().map(|choice| each + choice.picks as f64).sum()
    }

    /// Writes the masks of one group, avoiding `taken` units, and adds its ties to `sums`. It also
    /// writes up to seven bytes of zeros after each mask.
    pub fn draw(
        &self,
        choice: usize,
        rng: &mut Stream,
        scratch: &mut MaskScratch,
        Masks { chosen, taken }: Masks,
        sums: &mut Sums,
        batch: Range<usize>,
    ) {
        let (choice, stride, bytes) = (&self.choices[choice], chosen.stride, self.bytes.len());
        let chosen = &mut chosen.all_mut()[self.bytes.start..];
        let taken = taken.map(|taken| &taken.all()[self.bytes.start..]);
        let MaskScratch { draws, tossed, fair, words, .. } = scratch;
        if let (Some(short), None) = (&self.short, taken) {
            vectorized!(_ => short.draw(rng, tossed, batch.len(), words));
            for (done, word) in words.iter().enumerate() {
                chosen[done * stride..][..8].copy_from_slice(&word.to_le_bytes());
            }
            return;
        }
        if choice.wanted.is_none() && self.ties.is_empty() {
            // Flips have one stratum and need no count, so the masks are the bits as they come.
            return choice.coin.toss(rng, draws, fair, &mut chosen[..batch.len() * stride]);
        }
        tossed.resize(tossed.len().max(batch.len() * bytes + 8), 0);
        choice.coin.toss(rng, draws, fair, &mut tossed[..batch.len() * bytes]);
        scratch.tie_counts.clear();
        let (len, last_bits) =
            (8 * self.loose.div_ceil(64), u64::MAX >> (self.loose.wrapping_neg() % 64));
        vectorized!(_ => for done in 0..batch.len() {
            let (tossed, mask) = (&scratch.tossed[done * bytes..][..len], &mut chosen[done * stride..][..len]);
            let mut count = match taken {
                Some(taken) => {
                    let taken = taken[done * stride..][..len].as_chunks().0;
                    copy_bits(tossed, mask, last_bits, |word| !u64::from_le_bytes(taken[word]))
                }
                None => copy_bits(tossed, mask, last_bits, |_| u64::MAX),
            };
            for law in &choice.tie_laws {
                let own = law.draw(rng) as u32;
                scratch.tie_counts.push(own);
                count += own as usize;
            }
            if let Some(wanted) = choice.wanted {
                scratch.missing.push(done as u32, wanted.saturating_sub(count));
                scratch.surplus.push(done as u32, count.saturating_sub(wanted));
            }
        });
        match taken {
            Some(taken) => {
                self.correct::<true>(rng, scratch, chosen, stride, move |byte| !taken[byte])
            }
            None => self.correct::<true>(rng, scratch, chosen, stride, |_| 0xFF),
        }
        self.correct::<false>(rng, scratch, chosen, stride, |_| 0xFF);
        for (replicate, counts) in batch.zip(scratch.tie_counts.chunks(self.ties.len().max(1))) {
            self.ties.iter().zip(counts).for_each(|(tie, &count)| tie.add(count, sums, replicate));
        }
    }

    /// Adds a random unit for each that is missing, or removes one for each that is too many.
    fn correct<const ADDS: bool>(
        &self,
        rng: &mut Stream,
        MaskScratch { missing, surplus, tie_counts, .. }: &mut MaskScratch,
        masks: &mut [u8],
        stride: usize,
        free: impl Fn(usize) -> u8,
    ) {
        let (corrections, loose) = (if ADDS { missing } else { surplus }, self.loose);
        let mut flip_bit = move |done: usize, pick: usize| {
            let byte = done * stride + pick / 8;
            let (bit, old) = (1 << (pick % 8) & free(byte), masks[byte]);
            masks[byte] = if ADDS { old | bit } else { old & !bit };
            masks[byte] != old
        };
        if self.ties.is_empty() {
            return corrections.settle(rng, &self.radix, flip_bit);
        }
        corrections.settle(rng, &self.radix, |done, pick| {
            if pick < loose {
                return flip_bit(done, pick);
            }
            // A tie's units are alike, so say that its last ones are the chosen.
            let (tie, after) = self.index.find((pick - loose) as u32);
            let count = &mut tie_counts[done * self.ties.len() + tie];
            let flip = u32::from((after < *count) != ADDS);
            *count = if ADDS { *count + flip } else { *count - flip };
            flip == 1
        });
    }
}

/// Copies the bits that are `free`, and of the last word only `last_bits`. Returns their number.
#[inline(always)]
fn copy_bits(from: &[u8], to: &mut [u8], last_bits: u64, free: impl Fn(usize) -> u64) -> usize {
    let (from, to, mut count) = (from.as_chunks::<8>().0, to.as_chunks_mut::<8>().0, 0);
    let Some(last) = from.len().checked_sub(1) else { return 0 };
    let mut copy = |word: usize, kept: u64| {
        let bits = u64::from_le_bytes(from[word]) & free(word) & kept;
        to[word] = bits.to_le_bytes();
        count += bits.count_ones() as usize;
    };
    for word in 0..last {
        copy(word, u64::MAX);
    }
    copy(last, last_bits);
    count
}

/// One group's masks for a batch, and the union of the earlier groups'.
pub(crate) struct Masks<'a> {
    pub chosen: &'a mut Weights,
    pub taken: Option<&'a Weights>,
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A slip of one unit in a tie moves a p-value too little for a statistical test to see.
    #[test]
    fn a_correction_never_overfills_or_overdraws_a_cell() {
        let values = [[1.0; 300], [2.0; 300]].concat();
        let source = Table::of_columns(values.len(), [values]);
        let stratum = MaskedStratum::new(
            &source,
            0..600,
            &Joining::Shares(vec![300]),
            true,
            &mut Table::new(1),
        );
        let (mut rng, mut scratch) = (Stream::new(0), MaskScratch::default());
        for _ in 0..100 {
            scratch.tie_counts = vec![300, 0, 300, 0];
            scratch.missing.push(0, 299);
            scratch.surplus.push(1, 299);
            stratum.correct::<true>(&mut rng, &mut scratch, &mut [], 0, |_| 0xFF);
            stratum.correct::<false>(&mut rng, &mut scratch, &mut [], 0, |_| 0xFF);
            assert_eq!(scratch.tie_counts, [300, 299, 1, 0]);
        }
    }
}
