//! Lays a figure out from the top down, and paints it.

use plotters::style::text_anchor::HPos;
use plotters::style::{Color, FontStyle, RGBColor};

use super::axis::{Axis, Tick};
use super::canvas::{Canvas, Font, Point, document};
use super::scene::{GREY, INK, Key, Mark, PALE, Scene, Shape, overlap};

const WIDTH: f64 = 720.0;
const MARGIN: f64 = 22.0;
const ROOM: f64 = WIDTH - 2.0 * MARGIN;
const PLOT_HEIGHT: f64 = 270.0;
const LINE: f64 = 19.0;
const TITLE_LINE: f64 = 24.0;
const KEY_WIDTH: f64 = 18.0;
const GRID: RGBColor = RGBColor(0xe6, 0xe9, 0xee);

const TITLE: Font = Font { size: 18.0, colour: INK, style: FontStyle::Bold };
const LABEL: Font = Font { size: 13.0, colour: INK, style: FontStyle::Normal };
const NOTE: Font = Font { size: 12.0, colour: GREY, style: FontStyle::Normal };
/// How much wider bold letters are.
const BOLD: f64 = 1.15;

pub fn svg([title, x_label, y_label]: [&str; 3], scene: &Scene) -> String {
    let (x, y) = (horizontal_axis(scene), vertical_axis(scene));
    let title = super::text::wrap(title, BOLD * TITLE.size, ROOM);
    let caption = super::text::wrap(&scene.caption, NOTE.size, ROOM);
    let y_label = super::text::wrap(y_label, LABEL.size, PLOT_HEIGHT);
    let y_ticks = y.ticks(6, 0.0);

    let caption_top = MARGIN - 4.0 + TITLE_LINE * title.len() as f64;
    let (legend, legend_bottom) = legend(scene, x, caption_top + height(&caption) + 8.0);
    let (left, top) = (MARGIN + height(&y_label) + widest(&y_ticks) + 14.0, legend_bottom + 14.0);
    let frame = Frame { x, y, left, right: WIDTH - MARGIN, top, bottom: top + PLOT_HEIGHT };
    let x_label = super::text::wrap(x_label, LABEL.size, frame.right - left);
    let x_label_top = frame.bottom + 30.0;

    document([WIDTH, x_label_top + height(&x_label) + 14.0], |canvas| {
        for (line, y) in stacked(&title, MARGIN - 4.0, TITLE_LINE) {
            canvas.text(line, [MARGIN, y], TITLE, HPos::Left);
        }
        for (line, y) in stacked(&caption, caption_top, LINE) {
            canvas.text(line, [MARGIN, y], NOTE, HPos::Left);
        }
        for (line, y) in stacked(&x_label, x_label_top, LINE) {
            canvas.text(line, [left.midpoint(frame.right), y], LABEL, HPos::Center);
        }
        for (line, x) in stacked(&y_label, MARGIN - 3.0, LINE) {
            canvas.upright_text(line, [x, top.midpoint(frame.bottom)], LABEL);
        }
        legend.iter().for_each(|entry| entry.paint(canvas));
        frame.paint_grid(canvas, &y_ticks);
        scene.shapes.iter().for_each(|shape| frame.paint_shape(canvas, shape));
        frame.paint_baseline(canvas, scene);
        scene.marks.iter().for_each(|mark| frame.paint_mark(canvas, mark));
    })
}

fn height(lines: &[String]) -> f64 {
    LINE * lines.len() as f64
}

/// Each line and the position of its middle.
fn stacked(lines: &[String], start: f64, spacing: f64) -> impl Iterator<Item = (&String, f64)> {
    lines.iter().enumerate().map(move |(i, line)| (line, start + spacing * (i as f64 + 0.5)))
}

fn widest(ticks: &[Tick]) -> f64 {
    ticks.iter().map(|tick| super::text::width(&tick.label, NOTE.size)).fold(0.0, f64::max)
}

/// Takes in the marks too, unless they would squeeze the distribution.
fn horizontal_axis(scene: &Scene) -> Axis {
    let own = Axis::new(scene.range);
    let reach = Axis::new([own.low - 2.0 * own.width(), own.high + 2.0 * own.width()]);
    let has_meaning = |value: &f64| (scene.domain[0]..=scene.domain[1]).contains(value);
    let marks = scene.marks.iter().map(|mark| mark.value).filter(|&value| reach.contains(value));
    let [low, high] = marks
        .filter(has_meaning)
        .fold(own.range(), |[low, high], value| [low.min(value), high.max(value)]);
    let padding = 0.025 * (high - low);
    Axis::new([low - padding, high + padding])
}

fn vertical_axis(scene: &Scene) -> Axis {
    Axis::new([0.0, if scene.peak > 1e-290 { 1.06 * scene.peak } else { 1.0 }])
}

struct LegendEntry {
    key: Key,
    lines: Vec<String>,
    top_left: Point,
}

/// The entries, flowing in rows from `top`, and where they end.
fn legend(scene: &Scene, axis: Axis, top: f64) -> (Vec<LegendEntry>, f64) {
    let marks = scene.marks.iter().map(|mark| {
        let note = if axis.contains(mark.value) { "" } else { " (off the axis)" };
        (mark.key(), format!("{}{note}", mark.label))
    });
    let (mut next, mut bottom) = ([MARGIN, top], top);
    let place = |(key, label): (Key, String)| {
        let lines = super::text::wrap(&label, LABEL.size, ROOM - KEY_WIDTH - 6.0);
        let widths = lines.iter().map(|line| super::text::width(line, LABEL.size));
        let width = KEY_WIDTH + 6.0 + widths.fold(0.0, f64::max);
        let top_left = if next[0] + width > MARGIN + ROOM { [MARGIN, bottom] } else { next };
        next = [top_left[0] + width + 10.0, top_left[1]];
        bottom = bottom.max(top_left[1] + height(&lines));
        LegendEntry { key, lines, top_left }
    };
    let entries = scene.legend.iter().cloned().chain(marks).map(place).collect();
    (entries, bottom)
}

impl LegendEntry {
    fn paint(&self, canvas: &Canvas) {
        let [left, top] = self.top_left;
        let (right, middle) = (left + KEY_WIDTH, top + LINE / 2.0);
        match self.key {
            Key::Fill { colour, opacity } => {
                canvas.rectangle([left, middle - 6.0], [right, middle + 6.0], colour.mix(opacity));
            }
            Key::Line { .. } => canvas.path(&[[left, middle], [right, middle]], self.key),
        }
        for (line, y) in stacked(&self.lines, top, LINE) {
            canvas.text(line, [right + 6.0, y], LABEL, HPos::Left);
        }
    }
}

/// The plotting area: its axes, and its sides in pixels.
struct Frame {
    x: Axis,
    y: Axis,
    left: f64,
    right: f64,
    top: f64,
    bottom: f64,
}

impl Frame {
    fn across(&self, value: f64) -> f64 {
        self.left + self.x.share(value) * (self.right - self.left)
    }

    fn up(&self, value: f64) -> f64 {
        self.bottom - self.y.share(value) * PLOT_HEIGHT
    }

    fn paint_grid(&self, canvas: &Canvas, ticks: &[Tick]) {
        for tick in ticks {
            let y = self.up(tick.value);
            canvas.line(&[[self.left, y], [self.right, y]], GRID, 1.0);
            canvas.text(&tick.label, [self.left - 8.0, y], NOTE, HPos::Right);
        }
    }

    fn paint_baseline(&self, canvas: &Canvas, scene: &Scene) {
        canvas.line(&[[self.left, self.bottom], [self.right, self.bottom]], GREY, 1.0);
        let fits = |ticks: &Vec<Tick>| {
            let gap = |pair: &[Tick]| self.across(pair[1].value) - self.across(pair[0].value);
            ticks.windows(2).all(|pair| gap(pair) > widest(ticks) + 16.0)
        };
        let least_step = f64::from(scene.is_whole);
        let ticks = (1..=10).rev().map(|parts| self.x.ticks(parts, least_step)).find(fits);
        for Tick { value, label } in ticks.unwrap_or_default() {
            let (x, half) = (self.across(value), super::text::width(&label, NOTE.size) / 2.0);
            if (scene.domain[0]..=scene.domain[1]).contains(&value) {
                canvas.line(&[[x, self.bottom], [x, self.bottom + 5.0]], GREY, 1.0);
                if half < x && x + half < WIDTH {
                    canvas.text(&label, [x, self.bottom + 16.0], NOTE, HPos::Center);
                }
            }
        }
    }

    fn paint_shape(&self, canvas: &Canvas, shape: &Shape) {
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

    fn paint_mark(&self, canvas: &Canvas, mark: &Mark) {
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
