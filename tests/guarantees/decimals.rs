//! Data that is exact on paper and rounded in floating point.

use std::ops::RangeInclusive;
use std::str::FromStr;

use proptest::prelude::*;

/// Writes a whole number of steps as `(offset + steps) × 10^exponent`.
#[derive(Debug, Clone, Copy)]
pub struct Decimal {
    pub offset: i64,
    pub exponent: i32,
}

impl Decimal {
    pub fn read<T: FromStr<Err: std::fmt::Debug>>(self, steps: &[i64]) -> Vec<T> {
        steps
            .iter()
            .map(|k| format!("{}e{}", self.offset + k, self.exponent).parse().unwrap())
            .collect()
    }
}

/// Offsets of up to `digits` digits, and steps from 1e-12 to 1e12.
pub fn decimal(digits: u32) -> impl Strategy<Value = Decimal> {
    let size = prop_oneof![0..=digits, Just(digits)];
    let offset = size.prop_flat_map(|digits| -(10i64.pow(digits))..=10i64.pow(digits));
    let exponent = prop_oneof![-3..=0, -12..=12];
    (offset, exponent).prop_map(|(offset, exponent)| Decimal { offset, exponent })
}

/// Small whole numbers, often tied.
pub fn steps(len: RangeInclusive<usize>) -> impl Strategy<Value = Vec<i64>> {
    prop::sample::select(vec![1i64, 3, 12, 200])
        .prop_flat_map(move |most| prop::collection::vec(0..=most, len.clone()))
}

/// As [`steps`], often with one value up to `10^digits` steps away.
pub fn steps_with_outlier(
    len: RangeInclusive<usize>,
    digits: u32,
) -> impl Strategy<Value = Vec<i64>> {
    (steps(len), 0..=digits, -1i64..=1).prop_map(|(mut steps, digits, sign)| {
        steps[0] += sign * 10i64.pow(digits);
        steps
    })
}
