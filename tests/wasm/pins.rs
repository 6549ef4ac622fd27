//! Checks the pinned values from a program of its own, which `.ci/wasm` builds for wasm32.

use std::ops::ControlFlow;

use reshuffle::{Bootstrap, Error, Mean, Power, prelude};

#[path = "../../src/pinned.rs"]
mod pinned;

fn main() {
    // This target cannot print, so `run.mjs` looks for the message in memory. The mark is put in
    // capitals here so that the program's own text does not hold it.
    std::panic::set_hook(Box::new(|panic| {
        std::hint::black_box(format!("{}{panic}\0", "panic message:".to_uppercase()).leak());
    }));
    pinned::assert_pinned("wasm32");

    // These replicates need more memory than 32 bits can address.
    let boot = Bootstrap::new(&[1.0, 2.0, 4.0]).resamples(100_000_000).run([Mean; 6]);
    assert!(matches!(boot, Err(Error::OutOfMemory { .. })), "{boot:?}");
    // There is no clock here by which to space the reports.
    let watched = Bootstrap::new(&[1.0, 2.0, 4.0]).on_progress(|_| ControlFlow::Break(()));
    assert_eq!(watched.run_fn(|x| x[0]), Err(Error::Cancelled));
}
