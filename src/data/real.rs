//! Rows that are numbers.

use std::ops::Neg;

use num_traits::AsPrimitive;

use crate::Error;

/// A row that the built-in statistics can read as a number: any float, any integer, or `bool`.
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
}

impl Real for bool {
    #[inline(always)]
    fn real(self) -> f64 {
        f64::from(u8::from(self))
    }
}

macro_rules! real {
    ($epsilon:expr; $($number:ty),*) => {$(
        impl Real for $number {
            const EPSILON: f64 = $epsilon;

            #[inline(always)]
            fn real(self) -> f64 {
                self.as_()
            }
        }
    )*};
}
real!(f64::EPSILON; f64, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);
real!(f32::EPSILON as f64; f32);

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
    const TILE: usize = 256;
    // No early exit inside a tile, so that the test is vectorized; for integers it is no work.
    let clean = |tile: &[T]| tile.iter().fold(true, |ok, row| ok & (value(row).abs() <= f64::MAX));
    if rows.chunks(TILE).all(clean) {
        return Ok(());
    }
    match rows.iter().map(value).enumerate().find(|(_, value)| !value.is_finite()) {
        Some((position, value)) => Err(Error::NonFiniteData { sample: 0, position, value }),
        None => Ok(()),
    }
}
