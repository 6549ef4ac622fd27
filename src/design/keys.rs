//! From the user's keys to numbered units and strata.

use std::hash::{BuildHasher, Hash};

use foldhash::{HashMap, HashSet};

use super::rearrangement::Partition;
use super::units::{Resampling, Units};
use crate::data::counts::repeat_each;
use crate::error::Error;
use crate::numeric::weighted::table::number_keys;

/// The cluster and the stratum of each row of each sample, where they were given. The
/// samples share the numbers, so a key on both sides is one cluster.
#[derive(Debug, Clone, Default)]
pub struct Keys {
    clusters: Option<Result<Vec<Vec<u32>>, Error>>,
    strata: Option<Vec<Vec<u32>>>,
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
        key: &dyn Fn(&'a T) -> K,
    ) {
        let mut seen = HashMap::default();
        let all: Vec<_> =
            samples.iter().map(|rows| number_keys(rows.iter().map(key), &mut seen)).collect();
        self.set_clusters(all, number_of_none(&seen));
    }

    /// `none` is the number of the key `None`.
    fn set_clusters(&mut self, all: Vec<Vec<u32>>, none: Option<u32>) {
        let check = |(sample, clusters): (usize, &Vec<u32>)| match none
            .and_then(|none| clusters.iter().position(|&cluster| cluster == none))
        {
            Some(position) => Err(Error::MissingCluster { sample, position }),
            None if !clusters.is_empty() && clusters.iter().all(|&own| own == clusters[0]) => {
                Err(Error::SingleCluster { sample })
            }
            None => Ok(()),
        };
        self.clusters = Some(all.iter().enumerate().try_for_each(check).map(|()| all));
    }

    pub(crate) fn stratify_by<'a, T, K: Hash + Eq>(
        &mut self,
        samples: &[&'a [T]],
        key: &dyn Fn(&'a T) -> K,
    ) {
        let mut seen = HashMap::default();
        self.strata =
            Some(samples.iter().map(|rows| number_keys(rows.iter().map(key), &mut seen)).collect());
    }

    pub(crate) fn has_clusters(&self) -> bool {
        self.clusters.is_some()
    }

    /// The keys of a tally's rows once each is written out as often as its count says.
    pub(crate) fn repeated(&self, counts: &[&[u64]]) -> Keys {
        let repeat = |samples: &Vec<Vec<u32>>| {
            Vec::from_iter(
                samples.iter().zip(counts).map(|(keys, counts)| repeat_each(keys, counts)),
            )
        };
        Keys {
            clusters: self.clusters().transpose().map(|clusters| clusters.map(repeat)),
            strata: self.strata.as_ref().map(repeat),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.clusters.is_none() && self.strata.is_none()
    }

    fn clusters(&self) -> Result<Option<&Vec<Vec<u32>>>, Error> {
        self.clusters.as_ref().map(|clusters| clusters.as_ref().map_err(Error::clone)).transpose()
    }

    /// Whether some cluster has rows in more than one sample.
    fn overlaps(&self) -> Result<bool, Error> {
        // Clusters are numbered as they appear, so a new sample's are all higher unless one recurs.
        let ranges = self
            .clusters()?
            .into_iter()
            .flatten()
            .flat_map(|own| [own.iter().min(), own.iter().max()]);
        let ends: Vec<_> = ranges.flatten().collect();
        Ok(ends.windows(2).skip(1).step_by(2).any(|ends| ends[0] >= ends[1]))
    }

    /// The units of one sample that shares no cluster.
    pub(crate) fn units(&self, sample: usize, rows: usize) -> Result<Units, Error> {
        let clusters = self
            .clusters()?
            .map(|all| Vec::from_iter(all[sample].iter().map(|own| own - all[sample][0])));
        let strata = self.strata.as_ref().map(|strata| &strata[sample][..]);
        arrange(rows, clusters.as_deref(), strata)
            .map_err(|position| Error::ClusterSpansStrata { sample, position })
    }

    /// The units of all samples' rows, end to end.
    fn pooled(&self, sizes: &[usize], strata: Option<Vec<u32>>) -> Result<Units, Error> {
        let clusters = self.clusters()?.map(|samples| samples.concat());
        let strata = strata.or_else(|| self.strata.as_ref().map(|samples| samples.concat()));
        arrange(sizes.iter().sum(), clusters.as_deref(), strata.as_deref()).map_err(|row| {
            let (sample, position) = places(sizes).nth(row).unwrap_or_default();
            Error::ClusterSpansStrata { sample, position }
        })
    }

    pub(crate) fn resamplings(&self, sizes: &[usize]) -> Result<Vec<Resampling>, Error> {
        let (true, Some(clusters)) = (self.overlaps()?, self.clusters()?) else {
            return (0..sizes.len()).map(|s| self.units(s, sizes[s]).map(Resampling::of)).collect();
        };
        let pooled =
            self.pooled(sizes, self.strata.is_none().then(|| scarce_clusters(clusters)).flatten())?;
        let mut units = (0..pooled.rows).map(|row| pooled.of_row(row) as u32);
        let own = |&rows: &usize| {
            let (unit_of, strata) =
                (Some(units.by_ref().take(rows).collect()), pooled.strata.clone());
            Resampling {
                is_shared: true,
                ..Resampling::of(Units { unit_of, strata, rows, is_clustered: true })
            }
        };
        Ok(sizes.iter().map(own).collect())
    }

    pub(crate) fn partition(&self, sizes: &[usize]) -> Result<Partition, Error> {
        if self.is_empty() {
            return Ok(Partition::unrestricted(sizes.to_vec()));
        }
        let mut units = self.pooled(sizes, None)?;
        if self.overlaps()? {
            units = parts_within_clusters(&units, sizes);
        }
        let groups = sizes.len();
        let mut group_of = vec![0; units.count()];
        places(sizes)
            .enumerate()
            .for_each(|(row, (sample, _))| group_of[units.of_row(row)] = sample);
        let mut shares = vec![0; units.strata.len() * groups];
        for (stratum, shares) in units.strata.iter().zip(shares.chunks_mut(groups.max(1))) {
            group_of[stratum.clone()].iter().for_each(|&group| shares[group] += 1);
        }
        Ok(Partition { units, groups, shares })
    }
}

/// The sample and the position of each row, when the samples lie end to end.
fn places(sizes: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    sizes.iter().enumerate().flat_map(|(sample, &size)| (0..size).map(move |row| (sample, row)))
}

/// If a sample has rows in only a few of the clusters, a resample could miss them all. They are
/// then made a stratum, and this gives each row's stratum.
fn scarce_clusters(samples: &[Vec<u32>]) -> Option<Vec<u32>> {
    let sets = samples.iter().map(|own| HashSet::from_iter(own.iter().copied()));
    let scarcest = sets.min_by_key(HashSet::len)?;
    let all = *samples.iter().flatten().max()? as usize + 1;
    // A resample misses k clusters with a chance under e^-k.
    let is_at_risk = scarcest.len() < 25 && scarcest.len() + 2 <= all;
    is_at_risk
        .then(|| samples.iter().flatten().map(|own| u32::from(scarcest.contains(own))).collect())
}

/// Makes each sample's part of a cluster a unit. The parts of a shared cluster are a stratum of
/// their own, so that they trade samples only with each other.
fn parts_within_clusters(clusters: &Units, sizes: &[usize]) -> Units {
    // Samples come one after another, so a cluster need only remember its latest sample and part.
    let (mut latest, mut is_shared) = (vec![None; clusters.count()], vec![false; clusters.count()]);
    let (mut parts, mut cluster_of_part) = (Vec::with_capacity(clusters.rows), Vec::new());
    for (row, (sample, _)) in places(sizes).enumerate() {
        let (cluster, sample) = (clusters.of_row(row), sample as u32);
        if latest[cluster].is_none_or(|(own, _)| own != sample) {
            is_shared[cluster] = latest[cluster].is_some();
            latest[cluster] = Some((sample, cluster_of_part.len() as u32));
            cluster_of_part.push(cluster);
        }
        parts.extend(latest[cluster].map(|(_, part)| part));
    }
    let stratum = |&cluster: &usize| match is_shared[cluster] {
        false => (false, clusters.strata.partition_point(|own| own.end <= cluster) as u32),
        true => (true, cluster as u32),
    };
    let stratum_of_part = number_keys(cluster_of_part.iter().map(stratum), &mut HashMap::default());
    let strata = Vec::from_iter(parts.iter().map(|&part| stratum_of_part[part as usize]));
    arrange(clusters.rows, Some(&parts), Some(&strata))
        .expect("a part lies in its cluster's stratum")
}

/// Numbers the units stratum by stratum, or gives the first row whose cluster lies in two strata.
fn arrange(rows: usize, clusters: Option<&[u32]>, strata: Option<&[u32]>) -> Result<Units, usize> {
    let count = |numbers: &[u32]| numbers.iter().max().map_or(0, |&last| last as usize + 1);
    let Some(strata) = strata else {
        let units = Units::independent(clusters.map_or(rows, count));
        let unit_of = clusters.filter(|_| units.count() < rows).map(<[u32]>::to_vec);
        return Ok(Units { is_clustered: unit_of.is_some(), unit_of, rows, ..units });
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
    Ok(Units { unit_of: Some(unit_of), strata: ranges, rows, is_clustered: end < rows })
}
