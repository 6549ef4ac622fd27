//! Leaves units out, on the kernels or on the plain path, to find their influence.

use std::ops::Range;

use super::influence::{Influence, Powers};
use crate::design::units::{Resampling, independent};
use crate::engine::{settings::Settings, threads::map_on_threads};
use crate::kernel::bootstrap::choose::Resampler;
use crate::kernel::bootstrap::leave_out::{LeftOut, Share};
use crate::numeric::scratch::with_buffer;
use crate::numeric::weighted::weights::{LANES, RowWeights};
use crate::plan::formula::Formula;
use crate::random::shuffle::shuffle;
use crate::random::stream::{Purpose, Stream};

/// The most units of a sample that the plain path leaves out one by one.
const MAX_SINGLY: usize = 1000;

/// About the most calls of the user's code in one jackknife, however many samples and strata.
const MAX_CALLS: usize = 2000;

/// The fewest parts in which a stratum is left out. Two parts could show no skewness.
const LEAST_GROUPS: usize = 8;

/// Past this many samples the kernels leave out the units of only some. Each value reads every
/// sample, so the time would otherwise grow with the square of their number.
const MAX_SAMPLES: usize = 200;

pub(super) fn jackknife_by_kernel(
    resampler: &Resampler,
    formulas: &[Formula],
    schemes: &[Resampling],
    influences: &mut [Influence],
) {
    let schemes = independent(schemes);
    let stride = schemes.len().div_ceil(MAX_SAMPLES);
    // A block over half the series is the only unit, and leaving it out leaves no rows.
    let samples =
        (0..schemes.len()).step_by(stride).filter(|&sample| schemes[sample].units.count() > 1);
    let shares = samples.flat_map(|sample| {
        resampler.shares(schemes[sample].units.count()).map(move |share| (sample, share))
    });
    let of_share = |(sample, share): (usize, Share)| {
        // Each formula's powers in the strata that this share touches.
        let mut found: Vec<(usize, usize, Powers)> = Vec::new();
        let mut visit = |LeftOut { measures, strata, copies }: LeftOut| {
            let len = strata.last().map_or(0, |(_, entries)| entries.end);
            for (number, series) in Formula::evaluate_all(formulas, measures, len).enumerate() {
                found.extend(strata.iter().map(|(stratum, entries)| {
                    let (mut powers, copies) =
                        (Powers::NONE, copies.map(|all| &all[entries.clone()]));
                    influences[number].add(
                        &mut powers,
                        &series.deviations[entries.clone()],
                        copies,
                    );
                    (number, *stratum, powers)
                }));
            }
        };
        resampler.jackknife(sample, share, &mut visit);
        (sample, found)
    };
    for (sample, found) in map_on_threads(shares.collect(), 20.0 * resampler.cost(), of_share) {
        found.into_iter().for_each(|(number, stratum, powers)| {
            influences[number].powers[sample][stratum].merge(powers)
        });
    }
    for (influence, sample) in
        (0..influences.len()).flat_map(|i| (0..schemes.len()).map(move |s| (i, s)))
    {
        let powers = &mut influences[influence].powers;
        if sample % stride > 0 {
            let stand_in = powers[sample - sample % stride][0];
            powers[sample].fill(stand_in);
        }
    }
}

/// The data sets on which the plain path calls the user's code to find the units' influence.
pub(super) struct Omissions {
    /// Each omission's sample, and the units that it leaves out, in rising order.
    omitted: Vec<(usize, Vec<u32>)>,
    /// For each stratum of each sample, the omissions that stand for it.
    strata: Vec<Vec<Range<usize>>>,
}

impl Omissions {
    /// Past [`MAX_SINGLY`] units, several go at a time, chosen at random. Where that still takes
    /// too many calls, only some of the small strata are visited, and each stands for its neighbours.
    pub fn new(schemes: &[Resampling], settings: &Settings) -> Self {
        let schemes = independent(schemes);
        let groups = |units: usize, stratum: &Range<usize>| {
            let wanted =
                if units <= MAX_SINGLY { units } else { (settings.resamples / 20).clamp(20, 200) };
            let share = stratum.len() as u64 * wanted as u64 / units as u64;
            let least = LEAST_GROUPS.min(stratum.len());
            if stratum.len() < 2 {
                0
            } else {
                (share as usize).min(MAX_CALLS / schemes.len()).clamp(least, stratum.len())
            }
        };
        let all = || {
            schemes
                .iter()
                .flat_map(|s| s.units.strata.iter().map(|stratum| (s.units.count(), stratum)))
        };
        let stride = all()
            .map(|(units, stratum)| groups(units, stratum))
            .sum::<usize>()
            .div_ceil(MAX_CALLS)
            .max(1);
        let small = all().map(|(_, stratum)| stratum.len()).sum::<usize>() / 100;

        let (mut omitted, mut strata, mut last, mut turn) = (Vec::new(), Vec::new(), 0..0, 0);
        for (sample, scheme) in schemes.iter().enumerate() {
            let mut rng = Stream::for_chunk(settings.seed, Purpose::Jackknife, sample);
            strata.push(Vec::from_iter(scheme.units.strata.iter().map(|stratum| {
                let count = groups(scheme.units.count(), stratum);
                if count > 0 && (turn % stride == 0 || stratum.len() > small) {
                    let mut group_of = Vec::from_iter((0..count).cycle().take(stratum.len()));
                    if count < stratum.len() {
                        shuffle(&mut rng, &mut group_of);
                    }
                    last = omitted.len()..omitted.len() + count;
                    omitted.resize(last.end, (sample, Vec::new()));
                    stratum
                        .clone()
                        .zip(group_of)
                        .for_each(|(unit, group)| omitted[last.start + group].1.push(unit as u32));
                }
                turn += usize::from(count > 0);
                last.clone()
            })));
        }
        Omissions { omitted, strata }
    }

    pub fn len(&self) -> usize {
        self.omitted.len()
    }

    /// Writes the rows of `sample` that an omission keeps, unless it keeps them all untouched.
    pub fn keep(
        &self,
        omission: usize,
        sample: usize,
        scheme: &Resampling,
        rows: &mut Vec<u32>,
    ) -> bool {
        let ((own, gone), all) = (&self.omitted[omission], 0..scheme.units.rows as u32);
        rows.clear();
        match &scheme.units.unit_of {
            _ if *own != sample && !scheme.is_shared => return false,
            Some(unit_of) => with_buffer(|is_gone| {
                is_gone.resize(scheme.units.count(), false);
                gone.iter().for_each(|&unit| is_gone[unit as usize] = true);
                rows.extend(all.filter(|&row| !is_gone[unit_of[row as usize] as usize]));
            }),
            None => {
                let starts = [0].into_iter().chain(gone.iter().map(|row| row + 1));
                starts
                    .zip(gone.iter().chain([&all.end]))
                    .for_each(|(start, &end)| rows.extend(start..end));
            }
        }
        true
    }

    /// Gives each of some omissions a lane, in which the rows that it keeps have the weight 1.
    pub fn weigh(
        &self,
        omissions: Range<usize>,
        schemes: &[Resampling],
        weights: &mut [RowWeights],
    ) {
        let mut kept = Vec::new();
        for (sample, (scheme, weights)) in schemes.iter().zip(weights).enumerate() {
            let RowWeights::Small(weights) = weights else { continue };
            weights.fill([1; LANES]);
            for (lane, omission) in omissions.clone().enumerate() {
                let (own, gone) = &self.omitted[omission];
                if scheme.units.unit_of.is_none() && *own == sample {
                    gone.iter().for_each(|&row| weights[row as usize][lane] = 0);
                } else if self.keep(omission, sample, scheme, &mut kept) {
                    weights.iter_mut().for_each(|weight| weight[lane] = 0);
                    kept.iter().for_each(|&row| weights[row as usize][lane] = 1);
                }
            }
        }
    }

    /// Adds each formula's values on the omissions to its influence.
    pub fn add(&self, series: &[Vec<f64>], influences: &mut [Influence]) {
        for (influence, values) in influences.iter_mut().zip(series) {
            let powers = |omissions: &Range<usize>| {
                let mut powers = Powers::NONE;
                influence.add(&mut powers, &values[omissions.clone()], None);
                powers
            };
            influence.powers =
                self.strata.iter().map(|strata| strata.iter().map(powers).collect()).collect();
        }
    }
}
