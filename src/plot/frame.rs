//! Paints what lies on the axes: ticks, shapes and marks.

use plotters::style::text_anchor::HPos;
use plotters::style::{Color, FontStyle, RGBColor};

use super::axis::{Axis, Tick};
use super::canvas::{Canvas, Font, Point};
use super::scene::{GREY, INK, Key, Mark, PALE, Scene, Shape, overlap};

pub const WIDTH: f64 = 720.0;
pub const GRID: RGBColor = RGBColor(0xe6, 0xe9, 0xee);
pub const LABEL: Font = Font { size: 13.0, colour: INK, style: FontStyle::Normal };
pub const NOTE: Font = Font { size: 12.0, colour: GREY, style: FontStyle::Normal };

pub fn widest(ticks: &[Tick]) -> f64 {
    ticks.iter().map(|tick| super::text::width(&tick.label, NOTE.size)).fold(0.0, f64::max)
}

/// The plotting area: its axes, and its sides in pixels.
pub struct Frame {
    pub x: Axis,
    pub y: Axis,
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
}

impl Frame {
    pub fn across(&self, value: f64) -> f64 {
        self.left + self.x.share(value) * (self.right - self.left)
    }

    fn up(&self, value: f64) -> f64 {
        self.bottom - self.y.share(value) * (self.bottom - self.top)
    }

    pub fn paint_grid(&self, canvas: &Canvas, ticks: &[Tick]) {
        for tick in ticks {
            let y = self.up(tick.value);
            canvas.line(&[[self.left, y], [self.right, y]], GRID, 1.0);
            canvas.text(&tick.label, [self.left - 8.0, y], NOTE, HPos::Right);
        }
    }

    /// As many ticks of the horizontal axis as have room for their labels.
    pub fn ticks(&self, scene: &Scene) -> Vec<Tick> {
        let fits = |ticks: &Vec<Tick>| {
            let gap = |pair: &[Tick]| self.across(pair[1].value) - self.across(pair[0].value);
            ticks.windows(2).all(|pair| gap(pair) > widest(ticks) + 16.0)
        };
        let least_step = f64::from(scene.is_whole);
        let ticks = (1..=10).rev().map(|parts| self.x.ticks(parts, least_step)).find(fits);
        let has_meaning = |tick: &Tick| (scene.domain[0]..=scene.domain[1]).contains(&tick.value);
        ticks.into_iter().flatten().filter(has_meaning).collect()
    }

    pub fn paint_baseline(&self, canvas: &Canvas, scene: &Scene) {
        canvas.line(&[[self.left, self.bottom], [self.right, self.bottom]], GREY, 1.0);
        for Tick { value, label } in self.ticks(scene) {
            let (x, half) = (self.across(value), super::text::width(&label, NOTE.size) / 2.0);
            canvas.line(&[[x, self.bottom], [x, self.bottom + 5.0]], GREY, 1.0);
            if half < x && x + half < WIDTH {
                canvas.text(&label, [x, self.bottom + 16.0], NOTE, HPos::Center);
            }
        }
    }

    pub fn paint_shape(&self, canvas: &Canvas, shape: &Shape) {
        let column = |[left, right]: [f64; 2], top: f64, colour| {
            if left < right {
                canvas.rectangle([left, top], [right, self.bottom], colour);
            }
        };
        let pixels = |span: [f64; 2]| span.map(|end| self.across(end));
        match *shape {
            Shape::Band { span, colour } => column(pixels(span), self.top, colour.mix(0.08)),
            Shape::Bar { span, height, shaded, colour } => {
                let [left, right] = pixels(span);
                let half = if span[0] < span[1] {
                    ((right - left) / 2.0 - 0.5).clamp(0.6, 30.0)
                } else {
                    12.0
                };
                let middle = left.midpoint(right);
                let (bar, top) = ([middle - half, middle + half], self.up(height));
                let part = overlap(bar, pixels(shaded));
                if part != bar {
                    column(bar, top, PALE.mix(1.0));
                }
                column(part, top, colour.mix(1.0));
            }
            Shape::Density { of, span, key } => {
                let span = overlap(span, self.x.range());
                if span[0] > span[1] {
                    return;
                }
                let point = |rate| [self.across(rate), self.up(of.pdf(rate))];
                let mut points: Vec<Point> = super::densities::rates(span).map(point).collect();
                if let Key::Fill { .. } = key {
                    points.extend([span[1], span[0]].map(|end| [self.across(end), self.bottom]));
                } else {
                    // An outline that runs off the top must not turn and run along it.
                    let is_inside = |point: &Point| point[1] > self.top;
                    let last = points.iter().rposition(is_inside).unwrap_or(0);
                    points.truncate(last + 2);
                    points
                        .drain(..points.iter().position(is_inside).unwrap_or(0).saturating_sub(1));
                }
                canvas.path(&points, key);
            }
        }
    }

    pub fn paint_mark(&self, canvas: &Canvas, mark: &Mark) {
        let x = self.across(mark.value);
        if self.x.contains(mark.value) {
            canvas.path(&[[x, self.bottom], [x, self.top]], mark.key());
        } else if !mark.value.is_nan() {
            let (inward, y) = (if mark.value < self.x.low { 1.0 } else { -1.0 }, self.top + 16.0);
            let neck = x + 10.0 * inward;
            canvas.path(&[[x + 32.0 * inward, y], [neck, y]], mark.key());
            canvas.path(&[[x, y], [neck, y - 5.0], [neck, y + 5.0]], Key::solid(mark.colour));
        }
    }
}
