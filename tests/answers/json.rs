//! Reading the reference files.

use reshuffle::prelude::*;
use serde_json::Value;

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().or_else(|| value.as_str()?.parse().ok()).expect("a number")
}

#[track_caller]
pub fn list(value: &Value) -> &[Value] {
    value.as_array().expect("a list")
}

#[track_caller]
pub fn numbers(value: &Value) -> Vec<f64> {
    list(value).iter().map(number).collect()
}

pub fn two_samples(value: &Value, [a, b]: [&str; 2]) -> TwoSample<f64> {
    TwoSample::new(&numbers(&value[a]), &numbers(&value[b]))
}

pub fn pairs(value: &Value) -> Vec<(f64, f64)> {
    numbers(&value["x"]).into_iter().zip(numbers(&value["y"])).collect()
}
