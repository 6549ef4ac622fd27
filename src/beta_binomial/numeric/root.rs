//! A root finder that takes the caller's steps while they behave, and bisects when they do not.

/// What the caller learnt at a point.
pub(crate) enum Probe {
    /// The point is close enough.
    Root,
    /// The function has this `value`, and the root seems to be `step` away. Any step is safe.
    Miss { value: f64, step: f64 },
}

/// After this many rounds every other step is a bisection, so a crawl cannot last.
const TRUSTED_ROUNDS: usize = 10;
const MAX_ROUNDS: usize = 200;

/// The root of an increasing function between `low` and `high`. It is the last point probed.
pub(crate) fn find_root(
    start: f64,
    [mut low, mut high]: [f64; 2],
    mut probe: impl FnMut(f64) -> Probe,
) -> f64 {
    let mut point = start;
    for round in 0.. {
        let Probe::Miss { value, step } = probe(point) else { break };
        *(if value < 0.0 { &mut low } else { &mut high }) = point;
        let inside = |next: f64| low < next && next < high;
        let trusted = round < TRUSTED_ROUNDS || round % 2 == 1;
        let next = if trusted && inside(point + step) { point + step } else { middle(low, high) };
        if !inside(next) || round == MAX_ROUNDS {
            break;
        }
        point = next;
    }
    point
}

/// Splits a range that spans orders of magnitude by order of magnitude.
fn middle(low: f64, high: f64) -> f64 {
    if high - low > 4.0 * low.abs().min(high.abs()).max(1.0) {
        low.asinh().midpoint(high.asinh()).sinh()
    } else {
        low.midpoint(high)
    }
}
