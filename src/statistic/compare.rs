//! One statistic on two sides, compared.

use std::ops::{Div, Sub};
use std::sync::Arc;

use super::of::{on_picked, plan_picked};
use super::studentized::{HasStandardError, OfMeans};
use crate::data::two_sample::TwoSample;
use crate::estimator::{output::Values, traits::Estimator};
use crate::plan::builder::{Plan, Request};
use crate::plan::formula::Formula;
use crate::plan::recipe::{OutputPlan, studentize};
use crate::{alternative::Alternative, error::Error};

/// A statistic of `a` minus the same statistic of `b`.
///
/// The data is a [`TwoSample`] for independent samples, or a slice of pairs `(a, b)` for two
/// measurements of the same subjects. The same goes for [`Ratio`] and [`Lift`].
#[derive(Debug, Clone, Copy)]
pub struct Difference<E>(pub E);

/// A statistic of `a` divided by the same statistic of `b`.
#[derive(Debug, Clone, Copy)]
pub struct Ratio<E>(pub E);

/// The relative change from `b` to `a`: `(a - b) / |b|`. A rise is positive, even from below 0.
#[derive(Debug, Clone, Copy)]
pub struct Lift<E>(pub E);

/// Data with a side `a` and a side `b`.
pub trait Sides {
    type Row;

    fn on_side<R>(&self, side: usize, work: impl FnOnce(&[Self::Row]) -> R) -> R;

    /// Adds to `plan` what `inner` needs on both sides, and returns each side's outputs.
    fn plan_sides<'e>(
        &self,
        plan: &mut Plan<'e, Self>,
        inner: &'e impl Estimator<[Self::Row]>,
    ) -> SideOutputs<'e>;
}

pub struct SideOutputs<'e>(Vec<Vec<OutputPlan<'e>>>);

impl<T> Sides for TwoSample<T> {
    type Row = T;

    #[inline]
    fn on_side<R>(&self, side: usize, work: impl FnOnce(&[T]) -> R) -> R {
        work(self.sample(side))
    }

    fn plan_sides<'e>(
        &self,
        plan: &mut Plan<'e, Self>,
        inner: &'e impl Estimator<[T]>,
    ) -> SideOutputs<'e> {
        plan.has_samples(2, |ab, sample| ab.sample(sample).len());
        let inner = Plan::new(plan.request, &|plan| inner.plan(self.a(), plan));
        SideOutputs(plan.adopt(
            inner,
            Arc::new(|ab: &Self, sample, rows, work: &mut dyn FnMut(&[T])| {
                work(&ab.sample(sample)[rows])
            }),
        ))
    }
}

fn pick_side<T: Clone>(side: usize) -> impl Fn(&(T, T)) -> T + Copy + Send + Sync {
    move |(a, b)| if side == 0 { a.clone() } else { b.clone() }
}

impl<T: Clone + 'static> Sides for [(T, T)] {
    type Row = T;

    fn on_side<R>(&self, side: usize, work: impl FnOnce(&[T]) -> R) -> R {
        on_picked(self, pick_side(side), work)
    }

    fn plan_sides<'e>(
        &self,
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
    fn of<V: Clone + Sub<Output = V> + Div<Output = V>>(self, a: V, b: V, size: fn(V) -> V) -> V {
        match self {
            Comparison::Difference => a - b,
            Comparison::Ratio => a / b,
            Comparison::Lift => (a - b.clone()) / size(b),
        }
    }

    fn output<'e>(
        self,
        a: &OutputPlan<'e>,
        b: &OutputPlan<'e>,
        request: Request,
        is_paired: bool,
    ) -> OutputPlan<'e> {
        // Standard errors that the user supplied for each side.
        let errors = a
            .standard_error
            .clone()
            .zip(b.standard_error.clone())
            .filter(|_| request.wants_standard_error);
        let [first, second] =
            [a, b].map(|side| if errors.is_some() { side.value.clone() } else { side.statistic() });
        let standard_error = errors.map(|(own, other)| {
            Formula::apply(
                [first.clone(), second.clone(), own, other],
                move |[a, b, own, other]| match self {
                    Comparison::Difference => own.hypot(other),
                    _ => own.hypot(other * a / b) / b.abs(),
                },
            )
        });
        let (denominator, least) = match self {
            Comparison::Difference => (None, f64::NEG_INFINITY),
            Comparison::Ratio => (Some(second.clone()), 0.0),
            Comparison::Lift => (Some(second.clone()), -1.0),
        };
        let value = self.of(first, second, |b| Formula::apply([b], |[b]| b.abs()));
        let no_effect = self.of(1.0, 1.0, f64::abs);
        OutputPlan {
            denominator,
            standard_error,
            least,
            no_effect,
            is_paired,
            is_custom: a.is_custom,
            resists_outliers: a.resists_outliers,
            is_of_totals: a.is_of_totals && request.is_permuted,
            ..OutputPlan::new(value)
        }
    }
}

/// The buckets of a larger arm vary less, so permuting them holds its level only when studentized.
/// The last output is scaled back by its observed standard error, so that it keeps its own units.
fn weigh_by_error<D: ?Sized>(plan: &mut Plan<D>, data: &D) {
    let OutputPlan { value, no_effect, is_of_totals, .. } = plan.last_output().clone();
    if !is_of_totals || plan.request.wants_standard_error || plan.recipe.is_opaque(&value) {
        return;
    }
    let error = plan.recipe.standard_error(&value);
    let observed = plan.recipe.value_of(error.clone(), &(&*plan, data));
    if observed > 0.0 {
        let output = plan.last_output();
        output.value = Formula::apply([value, error], move |[value, error]| {
            no_effect + studentize(value - no_effect, error / observed)
        });
        (output.tail, output.is_custom) = (Alternative::FartherFrom(no_effect), false);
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
                a.values_mut().iter_mut().zip(partners).for_each(|(a, b)| *a = Comparison::$name.of(*a, b, f64::abs));
                a
            }

            fn check(&self, data: &D) -> Result<(), Error> {
                let check = |side| data.on_side(side, |rows| self.0.check(rows));
                check(0).and_then(|()| check(1).map_err(|error| error.in_sample(1)))
            }

            fn plan<'e>(&'e self, data: &D, plan: &mut Plan<'e, D>) {
                let SideOutputs(sides) = data.plan_sides(plan, &self.0);
                for (a, b) in sides[0].iter().zip(&sides[1]) {
                    let is_paired = plan.recipe.samples == 1;
                    plan.recipe.outputs.push(Comparison::$name.output(a, b, plan.request, is_paired));
                    weigh_by_error(plan, data);
                }
            }
        }

        impl<T, E: HasStandardError<[T]>> HasStandardError<TwoSample<T>> for $name<E> {}
        impl<T: Clone + 'static, E: OfMeans<[T]>> HasStandardError<[(T, T)]> for $name<E> {}
        impl<T: Clone + 'static, E: OfMeans<[T]>> OfMeans<[(T, T)]> for $name<E> {}
    )*};
}
comparisons!(Difference, Ratio, Lift);
