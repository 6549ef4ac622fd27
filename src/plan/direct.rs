//! Works out a plan's measures straight from a data set. This gives the estimate, and it gives
//! the replicates wherever no kernel does.

use std::borrow::Borrow;

use super::columns::{SharedSource, Source};
use super::summary::{Measure, Summary};
use super::values::{Inexact, Series};
use super::{builder::Plan, formula::Formula, recipe::Recipe, scan::Scan};
use crate::engine::{progress::Ticker, threads::map_on_threads};
use crate::error::Error;
use crate::numeric::moments::mean_from;

const VALUES: &str = "the number of values of the statistic";

/// Collects the measures of one data set after another.
pub(crate) struct Recorder<'a> {
    measures: &'a [Measure],
    /// Each measure's offset, and its deviations so far.
    series: Vec<(f64, Vec<f64>)>,
    returned: Vec<f64>,
}

impl<'a> Recorder<'a> {
    /// Means are recorded as deviations from the offsets of `origins`, so that they keep their
    /// digits. There is room for `len` data sets.
    pub fn new(recipe: &'a Recipe, origins: &[Inexact], len: usize) -> Self {
        let series = origins.iter().map(|origin| (origin.offset, Vec::with_capacity(len)));
        Recorder { measures: &recipe.measures, series: series.collect(), returned: Vec::new() }
    }

    /// The deviations of one data set's measures from the offsets of `origins`. Threads share the work.
    pub fn deviations(
        recipe: &Recipe,
        origins: &[Inexact],
        source: &SharedSource,
        work_ns: f64,
    ) -> Result<Vec<f64>, Error> {
        // The values of a routine come from one call.
        let runs = recipe
            .measures
            .chunk_by(|_, next| matches!(next.summary, Summary::Opaque { value: 1.., .. }));
        let mut origins = origins.iter().map(|origin| (origin.offset, Vec::new()));
        let recorders = runs.map(|measures| Recorder {
            measures,
            series: origins.by_ref().take(measures.len()).collect(),
            returned: Vec::new(),
        });
        let record = |mut own: Recorder| own.record(source).map(|()| own.series);
        let mut deviations = Vec::new();
        for series in map_on_threads(recorders.collect(), work_ns, record) {
            deviations.extend(series?.iter().map(|(_, values)| values[0]));
        }
        Ok(deviations)
    }

    #[inline]
    pub fn record(&mut self, source: &dyn Source) -> Result<(), Error> {
        for (measure, (offset, values)) in self.measures.iter().zip(&mut self.series) {
            let Summary::Opaque { routine, value, width, .. } = measure.summary else {
                values.push(match measure.summary {
                    Summary::Size => source.size(measure.sample),
                    summary if summary.is_scanned() || source.counts(0).is_some() => {
                        Scan::observed(*measure, *offset, source)
                    }
                    summary => summary.of(|x| source.column(x, measure.sample), *offset),
                });
                continue;
            };
            if value == 0 {
                self.returned.clear();
                source.call(routine, measure.sample, &mut self.returned);
                Error::require_length(VALUES, width, self.returned.len())?;
            }
            values.push(self.returned[value]);
        }
        Ok(())
    }

    /// Records `len` data sets, which `refill` writes in turn over a copy of `data`.
    #[inline]
    pub fn record_each<D: ToOwned + ?Sized>(
        mut self,
        plan: &Plan<D>,
        data: &D,
        len: usize,
        ticker: &mut Ticker,
        mut refill: impl FnMut(usize, &mut D::Owned),
    ) -> Result<Vec<Series<'static>>, Error> {
        let mut out = data.to_owned();
        for number in 0..len {
            refill(number, &mut out);
            match (self.measures, &mut self.series[..]) {
                // A lone closure is the most common case, and its call may take only nanoseconds.
                (
                    &[Measure { sample, summary: Summary::Opaque { routine, .. } }],
                    [(_, values)],
                ) => {
                    (plan, out.borrow()).call(routine, sample, values);
                    Error::require_length(VALUES, 1, values.len() - number)?;
                }
                _ => self.record(&(plan, out.borrow()))?,
            }
            ticker.tick()?;
        }
        Ok(self.finish())
    }

    pub fn finish(self) -> Vec<Series<'static>> {
        self.series.into_iter().map(|(offset, values)| Series::new(offset, values)).collect()
    }
}

impl Recipe<'_> {
    pub fn value_of(&self, formula: Formula, source: &dyn Source) -> f64 {
        // The means of a column share an origin, so that their differences keep their digits.
        let mut means = vec![None; self.columns.len()];
        let origin = |measure: &Measure| match measure.summary {
            Summary::Mean(x) => {
                *means[x].get_or_insert_with(|| mean_from(&source.column(x, 0), 0.0))
            }
            _ => 0.0,
        };
        let offsets = self.measures.iter().map(origin);
        let origins =
            Vec::from_iter(offsets.map(|offset| Inexact { offset, ..Inexact::default() }));
        let mut recorder = Recorder::new(self, &origins, 1);
        let mut value = [f64::NAN];
        if recorder.record(source).is_ok() {
            Formula::write_all(&[formula], &recorder.finish(), &mut [&mut value]);
        }
        value[0]
    }
}
