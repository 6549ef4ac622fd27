//! Lays a figure out from the top down, and paints it.

use plotters::style::text_anchor::HPos;
use plotters::style::{Color, FontStyle};

use super::canvas::{Canvas, Font, Point, document};
use super::frame::{Frame, LABEL, NOTE, WIDTH, widest};
use super::scene::{INK, Key, Scene};
use super::{axis::Axis, rows::Rows};

const MARGIN: f64 = 22.0;
const ROOM: f64 = WIDTH - 2.0 * MARGIN;
const PLOT_HEIGHT: f64 = 270.0;
const LINE: f64 = 19.0;
const TITLE_LINE: f64 = 24.0;
const KEY_WIDTH: f64 = 18.0;

const TITLE: Font = Font { size: 18.0, colour: INK, style: FontStyle::Bold };
/// How much wider bold letters are.
const BOLD: f64 = 1.15;

pub fn svg([title, x_label, y_label]: [&str; 3], scene: &Scene) -> String {
    let (x, y) = (horizontal_axis(scene), vertical_axis(scene));
    let title = super::text::wrap(title, BOLD * TITLE.size, ROOM);
    let caption = super::text::wrap(&scene.caption, NOTE.size, ROOM);
    let y_label = super::text::wrap(y_label, LABEL.size, PLOT_HEIGHT);
    let indent = if y_label.is_empty() { 0.0 } else { height(&y_label) + 8.0 };
    let span = [MARGIN + indent, WIDTH - MARGIN];
    let rows = scene.rows.as_ref().map(|rows| Rows::new(rows, span));
    let y_ticks = y.ticks(6, 0.0);

    let caption_top = MARGIN - 4.0 + TITLE_LINE * title.len() as f64;
    let (legend, legend_bottom) = legend(scene, x, caption_top + height(&caption) + 8.0);
    let ([left, right], plot_height) = match &rows {
        Some(rows) => {
            // A few rows may be shorter than the label beside them.
            let label = y_label.iter().map(|line| super::text::width(line, LABEL.size));
            (rows.sides, label.fold(rows.height(), f64::max).ceil())
        }
        None => {
            ([MARGIN + height(&y_label) + widest(&y_ticks) + 14.0, WIDTH - MARGIN], PLOT_HEIGHT)
        }
    };
    let top = legend_bottom + 14.0;
    let frame = Frame { x, y, left, right, top, bottom: top + plot_height };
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
        if let Some(rows) = &rows {
            rows.paint(canvas, &frame, scene);
            return frame.paint_baseline(canvas, scene);
        }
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
