//! The kinds of data that the drivers accept, as traits.

use super::{counts::Counts, groups::Groups, two_sample::TwoSample};
use crate::random::{ordered::draw_each, shuffle::shuffle, stream::Stream};
use crate::seal::Seal;

/// Marks a type that the drivers accept as data.
///
/// Slices, vectors, arrays, [`TwoSample`], [`Groups`] and [`Count`](crate::Count) are accepted as they are. For a
/// type of your own that is `Clone + Sync`, write `impl Data for MyType {}`. It can then be tested
/// under your own [`NullModel`](crate::NullModel). To bootstrap it, implement [`Rows`] as well.
pub trait Data: ToOwned + Sync {
    /// The number of rows if it is known, to guess what a resample costs.
    #[doc(hidden)]
    fn size_hint(&self, _: Seal) -> usize {
        1
    }
}

/// A data type of your own whose rows the [`Bootstrap`](crate::Bootstrap) can draw.
///
/// ```
/// use reshuffle::{Data, Rows, prelude::*};
///
/// #[derive(Clone)]
/// struct Ledger {
///     income: Vec<f64>,
///     cost: Vec<f64>,
/// }
///
/// impl Data for Ledger {}
///
/// impl Rows for Ledger {
///     fn row_count(&self) -> usize {
///         self.income.len()
///     }
///
///     fn select(&self, rows: impl Iterator<Item = usize>, out: &mut Ledger) {
///         out.income.clear();
///         out.cost.clear();
///         for row in rows {
///             out.income.push(self.income[row]);
///             out.cost.push(self.cost[row]);
///         }
///     }
/// }
///
/// let ledger = Ledger { income: vec![9., 7., 12., 8., 15.], cost: vec![6., 6., 7., 9., 8.] };
/// let profit = Bootstrap::new(&ledger)
///     .run_fn(|l| l.income.iter().sum::<f64>() - l.cost.iter().sum::<f64>())?;
/// assert_eq!(profit.estimate(), 15.0);
/// # Ok::<(), reshuffle::Error>(())
/// ```
pub trait Rows: Data {
    /// The number of rows.
    fn row_count(&self) -> usize;

    /// Makes `out` hold just the given rows, in order and with repeats. `out` is reused.
    fn select(&self, rows: impl Iterator<Item = usize>, out: &mut Self::Owned);
}

impl<T: Clone + Sync> Data for [T] {
    fn size_hint(&self, _: Seal) -> usize {
        self.len()
    }
}

/// Views vectors and arrays as slices, so that a statistic is written once, for `[T]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not data that reshuffle knows",
    note = "pass `&Vec<T>`, `&[T]`, `&TwoSample<T>`, `&Groups<T>`, `&Tally<T>`, `&Buckets<K>` or `&Count`, where `T: Clone + Sync`",
    note = "for a type of your own, write `impl reshuffle::Data for MyType {{}}`"
)]
pub trait AsData {
    type Data: Data + ?Sized;

    fn as_data(&self) -> &Self::Data;

    /// For a tally, whose data is its distinct rows.
    fn counts(&self) -> Option<Counts<'_, Self::Data>> {
        None
    }
}

#[diagnostic::do_not_recommend]
impl<D: Data + ?Sized> AsData for D {
    type Data = D;

    fn as_data(&self) -> &D {
        self
    }
}

macro_rules! view_as_slice {
    ($($container:ty $(where const $n:ident)?),*) => {$(
        impl<T: Clone + Sync $(, const $n: usize)?> AsData for $container {
            type Data = [T];

            fn as_data(&self) -> &[T] {
                &self[..]
            }
        }
    )*};
}
view_as_slice!(Vec<T>, &Vec<T>, &[T], Box<[T]>, [T; N] where const N);

/// Data made of one or more samples that are resampled separately.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no rows to resample",
    note = "for a `Count`, use `BetaBinomial`, or compare two with `versus`; for a type of your own, implement `reshuffle::Rows`"
)]
pub trait Samples: Data {
    fn sizes(&self) -> Vec<usize>;

    /// Makes one sample of `out` hold the given rows of that sample.
    fn gather(&self, sample: usize, rows: &[u32], out: &mut Self::Owned);

    /// Refills one sample of `out`, which has its size, with independent draws from that sample.
    /// Returns false, having done nothing, if the rows can only be gathered.
    fn redraw(&self, _sample: usize, _: &mut Stream, _out: &mut Self::Owned) -> bool {
        false
    }
}

/// Samples whose rows can be looked at one by one.
pub trait Records: Samples {
    type Row: Clone + Sync;

    fn samples(&self) -> Vec<&[Self::Row]>;
}

/// Two or more samples that can trade rows.
#[diagnostic::on_unimplemented(
    message = "`Permutation` needs two or more samples, not `{Self}`",
    note = "write `TwoSample::new(&a, &b)` or `Groups::new([&a, &b, &c])`",
    note = "to test one sample, or paired differences, use `SignFlip`"
)]
pub trait Grouped: Records + Clone + ToOwned<Owned = Self> {
    fn group(&self, number: usize) -> &[Self::Row];

    fn groups_mut(&mut self) -> &mut [Vec<Self::Row>];

    /// Deals all rows anew. Each group keeps its size.
    fn shuffle(&mut self, rng: &mut Stream);
}

#[inline]
fn gather_rows<T: Clone>(from: &[T], rows: &[u32], out: &mut Vec<T>) {
    out.resize_with(rows.len(), || from[0].clone());
    let copy = |(out, &row): (&mut T, &u32)| out.clone_from(&from[row as usize]);
    // Eight at a time, or the loop's own branch is the slowest part.
    let ((outs, last_outs), (rows, last_rows)) = (out.as_chunks_mut::<8>(), rows.as_chunks::<8>());
    outs.iter_mut().zip(rows).for_each(|(outs, rows)| outs.iter_mut().zip(rows).for_each(copy));
    last_outs.iter_mut().zip(last_rows).for_each(copy);
}

#[diagnostic::do_not_recommend]
impl<D: Rows> Samples for D {
    fn sizes(&self) -> Vec<usize> {
        vec![self.row_count()]
    }

    fn gather(&self, _: usize, rows: &[u32], out: &mut D::Owned) {
        self.select(rows.iter().map(|&row| row as usize), out);
    }
}

impl<T: Clone + Sync> Samples for [T] {
    fn sizes(&self) -> Vec<usize> {
        vec![self.len()]
    }

    fn gather(&self, _: usize, rows: &[u32], out: &mut Vec<T>) {
        gather_rows(self, rows, out);
    }

    fn redraw(&self, _: usize, rng: &mut Stream, out: &mut Vec<T>) -> bool {
        draw_each(rng, self.len(), out, |out, row| out.clone_from(&self[row]));
        true
    }
}

impl<T: Clone + Sync> Records for [T] {
    type Row = T;

    fn samples(&self) -> Vec<&[T]> {
        vec![self]
    }
}

macro_rules! grouped_data {
    ($($container:ident),*) => {$(
        impl<T: Clone + Sync> Data for $container<T> {
            fn size_hint(&self, _: Seal) -> usize {
                self.iter().map(<[T]>::len).sum()
            }
        }

        impl<T: Clone + Sync> Samples for $container<T> {
            fn sizes(&self) -> Vec<usize> {
                self.iter().map(<[T]>::len).collect()
            }

            fn gather(&self, sample: usize, rows: &[u32], out: &mut Self) {
                gather_rows(self.sample(sample), rows, &mut out.vectors()[sample]);
            }

            fn redraw(&self, sample: usize, rng: &mut Stream, out: &mut Self) -> bool {
                self.sample(sample).redraw(0, rng, &mut out.vectors()[sample])
            }
        }

        impl<T: Clone + Sync> Records for $container<T> {
            type Row = T;

            fn samples(&self) -> Vec<&[T]> {
                self.iter().collect()
            }
        }

        impl<T: Clone + Sync> Grouped for $container<T> {
            fn group(&self, number: usize) -> &[T] {
                self.sample(number)
            }

            fn groups_mut(&mut self) -> &mut [Vec<T>] {
                self.vectors()
            }

            fn shuffle(&mut self, rng: &mut Stream) {
                self.reorder_pooled(|rows| shuffle(rng, rows));
            }
        }
    )*};
}
grouped_data!(TwoSample, Groups);
