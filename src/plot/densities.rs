//! The scenes of posteriors.

use plotters::style::RGBColor;

use super::scene::{BLUE, GREY, Key, LEVEL, Mark, ORANGE, Scene, Shape, hull, overlap};
use crate::beta_binomial::posterior::BetaBinomial;
use crate::{interval::Interval, print::Rounded};

const ALL_RATES: [f64; 2] = [0.0, 1.0];
const MOST_STEPS_BETWEEN: usize = 12;
const POINTS: u32 = 160;
/// Near an infinite density, this many points may run off the top.
const POINTS_OFF_THE_TOP: usize = 2;
const ARM_COLOURS: [RGBColor; 8] = [
    BLUE,
    ORANGE,
    RGBColor(0x00, 0x8a, 0x63),
    RGBColor(0xb0, 0x4a, 0x98),
    RGBColor(0xc4, 0x9a, 0x00),
    RGBColor(0x3a, 0xb0, 0xd8),
    RGBColor(0x7a, 0x4b, 0x2a),
    GREY,
];

pub fn steps(steps: &[BetaBinomial], interval: Option<Interval>) -> Scene {
    let Some((&last, earlier)) = steps.split_last() else { return empty() };
    let interval = interval.unwrap_or_else(|| default_interval(&last));
    let between = earlier.get(1..).unwrap_or_default();
    let between = between.iter().step_by(between.len().div_ceil(MOST_STEPS_BETWEEN).max(1));

    let mut scene = Scene { caption: last.to_string(), domain: ALL_RATES, ..Scene::default() };
    let faint = Key::Fill { colour: GREY, opacity: 0.07 };
    let (dashed, outline) = (line(GREY, true), line(BLUE, false));
    let inside = Key::Fill { colour: BLUE, opacity: 0.45 };
    if let Some(&prior) = earlier.first() {
        scene.legend.push((dashed, "prior".into()));
        scene.shapes.push(whole(prior, dashed));
    }
    let has_between = between.len() > 0;
    if has_between {
        scene.legend.push((Key::Fill { colour: GREY, opacity: 0.18 }, "earlier".into()));
        scene.shapes.splice(..0, between.map(|&step| whole(step, faint)));
    }
    let span = [interval.low(), interval.high()];
    scene.shapes.extend([whole(last, faint), Shape::Density { of: last, span, key: inside }]);
    scene.shapes.push(whole(last, outline));
    scene.legend.extend([(outline, "posterior".into()), (inside, interval.to_string())]);
    if let Some(mode) = last.mode() {
        let label = format!("mode {}", Rounded::new(mode, (span[1] - span[0]) / 2.0, None));
        scene.marks.push(Mark::new(mode, label));
    }

    // Earlier beliefs may be far wider, and must not squeeze the last into a line.
    let [low, high] = bulk(&last);
    let reach = (high - low) * if has_between { 1.25 } else { 0.4 };
    framed(scene, [low - reach, high + reach])
}

pub fn arms(arms: &[(String, BetaBinomial)]) -> Scene {
    let mut scene = Scene { domain: ALL_RATES, ..Scene::default() };
    for (&(ref name, arm), colour) in arms.iter().zip(ARM_COLOURS.into_iter().cycle()) {
        let (interval, inside) = (default_interval(&arm), Key::Fill { colour, opacity: 0.35 });
        let span = [interval.low(), interval.high()];
        scene.shapes.insert(0, Shape::Density { of: arm, span, key: inside });
        scene.shapes.push(whole(arm, line(colour, false)));
        scene.legend.push((Key::Fill { colour, opacity: 0.7 }, format!("{name}: {interval}")));
    }
    if arms.is_empty() { empty() } else { framed(scene, ALL_RATES) }
}

/// Evenly spaced rates, with both ends.
pub fn rates([low, high]: [f64; 2]) -> impl Iterator<Item = f64> {
    (0..=POINTS).map(move |i| (low + (high - low) * (f64::from(i) / f64::from(POINTS))).min(high))
}

fn empty() -> Scene {
    let caption = "There are no posteriors to draw.".into();
    Scene { caption, range: ALL_RATES, domain: ALL_RATES, ..Scene::default() }
}

fn default_interval(posterior: &BetaBinomial) -> Interval {
    posterior.credible_interval(LEVEL).expect("the level is between 0 and 1")
}

fn line(colour: RGBColor, is_dashed: bool) -> Key {
    Key::Line { colour, is_dashed }
}

fn whole(of: BetaBinomial, key: Key) -> Shape {
    Shape::Density { of, span: bulk(&of), key }
}

/// Where nearly all the probability is, up to any end at which the density is infinite.
fn bulk(posterior: &BetaBinomial) -> [f64; 2] {
    let curve = posterior.density_curve();
    let [low, high] = hull(curve.iter().map(|point| [point.rate; 2])).unwrap_or(ALL_RATES);
    let near = 0.01 * (high - low);
    [if low < near { 0.0 } else { low }, if high > 1.0 - near { 1.0 } else { high }]
}

/// Sets the axes to show the scene's densities, as far as they lie within `limits`.
fn framed(mut scene: Scene, limits: [f64; 2]) -> Scene {
    let outlines = Vec::from_iter(scene.shapes.iter().filter_map(|shape| match *shape {
        Shape::Density { of, span, .. } if span == bulk(&of) => Some((of, overlap(span, limits))),
        _ => None,
    }));
    let shown = outlines.iter().filter(|(_, [low, high])| low <= high);
    scene.range = hull(shown.clone().map(|&(_, span)| span)).unwrap_or(ALL_RATES);
    let mut is_cut = false;
    for &(of, span) in shown {
        let heights: Vec<f64> = rates(span).map(|rate| of.pdf(rate)).collect();
        let skip = |end: f64| if end.is_finite() { 0 } else { POINTS_OFF_THE_TOP };
        let (first, last) = (skip(heights[0]), skip(heights[heights.len() - 1]));
        let kept = heights[first..heights.len() - last].iter().filter(|height| height.is_finite());
        scene.peak = kept.fold(scene.peak, |peak, &height| peak.max(height));
        is_cut |= first + last > 0;
    }
    if is_cut {
        scene.caption += if scene.caption.is_empty() { "" } else { ". " };
        scene.caption += "A density that is infinite at an end is cut off at the top.";
    }
    scene
}
