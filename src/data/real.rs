//! Rows that are numbers.

use std::ops::Neg;
use std::time::Duration;

use num_traits::AsPrimitive;

use crate::error::Error;
use crate::numeric::lanes::any;

/// A row that the built-in statistics can read as a number: a float, an integer, `bool`, or a
/// `Duration` (in seconds).
///
/// Past 2<sup>53</sup>, integers are rounded. If that would blur the data, as it does nearby
/// timestamps in nanoseconds, it is an error: subtract an offset first.
///
/// Implement it for a newtype of your own, or use [`Of`](crate::Of) to pick a field of a record.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a number",
    note = "pick a number from each row with `Of`, as in `Of(Mean, |row: &MyRow| row.field)`"
)]
pub trait Real: Copy + Sync {
    /// The relative precision of the type, which decides when two values tie.
    const EPSILON: f64 = f64::EPSILON;

    /// The row as a number.
    fn real(self) -> f64;

    /// Whether [`real`](Real::real) may lose some of the row's last digits.
    #[doc(hidden)]
    #[inline(always)]
    fn is_rounded(self) -> bool {
        false
    }
}

impl Real for Duration {
    #[inline(always)]
    fn real(self) -> f64 {
        self.as_secs_f64()
    }
}

impl Real for bool {
    #[inline(always)]
    fn real(self) -> f64 {
        f64::from(u8::from(self))
    }
}

macro_rules! real {
    ($($number:ty),*; $items:tt) => {$(real!(@one $number, $items);)*};
    (@one $number:ty, { $($item:item)* }) => {
        impl Real for $number {
            #[inline(always)]
            fn real(self) -> f64 {
                self.as_()
            }

            $($item)*
        }
    };
}
real!(f64, i8, i16, i32, u8, u16, u32; {});
real!(f32; { const EPSILON: f64 = f32::EPSILON as f64; });
real!(i64, i128, isize, u64, u128, usize; {
    #[inline(always)]
    fn is_rounded(self) -> bool {
        self.abs_diff(0).checked_shr(53).is_some_and(|high| high > 0)
    }
});

/// Refuses integers that lie so close together, for their size, that `f64` blurs them.
pub(crate) fn require_resolved<T, X: Real>(
    rows: &[T],
    value: impl Fn(&T) -> X,
) -> Result<(), Error> {
    if !any(rows, |row| value(row).is_rounded()) {
        return Ok(());
    }
    let numbers = rows.iter().map(|row| value(row).real());
    let [min, max] = numbers.fold([f64::MAX, f64::MIN], |[min, max], x| [min.min(x), max.max(x)]);
    let expected = "within 2^53 of 0 or spread widely (subtract an offset first)";
    Error::require(max - min > 1e-12 * max.abs(), "integers", max, expected).map(drop)
}

/// A number that has a negative.
#[diagnostic::on_unimplemented(
    message = "`SignFlip` needs floats or signed integers, not `{Self}`",
    note = "take the difference of each pair first, or use `PairSwap` on the pairs"
)]
pub trait Signed: Real {
    /// The least integer of a type has no negative and stays as it is.
    fn negated(self) -> Self;
}

macro_rules! signed {
    ($negate:ident; $($number:ty),*) => {$(
        impl Signed for $number {
            #[inline(always)]
            fn negated(self) -> Self {
                self.$negate()
            }
        }
    )*};
}
signed!(neg; f32, f64);
signed!(wrapping_neg; i8, i16, i32, i64, i128, isize);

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
