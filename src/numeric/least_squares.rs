//! Linear least squares with an intercept, and the change in it when a unit is left out.
//!
//! The columns are centred and then made orthonormal (Gram and Schmidt, twice if need be). Unlike the
//! normal equations, that loses no digits to offsets, and few to predictors that correlate.

use std::f64::consts::FRAC_1_SQRT_2;

use super::lanes::{dot, extremes_of, vectorized, zip};
use super::moments::safe_scale;

/// Added to the diagonal where a unit is left out, so that what only that unit shows stays as it is.
const RIDGE: f64 = 1e-11;

/// A unit whose leverage is this close to 1 is *dominant*: the formulas for its pull lose their digits.
const DOMINANT: f64 = 1e-6;

pub(crate) struct Fit {
    /// The intercept, then the slopes.
    pub coefficients: Vec<f64>,
    /// Orthonormal under the rows' counts. The first is constant.
    basis: Vec<Vec<f64>>,
    /// For each coefficient, how much it moves with a step along each column of the basis.
    slopes: Vec<Vec<f64>>,
    residuals: Vec<f64>,
}

/// What leaving out each unit does to one coefficient.
#[derive(Default)]
pub(crate) struct Pulls {
    /// The coefficient less its value without the unit.
    pub by_unit: Vec<f64>,
    /// Each unit's share of its variance, if the errors were independent and alike.
    pub shares: Vec<f64>,
    /// The units without which it seems to have no value.
    pub rests_on: Vec<usize>,
}

impl Pulls {
    /// Takes a dominant unit's pull from a true fit without it.
    pub fn correct(&mut self, unit: usize, pull: f64) {
        self.by_unit[unit] = pull;
        self.rests_on.retain(|&own| own != unit);
    }
}

impl Fit {
    /// The fit, or the first predictor that the earlier ones and the intercept account for.
    pub fn new(
        predictors: Vec<Vec<f64>>,
        response: Vec<f64>,
        counts: Option<&[f64]>,
    ) -> Result<Fit, usize> {
        let inner = |a: &[f64], b: &[f64]| match counts {
            Some(counts) => dot(&zip([a, counts], |[a, count]| a * count), b),
            None => dot(a, b),
        };
        let (width, ones) = (predictors.len() + 1, vec![1.0; response.len()]);
        let size = inner(&ones, &ones);
        let mut basis = vec![zip([&ones], |[one]| one / size.sqrt())];
        // Each column of the basis as a sum of multiples of the intercept and the predictors.
        let mut recipes = vec![vec![0.0; width]];
        recipes[0][0] = 1.0 / size.sqrt();

        for (number, column) in (1..).zip(predictors.into_iter().chain([response])) {
            let [min, max] = extremes_of(&column);
            let (largest, mut recipe) = (min.abs().max(max.abs()), vec![0.0; width + 1]);
            let scale = safe_scale(largest);
            let mut rest = column;
            rest.iter_mut().for_each(|x| *x *= scale);
            let centre = inner(&rest, &ones) / size;
            rest.iter_mut().for_each(|x| *x -= centre);
            (recipe[0], recipe[number]) = (-centre, scale);
            let spread = inner(&rest, &rest).sqrt();
            let mut length = spread;
            for _ in 0..2 {
                for (earlier, its_recipe) in basis.iter().zip(&recipes) {
                    let along = inner(&rest, earlier);
                    add_multiple(&mut rest, -along, earlier);
                    add_multiple(&mut recipe, -along, its_recipe);
                }
                // A column that kept most of its length has lost no digits to mend.
                length = inner(&rest, &rest).sqrt();
                if length >= FRAC_1_SQRT_2 * spread {
                    break;
                }
            }
            if number == width {
                let slopes =
                    (0..width).map(|k| recipes.iter().map(|own| own[k]).collect()).collect();
                let coefficients = recipe[..width].iter().map(|x| 0.0 - x / scale).collect();
                return Ok(Fit {
                    coefficients,
                    basis,
                    slopes,
                    residuals: zip([&rest], |[x]| x / scale),
                });
            }
            // What is left must stand clear of the rounding of the values as they were given.
            if length <= 1e-7 * spread + 2.0 * f64::EPSILON * largest * scale * size.sqrt() {
                return Err(number - 1);
            }
            rest.iter_mut().for_each(|x| *x /= length);
            basis.push(rest);
            recipes.push(zip([&recipe[..width]], |[x]| x / length));
        }
        unreachable!("the response is the last column")
    }

    /// Each row's leverage, and the dominant rows.
    pub fn leverages(&self) -> (Vec<f64>, Vec<usize>) {
        let zeros = vec![0.0; self.residuals.len()];
        let all = self.basis.iter().fold(zeros, |sum, q| zip([&sum, q], |[sum, q]| sum + q * q));
        let dominant = (0..all.len()).filter(|&row| 1.0 - all[row] < DOMINANT).collect();
        (all, dominant)
    }

    /// The pull of each row on one coefficient: those of HC3 (MacKinnon and White, 1985).
    pub fn pulls_of_rows(&self, coefficient: usize, leverages: &[f64]) -> Pulls {
        let slopes = &self.slopes[coefficient];
        let (mut reach, length) = (vec![0.0; leverages.len()], length_of(slopes));
        let parts = self.basis.iter().zip(slopes).filter(|(_, slope)| **slope != 0.0);
        parts.for_each(|(q, &slope)| add_multiple(&mut reach, slope, q));
        let is_alone =
            |&row: &usize| 1.0 - leverages[row] < RIDGE && reach[row].abs() > 1e-4 * length;
        Pulls {
            shares: zip([&reach], move |[reach]| (reach / length).powi(2)),
            rests_on: (0..reach.len()).filter(is_alone).collect(),
            by_unit: zip([&reach, &self.residuals, leverages], |[reach, residual, leverage]| {
                if 1.0 - leverage < RIDGE { 0.0 } else { reach * residual / (1.0 - leverage) }
            }),
        }
    }

    /// For each coefficient, the pulls of clusters of rows: those of CR3 (MacKinnon, Nielsen and Webb, 2023).
    /// The dominant clusters follow.
    pub fn pulls_of_clusters(
        &self,
        cluster_of: &[u32],
        clusters: usize,
    ) -> (Vec<Pulls>, Vec<usize>) {
        let (width, mut members) = (self.basis.len(), vec![Vec::new(); clusters]);
        (0..).zip(cluster_of).for_each(|(row, &cluster)| members[cluster as usize].push(row));
        let mut pulls = Vec::from_iter((0..width).map(|_| Pulls::default()));
        let directions = Vec::from_iter(
            self.slopes.iter().map(|own| (zip([own], |[x]| x / length_of(own)), length_of(own))),
        );
        let mut dominant = Vec::new();
        for (cluster, rows) in members.into_iter().enumerate() {
            let own =
                |column: &Vec<f64>| Vec::from_iter(rows.iter().map(|&row: &usize| column[row]));
            let (basis, residuals) =
                (Vec::from_iter(self.basis.iter().map(own)), own(&self.residuals));
            // Cholesky's factor of the other clusters' cross-products, row by row.
            let mut factor: Vec<Vec<f64>> = Vec::new();
            for (j, column) in basis.iter().enumerate() {
                let mut row =
                    solve_lower(&factor, basis[..j].iter().map(|other| -dot(column, other)));
                row.push((1.0 - dot(column, column) - dot(&row, &row)).max(RIDGE).sqrt());
                factor.push(row);
            }
            // No eigenvalue is over 1, so the determinant is at most the least of them.
            let determinant: f64 = factor.iter().map(|row| row[row.len() - 1].powi(2)).product();
            dominant.extend((determinant < DOMINANT).then_some(cluster));
            let scores = solve_lower(&factor, basis.iter().map(|column| dot(column, &residuals)));
            for (pulls, (direction, length)) in pulls.iter_mut().zip(&directions) {
                let reach = solve_lower(&factor, direction.iter().copied());
                pulls.rests_on.extend((dot(&reach, &reach) > 1e-4 / RIDGE).then_some(cluster));
                pulls.by_unit.push(length * dot(&reach, &scores));
                let along = |row: usize| basis.iter().zip(direction).map(move |(q, d)| q[row] * d);
                pulls.shares.push((0..rows.len()).map(|row| along(row).sum::<f64>().powi(2)).sum());
            }
        }
        (pulls, dominant)
    }
}

fn add_multiple(sums: &mut [f64], times: f64, values: &[f64]) {
    vectorized!(_ => sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += times * value));
}

fn length_of(vector: &[f64]) -> f64 {
    let scale = safe_scale(vector.iter().map(|x| x.abs()).sum());
    vector.iter().map(|x| (x * scale).powi(2)).sum::<f64>().sqrt() / scale
}

/// Solves a lower triangular system, whose rows end at the diagonal.
fn solve_lower(rows: &[Vec<f64>], right: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut solution = Vec::with_capacity(rows.len() + 1);
    for (row, right) in rows.iter().zip(right) {
        solution.push((right - dot(row, &solution)) / row[solution.len()]);
    }
    solution
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Leverages are read from the basis, and one pass would leave it askew by about 1e-10.
    #[test]
    fn the_basis_is_orthonormal_for_predictors_that_nearly_agree() {
        let wave = |speed: f64| Vec::from_iter((0..50).map(|row| (speed * f64::from(row)).sin()));
        let near = zip([&wave(1.0), &wave(2.3)], |[x, noise]| x + 1e-6 * noise);
        let Fit { basis, .. } = Fit::new(vec![wave(1.0), near], wave(0.7), None).unwrap();
        for (j, k) in (0..3).flat_map(|j| (0..3).map(move |k| (j, k))) {
            assert!((dot(&basis[j], &basis[k]) - f64::from(j == k)).abs() < 1e-14, "{j}, {k}");
        }
    }
}
