//! A recipe together with the code that reads one type of data.
//!
//! This is compiled anew for each type of data, so all that can be is left to the recipe.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use super::recipe::{ColumnPlan, OutputPlan, Recipe};
use super::{columns::Source, formula::Formula};
use crate::data::real::Real;
use crate::numeric::{lanes::map_into, scratch::with_buffer};

/// Reads part of one column: `(data, sample, first row, out)`.
type Reader<'e, D> = Box<dyn Fn(&D, usize, usize, &mut [f64]) + Sync + 'e>;

enum Column<'e, D: ?Sized> {
    Read(Reader<'e, D>),
    /// One earlier column minus another.
    Gap([usize; 2]),
}

/// Appends what the user's code returns for one sample: `(data, sample, out)`.
type Routine<'e, D> = Box<dyn Fn(&D, usize, &mut Vec<f64>) + Sync + 'e>;

/// Calls some work on a sample's rows as an inner plan reads them: `(data, sample, rows, work)`.
type View<'e, D, T> = dyn Fn(&D, usize, Range<usize>, &mut dyn FnMut(&[T])) + Send + Sync + 'e;

/// What a statistic is told when it is asked for its plan.
#[derive(Clone, Copy, Default)]
pub(crate) struct Request {
    /// The number of values that it returns, which a `Vec` does not show in its type.
    pub width: usize,
    /// Whether rows will only trade samples, so that totals over all samples stay the same.
    pub is_permuted: bool,
    pub wants_standard_error: bool,
}

/// A statistic adds its outputs to this, with the columns and measures that they need.
pub struct Plan<'e, D: ?Sized> {
    pub(crate) recipe: Recipe<'e>,
    pub(crate) request: Request,
    readers: Vec<Column<'e, D>>,
    routines: Vec<Routine<'e, D>>,
    /// The number of rows in a sample.
    rows: fn(&D, usize) -> usize,
    data: PhantomData<fn() -> &'e D>,
}

impl<'e, D: ?Sized> Plan<'e, D> {
    /// The plan that `describe` writes.
    pub(crate) fn new(request: Request, describe: &dyn Fn(&mut Self)) -> Self {
        let (recipe, readers, routines) = (Recipe::default(), Vec::new(), Vec::new());
        let mut plan =
            Plan { recipe, request, readers, routines, rows: |_, _| 0, data: PhantomData };
        describe(&mut plan);
        plan
    }

    /// Says how the data is divided into samples. A plan with columns must do so.
    pub(crate) fn has_samples(&mut self, samples: usize, rows: fn(&D, usize) -> usize) {
        (self.recipe.samples, self.rows) = (samples, rows);
    }

    pub(crate) fn add_column(&mut self, column: ColumnPlan, reader: Reader<'e, D>) -> usize {
        self.readers.push(Column::Read(reader));
        self.recipe.columns.push(column);
        self.readers.len() - 1
    }

    /// `value`, with a difference of two means of the same rows as the mean of their differences.
    /// Its standard error then loses no digits when the two move together.
    pub(crate) fn pair_up(&mut self, value: Formula<'e>) -> Formula<'e> {
        let Some((mean, sides)) = self.recipe.add_gap(&value) else { return value };
        self.readers.push(Column::Gap(sides));
        mean
    }

    /// Whether some of its values need the user's own code, and so real rows.
    pub(crate) fn calls_user_code(&self) -> bool {
        self.routines.len() * self.recipe.samples.max(1) > self.recipe.fits()
    }

    pub(crate) fn add_output(&mut self, value: Formula<'e>) -> &mut OutputPlan<'e> {
        self.recipe.outputs.push(OutputPlan::new(value));
        self.last_output()
    }

    pub(crate) fn last_output(&mut self) -> &mut OutputPlan<'e> {
        self.recipe.outputs.last_mut().expect("a statistic of one value has added its output")
    }

    /// The measures of `width` values that only the user's code can compute.
    pub(crate) fn add_routine(
        &mut self,
        width: usize,
        routine: impl Fn(&D, &mut Vec<f64>) + Sync + 'e,
    ) -> Vec<Formula<'e>> {
        self.routines.push(Box::new(move |data, _, out| routine(data, out)));
        self.recipe.add_opaque(self.routines.len() - 1, width)
    }

    /// Applies `inner`, a plan for one slice, to each sample, and returns each sample's outputs.
    pub(crate) fn adopt<T>(
        &mut self,
        inner: Plan<'e, [T]>,
        view: Arc<View<'e, D, T>>,
    ) -> Vec<Vec<OutputPlan<'e>>> {
        let (first_column, rows) = (self.readers.len(), self.rows);
        for column in inner.readers {
            let view = view.clone();
            self.readers.push(match column {
                Column::Gap([x, y]) => Column::Gap([first_column + x, first_column + y]),
                Column::Read(read) => Column::Read(Box::new(move |data, sample, start, out| {
                    view(data, sample, start..start + out.len(), &mut |rows| read(rows, 0, 0, out));
                })),
            });
        }
        let outputs = self.recipe.adopt(&inner.recipe, self.routines.len());
        for routine in inner.routines {
            let view = view.clone();
            self.routines.push(Box::new(move |data, sample, out| {
                view(data, sample, 0..rows(data, sample), &mut |rows| routine(rows, 0, out));
            }));
        }
        outputs
    }
}

impl<'e, T> Plan<'e, [T]> {
    /// Adds the column that holds `value` of each row.
    pub(crate) fn column<X: Real>(&mut self, value: impl Fn(&T) -> X + Sync + 'e) -> usize {
        self.has_samples(1, |rows, _| rows.len());
        let reader = move |rows: &[T], _, start: usize, out: &mut [f64]| {
            map_into(&rows[start..], out, |row| value(row).real());
        };
        self.add_column(ColumnPlan::of::<X>(), Box::new(reader))
    }
}

impl<D: ?Sized> Source for (&Plan<'_, D>, &D) {
    fn rows(&self, sample: usize) -> usize {
        (self.0.rows)(self.1, sample)
    }

    fn read(&self, column: usize, sample: usize, start: usize, out: &mut [f64]) {
        match self.0.readers[column] {
            Column::Read(ref read) => read(self.1, sample, start, out),
            Column::Gap([x, y]) => with_buffer(|ys| {
                ys.resize(out.len(), 0.0);
                self.read(x, sample, start, out);
                self.read(y, sample, start, ys);
                out.iter_mut().zip(ys).for_each(|(x, y)| *x -= *y);
            }),
        }
    }

    #[inline]
    fn call(&self, routine: usize, sample: usize, out: &mut Vec<f64>) {
        self.0.routines[routine](self.1, sample, out);
    }
}
