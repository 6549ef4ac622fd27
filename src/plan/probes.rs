//! Learns how a formula behaves near the observed data by trying it at other points.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::values::{Inexact, Series};
use super::{formula::Formula, recipe::OutputPlan};
use crate::numeric::lanes::{any, zip};

/// Looks for a division by 0 inside the functions of means that users wrote.
pub(crate) struct PoleCounter<'a> {
    outputs: &'a [OutputPlan<'a>],
    formulas: Vec<Formula<'a>>,
    observed: &'a [Inexact],
    /// How many of the first replicates to look at.
    searched: usize,
    counts: Vec<AtomicUsize>,
}

impl<'a> PoleCounter<'a> {
    pub fn new(outputs: &'a [OutputPlan<'a>], observed: &'a [Inexact], searched: usize) -> Self {
        let formulas: Vec<_> =
            outputs.iter().filter(|own| own.is_custom).map(|own| own.value.clone()).collect();
        let counts = formulas.iter().map(|_| AtomicUsize::new(0)).collect();
        PoleCounter { outputs, formulas, observed, searched, counts }
    }

    pub fn inspect(&self, replicates: Range<usize>, measures: &[Series]) {
        let len = replicates.len().min(self.searched.saturating_sub(replicates.start));
        if len == 0 || self.formulas.is_empty() {
            return;
        }
        // The replicates, the points half way to them, and the observed measures.
        let points = |(own, observed): (&Series, &Inexact)| {
            let (ends, from) = (&own.deviations[..len], observed.deviation);
            Series::new(
                own.offset,
                [ends, &zip([ends], move |[end]| from / 2.0 + end / 2.0), &[from]].concat(),
            )
        };
        let points: Vec<_> = measures.iter().zip(self.observed).map(points).collect();
        let all = Formula::evaluate_all(&self.formulas, &points, 2 * len + 1).map(Series::values);
        for ((formula, values), count) in self.formulas.iter().zip(all).zip(&self.counts) {
            let (start, parts) = (values[2 * len], [&values[..len], &values[len..2 * len]]);
            count.fetch_add(formula.count_poles(self.observed, measures, start, parts), Relaxed);
        }
    }

    /// For each output, the share of the replicates that lie beyond a pole.
    pub fn shares(self, resamples: usize) -> Vec<f64> {
        let searched = self.searched.min(resamples) as f64;
        let mut shares = self.counts.into_iter().map(|count| count.into_inner() as f64 / searched);
        self.outputs
            .iter()
            .map(|own| own.is_custom.then(|| shares.next()).flatten().unwrap_or(0.0))
            .collect()
    }
}

impl Formula<'_> {
    /// How far the value moves from the observed one, for each change to a single measure.
    pub fn effects(&self, observed: &[Inexact], changes: &[(usize, f64)]) -> Vec<f64> {
        let (formula, numbers) = self.on_own_measures();
        let changed = |&number: &usize| {
            let steps = changes.iter().map(|&(moved, by)| if moved == number { by } else { 0.0 });
            let points = steps.chain([0.0]).map(|step| observed[number].deviation + step);
            Series::new(observed[number].offset, points.collect())
        };
        let points: Vec<_> = numbers.iter().map(changed).collect();
        let formulas = [formula];
        let values = Formula::evaluate_all(&formulas, &points, changes.len() + 1).next();
        let values = values.map(|series| series.deviations).unwrap_or_default();
        values[..changes.len()].iter().map(|value| value - values[changes.len()]).collect()
    }

    /// Counts the replicates whose straight way from the observed measures passes a division by 0.
    /// `ends` and `middles` are the formula's values on the replicates and half way to them.
    ///
    /// Across such a pole the middle value is not between those at the ends. It may not be across
    /// a smooth peak either, but closing in on that does not make the value grow without bound.
    fn count_poles(
        &self,
        observed: &[Inexact],
        replicates: &[Series],
        start: f64,
        [ends, middles]: [&[f64]; 2],
    ) -> usize {
        let outside = zip([middles, ends], move |[middle, end]| (middle - start) * (middle - end));
        if !any(&outside, |&product| product > 0.0) {
            return 0;
        }
        let suspects: Vec<usize> = (0..ends.len()).filter(|&i| outside[i] > 0.0).collect();
        let (formula, numbers) = self.on_own_measures();
        // For each suspect, the share of the way with the farthest value so far, and its distance.
        let mut peaks = Vec::from_iter(suspects.iter().map(|&i| (0.5, (middles[i] - start).abs())));
        for halving in 2..16 {
            let centres: Vec<f64> = peaks.iter().map(|peak| peak.0).collect();
            for step in [-1.0, 1.0].map(|side| side / f64::from(1 << halving)) {
                let on_way = |&m: &usize| {
                    let (from, to) = (observed[m].deviation, &replicates[m].deviations);
                    let points = suspects
                        .iter()
                        .zip(&centres)
                        .map(|(&i, c)| from + (c + step) * (to[i] - from));
                    Series::new(observed[m].offset, points.collect())
                };
                let mut values = vec![0.0; suspects.len()];
                Formula::write_all(
                    std::slice::from_ref(&formula),
                    &Vec::from_iter(numbers.iter().map(on_way)),
                    &mut [&mut values],
                );
                for ((peak, centre), value) in peaks.iter_mut().zip(&centres).zip(values) {
                    if (value - start).abs() > peak.1 {
                        *peak = (centre + step, (value - start).abs());
                    }
                }
            }
        }
        let size = |i: usize| (middles[i] - start).abs().max((ends[i] - start).abs());
        suspects.iter().zip(peaks).filter(|&(&i, peak)| peak.1 >= 50.0 * size(i)).count()
    }
}
