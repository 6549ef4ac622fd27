//! The scenes of a test and of a bootstrap.

use plotters::style::RGBColor;

use super::scene::{Key, Mark, ORANGE, PALE, SKY, Scene, Shape, hull};
use crate::bootstrap::replicates::Replicates;
use crate::hypothesis::result::TestResult;
use crate::numeric::histogram::{Bin, UNSEEN};
use crate::numeric::order::quantile;
use crate::{alternative::Alternative, error::Error, interval::Interval, print::Rounded};

const EVERYTHING: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
const NOTHING: [f64; 2] = [f64::INFINITY, f64::NEG_INFINITY];

pub fn test(test: &TestResult) -> Scene {
    let observed = test.observed();
    let (tails, middle) = match test.counted_tail() {
        Alternative::FartherFrom(centre) => {
            let distance = (observed - centre).abs();
            (
                vec![[f64::NEG_INFINITY, centre - distance], [centre + distance, f64::INFINITY]],
                centre,
            )
        }
        Alternative::Less => (vec![[f64::NEG_INFINITY, observed]], f64::INFINITY),
        _ => (vec![[observed, f64::INFINITY]], f64::NEG_INFINITY),
    };
    // A bin that is counted in part is shaded over that share of its width, from the outer side.
    let shaded = |bin: &Bin, [low, high]: [f64; 2]| match bin.counted / bin.probability {
        0.0 => NOTHING,
        1.0.. => EVERYTHING,
        share if low.midpoint(high) < middle => [low, low + share * (high - low)],
        share => [high - share * (high - low), high],
    };
    let mut scene = histogram(&test.histogram(), ORANGE, shaded);
    scene.shapes.splice(..0, tails.into_iter().map(|span| Shape::Band { span, colour: ORANGE }));

    let p_value = Rounded::alone(test.p_value());
    let relation = if test.is_at_floor() { "≤" } else { "=" };
    let counted = match test.alternative() {
        Alternative::TwoSided => format!("smaller tail, doubled: p {relation} {p_value}"),
        _ => format!("at least as extreme: p {relation} {p_value}"),
    };
    scene.legend = vec![(Key::solid(PALE), "under the null".into()), (Key::solid(ORANGE), counted)];
    let label =
        format!("observed {}", Rounded::new(observed, resolution(observed, scene.range), None));
    scene.marks.push(Mark::new(observed, label));
    let source = match test.is_exact() {
        true => "Exact".to_owned(),
        false => resamples(test.null_values().len(), test.dropped()),
    };
    scene.caption = format!("Null: {}. {source}.{}", test.null, scene.caption);
    scene
}

pub fn bootstrap(replicates: &Replicates, interval: Result<Interval, Error>) -> Scene {
    let ends = interval.as_ref().map_or(NOTHING, |interval| [interval.low(), interval.high()]);
    let (bins, values) = (replicates.histogram(), replicates.values());
    // A bar that stands for one value is inside the interval or outside it, never cut.
    let shaded = |bin: &Bin, span: [f64; 2]| {
        let held = values.iter().filter(|value| (bin.low..=bin.high).contains(value));
        let [least, most] = hull(held.map(|&value| [value; 2])).unwrap_or(span);
        let (slack, is_open) = (1e-3 * (span[1] - span[0]), !(bin.high - bin.low).is_finite());
        let is_inside = ends[0] - slack <= least && most <= ends[1] + slack;
        match is_open || most - least <= slack {
            true if is_inside => EVERYTHING,
            true => NOTHING,
            false => ends,
        }
    };
    let mut scene = histogram(&bins, SKY, shaded);

    let (estimate, error) = (replicates.estimate(), replicates.standard_error());
    let scale = if interval.is_ok() { ends[1] / 2.0 - ends[0] / 2.0 } else { error };
    let [estimate_text, error] = [estimate, error].map(|value| Rounded::new(value, scale, None));
    scene.marks.push(Mark::new(estimate, format!("estimate {estimate_text}")));
    scene.legend.push((Key::solid(PALE), "resamples".into()));
    let source = resamples(values.len(), replicates.dropped());
    scene.caption = format!("Standard error {error}. {source}.{}", scene.caption);
    match interval {
        Ok(interval) => {
            scene.shapes.insert(0, Shape::Band { span: ends, colour: SKY });
            scene.legend.push((Key::solid(SKY), interval.to_string()));
            scene.range = hull([scene.range, ends]).unwrap_or(ends);
        }
        Err(cause) => scene.caption += &format!(" No 95% interval: {cause}."),
    }
    scene
}

fn resamples(count: usize, dropped: usize) -> String {
    match dropped {
        0 => format!("{count} resamples"),
        _ => format!("{count} resamples and {dropped} undefined"),
    }
}

/// The scale whose first four digits tell `value` from its neighbours on the axis.
fn resolution(value: f64, [low, high]: [f64; 2]) -> f64 {
    value.abs().min(10.0 * (high - low))
}

/// `shaded` gets a bin and the span of its bar. A bin with an infinite edge is drawn apart, beyond
/// the ticks, and the caption says what it holds.
fn histogram(bins: &[Bin], colour: RGBColor, shaded: impl Fn(&Bin, [f64; 2]) -> [f64; 2]) -> Scene {
    let width = |bin: &Bin| bin.high - bin.low;
    let (closed, open): (Vec<&Bin>, Vec<&Bin>) =
        bins.iter().partition(|bin| width(bin).is_finite());
    let range = hull(closed.iter().map(|bin| [bin.low, bin.high])).unwrap_or([0.0; 2]);
    let widths = Vec::from_iter(closed.iter().map(|bin| width(bin)));
    let usual_width = if widths.is_empty() { 0.0 } else { quantile(&widths, 0.5) };
    let is_whole = closed.iter().all(|bin| bin.low.midpoint(bin.high).fract() == 0.0);
    let mut scene = Scene { range, domain: EVERYTHING, is_whole, ..Scene::default() };

    let mut bars = Vec::from_iter(closed.into_iter().map(|bin| {
        let stretch =
            if usual_width.min(width(bin)) > 0.0 { usual_width / width(bin) } else { 1.0 };
        (bin, [bin.low, bin.high], bin.probability * stretch)
    }));
    let room = if usual_width > 0.0 { usual_width } else { 0.1 * range[0].abs().max(1.0) };
    let gap = room.max((range[1] - range[0]) / 25.0);
    for bin in open.into_iter().filter(|bin| bin.probability > 2.0 * UNSEEN) {
        let (end, start, name, side, edge) = match bin.low == f64::NEG_INFINITY {
            true => (0, range[0] - gap - room, "first", "down", bin.high),
            false => (1, range[1] + gap, "last", "up", bin.low),
        };
        bars.push((bin, [start, start + room], bin.probability));
        scene.domain[end] = range[end];
        scene.range[end] = [start, start + room][end];
        let edge = Rounded::new(edge, resolution(edge, range), None);
        scene.caption += &format!(" The {name} bar holds all values from {edge} {side}.");
    }
    for (bin, span, height) in bars {
        scene.peak = scene.peak.max(height);
        scene.shapes.push(Shape::Bar { span, height, shaded: shaded(bin, span), colour });
    }
    scene
}
