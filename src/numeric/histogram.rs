//! Histogram bins that add no pattern of their own to a discrete distribution.

use std::iter::successors;

/// Values get a bin each if this many of their smallest gap span them.
const MOST_SEPARATE_VALUES: f64 = 120.0;
const MOST_BINS: f64 = 60.0;
/// The probability on each side that is too small to see.
pub(crate) const UNSEEN: f64 = 1e-5;
/// Values beyond this are treated as infinite, so that sums of widths cannot overflow.
pub(crate) const LARGEST: f64 = f64::MAX / 64.0;

/// One bar of [`Replicates::histogram`](crate::Replicates::histogram) or
/// [`TestResult::histogram`](crate::TestResult::histogram).
///
/// Bins come in rising order, do not overlap and are never empty. Their probabilities add up to 1.
///
/// - A distribution of few values has one bin centred on each. That of a constant has no width.
/// - Otherwise all but the outer bins are about equally wide, with edges midway between values, so
///   that a lattice gives no false peaks. Draw heights in proportion to probability over width.
/// - The first bin may start at -∞ and the last may end at ∞. These hold infinite values, far
///   outliers, and tails too thin to see.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Bin {
    /// The lower edge.
    pub low: f64,
    /// The upper edge.
    pub high: f64,
    /// The probability of the values in the bin.
    pub probability: f64,
    /// The part of that probability which the p-value counted. It is 0 for a bootstrap.
    pub counted: f64,
}

/// A value and its probability.
#[derive(Clone, Copy)]
pub(crate) struct Atom {
    pub value: f64,
    pub probability: f64,
    pub counted: f64,
}

/// Values within `tolerance` stay together, and an edge falls just below `cut`.
pub(crate) fn bins(mut atoms: Vec<Atom>, tolerance: f64, cut: f64) -> Vec<Bin> {
    let is_sample = atoms.iter().all(|atom| atom.probability == atoms[0].probability);
    let rice_rule = (2.0 * (atoms.len() as f64).cbrt()).ceil();
    let wanted = if is_sample { rice_rule.min(MOST_BINS) } else { MOST_BINS };

    atoms.retain(|atom| atom.probability > 0.0);
    atoms.sort_unstable_by(|a, b| a.value.total_cmp(&b.value));
    atoms.dedup_by(|next, kept| {
        let is_tie = next.value == kept.value || next.value - kept.value <= tolerance;
        if is_tie {
            kept.probability += next.probability;
            kept.counted += next.counted;
        }
        is_tie
    });

    let [first, last] = visible_range(&atoms);
    let (below, rest) = atoms.split_at(atoms.partition_point(|atom| atom.value < first));
    let (bulk, above) = rest.split_at(rest.partition_point(|atom| atom.value <= last));
    let mut bins = bin_bulk(bulk, wanted, cut - tolerance);
    // A bin at the end of the bulk may reach over values that were left out of it.
    if let Some(nearest) = below.last() {
        let high = bins.first().map_or(nearest.value, |bin| bin.low.max(nearest.value));
        bins.iter_mut().take(1).for_each(|bin| bin.low = high);
        bins.insert(0, total(below, f64::NEG_INFINITY, high));
    }
    if let Some(nearest) = above.first() {
        let mut low = nearest.value;
        if let Some(bin) = bins.last_mut().filter(|_| !bulk.is_empty()) {
            low = low.min(bin.high);
            bin.high = low;
        }
        bins.push(total(above, low, f64::INFINITY));
    }
    bins
}

fn total(atoms: &[Atom], low: f64, high: f64) -> Bin {
    let probability = atoms.iter().map(|atom| atom.probability).sum();
    Bin { low, high, probability, counted: atoms.iter().map(|atom| atom.counted).sum() }
}

/// The range that leaves out only what would squeeze the rest of the picture.
fn visible_range(atoms: &[Atom]) -> [f64; 2] {
    let finite = || atoms.iter().filter(|atom| atom.value.abs() <= LARGEST);
    let all: f64 = finite().map(|atom| atom.probability).sum();
    let quantile = |share: f64| {
        let mut reached = 0.0;
        let atom = finite().find(|atom| {
            reached += atom.probability;
            reached >= share * all
        });
        atom.map_or(0.0, |atom| atom.value)
    };
    let [first, low, high, last] = [UNSEEN, 0.025, 0.975, 1.0 - UNSEEN].map(quantile);
    let reach = if high > low { high - low } else { f64::INFINITY };
    [first.max(low - reach), last.min(high + reach)]
}

fn bin_bulk(atoms: &[Atom], wanted: f64, cut: f64) -> Vec<Bin> {
    let [first, .., last] = atoms else {
        return atoms.iter().map(|only| total(atoms, only.value, only.value)).collect();
    };
    let mut gaps: Vec<f64> = atoms.windows(2).map(|pair| pair[1].value - pair[0].value).collect();
    gaps.sort_unstable_by(f64::total_cmp);
    let span = last.value - first.value;
    if span / gaps[0] <= MOST_SEPARATE_VALUES {
        let mut edge = f64::NEG_INFINITY;
        let own_bin = |atom: &Atom| {
            let low = edge.max(atom.value - gaps[0] / 2.0);
            edge = atom.value + gaps[0] / 2.0;
            total(&[*atom], low, edge)
        };
        return atoms.iter().map(own_bin).collect();
    }

    let edges = edges(atoms, gaps[gaps.len() / 2], span / wanted, cut);
    let within = |low, high| &atoms[count_below(atoms, low)..count_below(atoms, high)];
    let bins = edges.windows(2).map(|edge| total(within(edge[0], edge[1]), edge[0], edge[1]));
    bins.filter(|bin| bin.probability > 0.0).collect()
}

fn count_below(atoms: &[Atom], edge: f64) -> usize {
    atoms.partition_point(|atom| atom.value < edge)
}

/// Walks both ways from `cut`. On a lattice of this `step`, every bin spans equally many points.
fn edges(atoms: &[Atom], step: f64, ideal_width: f64, cut: f64) -> Vec<f64> {
    let steps = (ideal_width / step).round();
    let width = if (1.0..1e6).contains(&steps) { steps * step } else { ideal_width };
    let step = step.min(width);
    let between_values = |edge: f64| match atoms[count_below(atoms, edge).max(1) - 1..] {
        [below, above, ..] if below.value < edge && above.value - below.value < 1.5 * step => {
            below.value.midpoint(above.value).max(below.value.next_up())
        }
        _ => edge,
    };
    let (first, last) = (atoms[0].value, atoms[atoms.len() - 1].value);
    let start = if first < cut && cut < last { between_values(cut) } else { first - step / 2.0 };
    let up = |&edge: &f64| (edge <= last).then(|| between_values(edge + width).max(edge.next_up()));
    let down =
        |&edge: &f64| (edge > first).then(|| between_values(edge - width).min(edge.next_down()));
    let mut edges: Vec<f64> = successors(Some(start), down).skip(1).collect();
    edges.reverse();
    edges.extend(successors(Some(start), up));

    // An outer bin that reached past a bound, such as 0 for an F statistic, would look half empty.
    for bound in [(last + step / 2.0).max(last.next_up()), first - step / 2.0] {
        if let [.., inner, outer] = edges[..] {
            let is_sliver = (bound - inner).abs() < width / 2.0 && inner != start;
            if (bound - inner).abs() < (outer - inner).abs() {
                edges.truncate(edges.len() - 1 - usize::from(is_sliver));
                edges.push(bound);
            }
        }
        edges.reverse();
    }
    edges
}
