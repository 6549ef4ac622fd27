//! Random subsets of a large stratum's units, one bit a unit, for permutation and for flips.
//!
//! Independent bits are a uniform subset given their number, and stay one when a uniformly chosen
//! unit is added or removed. So the bits are drawn at about the right rate and then corrected.

use std::ops::Range;

use rand::Rng;

use super::rearranged::Joining;
use crate::kernel::terms::sums::Sums;
use crate::kernel::terms::table::{Table, Weights};
use crate::kernel::terms::ties::{Tie, TieIndex, split_ties};
use crate::numeric::lanes::vectorized;
use crate::plan::columns::Columns;
use crate::random::byte_law::{ByteLaw, Draws};
use crate::random::picks::{Picks, Radix};
use crate::random::pmf::{AliasTable, FOR_SAMPLING, Pmf};
use crate::random::stream::Stream;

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
}

#[derive(Default)]
pub(crate) struct MaskScratch {
    pub picks: Picks,
    draws: Draws,
    fair: Vec<u8>,
    tie_counts: Vec<u32>,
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
        MaskedStratum { bytes: first / 8..table.len / 8, loose, ties, index, radix, choices }
    }

    /// The places of the loose units' bits in a mask.
    pub fn bits(&self) -> Range<u32> {
        8 * self.bytes.start as u32..(8 * self.bytes.start + self.loose) as u32
    }

    pub fn cost(&self) -> f64 {
        let each = 0.05 * self.loose as f64 + 6.0 * self.ties.len() as f64 + 5.0;
        self.choices.iter().map(|choice| each + choice.picks as f64).sum()
    }

    /// Writes the masks of one group, avoiding `taken` units, and adds its ties to `sums`.
    pub fn draw(
        &self,
        choice: usize,
        rng: &mut Stream,
        scratch: &mut MaskScratch,
        masks: Masks,
        sums: &mut Sums,
        batch: Range<usize>,
    ) {
        let choice = &self.choices[choice];
        scratch.draws.discard();
        scratch.tie_counts.resize(self.ties.len(), 0);
        vectorized!(_ => for (done, replicate) in batch.clone().enumerate() {
            let repeats = batch.len() - done;
            let mask = &mut masks.chosen.of_mut(done)[self.bytes.clone()];
            let taken = masks.taken.map(|taken| &taken.of(done)[self.bytes.clone()]);
            self.toss(choice, rng, scratch, mask, repeats);
            if let Some(taken) = taken {
                mask.iter_mut().zip(taken).for_each(|(bits, taken)| *bits &= !taken);
            }
            if let Some(wanted) = choice.wanted {
                let ahead = choice.picks * repeats;
                match taken {
                    Some(taken) => self.correct(wanted, rng, scratch, mask, |byte| !taken[byte], ahead),
                    None => self.correct(wanted, rng, scratch, mask, |_| 0xFF, ahead),
                }
            }
            for (tie, &count) in self.ties.iter().zip(&scratch.tie_counts) {
                tie.add(count, sums, replicate);
            }
        });
    }

    #[inline(always)]
    fn toss(
        &self,
        choice: &Choice,
        rng: &mut Stream,
        scratch: &mut MaskScratch,
        mask: &mut [u8],
        repeats: usize,
    ) {
        match &choice.coin {
            Coin::Never => mask.fill(0),
            Coin::Always => mask.fill(0xFF),
            Coin::Halved(times) => {
                rng.fill_bytes(mask);
                for _ in 1..*times {
                    scratch.fair.resize(mask.len(), 0);
                    rng.fill_bytes(&mut scratch.fair);
                    mask.iter_mut().zip(&scratch.fair).for_each(|(bits, fair)| *bits &= fair);
                }
            }
            Coin::Weighted(law) => {
                let repeats = if mask.len() > Draws::MOST { 1 } else { repeats };
                for part in mask.chunks_mut(Draws::MOST) {
                    part.copy_from_slice(scratch.draws.take(rng, law, part.len(), repeats));
                }
            }
        }
        if let Some(last) = mask.last_mut() {
            *last &= 0xFF >> (self.loose.wrapping_neg() % 8);
        }
        for (count, law) in scratch.tie_counts.iter_mut().zip(&choice.tie_laws) {
            *count = law.draw(rng) as u32;
        }
    }

    /// Adds or removes random units until `wanted` are chosen.
    #[inline(always)]
    fn correct(
        &self,
        wanted: usize,
        rng: &mut Stream,
        scratch: &mut MaskScratch,
        mask: &mut [u8],
        free: impl Fn(usize) -> u8,
        ahead: usize,
    ) {
        let (words, bytes) = mask.as_chunks::<8>();
        let mut chosen = scratch.tie_counts.iter().map(|&count| count as usize).sum::<usize>();
        for &word in words {
            chosen += u64::from_le_bytes(word).count_ones() as usize;
        }
        for byte in bytes {
            chosen += byte.count_ones() as usize;
        }
        let adding = chosen < wanted;
        let invert = if adding { 0xFF } else { 0 };
        let mut left = chosen.abs_diff(wanted);
        while left > 0 {
            let picks = scratch.picks.peek(rng, &self.radix, 1, ahead + 8);
            let mut used = 0;
            while left > 0 && used < picks.len() {
                let pick = picks[used] as usize;
                used += 1;
                if pick < self.loose {
                    let flip = (mask[pick / 8] ^ invert) & free(pick / 8) & 1 << (pick % 8);
                    mask[pick / 8] ^= flip;
                    left -= usize::from(flip != 0);
                } else {
                    // A tie's units are alike, so say that its last ones are the chosen.
                    let (tie, after) = self.index.find((pick - self.loose) as u32);
                    let count = &mut scratch.tie_counts[tie];
                    let flip = u32::from((after < *count) != adding);
                    *count = if adding { *count + flip } else { *count - flip };
                    left -= flip as usize;
                }
            }
            scratch.picks.consume(used);
        }
    }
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
        let source = Table { len: values.len(), columns: vec![values] };
        let stratum = MaskedStratum::new(
            &source,
            0..600,
            &Joining::Shares(vec![300]),
            true,
            &mut Table::new(1),
        );
        let (mut rng, mut scratch) = (Stream::new(0), MaskScratch::default());
        for (wanted, counts) in [(599, [300, 299]), (1, [1, 0])].repeat(100) {
            scratch.tie_counts = vec![300, 0];
            stratum.correct(wanted, &mut rng, &mut scratch, &mut [], |_| 0xFF, 0);
            assert_eq!(scratch.tie_counts, counts);
        }
    }
}
