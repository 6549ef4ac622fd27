//! How often each unit of a large stratum is drawn, without drawing the units one by one.
//!
//! Binomial draws share the stratum's draws out among its heavy ties, its light ties and its loose
//! units. The last two take Poisson counts and top them up, as `random/sets/multinomial.rs` explains.

use std::ops::Range;

use super::light_ties::{LightTies, TIE_NS, TieScratch};
use crate::kernel::terms::ties::{Tie, looks_tied, split_ties};
use crate::kernel::terms::{sums::Sums, table::Table, weights::Weights};
use crate::numeric::tiles::tiles;
use crate::plan::columns::Columns;
use crate::random::sets::multinomial::{CELL_NS, Multinomial, MultinomialScratch};
use crate::random::{counts::draw_binomial, stream::Stream};

const LEAST_TIE: usize = 40;

/// Some of a stratum's units. Its pieces, in order, each take a binomial share of the draws left.
#[derive(Clone)]
pub(crate) struct Piece {
    units: Range<usize>,
    whole: Range<usize>,
}

impl Piece {
    /// Pieces short enough to stay in cache with their counts. Tied data has few counts, and
    /// would repeat its ties in each piece.
    pub fn all(
        source: &impl Columns,
        whole: Range<usize>,
        find_ties: bool,
    ) -> impl Iterator<Item = Piece> {
        const SHORT: usize = 1 << 17;
        let is_tied =
            find_ties && whole.len() > SHORT && looks_tied(source, whole.clone(), LEAST_TIE);
        let longest = if is_tied { 8 * SHORT } else { SHORT };
        let size = whole.len().div_ceil(whole.len().div_ceil(longest));
        tiles(whole.clone(), size).map(move |units| Piece { units, whole: whole.clone() })
    }

    /// Takes this piece's draws from those that are `left` in one replicate.
    #[inline]
    fn share(&self, rng: &mut Stream, left: &mut u64) -> u64 {
        if self.units.start == self.whole.start {
            *left = self.whole.len() as u64;
        }
        if self.units.end == self.whole.end {
            return *left;
        }
        let rate = self.units.len() as f64 / (self.whole.end - self.units.start) as f64;
        let draws = draw_binomial(rng, *left, rate);
        *left -= draws;
        draws
    }
}

/// A large stratum, or a piece of one.
pub(crate) struct CountedStratum {
    /// The units that are in no tie, as a part of the table.
    pub loose: Range<usize>,
    /// Largest first. The first `heavy` each take a binomial share of the draws.
    pub ties: Vec<Tie>,
    heavy: usize,
    piece: Piece,
    light: Option<LightTies>,
    multinomial: Option<Multinomial>,
}

#[derive(Default)]
pub(crate) struct CountScratch {
    pub multinomial: MultinomialScratch,
    ties: TieScratch,
    /// For each replicate, the draws that the current stratum has yet to share out.
    left: Vec<u64>,
}

impl CountedStratum {
    /// Appends the loose units to `table`. Without `find_ties`, all are loose and keep their order.
    pub fn new(source: &impl Columns, piece: Piece, find_ties: bool, table: &mut Table) -> Self {
        let (first, size) = (table.len, piece.units.len());
        let least = if find_ties { LEAST_TIE } else { size };
        let ties = split_ties(source, piece.units.clone(), least, table);
        let loose = first..table.len;

        let mut others = size;
        let is_heavy = |tie: &&Tie| {
            let heavy = tie.size > 20_000 || (tie.size > 2_000 && 2 * tie.size >= others);
            others -= if heavy { tie.size } else { 0 };
            heavy
        };
        let heavy = ties.iter().take_while(is_heavy).count();
        let variance = |units| variance_of_share(units, piece.whole.len());
        let light = (heavy < ties.len())
            .then(|| LightTies::new(&ties[heavy..], variance(others - loose.len())));
        let multinomial = (!loose.is_empty())
            .then(|| Multinomial::new(loose.len(), loose.len() as f64, variance(loose.len())));
        CountedStratum { loose, ties, heavy, piece, light, multinomial }
    }

    pub fn cost(&self) -> f64 {
        let top_up = self.multinomial.as_ref().map_or(0, |own| own.shortfall) as f64;
        CELL_NS * self.loose.len() as f64 + TIE_NS * self.ties.len() as f64 + top_up
    }

    /// Writes the loose units' counts, and adds the ties straight to `sums`.
    pub fn draw(
        &self,
        rng: &mut Stream,
        scratch: &mut CountScratch,
        counts: &mut Weights,
        sums: &mut Sums,
        batch: Range<usize>,
    ) {
        scratch.left.resize(sums.len, 0);
        scratch.multinomial.draws.discard();
        for (done, replicate) in batch.clone().enumerate() {
            let mut draws = self.piece.share(rng, &mut scratch.left[replicate]);
            let mut units = self.piece.units.len();
            let mut take = |rng: &mut Stream, size: usize| {
                let own = draw_binomial(rng, draws, size as f64 / units as f64);
                (draws, units) = (draws - own, units - size);
                own
            };
            for tie in &self.ties[..self.heavy] {
                tie.add(take(rng, tie.size) as u32, sums, replicate);
            }
            if let Some(light) = &self.light {
                let own = take(rng, light.units) as usize;
                light.add_drawn(rng, &mut scratch.ties, own, sums, replicate);
            }
            let counts = &mut counts.of_mut(done)[self.loose.clone()];
            self.draw_loose(rng, scratch, draws, counts, batch.len() - done);
        }
    }

    /// Writes the counts of this piece's units into each replicate's counts of all units. The piece
    /// must have been made without ties.
    pub fn draw_counts<'a>(
        &self,
        rng: &mut Stream,
        scratch: &mut CountScratch,
        replicates: impl ExactSizeIterator<Item = &'a mut [u8]>,
    ) {
        let len = replicates.len();
        scratch.left.resize(len, 0);
        scratch.multinomial.draws.discard();
        for (done, counts) in replicates.enumerate() {
            let draws = self.piece.share(rng, &mut scratch.left[done]);
            self.draw_loose(rng, scratch, draws, &mut counts[self.piece.units.clone()], len - done);
        }
    }

    fn draw_loose(
        &self,
        rng: &mut Stream,
        scratch: &mut CountScratch,
        draws: u64,
        counts: &mut [u8],
        repeats: usize,
    ) {
        if let Some(multinomial) = &self.multinomial {
            let draws = draws as usize;
            multinomial.draw(rng, &mut scratch.multinomial, draws..=draws, counts, repeats);
        }
    }
}

/// The variance of the number of a stratum's draws that fall on some of its units.
fn variance_of_share(units: usize, stratum: usize) -> f64 {
    units as f64 * (1.0 - units as f64 / stratum as f64)
}
