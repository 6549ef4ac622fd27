//! Rows that are numbers.

use std::ops::Neg;
use std::time::Duration;

use crate::error::Error;
use crate::numeric::lanes::any;

/// A row that the built-in statistics can read as a number: a float, an integer, `bool`, or a
/// `Duration` (in seconds).
///
/// Integers are rounded past 2<sup>53</sup>, and durations past 48 days. If that would blur the data, as it does nearby
/// timestamps in nanoseconds, it is an error: subtract an offset first.
///
/// Implement it for a newtype of your own, or use [`Of`](crate::Of) to pick a field of a record.
/// With `Neg` as well, the newtype can be tested under [`SignFlip`](crate::SignFlip).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a number",
    note = "pick a number from each row with `Of`, as in `Of(Mean, |row: &MyRow| row.field)`"
)]
pub trait Real: Copy + Sync {
    /// The relative precision of the type, which decides when two values tie.
    const EPSILON: f64 = f64::EPSILON;

    /// The row as a number.
    fn real(self) -> f64;

    /// The least and the greatest value of the type.
    #[doc(hidden)]
    const RANGE: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

    /// Whether [`real`](Real::real) may lose some of the row's last digits.
    #[doc(hidden)]
    #[inline(always)]
    fn is_rounded(self) -> bool {
        false
    }

    #[doc(hidden)]
    #[inline(always)]
    fn is_least_integer(self) -> bool {
        false
    }
}

impl Real for Duration {
    const RANGE: [f64; 2] = [0.0, f64::INFINITY];

    #[inline(always)]
    fn real(self) -> f64 {
        self.as_secs_f64()
    }

    /// From here on, neighbouring floats are about a nanosecond apart or more.
    #[inline(always)]
    fn is_rounded(self) -> bool {
        self.as_secs() >= 1 << 22 && self.subsec_nanos() > 0
    }
}

impl Real for bool {
    const RANGE: [f64; 2] = [0.0, 1.0];

    #[inline(always)]
    fn real(self) -> f64 {
        f64::from(u8::from(self))
    }
}

impl Real for f64 {
    #[inline(always)]
    fn real(self) -> f64 {
        self
    }
}

impl Real for f32 {
    const EPSILON: f64 = f32::EPSILON as f64;

    #[inline(always)]
    fn real(self) -> f64 {
        self.into()
    }
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Real for $integer {
            const RANGE: [f64; 2] = [Self::MIN as f64, Self::MAX as f64];

            #[inline(always)]
            fn real(self) -> f64 {
                self as f64
            }

            #[inline(always)]
            fn is_rounded(self) -> bool {
                self.abs_diff(0).checked_shr(53).is_some_and(|high| high > 0)
            }

            #[inline(always)]
            fn is_least_integer(self) -> bool {
                self == Self::MIN
            }
        }
    )*};
}
integers!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

/// Refuses integers and durations that lie so close together, for their size, that `f64` blurs them.
pub(crate) fn require_resolved<T, X: Real>(
    rows: &[T],
    value: impl Fn(&T) -> X,
) -> Result<(), Error> {
    if !any(rows, |row| value(row).is_rounded()) {
        return Ok(());
    }
    let numbers = rows.iter().map(|row| value(row).real());
    let [min, max] = numbers.fold([f64::MAX, f64::MIN], |[min, max], x| [min.min(x), max.max(x)]);
    let expected =
        "small enough for f64 to hold exactly, or spread widely (subtract an offset first)";
    Error::require(max - min > 1e-12 * max.abs(), "integers and durations", max, expected).map(drop)
}

/// A number that has a negative.
#[diagnostic::on_unimplemented(
    message = "`SignFlip` needs numbers that have a negative, not `{Self}`",
    note = "take the difference of each pair first, or use `PairSwap` on the pairs",
    note = "for a `Real` of your own, implement `std::ops::Neg` too"
)]
pub trait Signed: Real {
    /// The least integer of a type has none.
    fn has_negative(&self) -> bool;

    /// A number with no negative stays as it is.
    fn negated(self) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Real + Neg<Output = T>> Signed for T {
    #[inline(always)]
    fn has_negative(&self) -> bool {
        !self.is_least_integer()
    }

    #[inline(always)]
    fn negated(self) -> T {
        if self.has_negative() { -self } else { self }
    }
}

/// Names the first row that is NaN or infinite, as sample 0.
pub(crate) fn require_finite<T>(rows: &[T], value: impl Fn(&T) -> f64) -> Result<(), Error> {
    if !any(rows, |row| !value(row).is_finite()) {
        return Ok(());
    }
    match rows.iter().map(value).enumerate().find(|(_, value)| !value.is_finite()) {
        Some((position, value)) => Err(Error::NonFiniteData { sample: 0, position, value }),
        None => Ok(()),
    }
}
