//! Outputs as functions of leaves, evaluated on many replicates at once.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Inexact, Series};
use crate::kernel::lanes::{zip, zip_into};

const FEW_ROUNDINGS: f64 = 4.0 * f64::EPSILON;

/// Writes its outputs one after another, each for all the replicates in the argument columns.
type Function<'e> = Arc<dyn Fn(&[&[f64]], &mut [f64]) + Send + Sync + 'e>;

#[derive(Clone)]
pub(crate) enum Formula<'e> {
    Leaf(usize),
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
    /// The relative error of the function's own arithmetic.
    rounding: f64,
}

/// All outputs of the calls made so far, by function and leaves.
type Calls = Vec<((*const (), Vec<usize>), Vec<f64>)>;

impl<'e> Formula<'e> {
    pub fn minus(a: Self, b: Self) -> Self {
        Formula::Minus(Box::new([a, b]))
    }

    fn call(function: Function<'e>, arguments: Vec<Self>, outputs: usize, output: usize) -> Self {
        Formula::Apply(Call { function, arguments, outputs, output, rounding: FEW_ROUNDINGS })
    }

    pub fn apply<const K: usize>(
        arguments: [Self; K],
        f: impl Fn([f64; K]) -> f64 + Send + Sync + 'e,
    ) -> Self {
        let function = move |columns: &[&[f64]], out: &mut [f64]| {
            zip_into(std::array::from_fn(|k| columns[k]), out, &f)
        };
        Formula::call(Arc::new(function), arguments.into(), 1, 0)
    }

    /// A formula for each output of `f`, which takes a point and a place for its outputs. The
    /// number of arguments may be known only at run time.
    pub fn apply_many(
        arguments: Vec<Self>,
        outputs: usize,
        f: impl Fn(&[f64], &mut [f64]) + Send + Sync + 'e,
    ) -> Vec<Self> {
        let function: Function = Arc::new(move |columns: &[&[f64]], out: &mut [f64]| {
            let len = out.len() / outputs;
            let (mut point, mut values) = (vec![0.0; columns.len()], vec![0.0; outputs]);
            for i in 0..len {
                point.iter_mut().zip(columns).for_each(|(x, column)| *x = column[i]);
                f(&point, &mut values);
                values
                    .iter()
                    .enumerate()
                    .for_each(|(output, &value)| out[output * len + i] = value);
            }
        });
        (0..outputs)
            .map(|output| Formula::call(function.clone(), arguments.clone(), outputs, output))
            .collect()
    }

    /// One output of a function with its own relative error.
    pub fn apply_roughly(
        arguments: Vec<Self>,
        rounding: f64,
        f: impl Fn(&[f64]) -> f64 + Send + Sync + 'e,
    ) -> Self {
        match Formula::apply_many(arguments, 1, move |point, out| out[0] = f(point)).remove(0) {
            Formula::Apply(call) => Formula::Apply(Call { rounding, ..call }),
            other => other,
        }
    }

    pub fn shift_leaves(&mut self, by: usize) {
        match self {
            Formula::Leaf(leaf) => *leaf += by,
            Formula::Minus(sides) => sides.iter_mut().for_each(|side| side.shift_leaves(by)),
            Formula::Apply(Call { arguments, .. }) => {
                arguments.iter_mut().for_each(|a| a.shift_leaves(by))
            }
        }
    }

    pub fn leaves(&self) -> Vec<usize> {
        match self {
            Formula::Leaf(leaf) => vec![*leaf],
            Formula::Minus(sides) => sides.iter().flat_map(Formula::leaves).collect(),
            Formula::Apply(Call { arguments, .. }) => {
                arguments.iter().flat_map(Formula::leaves).collect()
            }
        }
    }

    /// The leaves and their signs, if the formula only subtracts.
    pub fn signed_leaves(&self) -> Option<Vec<(usize, f64)>> {
        match self {
            Formula::Leaf(leaf) => Some(vec![(*leaf, 1.0)]),
            Formula::Minus(sides) => {
                let mut leaves = sides[0].signed_leaves()?;
                leaves.extend(sides[1].signed_leaves()?.iter().map(|&(leaf, sign)| (leaf, -sign)));
                Some(leaves)
            }
            Formula::Apply(..) => None,
        }
    }

    /// Each formula on the first `len` replicates of the leaves.
    pub fn evaluate_all<'a>(
        formulas: &[Self],
        leaves: &'a [Series],
        len: usize,
    ) -> impl Iterator<Item = Series<'a>> {
        let mut calls = Calls::new();
        formulas.iter().map(move |formula| formula.evaluate(leaves, len, &mut calls))
    }

    fn evaluate<'a>(&self, leaves: &'a [Series], len: usize, calls: &mut Calls) -> Series<'a> {
        match self {
            Formula::Leaf(leaf) => {
                let Series { offset, deviations } = &leaves[*leaf];
                Series { offset: *offset, deviations: Cow::Borrowed(&deviations[..len]) }
            }
            Formula::Minus(sides) => {
                let [a, b] = sides.each_ref().map(|side| side.evaluate(leaves, len, calls));
                Series::new(
                    a.offset - b.offset,
                    zip([&a.deviations, &b.deviations], |[a, b]| a - b),
                )
            }
            Formula::Apply(call) if call.outputs == 1 => {
                Series::new(0.0, call.run(leaves, len, calls))
            }
            Formula::Apply(call) => {
                let key = (Arc::as_ptr(&call.function).cast(), self.leaves());
                let made = calls.iter().position(|(made, _)| *made == key).unwrap_or_else(|| {
                    let outputs = call.run(leaves, len, calls);
                    calls.push((key, outputs));
                    calls.len() - 1
                });
                Series::new(0.0, calls[made].1[call.output * len..][..len].to_vec())
            }
        }
    }

    /// Fills a chunk of replicates with the values of each formula in turn.
    pub fn write_all(formulas: &[Self], leaves: &[Series], chunk: &mut [f64]) {
        let len = chunk.len() / formulas.len();
        for (series, out) in Formula::evaluate_all(formulas, leaves, len).zip(chunk.chunks_mut(len))
        {
            zip_into([&series.deviations], out, |[deviation]| series.offset + deviation);
        }
    }

    /// Evaluates one point, and carries the leaves' errors through by nudging each argument.
    pub fn propagate(&self, leaves: &[Inexact]) -> Inexact {
        match self {
            Formula::Leaf(leaf) => leaves[*leaf],
            Formula::Minus(sides) => {
                let [a, b] = sides.each_ref().map(|side| side.propagate(leaves));
                let (offset, deviation) = (a.offset - b.offset, a.deviation - b.deviation);
                let error = a.error + b.error + FEW_ROUNDINGS * (offset.abs() + deviation.abs());
                Inexact { offset, deviation, error }
            }
            Formula::Apply(Call { function, arguments, outputs, output, rounding }) => {
                let arguments: Vec<_> =
                    arguments.iter().map(|a| a.propagate(leaves).joined()).collect();
                let mut point: Vec<f64> = arguments.iter().map(|a| a.value()).collect();
                let at = |point: &[f64]| {
                    let mut out = vec![0.0; *outputs];
                    function(&point.chunks(1).collect::<Vec<_>>(), &mut out);
                    out[*output]
                };
                let value = at(&point);
                let mut error = rounding * value.abs();
                for (k, argument) in arguments.iter().enumerate() {
                    point[k] += argument.error;
                    // A nudge may leave the function's domain, which says nothing of rounding.
                    error +=
                        Some((at(&point) - value).abs()).filter(|e| e.is_finite()).unwrap_or(0.0);
                    point[k] = argument.value();
                }
                Inexact { offset: 0.0, deviation: value, error }
            }
        }
    }
}

impl Call<'_> {
    fn run(&self, leaves: &[Series], len: usize, calls: &mut Calls) -> Vec<f64> {
        let columns: Vec<_> =
            self.arguments.iter().map(|a| a.evaluate(leaves, len, calls).values()).collect();
        let mut out = vec![0.0; self.outputs * len];
        (self.function)(&columns.iter().map(|column| &column[..]).collect::<Vec<_>>(), &mut out);
        out
    }
}
