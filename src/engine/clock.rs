//! Elapsed time. It steers threads and reports, and never a result.

use std::time::Instant;

/// It stands still on a target with no clock, where asking for the time would panic.
pub(crate) struct Clock(Option<Instant>);

impl Clock {
    pub fn start() -> Self {
        Clock((!cfg!(all(target_family = "wasm", target_os = "unknown"))).then(Instant::now))
    }

    pub fn elapsed_ns(&self) -> f64 {
        self.0.map_or(0.0, |start| start.elapsed().as_nanos() as f64)
    }
}
