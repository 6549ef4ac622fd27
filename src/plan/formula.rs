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
    arguments: Vec<Formula<'e>>,
    outputs: usize,
    output: usize,
    rounding: Rounding,
}

/// All outputs of the calls made so far, by function and measures.
type Calls = Vec<((*const (), Vec<usize>), Vec<f64>)>;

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
        let function = Arc::new(function);
        Formula::Apply(Call { function, arguments, outputs: 1, output: 0, rounding })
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

    /// A formula for each output of `f`, which takes a point and a place for its outputs. The
    /// number of arguments may be known only at run time.
    pub fn apply_many(
        arguments: Vec<Self>,
        outputs: usize,
        rounding: Rounding,
        f: impl Fn(&[f64], &mut [f64]) + Send + Sync + 'e,
    ) -> Vec<Self> {
        let function: Function = Arc::new(move |columns: &[&[f64]], out: &mut [f64]| {
            let len = out.len() / outputs;
            let (mut point, mut values) = (vec![0.0; columns.len()], vec![0.0; outputs]);
            for i in 0..len {
                point.iter_mut().zip(columns).for_each(|(x, column)| *x = column[i]);
                f(&point, &mut values);
                (0..outputs).for_each(|output| out[output * len + i] = values[output]);
            }
        });
        let call = Call { function, arguments, outputs, output: 0, rounding };
        (0..outputs).map(|output| Formula::Apply(Call { output, ..call.clone() })).collect()
    }

    /// The same formula, with each measure replaced by a formula.
    pub fn substitute(&self, replace: &dyn Fn(usize) -> Self) -> Self {
        match self {
            Formula::Measure(number) => replace(*number),
            Formula::Minus(sides) => sides[0].substitute(replace) - sides[1].substitute(replace),
            Formula::Apply(call) => {
                let arguments = call.arguments.iter().map(|a| a.substitute(replace)).collect();
                Formula::Apply(Call { arguments, function: call.function.clone(), ..*call })
            }
        }
    }

    /// The same formula on a list of only the measures that it reads, and their numbers in the plan.
    pub fn on_own_measures(&self) -> (Self, Vec<usize>) {
        let mut numbers = self.measures();
        numbers.sort_unstable();
        numbers.dedup();
        let own = |number| Formula::Measure(numbers.partition_point(|&n| n < number));
        (self.substitute(&own), numbers)
    }

    pub fn measures(&self) -> Vec<usize> {
        match self {
            Formula::Measure(measure) => vec![*measure],
            Formula::Minus(sides) => sides.iter().flat_map(Formula::measures).collect(),
            Formula::Apply(Call { arguments, .. }) => {
                arguments.iter().flat_map(Formula::measures).collect()
            }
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
            Formula::Apply(call) => {
                let key = (Arc::as_ptr(&call.function).cast(), self.measures());
                let made = calls.iter().position(|(made, _)| *made == key).unwrap_or_else(|| {
                    let outputs = call.run(measures, len, calls);
                    calls.push((key, outputs));
                    calls.len() - 1
                });
                Series::new(0.0, calls[made].1[call.output * len..][..len].to_vec())
            }
        }
    }

    /// Fills a chunk of replicates with the values of each formula in turn.
    pub fn write_all(formulas: &[Self], measures: &[Series], chunk: &mut [f64]) {
        let len = chunk.len() / formulas.len();
        for (series, out) in
            Formula::evaluate_all(formulas, measures, len).zip(chunk.chunks_mut(len))
        {
            zip_into([&series.deviations], out, |[deviation]| series.offset + deviation);
        }
    }

    /// Evaluates one point, and carries the measures' errors through by nudging each argument.
    pub fn propagate(&self, measures: &[Inexact]) -> Inexact {
        match self {
            Formula::Measure(measure) => measures[*measure],
            Formula::Minus(sides) => {
                let [a, b] = sides.each_ref().map(|side| side.propagate(measures));
                let (offset, deviation) = (a.offset - b.offset, a.deviation - b.deviation);
                let error = a.error + b.error + FEW_ROUNDINGS * (offset.abs() + deviation.abs());
                Inexact { offset, deviation, error }
            }
            Formula::Apply(Call { function, arguments, outputs, output, rounding }) => {
                let arguments: Vec<_> =
                    arguments.iter().map(|a| a.propagate(measures).joined()).collect();
                let mut point: Vec<f64> = arguments.iter().map(|a| a.value()).collect();
                let at = |point: &[f64]| {
                    let mut out = vec![0.0; *outputs];
                    function(&point.chunks(1).collect::<Vec<_>>(), &mut out);
                    out[*output]
                };
                let value = at(&point);
                let mut error = rounding.relative * value.abs() + rounding.absolute;
                // Many arguments are nudged in a few bunches, so that the time stays linear.
                let bunches = arguments.len().min(MOST_NUDGES);
                for bunch in 0..bunches {
                    let own = || (bunch..arguments.len()).step_by(bunches);
                    own().for_each(|k| point[k] += arguments[k].error);
                    // A nudge may leave the function's domain, which says nothing of rounding.
                    error +=
                        Some((at(&point) - value).abs()).filter(|e| e.is_finite()).unwrap_or(0.0);
                    own().for_each(|k| point[k] = arguments[k].value());
                }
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

impl Call<'_> {
    fn run(&self, measures: &[Series], len: usize, calls: &mut Calls) -> Vec<f64> {
        let columns: Vec<_> =
            self.arguments.iter().map(|a| a.evaluate(measures, len, calls).values()).collect();
        let mut out = vec![0.0; self.outputs * len];
        (self.function)(&columns.iter().map(|column| &column[..]).collect::<Vec<_>>(), &mut out);
        out
    }
}
