//! How a built-in statistic describes itself to the kernels.
//!
//! A plan reads *columns* of numbers from the rows, reduces them to *leaves* (the mean of a column
//! in one sample, say), and combines leaves by a [`Formula`] for each output.

mod alternative;
mod draw;
mod formula;
mod values;

pub use alternative::Alternative;
pub use draw::Draw;
pub(crate) use draw::{Partition, Resampling, Units, runs_of};
pub(crate) use formula::Formula;
pub(crate) use values::{Inexact, Series};

/// An argument that users cannot name, which keeps a provided trait method from being overridden.
#[derive(Debug, Clone, Copy)]
pub struct Seal;

/// What a leaf says of the columns it names.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Summary {
    Size,
    Mean(usize),
    StdDev(usize),
    Correlation(usize, usize),
    Quantile(usize, f64),
    TrimmedMean(usize, f64),
}

impl Summary {
    pub fn map_columns(self, mut f: impl FnMut(usize) -> usize) -> Summary {
        match self {
            Summary::Size => Summary::Size,
            Summary::Mean(x) => Summary::Mean(f(x)),
            Summary::StdDev(x) => Summary::StdDev(f(x)),
            Summary::Correlation(x, y) => Summary::Correlation(f(x), f(y)),
            Summary::Quantile(x, q) => Summary::Quantile(f(x), q),
            Summary::TrimmedMean(x, share) => Summary::TrimmedMean(f(x), share),
        }
    }

    pub fn columns(self) -> Vec<usize> {
        match self {
            Summary::Size => vec![],
            Summary::Correlation(x, y) => vec![x, y],
            Summary::Mean(x) | Summary::StdDev(x) => vec![x],
            Summary::Quantile(x, _) | Summary::TrimmedMean(x, _) => vec![x],
        }
    }

    pub fn is_quantile(self) -> bool {
        matches!(self, Summary::Quantile(..))
    }

    pub fn needs_order(self) -> bool {
        matches!(self, Summary::Quantile(..) | Summary::TrimmedMean(..))
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Leaf {
    pub sample: usize,
    pub summary: Summary,
    /// Whether it is a spread that only serves a standard error, which clusters then change.
    pub for_error: bool,
}

/// What an output's companion value means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// It has none.
    Plain,
    /// The denominator.
    Ratio,
    /// The standard error.
    Studentized,
}

/// One output of an estimator on some data, with the companion that its [`Role`] calls for.
#[derive(Debug, Clone, Copy)]
pub struct Part {
    pub(crate) value: f64,
    pub(crate) companion: f64,
}

/// No effect is 0 standard errors from nothing, even when the standard error is 0 too.
#[inline]
pub(crate) fn studentize(value: f64, standard_error: f64) -> f64 {
    if value == 0.0 && standard_error == 0.0 { 0.0 } else { value / standard_error }
}

/// What is known of one output. Closures have no formulas.
#[derive(Clone)]
pub(crate) struct Slot<'e> {
    pub value: Option<Formula<'e>>,
    pub companion: Option<Formula<'e>>,
    pub role: Role,
    pub tail: Alternative,
    /// Whether it divides by a spread, so that an infinite observed value makes sense.
    pub may_be_infinite: bool,
}

impl<'e> Slot<'e> {
    pub fn new(value: Option<Formula<'e>>) -> Self {
        Slot {
            value,
            companion: None,
            role: Role::Plain,
            tail: Alternative::TwoSided,
            may_be_infinite: false,
        }
    }

    /// The formula of what `estimate` returns.
    pub fn statistic(&self) -> Option<Formula<'e>> {
        let value = self.value.clone()?;
        if self.role != Role::Studentized {
            return Some(value);
        }
        Some(Formula::apply([value, self.companion.clone()?], |[v, se]| studentize(v, se)))
    }
}

/// A statistic that some null model has a shortcut for. Combinators forget it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Known {
    Successes,
    Correlation,
}

/// The part of a plan that does not depend on the type of the data.
pub(crate) struct Recipe<'e> {
    pub sizes: Vec<usize>,
    /// The relative precision of each column.
    pub epsilons: Vec<f64>,
    pub leaves: Vec<Leaf>,
    pub slots: Vec<Slot<'e>>,
    pub known: Option<Known>,
    /// A cheaper recipe on the same columns that holds while rows only trade samples.
    pub permuted: Option<Box<Recipe<'e>>>,
}

impl<'e> Recipe<'e> {
    /// The last slot stands for all further outputs of a closure.
    pub fn slot(&self, output: usize) -> &Slot<'e> {
        &self.slots[output.min(self.slots.len() - 1)]
    }
}

/// Reads one column: `(data, sample, first row, out)`.
pub(crate) type Reader<'e, D> = Box<dyn Fn(&D, usize, usize, &mut [f64]) + Sync + 'e>;

/// Reads any column of some data: `(column, sample, first row, out)`.
pub(crate) type Read<'a> = dyn Fn(usize, usize, usize, &mut [f64]) + Sync + 'a;

pub struct Plan<'e, D: ?Sized> {
    pub(crate) readers: Vec<Reader<'e, D>>,
    pub(crate) recipe: Recipe<'e>,
}

impl<'e, D: ?Sized> Plan<'e, D> {
    pub(crate) fn new(sizes: Vec<usize>) -> Self {
        let recipe = Recipe {
            sizes,
            epsilons: vec![],
            leaves: vec![],
            slots: vec![],
            known: None,
            permuted: None,
        };
        Plan { readers: vec![], recipe }
    }

    /// The plan of a statistic that only its own code can compute.
    pub(crate) fn opaque(tail: Alternative) -> Self {
        Plan::new(vec![]).with(Slot { tail, ..Slot::new(None) })
    }

    pub(crate) fn column(&mut self, epsilon: f64, reader: Reader<'e, D>) -> usize {
        self.readers.push(reader);
        self.recipe.epsilons.push(epsilon);
        self.readers.len() - 1
    }

    pub(crate) fn leaf(&mut self, sample: usize, summary: Summary) -> Formula<'e> {
        self.recipe.leaves.push(Leaf { sample, summary, for_error: false });
        Formula::Leaf(self.recipe.leaves.len() - 1)
    }

    /// A standard deviation or correlation in sample 0, from which a standard error is made.
    pub(crate) fn error_leaf(&mut self, summary: Summary) -> Formula<'e> {
        self.recipe.leaves.push(Leaf { sample: 0, summary, for_error: true });
        Formula::Leaf(self.recipe.leaves.len() - 1)
    }

    pub(crate) fn with(mut self, slot: Slot<'e>) -> Self {
        self.recipe.slots.push(slot);
        self
    }

    /// The same plan for other data, from which `adapt` teaches each reader to read.
    pub(crate) fn over<E: ?Sized>(
        self,
        sizes: Vec<usize>,
        adapt: impl Fn(Reader<'e, D>) -> Reader<'e, E>,
    ) -> Plan<'e, E> {
        let readers = self.readers.into_iter().map(adapt).collect();
        Plan { readers, recipe: Recipe { sizes, known: None, permuted: None, ..self.recipe } }
    }

    /// Takes over the columns and leaves of `other`, and returns its slots in terms of them.
    pub(crate) fn absorb(&mut self, other: Plan<'e, D>) -> Vec<Slot<'e>> {
        let first_column = self.readers.len();
        self.readers.extend(other.readers);
        self.recipe.epsilons.extend(&other.recipe.epsilons);
        if self.recipe.sizes.is_empty() {
            self.recipe.sizes.clone_from(&other.recipe.sizes);
        }
        let moved = other.recipe.leaves.iter().map(|leaf| Leaf {
            summary: leaf.summary.map_columns(|column| column + first_column),
            ..*leaf
        });
        self.append(moved.collect(), other.recipe.slots)
    }

    /// Takes the slots out, and returns them twice: as they were, and applied to sample 1.
    pub(crate) fn split_over_two_samples(&mut self) -> [Vec<Slot<'e>>; 2] {
        let first = std::mem::take(&mut self.recipe.slots);
        let leaves = self.recipe.leaves.iter().map(|leaf| Leaf { sample: 1, ..*leaf }).collect();
        let second = self.append(leaves, first.clone());
        [first, second]
    }

    fn append(&mut self, leaves: Vec<Leaf>, mut slots: Vec<Slot<'e>>) -> Vec<Slot<'e>> {
        let first_leaf = self.recipe.leaves.len();
        self.recipe.leaves.extend(leaves);
        for slot in &mut slots {
            for formula in [&mut slot.value, &mut slot.companion].into_iter().flatten() {
                formula.shift_leaves(first_leaf);
            }
        }
        slots
    }
}
