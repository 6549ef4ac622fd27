//! Each unit's influence on an estimate, which gives BCa its acceleration and its expansion.

use std::ops::Range;

use super::plain::{Plain, Track};
use super::replicates::Replicates;
use crate::Error;
use crate::engine::{self, Job, Settings};
use crate::kernel::lanes::sum_by;
use crate::kernel::shuffle::shuffle;
use crate::kernel::{LeftOut, Resampler};
use crate::plan::{Formula, Inexact, Resampling};
use crate::rng::{Purpose, Stream};

/// The most units of a sample that the plain path leaves out one by one.
const MAX_SINGLY: usize = 1000;

/// What the jackknife says of an estimate's distribution.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Shape {
    pub acceleration: f64,
    /// The factor by which the bootstrap's variance falls short: n / (n - 1) for one sample.
    pub shortfall: f64,
    pub degrees_of_freedom: f64,
}

/// The count of some deviations, and the sums of their first three powers.
type Powers = [f64; 4];

/// For each stratum, how many equal units its units are worth. A few large clusters carry
/// most of the variance, and so leave fewer degrees of freedom than their count suggests.
pub(super) fn effective_units(scheme: &Resampling) -> Vec<f64> {
    let units = &scheme.units;
    if scheme.block.is_some() || !units.is_clustered() {
        return units.strata.iter().map(|stratum| stratum.len() as f64).collect();
    }
    let mut sizes = vec![0.0; units.count()];
    (0..units.rows).for_each(|row| sizes[units.of_row(row)] += 1.0);
    // The variance of a cluster's total lies between its size and its size squared.
    let variance = |size: &f64| [size * size.sqrt(), size * size * size];
    let of_stratum = |stratum: &Range<usize>| {
        let [sum, squares] = sum_by(&sizes[stratum.clone()], variance);
        (sum * sum / squares).max(2.0)
    };
    units.strata.iter().map(of_stratum).collect()
}

pub(super) struct Influence {
    estimate: f64,
    /// Deviations are in this unit, so that their cubes neither overflow nor underflow.
    unit: f64,
    /// Deviations below this are rounding.
    noise: f64,
    /// For each stratum of each sample.
    powers: Vec<Vec<Powers>>,
}

impl Influence {
    pub fn new(replicates: &Replicates, schemes: &[Resampling]) -> Self {
        let estimate = replicates.estimate;
        let distances = replicates.values.iter().take(256).map(|value| (value - estimate).abs());
        let unit = distances.filter(|distance| distance.is_finite()).fold(0.0, f64::max);
        Influence {
            estimate,
            unit: if unit > 0.0 { unit } else { estimate.abs() }.max(f64::MIN_POSITIVE),
            noise: 4.0 * f64::EPSILON * estimate.abs(),
            powers: schemes
                .iter()
                .map(|scheme| vec![[0.0; 4]; scheme.units.strata.len()])
                .collect(),
        }
    }

    /// Adds the values that are defined to a stratum's powers.
    fn add(&self, powers: &mut Powers, values: &[f64], centre: f64, copies: Option<&[f64]>) {
        let scale = 1.0 / self.unit;
        let of_value = |value: &f64| {
            let d = (value - centre) * scale;
            let (count, d) = if d.abs() < 1e100 { (1.0, d) } else { (0.0, 0.0) };
            [count, d, d * d, d * d * d]
        };
        let mut add = |terms: Powers, copies: f64| {
            powers.iter_mut().zip(terms).for_each(|(sum, t)| *sum += copies * t)
        };
        match copies {
            None => add(sum_by(values, of_value), 1.0),
            Some(copies) => {
                values.iter().zip(copies).for_each(|(value, &copies)| add(of_value(value), copies))
            }
        }
    }

    /// The sums of squares and of cubes of a stratum's deviations about their mean.
    fn central(&self, [count, sum, squares, cubes]: Powers) -> Option<[f64; 2]> {
        let mean = sum / count;
        let about_mean = squares - sum * mean;
        let noise = (count * (self.noise / self.unit).powi(2)).max(1e-13 * squares);
        (count >= 2.0 && about_mean > noise)
            .then_some([about_mean, cubes - 3.0 * mean * squares + 2.0 * sum * mean * mean])
    }

    pub fn is_flat(&self, sample: usize) -> bool {
        self.powers[sample].iter().all(|&powers| self.central(powers).is_none())
    }

    pub fn shape(&self, schemes: &[Resampling], effective: &[Vec<f64>]) -> Shape {
        let (mut squares, mut cubes) = (0.0, 0.0);
        // Each stratum's effective units, its jackknife variance, and a stand-in for that from sizes alone.
        let mut strata: Vec<[f64; 3]> = Vec::new();
        for ((scheme, powers), effective) in schemes.iter().zip(&self.powers).zip(effective) {
            let all = scheme.units.count() as f64;
            let each = scheme.units.strata.iter().zip(powers).zip(effective);
            for ((units, &powers), &effective) in each.filter(|((units, _), _)| units.len() > 1) {
                let (n, groups) = (units.len() as f64, powers[0]);
                let mut variance = 0.0;
                if let Some([second, third]) = self.central(powers) {
                    // Leaving units out also spreads their weight over the rest.
                    let shrink = 1.0 - n / groups / all;
                    variance = shrink.powi(2) * second * groups / (groups - 1.0);
                    squares += variance * (n - 1.0) / n;
                    cubes -= shrink.powi(3) * third;
                }
                strata.push([effective, variance, n / (all * all)]);
            }
        }
        let weight = if squares > 0.0 { 1 } else { 2 };
        let total: f64 = strata.iter().map(|stratum| stratum[weight]).sum();
        let shares = || strata.iter().map(|stratum| (stratum[0], stratum[weight] / total));
        Shape {
            acceleration: if squares > 0.0 {
                cubes / squares / (6.0 * squares.sqrt())
            } else {
                0.0
            },
            shortfall: shares().map(|(n, share)| share * n / (n - 1.0)).sum::<f64>().max(1.0),
            degrees_of_freedom: (1.0
                / shares().map(|(n, share)| share * share / (n - 1.0)).sum::<f64>())
            .clamp(1.0, 1e12),
        }
    }
}

pub(super) fn of_formulas(
    resampler: &Resampler,
    formulas: &[Formula],
    observed: &[Inexact],
    schemes: &[Resampling],
    influences: &mut [Influence],
) {
    // Deviations are taken apart from the offset, which would swamp them.
    let centres: Vec<f64> =
        formulas.iter().map(|formula| formula.propagate(observed).deviation).collect();
    influences
        .iter_mut()
        .zip(&centres)
        .for_each(|(influence, centre)| influence.noise = 4.0 * f64::EPSILON * centre.abs());

    // A block over half the series is the only unit, and leaving it out leaves no rows.
    let samples = schemes.iter().enumerate().filter(|(_, scheme)| scheme.units.count() > 1);
    let shares = samples.flat_map(|(sample, scheme)| {
        resampler.shares(scheme.units.count()).map(move |share| (sample, scheme, share))
    });
    let shares =
        engine::map(shares.collect(), 20.0 * resampler.cost(), |(sample, scheme, share)| {
            let mut powers = vec![vec![[0.0; 4]; scheme.units.strata.len()]; formulas.len()];
            resampler.jackknife(
                sample,
                scheme.units.count(),
                share,
                |LeftOut { leaves, strata, copies }| {
                    let len = strata.last().map_or(0, |(_, entries)| entries.end);
                    for (track, series) in Formula::evaluate_all(formulas, leaves, len).enumerate()
                    {
                        let values = series.deviations;
                        for (stratum, entries) in strata {
                            let copies = copies.map(|copies| &copies[entries.clone()]);
                            influences[track].add(
                                &mut powers[track][*stratum],
                                &values[entries.clone()],
                                centres[track],
                                copies,
                            );
                        }
                    }
                },
            );
            (sample, powers)
        });
    for (sample, powers) in shares {
        for (influence, powers) in influences.iter_mut().zip(powers) {
            let sums = influence.powers[sample].as_flattened_mut();
            sums.iter_mut().zip(powers.as_flattened()).for_each(|(sum, part)| *sum += part);
        }
    }
}

/// The group of each unit, and the groups of each stratum. Past [`MAX_SINGLY`] units, a group
/// holds several, chosen at random; with too many strata for that, there are no groups.
fn groups(
    scheme: &Resampling,
    settings: &Settings,
    sample: usize,
) -> (Vec<u32>, Vec<Range<usize>>) {
    let units = scheme.units.count();
    let wanted = if units <= MAX_SINGLY { units } else { (settings.resamples / 20).clamp(20, 200) };
    let mut rng = Stream::for_chunk(settings.seed, Purpose::Jackknife, sample);
    let (mut group_of, mut strata, mut end) = (Vec::with_capacity(units), Vec::new(), 0);
    for stratum in &scheme.units.strata {
        let count = (stratum.len() * wanted / units).max(2).min(stratum.len());
        group_of.extend((end as u32..(end + count) as u32).cycle().take(stratum.len()));
        if count < stratum.len() {
            shuffle(&mut rng, &mut group_of[stratum.clone()]);
        }
        strata.push(end..end + count);
        end += count;
    }
    if end > MAX_SINGLY || units < 2 {
        strata.clear();
    }
    (group_of, strata)
}

pub(super) fn of_plain(
    plain: &dyn Plain,
    tracks: &[Track],
    schemes: &[Resampling],
    settings: &Settings,
    influences: &mut [Influence],
) -> Result<(), Error> {
    for (sample, scheme) in schemes.iter().enumerate() {
        let (group_of, strata) = groups(scheme, settings, sample);
        let Some(count) = strata.last().map(|groups| groups.end) else { continue };
        let mut rows_of = vec![Vec::new(); count];
        (0..scheme.units.rows)
            .for_each(|row| rows_of[group_of[scheme.units.of_row(row)] as usize].push(row as u32));

        let cost = scheme.units.rows as f64;
        let job = Job {
            seed: 0,
            purpose: Purpose::Jackknife,
            count,
            width: tracks.len(),
            cost,
            report: None,
        };
        let series = job.run(&|_, groups, chunk| {
            let keep = |i: usize, rows: &mut Vec<u32>| {
                rows.clear();
                let mut next = 0;
                for &gone in rows_of[groups.start + i].iter().chain([&(scheme.units.rows as u32)]) {
                    rows.extend(next..gone);
                    next = gone.saturating_add(1);
                }
            };
            plain.subsets(sample, &keep, tracks, chunk)
        })?;
        for (influence, values) in influences.iter_mut().zip(series) {
            for (stratum, groups) in strata.iter().enumerate() {
                let mut powers = [0.0; 4];
                influence.add(&mut powers, &values[groups.clone()], influence.estimate, None);
                influence.powers[sample][stratum] = powers;
            }
        }
    }
    Ok(())
}
