//! The units' influence on an estimate, which gives BCa its acceleration and its expansion.

use std::ops::Range;

use crate::design::units::Resampling;
use crate::numeric::lanes::sum_by;

/// What the jackknife says of an estimate's distribution.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct BcaTerms {
    pub acceleration: f64,
    /// The factor by which the bootstrap's variance falls short: n / (n - 1) for one sample.
    pub shortfall: f64,
    pub degrees_of_freedom: f64,
}

/// The count of some deviations, and the sums of their first three powers.
pub(crate) type Powers = [f64; 4];

/// For each stratum, how many equal units its units are worth. A few large clusters carry
/// most of the variance, and so leave fewer degrees of freedom than their count suggests.
pub(crate) fn effective_units(scheme: &Resampling) -> Vec<f64> {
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

pub(crate) struct Influence {
    centre: f64,
    /// Deviations are in this unit, so that their cubes neither overflow nor underflow.
    unit: f64,
    /// For each stratum of each sample.
    pub powers: Vec<Vec<Powers>>,
}

impl Influence {
    /// `centre` is what the jackknife's values are measured from.
    pub fn new(estimate: f64, replicates: &[f64], centre: f64, schemes: &[Resampling]) -> Self {
        let distances = replicates.iter().take(256).map(|value| (value - estimate).abs());
        let unit = distances.filter(|distance| distance.is_finite()).fold(0.0, f64::max);
        let strata = |scheme: &Resampling| vec![[0.0; 4]; scheme.units.strata.len()];
        Influence {
            centre,
            unit: if unit > 0.0 { unit } else { estimate.abs() }.max(f64::MIN_POSITIVE),
            powers: schemes.iter().map(strata).collect(),
        }
    }

    /// Adds the values that are defined to a stratum's powers.
    pub fn add(&self, powers: &mut Powers, values: &[f64], copies: Option<&[f64]>) {
        let scale = 1.0 / self.unit;
        let of_value = |value: &f64| {
            let d = (value - self.centre) * scale;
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
        let rounding = 4.0 * f64::EPSILON * self.centre.abs();
        let noise = (count * (rounding / self.unit).powi(2)).max(1e-13 * squares);
        (count >= 2.0 && about_mean > noise)
            .then_some([about_mean, cubes - 3.0 * mean * squares + 2.0 * sum * mean * mean])
    }

    pub fn is_flat(&self, sample: usize) -> bool {
        self.powers[sample].iter().all(|&powers| self.central(powers).is_none())
    }

    pub fn bca_terms(&self, schemes: &[Resampling], effective: &[Vec<f64>]) -> BcaTerms {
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
        BcaTerms {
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
