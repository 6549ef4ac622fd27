//! Deals one stratum to many groups, where a mask for each would take too many passes.
//!
//! Small groups are simply shuffled. For large ones each unit takes a random byte, its *label*, which
//! names a group at about the right rate. Random units then move from the groups that got too many
//! to those that got too few. No step tells units apart, and the sizes come out right, so every
//! arrangement is equally likely.

use rand::Rng;

use crate::kernel::terms::{by_unit::TermsByUnit, sums::Sums, table::Table};
use crate::numeric::lanes::sum_by;
use crate::plan::columns::Columns;
use crate::random::{picks::Picks, shuffle::shuffle_from, stream::Stream, words::Radix};

/// A byte must be able to name them all. With more, the time to turn each group's sums into
/// measures would also grow with the square of their number.
pub(crate) const MOST_GROUPS: usize = 256;

/// With fewer units than this in a group, mending the sizes costs more than labels save.
const LEAST_LABELLED: usize = 2000;

pub(crate) enum ManyGroups {
    /// The units' only term.
    Values(Vec<f64>),
    Units(TermsByUnit, usize),
    Labelled(Box<Labels>),
}

impl ManyGroups {
    /// `shares` are those of the drawn groups.
    pub fn new(source: &impl Columns, units: usize, shares: &[usize]) -> Self {
        if units >= LEAST_LABELLED * shares.len() {
            ManyGroups::Labelled(Box::new(Labels::new(source, units, shares)))
        } else if source.width() == 1 {
            ManyGroups::Values(source.to_vec(0, 0..units))
        } else {
            ManyGroups::Units(TermsByUnit::new(source, 0..units), units)
        }
    }

    /// Adds a fresh arrangement to every replicate of each drawn group's sums.
    pub fn add_drawn(&self, rng: &mut Stream, shares: &[usize], drawn: &mut [Sums]) {
        match self {
            ManyGroups::Values(values) => {
                deal(rng, values.clone(), shares, drawn, |own, sums, at| {
                    sums.row_mut(0)[at] += sum_by(own, |&value| [value])[0]
                })
            }
            ManyGroups::Units(terms, units) => {
                deal(rng, (1..=*units as u32).collect(), shares, drawn, |own, sums, at| {
                    terms.add_list(own, sums, at)
                })
            }
            ManyGroups::Labelled(labels) => labels.add_drawn(rng, drawn),
        }
    }
}

/// Shuffles `items` for each replicate, and tells `add` each group's share, its sums and the replicate.
fn deal<T>(
    rng: &mut Stream,
    mut items: Vec<T>,
    shares: &[usize],
    drawn: &mut [Sums],
    add: impl Fn(&[T], &mut Sums, usize),
) {
    let undrawn = items.len() - shares.iter().sum::<usize>();
    for replicate in 0..drawn[0].len {
        shuffle_from(rng, &mut items, undrawn, |_| ());
        let mut left = &items[undrawn..];
        for (sums, &share) in drawn.iter_mut().zip(shares) {
            add(&left[..share], sums, replicate);
            left = &left[share..];
        }
    }
}

pub(crate) struct Labels {
    table: Table,
    /// Of each drawn group, and then of the rest.
    sizes: Vec<usize>,
    group_of: [u8; 256],
    radix: Radix,
}

impl Labels {
    fn new(source: &impl Columns, units: usize, shares: &[usize]) -> Self {
        let sizes = [shares, &[units - shares.iter().sum::<usize>()]].concat();
        let mut cells: Vec<u8> = Vec::new();
        for (group, &size) in sizes.iter().enumerate() {
            cells.extend(std::iter::repeat_n(
                group as u8,
                (256 * size as u64 / units as u64) as usize,
            ));
        }
        // A surplus is found soonest in a large group.
        let mut by_size = Vec::from_iter(0..sizes.len());
        by_size.sort_by_key(|&group| std::cmp::Reverse(sizes[group]));
        by_size.retain(|&group| 2 * sizes[group] >= units / sizes.len());
        cells.extend(by_size.iter().cycle().take(256 - cells.len()).map(|&group| group as u8));

        let mut table = Table::new(source.width());
        table.append(source, 0..units);
        let group_of = std::array::from_fn(|byte| cells[byte]);
        Labels { table, sizes, group_of, radix: Radix::new(units) }
    }

    fn add_drawn(&self, rng: &mut Stream, drawn: &mut [Sums]) {
        let (units, columns) = (self.table.len, &self.table.columns);
        let (mut bytes, mut picks) = (vec![0; units], Picks::default());
        let mut totals = vec![[0.0; MOST_GROUPS]; columns.len()];
        // The last replicate in which each unit moved. A chunk has far fewer than 65,535.
        let (mut moved_in, mut surplus, mut openings) =
            (vec![u16::MAX; units], [0; MOST_GROUPS], Vec::new());
        for replicate in 0..drawn[0].len {
            rng.fill_bytes(&mut bytes);
            let counts = self.add_up(&bytes, &mut totals);
            for (group, &size) in self.sizes.iter().enumerate() {
                let count = counts[group] as usize;
                surplus[group] = count.saturating_sub(size);
                openings.extend(std::iter::repeat_n(group, size.saturating_sub(count)));
            }
            while !openings.is_empty() {
                for &unit in picks.take(rng, &self.radix, openings.len().max(16), units) {
                    let (unit, now) = (unit as usize, replicate as u16);
                    let from = usize::from(self.group_of[usize::from(bytes[unit])]);
                    if surplus[from] > 0
                        && moved_in[unit] != now
                        && let Some(to) = openings.pop()
                    {
                        (surplus[from], moved_in[unit]) = (surplus[from] - 1, now);
                        for (totals, column) in totals.iter_mut().zip(columns) {
                            totals[from] -= column[unit];
                            totals[to] += column[unit];
                        }
                    }
                }
            }
            for (group, sums) in drawn.iter_mut().enumerate() {
                for (term, totals) in totals.iter().enumerate() {
                    sums.row_mut(term)[replicate] += totals[group];
                }
            }
        }
    }

    /// Overwrites each group's totals with those of the units whose bytes name it. Returns how many
    /// those are.
    fn add_up(&self, bytes: &[u8], totals: &mut [[f64; MOST_GROUPS]]) -> [f64; MOST_GROUPS] {
        let mut counts = [0.0; MOST_GROUPS];
        for (totals, column) in totals.iter_mut().zip(&self.table.columns) {
            // Totals by byte seldom wait on each other, as those of a few groups would.
            let mut by_byte = [[0.0; 2]; 256];
            for (&byte, &term) in bytes.iter().zip(column.iter()) {
                let [total, count] = by_byte[usize::from(byte)];
                by_byte[usize::from(byte)] = [total + term, count + 1.0];
            }
            totals[..self.sizes.len()].fill(0.0);
            counts[..self.sizes.len()].fill(0.0);
            for (&group, [total, count]) in self.group_of.iter().zip(by_byte) {
                totals[usize::from(group)] += total;
                counts[usize::from(group)] += count;
            }
        }
        counts
    }
}
