//! Linear regression.

use crate::data::real::Real;
use crate::error::Error;
use crate::estimator::traits::Estimator;
use crate::numeric::least_squares::Fit;
use crate::plan::{builder::Plan, summary::Summary};
use crate::statistic::numbers::{require_each_number, require_numbers};

/// The coefficients of a linear regression: the intercept, and then a slope for each predictor.
///
/// `predictors` returns an array, such as `[row.x]` for one, whose length is fixed at compile time.
///
/// A bootstrap resamples what leaving out each row, or each cluster, does to the fit. Its standard
/// errors are then those called HC3 and CR3, which hold with unequal variances, high leverage and
/// few clusters. The default interval also widens where a few units carry most of the leverage.
/// A parametric model, a test, and a run that also holds a closure fit each data set anew.
///
/// To adjust an experiment for a covariate, make the treatment one predictor and the covariate
/// another:
///
/// ```
/// # use reshuffle::prelude::*;
/// #[derive(Clone)]
/// struct Row { treated: f64, before: f64, after: f64 }
///
/// let rows = Vec::from_iter((0..60).map(|i| {
///     let (treated, before) = (f64::from(i % 2), f64::from(i));
///     Row { treated, before, after: before + 2.0 * treated + f64::from(i * i % 7) / 4.0 }
/// }));
/// let fit = Bootstrap::new(&rows)
///     .run(least_squares(|r: &Row| [r.treated, r.before], |r: &Row| r.after))?;
/// assert!(fit[1].interval(0.95)?.contains(2.0));
/// # Ok::<(), reshuffle::Error>(())
/// ```
///
/// A predictor that is constant, or follows from the others, is an [`Error::Collinear`]. The
/// default interval is refused for a coefficient that rests on one row or cluster.
pub fn least_squares<T, X, Y, F, G, const K: usize>(
    predictors: F,
    response: G,
) -> LeastSquares<F, G>
where
    X: Real,
    Y: Real,
    F: Fn(&T) -> [X; K] + Sync,
    G: Fn(&T) -> Y + Sync,
{
    LeastSquares { predictors, response }
}

/// The statistic that [`least_squares`] makes.
#[derive(Debug, Clone, Copy)]
pub struct LeastSquares<F, G> {
    predictors: F,
    response: G,
}

impl<F, G> LeastSquares<F, G> {
    fn fit<T, X: Real, Y: Real, const K: usize>(&self, rows: &[T]) -> Result<Fit, usize>
    where
        F: Fn(&T) -> [X; K],
        G: Fn(&T) -> Y,
    {
        let predictor = |k| rows.iter().map(|row| (self.predictors)(row)[k]).map(X::real).collect();
        Fit::new(
            (0..K).map(predictor).collect(),
            rows.iter().map(&self.response).map(Y::real).collect(),
            None,
        )
    }
}

impl<T, X, Y, F, G, const K: usize> Estimator<[T]> for LeastSquares<F, G>
where
    X: Real,
    Y: Real,
    F: Fn(&T) -> [X; K] + Sync,
    G: Fn(&T) -> Y + Sync,
{
    type Output = Vec<f64>;

    fn estimate(&self, rows: &[T]) -> Vec<f64> {
        self.fit(rows).map_or_else(|_| vec![f64::NAN; K + 1], |fit| fit.coefficients)
    }

    fn check(&self, rows: &[T]) -> Result<(), Error> {
        Error::require_rows(0, rows.len(), K + 1)?;
        require_each_number(rows, &self.predictors)?;
        require_numbers(rows, &self.response)?;
        self.fit(rows).map(drop).map_err(|predictor| Error::Collinear { predictor })
    }

    fn plan<'e>(&'e self, _: &[T], plan: &mut Plan<'e, [T]>) {
        let (column, first) = (plan.column(&self.response), plan.recipe.measures.len());
        for k in 0..K {
            plan.column(move |row| (self.predictors)(row)[k]);
        }
        for value in plan.add_routine(K + 1, |rows, out| out.extend(self.estimate(rows))) {
            plan.add_output(value);
        }
        for measure in &mut plan.recipe.measures[first..] {
            if let Summary::Opaque { response, .. } = &mut measure.summary {
                *response = Some(column);
            }
        }
    }
}
