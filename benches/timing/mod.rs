//! Times a call, and prints a time.

use std::hint::black_box;
use std::time::Instant;

/// The answer, and the best time in milliseconds over 30 ms of calls.
pub fn time<T>(call: impl Fn() -> T) -> (T, f64) {
    let (begin, mut best) = (Instant::now(), f64::INFINITY);
    loop {
        let start = Instant::now();
        let answer = black_box(call());
        best = best.min(start.elapsed().as_secs_f64() * 1e3);
        if begin.elapsed().as_millis() >= 30 {
            return (answer, best);
        }
    }
}

pub fn three_digits(x: f64) -> String {
    format!("{x:.*}", (2.0 - x.log10().floor()).max(0.0) as usize)
}
