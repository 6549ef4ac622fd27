//! One statistic on two sides, compared.

use std::ops::{Div, Sub};

use super::of::{on_picked, plan_picked};
use super::studentized::HasStandardError;
use crate::data::two_sample::TwoSample;
use crate::error::Error;
use crate::estimator::{output::Values, traits::Estimator};
use crate::plan::builder::{Plan, Request};
use crate::plan::{formula::Formula, recipe::OutputPlan};

/// A statistic of `a` minus the same statistic of `b`.
///
/// The data is a [`TwoSample`] for independent samples, or a slice of pairs `(a, b)` for two
/// measurements of the same subjects. The same goes for [`Ratio`] and [`Lift`].
#[derive(Debug, Clone, Copy)]
pub struct Difference<E>(pub E);

/// A statistic of `a` divided by the same statistic of `b`.
#[derive(Debug, Clone, Copy)]
pub struct Ratio<E>(pub E);

/// The relative change from `b` to `a`: `a / b - 1`.
#[derive(Debug, Clone, Copy)]
pub struct Lift<E>(pub E);

/// Data with a side `a` and a side `b`.
pub trait Sides {
    type Row;

    fn on_side<R>(&self, side: usize, work: impl FnOnce(&[Self::Row]) -> R) -> R;

    /// Adds to `plan` what `inner` needs on both sides, and returns each side's outputs.
    fn plan_sides<'e>(
        plan: &mut Plan<'e, Self>,
        inner: &'e impl Estimator<[Self::Row]>,
    ) -> SideOutputs<'e>;
}

pub struct SideOutputs<'e>(Vec<Vec<OutputPlan<'e>>>);

impl<T> Sides for TwoSample<T> {
    type Row = T;

    #[inline]
    fn on_side<R>(&self, side: usize, work: impl FnOnce(&[T]) -> R) -> R {
        work(&self.0[side])
    }

    fn plan_sides<'e>(
        plan: &mut Plan<'e, Self>,
        inner: &'e impl Estimator<[T]>,
    ) -> SideOutputs<'e> {
        plan.has_samples(2, |ab, sample| ab.0[sample].len());
        let inner = Plan::new(plan.request, |plan| inner.plan(&[], plan));
        SideOutputs(plan.adopt(inner, |ab, sample, rows, work| work(&ab.0[sample][rows])))
    }
}

fn pick_side<T: Clone>(side: usize) -> impl Fn(&(T, T)) -> T + Copy + Sync {
    move |(a, b)| if side == 0 { a.clone() } else { b.clone() }
}

impl<T: Clone + 'static> Sides for [(T, T)] {
    type Row = T;

    fn on_side<R>(&self, side: usize, work: impl FnOnce(&[T]) -> R) -> R {
        on_picked(self, pick_side(side), work)
    }

    fn plan_sides<'e>(
        plan: &mut Plan<'e, Self>,
        inner: &'e impl Estimator<[T]>,
    ) -> SideOutputs<'e> {
        SideOutputs([0, 1].map(|side| plan_picked(plan, inner, pick_side(side))).into())
    }
}

/// The three comparisons, without their types.
#[derive(Clone, Copy)]
enum Comparison {
    Difference,
    Ratio,
    Lift,
}

impl Comparison {
    /// The comparison of `a` with `b`, written once for numbers and for formulas.
    #[inline]
    fn of<V: Clone + Sub<Output = V> + Div<Output = V>>(self, a: V, b: V) -> V {
        match self {
            Comparison::Difference => a - b,
            Comparison::Ratio => a / b,
            Comparison::Lift => (a - b.clone()) / b,
        }
    }

    fn output<'e>(
        self,
        a: &OutputPlan<'e>,
        b: &OutputPlan<'e>,
        request: Request,
    ) -> OutputPlan<'e> {
        // Standard errors that the user supplied for two independent samples.
        if let (true, Some(first), Some(second)) =
            (request.wants_standard_error, &a.standard_error, &b.standard_error)
        {
            let error = Formula::apply([first.clone(), second.clone()], |[a, b]| a.hypot(b));
            let value = self.of(a.value.clone(), b.value.clone());
            return OutputPlan { standard_error: Some(error), ..OutputPlan::new(value) };
        }
        let denominator = (!matches!(self, Comparison::Difference)).then(|| b.statistic());
        OutputPlan { denominator, ..OutputPlan::new(self.of(a.statistic(), b.statistic())) }
    }
}

macro_rules! comparisons {
    ($($name:ident),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<D: Sides + ?Sized, E: Estimator<[D::Row]>> Estimator<D> for $name<E> {
            type Output = E::Output;

            #[inline]
            fn estimate(&self, data: &D) -> E::Output {
                let [mut a, b] = [0, 1].map(|side| data.on_side(side, |rows| self.0.estimate(rows)));
                // A value with no partner, from a closure whose length varies, is undefined.
                let partners = b.values().iter().copied().chain(std::iter::repeat(f64::NAN));
                a.values_mut().iter_mut().zip(partners).for_each(|(a, b)| *a = Comparison::$name.of(*a, b));
                a
            }

            fn check(&self, data: &D) -> Result<(), Error> {
                let check = |side| data.on_side(side, |rows| self.0.check(rows));
                check(0).and_then(|()| check(1).map_err(|error| error.in_sample(1)))
            }

            fn plan<'e>(&'e self, _: &D, plan: &mut Plan<'e, D>) {
                let SideOutputs(sides) = D::plan_sides(plan, &self.0);
                for (a, b) in sides[0].iter().zip(&sides[1]) {
                    plan.recipe.outputs.push(Comparison::$name.output(a, b, plan.request));
                }
            }
        }
    )*};
}
comparisons!(Difference, Ratio, Lift);

impl<T, E: HasStandardError<[T]>> HasStandardError<TwoSample<T>> for Difference<E> {}
