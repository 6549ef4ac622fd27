//! A sum of floats whose bits do not depend on the order of its terms.
//!
//! A float is written in base 2^64, where it has at most two digits. The digits in each place are
//! summed as integers, and nothing is carried until the sum is read. Only the three highest places
//! that any term reached are kept. Which those are does not depend on the order, and neither does
//! an integer sum. This is the idea of Demmel and Nguyen's binned sums.
//!
//! The sum is exact unless some term is under 2^-64 of the largest, and is rounded once, when read.

/// The place whose unit is 1. It is high enough that the last bit of any float has a place too.
const ONES: i32 = 17;

/// Adding this to a value under 2^51 rounds it to a whole number, which the last bits then hold.
const ROUNDER: f64 = (3u64 << 51) as f64;

/// The alignment keeps each sum in one cache line.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[repr(align(64))]
pub(crate) struct Sum {
    /// The place of `digits[0]`.
    pub top: u8,
    /// The sums of digits, from the highest place down. They hold 2^63 terms without overflow.
    pub digits: [i128; 3],
}

impl Sum {
    /// Adds a finite value.
    #[inline(always)]
    pub fn add(&mut self, value: f64) {
        // Most logs hold counts. This does for them what the code below would, in fewer steps.
        let shifted = value + ROUNDER;
        if shifted - ROUNDER == value && value.abs() < ROUNDER / 3.0 && self.top == ONES as u8 {
            self.digits[0] += i128::from(shifted.to_bits() as i64 - ROUNDER.to_bits() as i64);
            return;
        }
        let bits = value.to_bits();
        let exponent = (bits >> 52) as u32 & 0x7ff;
        let mantissa = bits & ((1 << 52) - 1) | u64::from(exponent != 0) << 52;
        let last_bit = exponent.max(1) + (64 * ONES - 1075) as u32;
        let wide = u128::from(mantissa) << (last_bit % 64);
        let sign = i128::from(bits as i64 >> 63);
        let [high, low] = [wide >> 64, wide].map(|digit| (i128::from(digit as u64) ^ sign) - sign);
        // Zeros are common and come at random, so they take the usual path and add nothing.
        let place =
            std::hint::select_unpredictable(mantissa == 0, self.top, (last_bit / 64 + 1) as u8);
        if place == self.top {
            self.digits[0] += high;
            self.digits[1] += low;
        } else {
            self.add_far(place, high, low);
        }
    }

    #[cold]
    fn add_far(&mut self, top: u8, high: i128, low: i128) {
        self.merge(&Sum { top, digits: [high, low, 0] });
    }

    pub fn merge(&mut self, other: &Sum) {
        let top = self.top.max(other.top);
        let digit = |sum: &Sum, i: usize| {
            i.checked_sub(usize::from(top - sum.top)).map_or(0, |i| sum.digits[i])
        };
        *self = Sum { top, digits: std::array::from_fn(|i| digit(self, i) + digit(other, i)) };
    }

    /// The float nearest to the sum.
    pub fn value(&self) -> f64 {
        let is_negative = carried(self.digits).0 < 0;
        let (high, low) = carried(self.digits.map(|x| if is_negative { -x } else { x }));
        let excess = 128 - high.leading_zeros();
        // Bits that are shifted out still decide a tie, so they leave a mark in the last bit.
        let is_inexact = low.unbounded_shl(128 - excess) != 0;
        let leading =
            (high as u128).unbounded_shl(128 - excess) | low >> excess | u128::from(is_inexact);
        let exponent = 64 * (i32::from(self.top) - 2 - ONES) + excess as i32;
        // The whole power of two may lie outside the range of a float, but its halves do not.
        let size = leading as f64 * two_to(exponent / 2) * two_to(exponent - exponent / 2);
        if is_negative { -size } else { size }
    }
}

/// The upper and lower halves of the 256-bit integer that the digits stand for.
fn carried([high, middle, low]: [i128; 3]) -> (i128, u128) {
    let middle = middle + (low >> 64);
    (high + (middle >> 64), (middle as u128) << 64 | u128::from(low as u64))
}

fn two_to(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}
