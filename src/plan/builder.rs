//! A recipe together with the code that reads one type of data.

use std::marker::PhantomData;
use std::ops::Range;

use super::recipe::{ColumnPlan, OutputPlan, Recipe};
use super::summary::{Measure, Summary};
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
    pub(crate) fn new(request: Request, describe: impl FnOnce(&mut Self)) -> Self {
        let (recipe, readers, routines, data) = Default::default();
        let mut plan = Plan { recipe, request, readers, routines, rows: |_, _| 0, data };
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
        let Some(&[(a, 1.0), (b, -1.0)]) = value.signed_measures().as_deref() else { return value };
        let [a, b] = [a, b].map(|number| self.recipe.measures[number]);
        let (true, Summary::Mean(x), Summary::Mean(y)) =
            (a.sample == b.sample, a.summary, b.summary)
        else {
            return value;
        };
        let [first, second] = [x, y].map(|column| self.recipe.columns[column]);
        let range = [first.range[0] - second.range[1], first.range[1] - second.range[0]];
        self.recipe.columns.push(ColumnPlan { range, half: None, ..first });
        self.readers.push(Column::Gap([x, y]));
        self.recipe.measure(a.sample, Summary::Mean(self.readers.len() - 1))
    }

    /// Whether some of its values need the user's own code, and so real rows.
    pub(crate) fn calls_user_code(&self) -> bool {
        let is_fit =
            |m: &&Measure| matches!(m.summary, Summary::Opaque { value: 0, response: Some(_), .. });
        self.routines.len() * self.recipe.samples.max(1)
            > self.recipe.measures.iter().filter(is_fit).count()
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
        let routine = self.routines.len() - 1;
        let summaries =
            (0..width).map(|value| Summary::Opaque { routine, value, width, response: None });
        summaries.map(|summary| self.recipe.measure(0, summary)).collect()
    }

    /// Applies `inner`, a plan for one slice, to each sample, and returns each sample's outputs.
    /// `view(data, sample, rows, work)` calls `work` on those rows as `inner` reads them.
    pub(crate) fn adopt<T>(
        &mut self,
        inner: Plan<'e, [T]>,
        view: impl Fn(&D, usize, Range<usize>, &mut dyn FnMut(&[T])) + Copy + Sync + 'e,
    ) -> Vec<Vec<OutputPlan<'e>>> {
        let (first_column, first_routine, rows) =
            (self.readers.len(), self.routines.len(), self.rows);
        for (read, column) in inner.readers.into_iter().zip(&inner.recipe.columns) {
            let read = match read {
                Column::Read(read) => read,
                Column::Gap(sides) => {
                    self.readers.push(Column::Gap(sides.map(|side| first_column + side)));
                    self.recipe.columns.push(*column);
                    continue;
                }
            };
            let reader = move |data: &D, sample, start: usize, out: &mut [f64]| {
                view(data, sample, start..start + out.len(), &mut |rows| read(rows, 0, 0, out));
            };
            self.add_column(ColumnPlan { half: None, ..*column }, Box::new(reader));
        }
        for routine in inner.routines {
            self.routines.push(Box::new(move |data, sample, out| {
                view(data, sample, 0..rows(data, sample), &mut |rows| routine(rows, 0, out));
            }));
        }
        let of_sample = |sample| {
            let first = self.recipe.measures.len();
            for measure in &inner.recipe.measures {
                let mut summary = measure.summary.map_columns(|column| first_column + column);
                if let Summary::Opaque { routine, .. } = &mut summary {
                    *routine += first_routine;
                }
                self.recipe.measures.push(Measure { sample, summary });
            }
            let moved = |measure| Formula::Measure(first + measure);
            inner.recipe.outputs.iter().map(|output| output.substitute(&moved)).collect()
        };
        (0..self.recipe.samples).map(of_sample).collect()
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
