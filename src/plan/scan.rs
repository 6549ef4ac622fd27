//! A plan's measures on weighted rows. This serves tallies, and statistics that sort their rows.

use std::array;

use super::columns::{Source, to_column};
use super::summary::{Measure, Scanned, Spread, Summary};
use crate::numeric::lanes::{any, vectorized};
use crate::numeric::scratch::with_buffer;
use crate::numeric::weighted::ranks::{Ascent, Classes, RankPairs};
use crate::numeric::weighted::weights::{LANES, Line, RowWeights, Weight};
use crate::numeric::weighted::{moments::Scaled, order::Sorted, table::Cells};

/// One measure, with its rows prepared for any weights.
pub(crate) struct Scan {
    sample: usize,
    kind: Prepared,
}

enum Prepared {
    /// A column that it reads is not finite, as in data from a user's model.
    Undefined,
    Size,
    Mean(Scaled),
    Spread(Scaled, Spread),
    Correlation(Scaled, Scaled),
    Quantile(Sorted, f64),
    TrimmedMean {
        sorted: Sorted,
        share: f64,
        origin: f64,
    },
    Auc(Classes),
    Spearman(RankPairs),
    KolmogorovSmirnov(Ascent),
    CramersV(Cells),
}

impl Scan {
    /// `column(x, sample)` holds the rows that the sample's weights will belong to. Means come as
    /// their distance from `origin`.
    pub fn new(
        Measure { sample, summary }: Measure,
        origin: f64,
        column: &dyn Fn(usize, usize) -> Vec<f64>,
    ) -> Self {
        let is_of_two = matches!(summary, Summary::Scanned(Scanned::KolmogorovSmirnov, ..));
        let read = |(place, x)| column(x, if is_of_two { place } else { sample });
        let own = Vec::from_iter(summary.columns().into_iter().enumerate().map(read));
        let scaled = |place: usize| Scaled::new(&own[place], origin);
        let kind = match summary {
            _ if own.iter().any(|values| any(values, |x| x.is_nan())) => Prepared::Undefined,
            Summary::Opaque { .. } => Prepared::Undefined,
            Summary::Size => Prepared::Size,
            Summary::Mean(_) => Prepared::Mean(scaled(0)),
            Summary::Spread(_, spread) => Prepared::Spread(scaled(0), spread),
            Summary::Correlation(..) | Summary::CorrelationOfMeans(..) => {
                Prepared::Correlation(scaled(0), scaled(1))
            }
            Summary::Quantile(_, probability) => {
                Prepared::Quantile(Sorted::new(&own[0]), probability)
            }
            Summary::TrimmedMean(_, share) => {
                Prepared::TrimmedMean { sorted: Sorted::new(&own[0]), share, origin }
            }
            Summary::Scanned(Scanned::Auc, ..) => {
                Prepared::Auc(Classes::new(&own[0], |row| own[1][row] > 0.0))
            }
            Summary::Scanned(Scanned::Spearman, ..) => {
                Prepared::Spearman(RankPairs::new(&own[0], &own[1]))
            }
            Summary::Scanned(Scanned::KolmogorovSmirnov, ..) => {
                Prepared::KolmogorovSmirnov(Ascent::new(&own.concat(), |row| row >= own[0].len()))
            }
            Summary::Scanned(Scanned::CramersV, ..) => {
                Prepared::CramersV(Cells::new(&own[0], &own[1]))
            }
        };
        Scan { sample, kind }
    }

    /// One measure of a data set as it stands.
    pub fn observed(measure: Measure, origin: f64, source: &dyn Source) -> f64 {
        let scan = Scan::new(measure, origin, &|x, sample| to_column(source, x, sample));
        let weights = |sample| RowWeights::observed(source.rows(sample), source.counts(sample));
        let last =
            if matches!(scan.kind, Prepared::KolmogorovSmirnov(_)) { 1 } else { scan.sample };
        with_buffer(|space| scan.run(&Vec::from_iter((0..=last).map(weights)), space)[0])
    }

    /// The measure in each lane, given the weights of every sample. `space` is to work in.
    pub fn run(&self, samples: &[RowWeights], space: &mut Vec<Line>) -> [f64; LANES] {
        match (&samples[self.sample], &samples[samples.len() - 1]) {
            (RowWeights::Small(own), RowWeights::Small(last)) => self.on(own, last, space),
            (RowWeights::Large(own), RowWeights::Large(last)) => self.on(own, last, space),
            _ => unreachable!("all samples are tallies, or none is"),
        }
    }

    fn on<W: Weight>(&self, own: &[W], last: &[W], space: &mut Vec<Line>) -> [f64; LANES] {
        match self.kind {
            Prepared::Undefined => [f64::NAN; LANES],
            Prepared::Size => W::total(own),
            Prepared::Mean(ref x) => vectorized!(simd => x.mean(simd, own)),
            Prepared::Spread(ref x, spread) => {
                let [sizes, std_devs] = vectorized!(simd => x.std_dev(simd, own));
                array::from_fn(|lane| spread.given(std_devs[lane], sizes[lane]))
            }
            Prepared::Correlation(ref x, ref y) => vectorized!(simd => x.correlation(y, simd, own)),
            Prepared::Quantile(ref sorted, probability) => {
                let sizes = W::total(own);
                array::from_fn(|lane| sorted.quantile(own, lane, sizes[lane], probability))
            }
            Prepared::TrimmedMean { ref sorted, share, origin } => {
                let sizes = W::total(own);
                array::from_fn(|lane| sorted.trimmed_mean(own, lane, sizes[lane], share, origin))
            }
            Prepared::Auc(ref classes) => vectorized!(simd => classes.auc(simd, own)),
            Prepared::Spearman(ref pairs) => pairs.correlation(own, space),
            Prepared::KolmogorovSmirnov(ref ascent) => {
                vectorized!(simd => ascent.widest_gap(simd, [own, last]))
            }
            Prepared::CramersV(ref cells) => vectorized!(simd => {
                space.clear();
                cells.cramers_v(simd, own, space)
            }),
        }
    }
}
