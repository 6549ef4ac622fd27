//! Outputs as functions of leaves, evaluated on many replicates at once.

use std::borrow::Cow;
use std::sync::Arc;

const FEW_ROUNDINGS: f64 = 4.0 * f64::EPSILON;

type Function<'e> = Arc<dyn Fn(&[&[f64]], &mut [f64]) + Send + Sync + 'e>;

#[derive(Clone)]
pub(crate) enum Formula<'e> {
    Leaf(usize),
    /// Kept apart from `Apply` so that large offsets cancel exactly, and so that sums are known.
    Minus(Box<[Formula<'e>; 2]>),
    /// A function of the arguments, and the relative error of its own arithmetic.
    Apply(Function<'e>, Vec<Formula<'e>>, f64),
}

/// The values `offset + deviations[i]`. The parts stay apart while that keeps digits.
#[derive(Debug, Clone)]
pub(crate) struct Series<'a> {
    pub offset: f64,
    pub deviations: Cow<'a, [f64]>,
}

impl<'a> Series<'a> {
    pub fn new(offset: f64, deviations: Vec<f64>) -> Self {
        Series { offset, deviations: Cow::Owned(deviations) }
    }

    /// Places for leaves that are yet to be written.
    pub fn blanks(count: usize) -> Vec<Self> {
        vec![Series::new(0.0, Vec::new()); count]
    }

    pub fn values(self) -> Cow<'a, [f64]> {
        if self.offset == 0.0 {
            return self.deviations;
        }
        let mut values = self.deviations.into_owned();
        values.iter_mut().for_each(|value| *value += self.offset);
        Cow::Owned(values)
    }
}

/// The value `offset + deviation`, and how far rounding may have taken it from its value on paper.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Inexact {
    pub offset: f64,
    pub deviation: f64,
    pub error: f64,
}

impl Inexact {
    pub fn value(self) -> f64 {
        self.offset + self.deviation
    }

    /// `direct`, the statistic's own figure, unless it lost digits that this one kept.
    pub fn reconcile(self, direct: f64, tolerance: f64) -> f64 {
        let is_off = (direct - self.value()).abs() > tolerance / 2.0;
        if is_off && self.value().is_finite() { self.value() } else { direct }
    }

    /// As one number, which adds a rounding.
    pub fn joined(self) -> Inexact {
        let error = self.error + f64::EPSILON * self.value().abs();
        Inexact { offset: 0.0, deviation: self.value(), error }
    }
}

impl<'e> Formula<'e> {
    pub fn minus(a: Self, b: Self) -> Self {
        Formula::Minus(Box::new([a, b]))
    }

    pub fn apply<const K: usize>(
        arguments: [Self; K],
        f: impl Fn([f64; K]) -> f64 + Send + Sync + 'e,
    ) -> Self {
        let function = move |columns: &[&[f64]], out: &mut [f64]| {
            let columns: [&[f64]; K] = std::array::from_fn(|k| &columns[k][..out.len()]);
            for (i, out) in out.iter_mut().enumerate() {
                *out = f(std::array::from_fn(|k| columns[k][i]));
            }
        };
        Formula::Apply(Arc::new(function), arguments.into(), FEW_ROUNDINGS)
    }

    /// As `apply`, for a number of arguments known only at run time.
    pub fn apply_many(arguments: Vec<Self>, f: impl Fn(&[f64]) -> f64 + Send + Sync + 'e) -> Self {
        let function = move |columns: &[&[f64]], out: &mut [f64]| {
            let mut point = vec![0.0; columns.len()];
            for (i, out) in out.iter_mut().enumerate() {
                point.iter_mut().zip(columns).for_each(|(x, column)| *x = column[i]);
                *out = f(&point);
            }
        };
        Formula::Apply(Arc::new(function), arguments, FEW_ROUNDINGS)
    }

    /// Marks a function whose own arithmetic is good only to this relative error.
    pub fn rounded_to(mut self, relative_error: f64) -> Self {
        if let Formula::Apply(.., error) = &mut self {
            *error = relative_error;
        }
        self
    }

    pub fn shift_leaves(&mut self, by: usize) {
        match self {
            Formula::Leaf(leaf) => *leaf += by,
            Formula::Minus(sides) => sides.iter_mut().for_each(|side| side.shift_leaves(by)),
            Formula::Apply(_, arguments, _) => {
                arguments.iter_mut().for_each(|a| a.shift_leaves(by))
            }
        }
    }

    pub fn leaves(&self) -> Vec<usize> {
        match self {
            Formula::Leaf(leaf) => vec![*leaf],
            Formula::Minus(sides) => sides.iter().flat_map(Formula::leaves).collect(),
            Formula::Apply(_, arguments, _) => arguments.iter().flat_map(Formula::leaves).collect(),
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

    pub fn evaluate<'a>(&self, leaves: &'a [Series], len: usize) -> Series<'a> {
        match self {
            Formula::Leaf(leaf) => {
                let Series { offset, deviations } = &leaves[*leaf];
                Series { offset: *offset, deviations: Cow::Borrowed(&deviations[..len]) }
            }
            Formula::Minus(sides) => {
                let [a, b] = sides.each_ref().map(|side| side.evaluate(leaves, len));
                let differences = a.deviations.iter().zip(&*b.deviations).map(|(a, b)| a - b);
                Series::new(a.offset - b.offset, differences.collect())
            }
            Formula::Apply(function, arguments, _) => {
                let columns: Vec<_> =
                    arguments.iter().map(|a| a.evaluate(leaves, len).values()).collect();
                let mut out = vec![0.0; len];
                function(&columns.iter().map(|c| &c[..]).collect::<Vec<_>>(), &mut out);
                Series::new(0.0, out)
            }
        }
    }

    /// Fills a chunk of replicates with the values of each formula in turn.
    pub fn write_all(formulas: &[Self], leaves: &[Series], chunk: &mut [f64]) {
        let len = chunk.len() / formulas.len();
        for (formula, out) in formulas.iter().zip(chunk.chunks_mut(len)) {
            let Series { offset, deviations } = formula.evaluate(leaves, len);
            out.iter_mut().zip(&*deviations).for_each(|(out, deviation)| *out = offset + deviation);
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
            Formula::Apply(function, arguments, relative_error) => {
                let arguments: Vec<_> =
                    arguments.iter().map(|a| a.propagate(leaves).joined()).collect();
                let mut point: Vec<f64> = arguments.iter().map(|a| a.value()).collect();
                let at = |point: &[f64]| {
                    let mut out = [0.0];
                    function(&point.chunks(1).collect::<Vec<_>>(), &mut out);
                    out[0]
                };
                let value = at(&point);
                let mut error = relative_error * value.abs();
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
