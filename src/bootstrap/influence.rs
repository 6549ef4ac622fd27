//! The units' influence on an estimate, as the jackknife finds it.

use std::ops::Range;

use crate::design::units::{Resampling, independent};
use crate::numeric::lanes::{extremes_of, sum_by, zip};

/// What the jackknife says of an estimate's distribution.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct BcaTerms {
    pub acceleration: f64,
    /// The factor by which the bootstrap's variance falls short: n / (n - 1) for one sample.
    pub shortfall: f64,
    pub degrees_of_freedom: f64,
}

/// What the jackknife says of one sample's units.
pub(crate) struct SampleInfluence {
    /// The variances are in this unit, squared.
    pub unit: f64,
    /// The sample's part of the estimate's variance.
    pub variance: f64,
    /// The same without the factor n / (n - 1), as the bootstrap sees it.
    pub plug_in_variance: f64,
    /// The skewness of the influence values, over the root of their number.
    pub skewness: f64,
    /// The most that one unit pulls the estimate down, and up.
    pub extremes: [f64; 2],
    pub is_two_valued: bool,
    /// If a stratum of some size shows no variation: how many times smaller it is than the largest.
    pub flat_stratum: Option<f64>,
}

/// Some deviations, summed up.
#[derive(Clone, Copy)]
pub(crate) struct Powers {
    /// Their count, and the sums of their first three powers.
    sums: [f64; 4],
    extremes: [f64; 2],
}

impl Powers {
    pub const NONE: Powers =
        Powers { sums: [0.0; 4], extremes: [f64::INFINITY, f64::NEG_INFINITY] };

    #[inline]
    pub fn merge(&mut self, other: Powers) {
        self.sums.iter_mut().zip(other.sums).for_each(|(sum, part)| *sum += part);
        self.extremes =
            [self.extremes[0].min(other.extremes[0]), self.extremes[1].max(other.extremes[1])];
    }
}

/// For each stratum of each independent sample, how many equal units its units are worth. A few
/// large clusters carry most of the variance, and so leave fewer degrees of freedom than their count.
pub(crate) fn effective_units(schemes: &[Resampling]) -> Vec<Vec<f64>> {
    let of_sample = |Resampling { units, block, sizes, .. }: &Resampling| {
        if block.is_some() || !units.is_clustered {
            return sizes.iter().map(|&size| size as f64).collect();
        }
        // The variance of a cluster's total lies between its size and its size squared.
        let (sizes, variance) =
            (units.sizes(), |size: &f64| [size * size.sqrt(), size * size * size]);
        let of_stratum = |stratum: &Range<usize>| match sum_by(&sizes[stratum.clone()], variance) {
            [0.0, _] => f64::INFINITY,
            [sum, squares] => (sum * sum / squares).max(2.0),
        };
        Vec::from_iter(units.strata.iter().map(of_stratum))
    };
    let samples = schemes.iter().map(of_sample);
    // Where samples share their clusters, the sample with the fewest sets the limit.
    let least = |a: Vec<f64>, b: Vec<f64>| zip([&a, &b], |[a, b]| a.min(b));
    if schemes[0].is_shared {
        samples.reduce(least).into_iter().collect()
    } else {
        samples.collect()
    }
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
        let strata = |scheme: &Resampling| vec![Powers::NONE; scheme.units.strata.len()];
        Influence {
            centre,
            unit: if unit > 0.0 { unit } else { estimate.abs() }.max(f64::MIN_POSITIVE),
            powers: independent(schemes).iter().map(strata).collect(),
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
        let one = |value: &f64, copies: f64| match of_value(value) {
            [0.0, ..] => Powers::NONE,
            sums => Powers { sums: sums.map(|sum| copies * sum), extremes: [sums[1]; 2] },
        };
        if let Some(copies) = copies {
            return values
                .iter()
                .zip(copies)
                .for_each(|(value, &copies)| powers.merge(one(value, copies)));
        }
        let sums = sum_by(values, of_value);
        if sums[0] < values.len() as f64 {
            return values.iter().for_each(|value| powers.merge(one(value, 1.0)));
        }
        let extremes = extremes_of(values).map(|value| (value - self.centre) * scale);
        powers.merge(Powers { sums, extremes });
    }

    /// The sums of squares and of cubes of a stratum's deviations about their mean.
    fn central(&self, [count, sum, squares, cubes]: [f64; 4]) -> Option<[f64; 2]> {
        let mean = sum / count;
        let about_mean = squares - sum * mean;
        let rounding = 4.0 * f64::EPSILON * self.centre.abs();
        let noise = (count * (rounding / self.unit).powi(2)).max(1e-13 * squares);
        (count >= 2.0 && about_mean > noise)
            .then_some([about_mean, cubes - 3.0 * mean * squares + 2.0 * sum * mean * mean])
    }

    pub fn summarise(
        &self,
        schemes: &[Resampling],
        effective: &[Vec<f64>],
    ) -> (BcaTerms, Vec<SampleInfluence>) {
        let (mut squares, mut cubes, mut samples) = (0.0, 0.0, Vec::new());
        // Each stratum's effective units, its jackknife variance, and a stand-in for that from sizes alone.
        let mut strata: Vec<[f64; 3]> = Vec::new();
        for ((scheme, powers), effective) in schemes.iter().zip(&self.powers).zip(effective) {
            let (all, largest) =
                (scheme.size() as f64, scheme.sizes.iter().copied().max().unwrap_or(0));
            let ([mut own_variance, mut own_squares, mut own_cubes, mut count], mut extremes) =
                ([0.0; 4], [0.0f64; 2]);
            let mut flat_stratum = None;
            let each = scheme.sizes.iter().zip(powers).zip(effective);
            for ((&size, powers), &effective) in each.filter(|((size, _), _)| **size > 1) {
                let (n, groups) = (size as f64, powers.sums[0]);
                let mut variance = 0.0;
                if let Some([second, third]) = self.central(powers.sums) {
                    // Leaving units out also spreads their weight over the rest.
                    let shrink = 1.0 - n / groups / all;
                    variance = shrink.powi(2) * second * groups / (groups - 1.0);
                    own_squares += variance * (n - 1.0) / n;
                    own_cubes -= shrink.powi(3) * third;
                    let [low, high] =
                        powers.extremes.map(|end| shrink * (end - powers.sums[1] / groups));
                    extremes = [extremes[0].max(high), extremes[1].max(-low)];
                } else if size >= 4 {
                    flat_stratum.get_or_insert(largest as f64 / n);
                }
                (own_variance, count) = (own_variance + variance, count + groups);
                strata.push([effective, variance, n / (all * all)]);
            }
            (squares, cubes) = (squares + own_squares, cubes + own_cubes);
            samples.push(SampleInfluence {
                unit: self.unit,
                variance: own_variance,
                plug_in_variance: own_squares,
                skewness: if own_squares > 0.0 {
                    own_cubes / own_squares / own_squares.sqrt()
                } else {
                    0.0
                },
                extremes: extremes.map(|extreme| extreme * self.unit),
                // The variance of values in a range is greatest when they all lie at its ends.
                is_two_valued: own_squares >= 0.999 * count * extremes[0] * extremes[1],
                flat_stratum,
            });
        }
        let weight = if squares > 0.0 { 1 } else { 2 };
        let total: f64 = strata.iter().map(|stratum| stratum[weight]).sum();
        let shares = || strata.iter().map(|stratum| (stratum[0], stratum[weight] / total));
        let terms = BcaTerms {
            acceleration: if squares > 0.0 {
                cubes / squares / (6.0 * squares.sqrt())
            } else {
                0.0
            },
            shortfall: shares().map(|(n, share)| share * n / (n - 1.0)).sum::<f64>().max(1.0),
            degrees_of_freedom: (1.0
                / shares().map(|(n, share)| share * share / (n - 1.0)).sum::<f64>())
            .clamp(1.0, 1e12),
        };
        (terms, samples)
    }
}
