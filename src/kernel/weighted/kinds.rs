//! A null model's rearrangements of counted rows.
//!
//! Rows that the statistic cannot tell apart are one *kind*. An arrangement is then known by how
//! many of each kind each sample gets, and those numbers are drawn without touching any row.

use foldhash::HashMap;

use crate::design::rearrangement::Rearrangement;
use crate::numeric::weighted::table::number_keys;
use crate::numeric::weighted::weights::{LANES, RowWeights};
use crate::plan::{columns::Pool, recipe::Recipe};
use crate::random::counts::{draw_binomial, take_some};
use crate::random::pmf::{FOR_TAILS, Pmf};
use crate::random::stream::Stream;

/// The most cells of a table whose halves are paired anew.
const MOST_CELLS: usize = 1 << 18;

/// The distinct rows among some columns.
struct Kinds {
    of_row: Vec<u32>,
    /// The first row of each kind.
    examples: Vec<usize>,
}

impl Kinds {
    fn new<'a>(rows: usize, columns: impl Iterator<Item = &'a Vec<f64>>) -> Self {
        let refine = |kinds: Vec<u32>, column: &Vec<f64>| {
            let keys = kinds.into_iter().zip(column.iter().map(|x| (x + 0.0).to_bits()));
            number_keys(keys, &mut HashMap::default())
        };
        let (of_row, mut examples) = (columns.fold(vec![0; rows], refine), Vec::new());
        for (row, &kind) in of_row.iter().enumerate() {
            examples.extend((kind as usize == examples.len()).then_some(row));
        }
        Kinds { of_row, examples }
    }
}

/// Items to share out: the number of each kind, and the number that each taker gets.
struct Urn {
    kinds: Vec<usize>,
    counts: Vec<u64>,
    takers: Vec<u64>,
}

impl Urn {
    /// Sums up `(kind, taker, count)`.
    fn new(items: impl Iterator<Item = (u32, usize, u64)>) -> Self {
        let (mut urn, mut places) =
            (Urn { kinds: vec![], counts: vec![], takers: vec![] }, HashMap::default());
        for (kind, taker, count) in items {
            let place = *places.entry(kind).or_insert_with(|| {
                urn.kinds.push(kind as usize);
                urn.counts.push(0);
                urn.kinds.len() - 1
            });
            urn.takers.resize(urn.takers.len().max(taker + 1), 0);
            urn.counts[place] += count;
            urn.takers[taker] += count;
        }
        urn
    }

    /// Tells `give` each taker, kind and count of one random sharing.
    fn share_out(
        &self,
        rng: &mut Stream,
        [kept, taken]: &mut [Vec<u64>; 2],
        mut give: impl FnMut(usize, usize, u64),
    ) {
        kept.clone_from(&self.counts);
        for (taker, &wanted) in self.takers.iter().enumerate() {
            let is_last = taker + 1 == self.takers.len();
            if !is_last {
                take_some(rng, kept, taken, wanted);
            }
            let own = self.kinds.iter().zip(if is_last { &*kept } else { &*taken });
            own.for_each(|(&kind, &count)| give(taker, kind, count));
        }
    }
}

enum Moves {
    /// In each stratum, the samples take from an urn.
    Dealt(Vec<Urn>),
    /// In each stratum, the kinds of first half take second halves, of which there are so many kinds.
    Paired(Vec<Urn>, usize),
    /// So many rows are each one kind or the other, by a fair coin.
    Flipped(Vec<([usize; 2], u64)>),
}

/// The weights belong to the kinds or, for pairs, to every pair of kinds.
pub(crate) struct CountedNull {
    pub columns: Vec<Vec<f64>>,
    pub kinds: usize,
    moves: Moves,
}

impl CountedNull {
    /// `columns` are those of the pool, and `counts` those of its rows. `None` if the rows must be
    /// moved one by one.
    pub fn new(
        recipe: &Recipe,
        design: &Rearrangement,
        pool: &Pool,
        columns: &[Vec<f64>],
        counts: &[u64],
    ) -> Option<Self> {
        let (units, rows) = (design.units().filter(|units| !units.is_clustered)?, counts.len());
        let urns = |item: &dyn Fn(usize) -> (u32, usize)| {
            let items = |rows: Vec<usize>| {
                rows.into_iter().map(|row| (item(row).0, item(row).1, counts[row]))
            };
            Vec::from_iter(units.rows_by_stratum().into_iter().map(items).map(Urn::new))
        };
        if let Rearrangement::Pairing(_) = design {
            let halves: Vec<usize> =
                recipe.columns.iter().map(|column| column.half).collect::<Option<_>>()?;
            let of_half = |half| {
                columns.iter().zip(&halves).filter(move |own| *own.1 == half).map(|own| own.0)
            };
            let sides = [0, 1].map(|half| Kinds::new(rows, of_half(half)));
            let width = sides[1].examples.len();
            let kinds =
                sides[0].examples.len().checked_mul(width).filter(|&cells| cells <= MOST_CELLS)?;
            let crossed = |(column, &half): (&Vec<f64>, &usize)| {
                (0..kinds)
                    .map(|cell| column[sides[half].examples[[cell / width, cell % width][half]]])
                    .collect()
            };
            let moves = Moves::Paired(
                urns(&|row| (sides[1].of_row[row], sides[0].of_row[row] as usize)),
                width,
            );
            return Some(CountedNull {
                columns: columns.iter().zip(&halves).map(crossed).collect(),
                kinds,
                moves,
            });
        }
        let Kinds { of_row, examples } = Kinds::new(rows, columns.iter());
        let moves = if let Rearrangement::Flips(_) = design {
            // The flipped twins follow the observed rows in the pool.
            let mut coins = std::collections::BTreeMap::new();
            for (row, (&own, &twin)) in of_row.iter().zip(&of_row[units.rows..]).enumerate() {
                *coins.entry([own.min(twin) as usize, own.max(twin) as usize]).or_default() +=
                    counts[row];
            }
            Moves::Flipped(coins.into_iter().collect())
        } else {
            Moves::Dealt(urns(&|row| (of_row[row], usize::from(row >= pool.rows_of(0).end))))
        };
        let distinct = |column: &Vec<f64>| examples.iter().map(|&row| column[row]).collect();
        Some(CountedNull {
            columns: columns.iter().map(distinct).collect(),
            kinds: examples.len(),
            moves,
        })
    }

    /// Writes a random arrangement into each of the first lanes.
    pub fn draw(&self, rng: &mut Stream, lanes: usize, weights: &mut [RowWeights]) {
        let (mut weights, mut space) = (cleared(weights), Default::default());
        for lane in 0..lanes {
            let mut give = |taker, kind, count| self.give(&mut weights, lane, taker, kind, count);
            match &self.moves {
                Moves::Dealt(urns) | Moves::Paired(urns, _) => {
                    urns.iter().for_each(|urn| urn.share_out(rng, &mut space, &mut give))
                }
                Moves::Flipped(coins) => {
                    for &([one, other], count) in coins {
                        let heads = if one == other { 0 } else { draw_binomial(rng, count, 0.5) };
                        give(0, one, heads);
                        give(0, other, count - heads);
                    }
                }
            }
        }
    }

    fn give(
        &self,
        weights: &mut [&mut Vec<[f64; LANES]>],
        lane: usize,
        taker: usize,
        kind: usize,
        count: u64,
    ) {
        let (sample, place) = match self.moves {
            Moves::Paired(_, width) => (0, taker * width + kind),
            _ => (taker, kind),
        };
        weights[sample][place][lane] += count as f64;
    }

    /// The law of the one number that settles an arrangement, if there is such a number and its
    /// standard deviation is at most `widest`: Fisher's, McNemar's and the sign test.
    pub fn single_law(&self, widest: f64) -> Option<Pmf> {
        match &self.moves {
            Moves::Dealt(urns) | Moves::Paired(urns, _) => {
                let [Urn { counts, takers, .. }] = &urns[..] else { return None };
                let all: u64 = counts.iter().sum();
                let spread =
                    |count: u64| count as f64 * (all - count) as f64 / (all as f64).powi(2);
                let variance = all as f64 * spread(counts[0]) * spread(takers[0]);
                (counts.len() <= 2 && takers.len() <= 2 && variance.sqrt() <= widest)
                    .then(|| Pmf::hypergeometric(all, counts[0], takers[0], FOR_TAILS))
            }
            Moves::Flipped(coins) => {
                let mut moving = coins.iter().filter(|([one, other], _)| one != other);
                let count = moving.next().map_or(0, |coin| coin.1);
                (moving.next().is_none() && (count as f64).sqrt() / 2.0 <= widest)
                    .then(|| Pmf::binomial(count, 0.5, FOR_TAILS))
            }
        }
    }

    /// Writes into each lane the arrangement that one of these numbers settles.
    pub fn settle(&self, numbers: impl Iterator<Item = u64>, weights: &mut [RowWeights]) {
        let mut weights = cleared(weights);
        for (lane, number) in numbers.enumerate() {
            let mut give = |taker, kind, count| self.give(&mut weights, lane, taker, kind, count);
            match &self.moves {
                Moves::Dealt(urns) | Moves::Paired(urns, _) => {
                    let Urn { kinds, counts, takers } = &urns[0];
                    for ((&kind, count), first) in
                        kinds.iter().zip(counts).zip([number, takers[0] - number])
                    {
                        give(0, kind, first);
                        give(takers.len() - 1, kind, count - first);
                    }
                }
                Moves::Flipped(coins) => {
                    for &([one, other], count) in coins {
                        let heads = if one == other { 0 } else { number };
                        give(0, one, heads);
                        give(0, other, count - heads);
                    }
                }
            }
        }
    }
}

fn cleared(weights: &mut [RowWeights]) -> Vec<&mut Vec<[f64; LANES]>> {
    let large = weights
        .iter_mut()
        .filter_map(|own| if let RowWeights::Large(rows) = own { Some(rows) } else { None });
    let mut large: Vec<_> = large.collect();
    large.iter_mut().for_each(|rows| rows.fill([0.0; LANES]));
    large
}
