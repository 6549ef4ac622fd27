//! From the user's keys to numbered units and strata.

use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;

use super::{rearrangement::Partition, units::Units};
use crate::error::Error;

/// The cluster and the stratum of each row of each sample, where they were given.
#[derive(Debug, Clone, Default)]
pub struct Keys {
    /// Each sample numbers its own.
    clusters: Option<Result<Vec<Vec<u32>>, Error>>,
    /// The samples share the numbers.
    strata: Option<Vec<Vec<u32>>>,
}

/// Numbers keys from 0 in order of appearance, so that no result depends on the hasher.
fn number<K: Hash + Eq>(keys: impl Iterator<Item = K>, seen: &mut HashMap<K, u32>) -> Vec<u32> {
    let number = |key| {
        let next = seen.len() as u32;
        *seen.entry(key).or_insert(next)
    };
    keys.map(number).collect()
}

/// The number of the key `None`, which would lump unrelated rows together. A generic key can be
/// known only by its type's name and its hash.
fn number_of_none<K: Hash>(seen: &HashMap<K, u32>) -> Option<u32> {
    let option = std::any::type_name::<Option<()>>().trim_end_matches("()>");
    std::any::type_name::<K>().trim_start_matches('&').starts_with(option).then_some(())?;
    let hasher = foldhash::quality::FixedState::default();
    let none = hasher.hash_one(None::<()>);
    seen.iter().find(|(key, _)| hasher.hash_one(key) == none).map(|(_, &number)| number)
}

impl Keys {
    pub(crate) fn cluster_by<'a, T, K: Hash + Eq>(
        &mut self,
        samples: &[&'a [T]],
        key: impl Fn(&'a T) -> K,
    ) {
        let of_sample = |(sample, rows): (usize, &&'a [T])| {
            let mut seen = HashMap::default();
            let clusters = number(rows.iter().map(&key), &mut seen);
            match number_of_none(&seen)
                .and_then(|none| clusters.iter().position(|&cluster| cluster == none))
            {
                Some(position) => Err(Error::MissingCluster { sample, position }),
                None if seen.len() == 1 => Err(Error::SingleCluster { sample }),
                None => Ok(clusters),
            }
        };
        self.clusters = Some(samples.iter().enumerate().map(of_sample).collect());
    }

    pub(crate) fn stratify_by<'a, T, K: Hash + Eq>(
        &mut self,
        samples: &[&'a [T]],
        key: impl Fn(&'a T) -> K,
    ) {
        let mut seen = HashMap::default();
        self.strata =
            Some(samples.iter().map(|rows| number(rows.iter().map(&key), &mut seen)).collect());
    }

    fn clusters(&self) -> Result<Option<&Vec<Vec<u32>>>, Error> {
        self.clusters.as_ref().map(|clusters| clusters.as_ref().map_err(Error::clone)).transpose()
    }

    pub(crate) fn units(&self, sample: usize, rows: usize) -> Result<Units, Error> {
        let clusters = self.clusters()?.map(|clusters| &clusters[sample][..]);
        let strata = self.strata.as_ref().map(|strata| &strata[sample][..]);
        arrange(rows, clusters, strata)
            .map_err(|position| Error::ClusterSpansStrata { sample, position })
    }

    pub(crate) fn partition(&self, sizes: &[usize]) -> Result<Partition, Error> {
        let clusters = self.clusters()?.map(|samples| {
            let mut pooled: Vec<u32> = Vec::new();
            for clusters in samples {
                let first = pooled.iter().max().map_or(0, |last| last + 1);
                pooled.extend(clusters.iter().map(|cluster| first + cluster));
            }
            pooled
        });
        let strata = self.strata.as_ref().map(|samples| samples.concat());
        let places = || {
            sizes
                .iter()
                .enumerate()
                .flat_map(|(sample, &size)| (0..size).map(move |row| (sample, row)))
        };
        let units =
            arrange(sizes.iter().sum(), clusters.as_deref(), strata.as_deref()).map_err(|row| {
                let (sample, position) = places().nth(row).unwrap_or_default();
                Error::ClusterSpansStrata { sample, position }
            })?;

        let groups = sizes.len();
        let mut group_of = vec![0; units.count()];
        places().enumerate().for_each(|(row, (sample, _))| group_of[units.of_row(row)] = sample);
        let mut shares = vec![0; units.strata.len() * groups];
        for (stratum, shares) in units.strata.iter().zip(shares.chunks_mut(groups.max(1))) {
            group_of[stratum.clone()].iter().for_each(|&group| shares[group] += 1);
        }
        Ok(Partition { units, groups, shares })
    }
}

/// Numbers the units stratum by stratum, or gives the first row whose cluster lies in two strata.
fn arrange(rows: usize, clusters: Option<&[u32]>, strata: Option<&[u32]>) -> Result<Units, usize> {
    let count = |numbers: &[u32]| numbers.iter().max().map_or(0, |&last| last as usize + 1);
    let Some(strata) = strata else {
        let units = Units::independent(clusters.map_or(rows, count));
        let unit_of = clusters.filter(|_| units.count() < rows).map(<[u32]>::to_vec);
        return Ok(Units { unit_of, rows, ..units });
    };
    let cluster_of = |row: usize| clusters.map_or(row, |clusters| clusters[row] as usize);
    let mut stratum_of = Vec::new();
    for (row, &stratum) in strata.iter().enumerate() {
        match stratum_of.get(cluster_of(row)) {
            None => stratum_of.push(stratum),
            Some(&earlier) if earlier != stratum => return Err(row),
            Some(_) => {}
        }
    }
    let mut sizes = vec![0; count(strata)];
    stratum_of.iter().for_each(|&stratum| sizes[stratum as usize] += 1);
    let mut order: Vec<usize> = (0..sizes.len()).filter(|&stratum| sizes[stratum] > 0).collect();
    order.sort_by_key(|&stratum| sizes[stratum]);

    let (mut next_unit, mut ranges, mut end) = (vec![0; sizes.len()], Vec::new(), 0);
    for stratum in order {
        next_unit[stratum] = end as u32;
        ranges.push(end..end + sizes[stratum]);
        end += sizes[stratum];
    }
    let unit_of_cluster = Vec::from_iter(stratum_of.iter().map(|&stratum| {
        next_unit[stratum as usize] += 1;
        next_unit[stratum as usize] - 1
    }));
    let unit_of = (0..rows).map(|row| unit_of_cluster[cluster_of(row)]).collect();
    Ok(Units { unit_of: Some(unit_of), strata: ranges, rows })
}
