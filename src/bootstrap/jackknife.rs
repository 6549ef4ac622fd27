//! Leaves units out, on the kernels or on the plain path, to find their influence.

use std::ops::Range;

use super::influence::Influence;
use crate::design::units::Resampling;
use crate::engine::{job::Job, settings::Settings, threads::map_on_threads};
use crate::error::Error;
use crate::kernel::bootstrap::choose::Resampler;
use crate::kernel::bootstrap::leave_out::{LeftOut, Share};
use crate::kernel::sampler::Drawn;
use crate::plan::formula::Formula;
use crate::random::shuffle::shuffle;
use crate::random::stream::{Purpose, Stream};

/// The most units of a sample that the plain path leaves out one by one.
const MAX_SINGLY: usize = 1000;

pub(super) fn jackknife_by_kernel(
    resampler: &Resampler,
    formulas: &[Formula],
    schemes: &[Resampling],
    influences: &mut [Influence],
) {
    // A block over half the series is the only unit, and leaving it out leaves no rows.
    let samples = (0..schemes.len()).filter(|&sample| schemes[sample].units.count() > 1);
    let shares = samples.flat_map(|sample| {
        resampler.shares(schemes[sample].units.count()).map(move |share| (sample, share))
    });
    let of_share = |(sample, share): (usize, Share)| {
        let units = &schemes[sample].units;
        let mut powers = vec![vec![[0.0; 4]; units.strata.len()]; formulas.len()];
        let mut visit = |LeftOut { measures, strata, copies }: LeftOut| {
            let len = strata.last().map_or(0, |(_, entries)| entries.end);
            for (number, series) in Formula::evaluate_all(formulas, measures, len).enumerate() {
                for (stratum, entries) in strata {
                    let (powers, values) =
                        (&mut powers[number][*stratum], &series.deviations[entries.clone()]);
                    influences[number].add(powers, values, copies.map(|all| &all[entries.clone()]));
                }
            }
        };
        resampler.jackknife(sample, units.count(), share, &mut visit);
        (sample, powers)
    };
    for (sample, powers) in map_on_threads(shares.collect(), 20.0 * resampler.cost(), of_share) {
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

/// Makes the measures of some subsets of one sample: `(sample, keep, len)`.
pub(super) type Subsets<'a> =
    dyn Fn(usize, &dyn Fn(usize, &mut Vec<u32>), usize) -> Drawn + Sync + 'a;

pub(super) fn jackknife_plainly(
    subsets: &Subsets,
    formulas: &[Formula],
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

        let job = Job {
            count,
            report: None,
            ..Job::new(settings, formulas.len(), scheme.units.rows as f64)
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
            Formula::write_all(formulas, &subsets(sample, &keep, groups.len())?, chunk);
            Ok(())
        })?;
        for (influence, values) in influences.iter_mut().zip(series) {
            for (stratum, groups) in strata.iter().enumerate() {
                let mut powers = [0.0; 4];
                influence.add(&mut powers, &values[groups.clone()], None);
                influence.powers[sample][stratum] = powers;
            }
        }
    }
    Ok(())
}
