//! The summaries of rows that every statistic is made of, and their values on one data set.

use crate::numeric::lanes::zip;
use crate::numeric::moments::{correlation, mean_from, scaled_variance};
use crate::numeric::order::{quantile_of, trimmed_mean_from};
use crate::numeric::tiles::{AnyNumbers, Numbers};

/// What is worked out from the rows of one sample. The `usize`s number columns.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Summary {
    Size,
    Mean(usize),
    Spread(usize, Spread),
    Correlation(usize, usize),
    /// How the errors of two means correlate. For independent rows it is the columns' correlation.
    CorrelationOfMeans(usize, usize),
    Quantile(usize, f64),
    TrimmedMean(usize, f64),
    /// A statistic of the order or the categories of two columns, which no sum of terms gives.
    Scanned(Scanned, usize, usize),
    /// One of the `width` values that a routine of the user's returns. No kernel can find it.
    Opaque {
        routine: usize,
        value: usize,
        width: usize,
        /// If the routine is least squares: the column of its response, which its predictors follow.
        response: Option<usize>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Scanned {
    /// Of a score and a class.
    Auc,
    Spearman,
    /// Between the first column of sample 0 and the second column of sample 1.
    KolmogorovSmirnov,
    CramersV,
}

impl Scanned {
    /// Whether it measures a departure from no effect, in any direction.
    pub fn is_distance(self) -> bool {
        matches!(self, Scanned::KolmogorovSmirnov | Scanned::CramersV)
    }
}

/// The summaries that follow from a standard deviation.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Spread {
    StdDev,
    Variance,
    ErrorOfMean,
}

impl Spread {
    #[inline(always)]
    pub fn given(self, std_dev: f64, rows: f64) -> f64 {
        match self {
            Spread::StdDev => std_dev,
            Spread::Variance => std_dev * std_dev,
            Spread::ErrorOfMean => std_dev / rows.sqrt(),
        }
    }

    pub fn given_each(self, std_devs: Vec<f64>, rows: &[f64]) -> Vec<f64> {
        // A loop for each kind has no branch in it, and so uses vector instructions.
        match self {
            Spread::StdDev => std_devs,
            Spread::Variance => zip([&std_devs, rows], |[sd, n]| Spread::Variance.given(sd, n)),
            Spread::ErrorOfMean => {
                zip([&std_devs, rows], |[sd, n]| Spread::ErrorOfMean.given(sd, n))
            }
        }
    }

    /// The inverse of [`given`](Self::given).
    pub fn std_dev(self, value: f64, rows: f64) -> f64 {
        if self == Spread::Variance { value.sqrt() } else { value / self.given(1.0, rows) }
    }

    pub fn of(self, x: &AnyNumbers) -> f64 {
        match (self, scaled_variance(x)) {
            (Spread::Variance, (variance, scale)) => variance / scale / scale,
            (_, (variance, scale)) => self.given(variance.sqrt() / scale, x.len as f64),
        }
    }
}

impl Summary {
    pub fn map_columns(mut self, mut f: impl FnMut(usize) -> usize) -> Summary {
        use Summary::*;
        match &mut self {
            Size => {}
            Opaque { response, .. } => *response = response.map(f),
            Mean(x) | Spread(x, _) | Quantile(x, _) | TrimmedMean(x, _) => *x = f(*x),
            Correlation(x, y) | CorrelationOfMeans(x, y) | Scanned(_, x, y) => {
                (*x, *y) = (f(*x), f(*y))
            }
        }
        self
    }

    /// The value on one data set. Means come as their distance from `origin`.
    #[inline]
    pub fn of<'a, F: Fn(usize, &mut [f64])>(
        self,
        column: impl Fn(usize) -> Numbers<'a, F>,
        origin: f64,
    ) -> f64 {
        match self {
            Summary::Mean(x) => mean_from(&column(x), origin),
            Summary::Spread(x, spread) => spread.of(&column(x)),
            Summary::Correlation(x, y) | Summary::CorrelationOfMeans(x, y) => {
                correlation([&column(x), &column(y)])
            }
            Summary::Quantile(x, probability) => quantile_of(&column(x), probability),
            Summary::TrimmedMean(x, share) => trimmed_mean_from(&column(x), share, origin),
            // The recorder works these out in other ways.
            Summary::Size | Summary::Scanned(..) | Summary::Opaque { .. } => f64::NAN,
        }
    }

    pub fn columns(self) -> Vec<usize> {
        let mut columns = Vec::new();
        self.map_columns(|x| {
            columns.push(x);
            x
        });
        columns
    }

    /// Whether it describes the error of a mean, and so depends on which units are independent.
    pub fn is_error(self) -> bool {
        matches!(self, Summary::Spread(_, Spread::ErrorOfMean) | Summary::CorrelationOfMeans(..))
    }

    pub fn is_scanned(self) -> bool {
        matches!(self, Summary::Scanned(..))
    }

    pub fn is_opaque(self) -> bool {
        matches!(self, Summary::Opaque { .. })
    }
}

/// A summary of one sample.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Measure {
    pub sample: usize,
    pub summary: Summary,
}
