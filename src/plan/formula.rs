//! Outputs as functions of measures, evaluated on many replicates at once.

use std::borrow::Cow;
use std::ops::{Div, Sub};
use std::sync::Arc;

use super::values::{Inexact, Series};
use crate::numeric::lanes::{zip, zip_into};

pub(crate) const FEW_ROUNDINGS: f64 = 4.0 * f64::EPSILON;

const MOST_NUDGES: usize = 97;

/// The most that a function's own arithmetic adds to the error of its value.
#[derive(Clone, Copy)]
pub(crate) struct Rounding {
    pub relative: f64,
    pub absolute: f64,
}

impl Rounding {
    pub fn relative(relative: f64) -> Self {
        Rounding { relative, absolute: 0.0 }
    }
}

/// Writes its outputs one after another, each for all the replicates in the argument columns.
type Function<'e> = Arc<dyn Fn(&[&[f64]], &mut [f64]) + Send + Sync + 'e>;

#[derive(Clone)]
pub(crate) enum Formula<'e> {
    Measure(usize),
    /// Kept apart from `Apply` so that large offsets cancel exactly, and so that sums are known.
    Minus(Box<[Formula<'e>; 2]>),
    Apply(Call<'e>),
}

/// One output of a function of some arguments.
#[derive(Clone)]
pub(crate) struct Call<'e> {
    function: Function<'e>,
    arguments: Arc<[Formula<'e>]>,
    /// Those that the arguments read, in order and with repeats.
    measures: Arc<[usize]>,
    outputs: usize,
    output: usize,
    rounding: Rounding,
}

/// All outputs of the calls made so far, by function and measures.
type Calls = Vec<((*const (), Arc<[usize]>), Vec<f64>)>;

impl<'e> Formula<'e> {
    /// What the outermost function is applied to.
    pub fn arguments(&self) -> &[Self] {
        match self {
            Formula::Measure(_) => &[],
            Formula::Minus(sides) => &sides[..],
            Formula::Apply(call) => &call.arguments,
        }
    }

    /// A function that is handed whole columns of replicates.
    pub fn on_columns(
        arguments: Vec<Self>,
        rounding: Rounding,
        function: impl Fn(&[&[f64]], &mut [f64]) + Send + Sync + 'e,
    ) -> Self {
        Formula::Apply(Call::new(Arc::new(function), arguments, 1, rounding))
    }

    pub fn apply<const K: usize>(
        arguments: [Self; K],
        f: impl Fn([f64; K]) -> f64 + Send + Sync + 'e,
    ) -> Self {
        let rounding = Rounding::relative(FEW_ROUNDINGS);
        Formula::on_columns(arguments.into(), rounding, move |columns, out| {
            zip_into(std::array::from_fn(|k| columns[k]), out, &f)
        })
    }

    /// A formula for each of a function's `outputs`. It writes them one after another.
    pub fn many_on_columns(
        arguments: Vec<Self>,
        outputs: usize,
        function: impl Fn(&[&[f64]], &mut [f64]) + Send + Sync + 'e,
    ) -> Vec<Self> {
        let call =
            Call::new(Arc::new(function), arguments, outputs, Rounding::relative(FEW_ROUNDINGS));
        (0..outputs).map(|output| Formula::Apply(Call { output, ..call.clone() })).collect()
    }

    /// The same formula, with each measure replaced by a formula.
    pub fn substitute(&self, replace: &dyn Fn(usize) -> Self) -> Self {
        match self {
            Formula::Measure(number) => replace(*number),
            Formula::Minus(sides) => sides[0].substitute(replace) - sides[1].substitute(replace),
            Formula::Apply(call) => {
                let arguments = call.arguments.iter().map(|a| a.substitute(replace)).collect();
                let own = Call::new(call.function.clone(), arguments, call.outputs, call.rounding);
                Formula::Apply(Call { output: call.output, ..own })
            }
        }
    }

    /// The same formula on a list of only the measures that it reads, and their numbers in the plan.
    pub fn on_own_measures(&self) -> (Self, Vec<usize>) {
        let mut numbers = self.measures();
        numbers.sort_unstable();
        numbers.dedup();
        if numbers.last().is_none_or(|&last| last + 1 == numbers.len()) {
            return (self.clone(), numbers);
        }
        let own = |number| Formula::Measure(numbers.partition_point(|&n| n < number));
        (self.substitute(&own), numbers)
    }

    pub fn measures(&self) -> Vec<usize> {
        match self {
            Formula::Measure(measure) => vec![*measure],
            Formula::Minus(sides) => sides.iter().flat_map(Formula::measures).collect(),
            Formula::Apply(call) => call.measures.to_vec(),
        }
    }

    /// The measures and their signs, if the formula only subtracts.
    pub fn signed_measures(&self) -> Option<Vec<(usize, f64)>> {
        match self {
            Formula::Measure(measure) => Some(vec![(*measure, 1.0)]),
            Formula::Minus(sides) => {
                let mut measures = sides[0].signed_measures()?;
                measures.extend(
                    sides[1].signed_measures()?.iter().map(|&(measure, sign)| (measure, -sign)),
                );
                Some(measures)
            }
            Formula::Apply(..) => None,
        }
    }

    /// Each formula on the first `len` replicates of the measures.
    pub fn evaluate_all<'a>(
        formulas: &[Self],
        measures: &'a [Series],
        len: usize,
    ) -> impl Iterator<Item = Series<'a>> {
        let mut calls = Calls::new();
        formulas.iter().map(move |formula| formula.evaluate(measures, len, &mut calls))
    }

    fn evaluate<'a>(&self, measures: &'a [Series], len: usize, calls: &mut Calls) -> Series<'a> {
        match self {
            Formula::Measure(measure) => {
                let Series { offset, deviations } = &measures[*measure];
                Series { offset: *offset, deviations: Cow::Borrowed(&deviations[..len]) }
            }
            Formula::Minus(sides) => {
                let [a, b] = sides.each_ref().map(|side| side.evaluate(measures, len, calls));
                Series::new(
                    a.offset - b.offset,
                    zip([&a.deviations, &b.deviations], |[a, b]| a - b),
                )
            }
            Formula::Apply(call) if call.outputs == 1 => {
                Series::new(0.0, call.run(measures, len, calls))
            }
            Formula::Apply(call) => Series::new(0.0, call.shared(measures, len, calls).to_vec()),
        }
    }

    /// Fills each formula's output with its values on the first replicates.
    pub fn write_all(formulas: &[Self], measures: &[Series], outputs: &mut [&mut [f64]]) {
        let (len, mut calls) = (outputs[0].len(), Calls::new());
        for (formula, out) in formulas.iter().zip(outputs) {
            if let Formula::Apply(call @ Call { outputs: 2.., .. }) = formula {
                out.copy_from_slice(call.shared(measures, len, &mut calls));
                continue;
            }
            let series = formula.evaluate(measures, len, &mut calls);
            let offset = series.offset;
            zip_into([&series.deviations], out, move |[deviation]| offset + deviation);
        }
    }

    /// Evaluates one point, and carries the measures' errors through by nudging each argument.
    pub fn propagate(&self, measures: &[Inexact]) -> Inexact {
        self.nudged(measures, MOST_NUDGES)
    }

    /// Evaluates one point whose error is of no interest.
    pub fn at(&self, measures: &[Inexact]) -> Inexact {
        self.nudged(measures, 0)
    }

    fn nudged(&self, measures: &[Inexact], most_nudges: usize) -> Inexact {
        match self {
            Formula::Measure(measure) => measures[*measure],
            Formula::Minus(sides) => {
                let [a, b] = sides.each_ref().map(|side| side.nudged(measures, most_nudges));
                let (offset, deviation) = (a.offset - b.offset, a.deviation - b.deviation);
                let error = a.error + b.error + FEW_ROUNDINGS * (offset.abs() + deviation.abs());
                Inexact { offset, deviation, error }
            }
            Formula::Apply(Call { function, arguments, outputs, output, rounding, .. }) => {
                // Many arguments are nudged in a few bunches, so that the time stays linear. The
                // last point is the one asked for.
                let bunches = arguments.len().min(most_nudges);
                let mut points = vec![0.0; arguments.len() * (bunches + 1)];
                for (k, (argument, column)) in
                    arguments.iter().zip(points.chunks_mut(bunches + 1)).enumerate()
                {
                    let own = argument.nudged(measures, most_nudges).joined();
                    column.fill(own.value());
                    if let Some(bunch) = k.checked_rem(bunches) {
                        column[bunch] += own.error;
                    }
                }
                let mut out = vec![0.0; outputs * (bunches + 1)];
                function(&Vec::from_iter(points.chunks(bunches + 1)), &mut out);
                let (nudged, value) = (
                    &out[output * (bunches + 1)..][..bunches],
                    out[output * (bunches + 1) + bunches],
                );
                // A nudge may leave the function's domain, which says nothing of rounding.
                let changes = nudged
                    .iter()
                    .map(|there| (there - value).abs())
                    .filter(|change| change.is_finite());
                let error = changes
                    .fold(rounding.relative * value.abs() + rounding.absolute, |sum, change| {
                        sum + change
                    });
                Inexact { offset: 0.0, deviation: value, error }
            }
        }
    }
}

impl Sub for Formula<'_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Formula::Minus(Box::new([self, other]))
    }
}

impl Div for Formula<'_> {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        Formula::apply([self, other], |[a, b]| a / b)
    }
}

impl<'e> Call<'e> {
    fn new(
        function: Function<'e>,
        arguments: Vec<Formula<'e>>,
        outputs: usize,
        rounding: Rounding,
    ) -> Self {
        let measures = arguments.iter().flat_map(Formula::measures).collect();
        Call { function, arguments: arguments.into(), measures, outputs, output: 0, rounding }
    }

    /// This call's output, from a run that serves all outputs.
    fn shared<'c>(&self, measures: &[Series], len: usize, calls: &'c mut Calls) -> &'c [f64] {
        let key = (Arc::as_ptr(&self.function).cast(), self.measures.clone());
        let made = calls.iter().position(|(made, _)| *made == key).unwrap_or_else(|| {
            let outputs = self.run(measures, len, calls);
            calls.push((key, outputs));
            calls.len() - 1
        });
        &calls[made].1[self.output * len..][..len]
    }

    fn run(&self, measures: &[Series], len: usize, calls: &mut Calls) -> Vec<f64> {
        let columns: Vec<_> =
            self.arguments.iter().map(|a| a.evaluate(measures, len, calls).values()).collect();
        let mut out = vec![0.0; self.outputs * len];
        (self.function)(&columns.iter().map(|column| &column[..]).collect::<Vec<_>>(), &mut out);
        out
    }
}
