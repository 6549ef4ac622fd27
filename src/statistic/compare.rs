//! One statistic on two sides, compared.

use super::of::{on_picked, plan_picked};
use super::studentized::{HasStandardError, StandardError};
use crate::data::TwoSample;
use crate::estimator::Values;
use crate::plan::{Formula, Part, Plan, Role, Seal, Slot};
use crate::{Error, Estimator};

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

    /// A plan without slots, and the slots of `inner` on each side.
    fn plan_sides<'e>(&'e self, inner: impl Fn() -> Plan<'e, [Self::Row]>) -> SidePlans<'e, Self>;
}

pub struct SidePlans<'e, D: ?Sized>(Plan<'e, D>, [Vec<Slot<'e>>; 2]);

impl<'e, D: ?Sized> SidePlans<'e, D> {
    fn join(self, compare: impl Fn(&Slot<'e>, &Slot<'e>) -> Slot<'e>) -> Plan<'e, D> {
        let SidePlans(plan, [a, b]) = self;
        a.iter().zip(&b).fold(plan, |plan, (a, b)| plan.with(compare(a, b)))
    }
}

impl<T> Sides for TwoSample<T> {
    type Row = T;

    #[inline]
    fn on_side<R>(&self, side: usize, work: impl FnOnce(&[T]) -> R) -> R {
        work(&self.0[side])
    }

    fn plan_sides<'e>(&'e self, inner: impl Fn() -> Plan<'e, [T]>) -> SidePlans<'e, Self> {
        let mut plan = inner().over(vec![self.a().len(), self.b().len()], |read| {
            Box::new(move |ab: &Self, sample, start, out| read(&ab.0[sample], 0, start, out))
        });
        let slots = plan.split_over_two_samples();
        SidePlans(plan, slots)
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

    fn plan_sides<'e>(&'e self, inner: impl Fn() -> Plan<'e, [T]>) -> SidePlans<'e, Self> {
        let mut plan = Plan::new(vec![self.len()]);
        let slots =
            [0, 1].map(|side| plan.absorb(plan_picked(inner(), self.len(), pick_side(side))));
        SidePlans(plan, slots)
    }
}

fn on_both<D: Sides + ?Sized, R>(data: &D, work: impl Fn(&[D::Row]) -> R) -> [R; 2] {
    [data.on_side(0, &work), data.on_side(1, &work)]
}

fn check_both<D: Sides + ?Sized>(
    data: &D,
    check: impl Fn(&[D::Row]) -> Result<(), Error>,
) -> Result<(), Error> {
    let [first, second] = on_both(data, check);
    first.and(second.map_err(|error| error.in_sample(1)))
}

macro_rules! comparison {
    ($name:ident, $role:expr, |$a:ident, $b:ident| $value:expr, $formula:expr) => {
        #[diagnostic::do_not_recommend]
        impl<D: Sides + ?Sized, E: Estimator<[D::Row]>> Estimator<D> for $name<E> {
            type Output = E::Output;

            #[inline]
            fn estimate(&self, data: &D) -> E::Output {
                let [mut first, second] = on_both(data, |rows| self.0.estimate(rows));
                // A value with no partner, from a closure whose length varies, is undefined.
                let partners = second.values().iter().copied().chain(std::iter::repeat(f64::NAN));
                for (out, $b) in first.values_mut().iter_mut().zip(partners) {
                    let $a = *out;
                    *out = $value;
                }
                first
            }

            fn check(&self, data: &D) -> Result<(), Error> {
                check_both(data, |rows| self.0.check(rows))
            }

            fn plan<'e>(&'e self, data: &'e D, seal: Seal) -> Plan<'e, D> {
                data.plan_sides(|| self.0.plan(&[], seal)).join(|a, b| {
                    let value = a.statistic().zip(b.statistic()).map(|(a, b)| $formula(a, b));
                    let companion = b.statistic().filter(|_| $role == Role::Ratio);
                    Slot { companion, role: $role, ..Slot::new(value) }
                })
            }

            #[inline]
            fn push_parts(&self, data: &D, parts: &mut Vec<Part>, _: Seal) {
                let [first, second] = on_both(data, |rows| self.0.estimate(rows));
                let pairs = first.values().iter().zip(second.values());
                parts.extend(pairs.map(|(&$a, &$b)| Part { value: $value, companion: $b }));
            }
        }
    };
}
comparison!(Difference, Role::Plain, |a, b| a - b, Formula::minus);
comparison!(Ratio, Role::Ratio, |a, b| a / b, |a, b| Formula::apply([a, b], |[a, b]| a / b));
comparison!(Lift, Role::Ratio, |a, b| (a - b) / b, |a, b: Formula<'e>| {
    Formula::apply([Formula::minus(a, b.clone()), b], |[change, b]| change / b)
});

/// The root of `a² + b²`, without `hypot`'s cost unless the squares leave the range of `f64`.
#[inline]
fn combined_error(a: f64, b: f64) -> f64 {
    let squares = a * a + b * b;
    if squares.is_normal() { squares.sqrt() } else { a.hypot(b) }
}

impl<T, E: HasStandardError<[T]>> HasStandardError<TwoSample<T>> for Difference<E> {
    fn standard_error(&self, ab: &TwoSample<T>) -> StandardError {
        let [a, b] = on_both(ab, |rows| self.0.standard_error(rows).0);
        StandardError::new(combined_error(a, b))
    }

    fn check_with_error(&self, ab: &TwoSample<T>) -> Result<(), Error> {
        check_both(ab, |rows| self.0.check_with_error(rows))
    }

    fn plan_with_error<'e>(&'e self, ab: &'e TwoSample<T>) -> Plan<'e, TwoSample<T>> {
        ab.plan_sides(|| self.0.plan_with_error(&[])).join(|a, b| {
            let value = a.value.clone().zip(b.value.clone()).map(|(a, b)| Formula::minus(a, b));
            let errors = a.companion.clone().zip(b.companion.clone());
            let companion =
                errors.map(|(a, b)| Formula::apply([a, b], |[a, b]| combined_error(a, b)));
            Slot { companion, ..Slot::new(value) }
        })
    }
}
