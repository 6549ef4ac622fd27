//! Lays out and paints the rows of a forest plot: labels, then intervals, then their figures.

use plotters::style::{Color, WHITE, text_anchor::HPos};

use super::canvas::Canvas;
use super::frame::{Frame, GRID, LABEL, NOTE};
use super::scene::{BLUE, GREY, Row, Scene};
use super::text::{width, wrap};

/// The most pixels that the labels, and the figures, may take from the intervals.
const MOST_WIDTH: f64 = 200.0;
const GAP: f64 = 12.0;
const LINE: f64 = 15.0;
const PADDING: f64 = 9.0;

pub struct Rows<'a> {
    rows: Vec<Fitted<'a>>,
    /// The sides of the whole table.
    span: [f64; 2],
    /// The sides of the plotting area.
    pub sides: [f64; 2],
}

struct Fitted<'a> {
    row: &'a Row,
    label: Vec<String>,
    note: Vec<String>,
}

impl Fitted<'_> {
    fn height(&self) -> f64 {
        LINE * self.label.len().max(self.note.len()) as f64 + PADDING
    }
}

impl<'a> Rows<'a> {
    pub fn new(rows: &'a [Row], span: [f64; 2]) -> Self {
        let column = |texts: &mut dyn Iterator<Item = &String>, size| {
            let lines = texts.flat_map(|text| wrap(text, size, MOST_WIDTH));
            lines.map(|line| width(&line, size)).fold(0.0, f64::max) + GAP
        };
        let mut figures = rows.iter().filter(|row| row.ends.is_some()).map(|row| &row.note);
        let left = span[0] + column(&mut rows.iter().map(|row| &row.label), LABEL.size);
        let right = span[1] - column(&mut figures, NOTE.size);
        let fit = |row: &'a Row| {
            // The reason for a refusal takes the place of the interval too.
            let room = if row.ends.is_some() { MOST_WIDTH } else { span[1] - left };
            let label = wrap(&row.label, LABEL.size, MOST_WIDTH);
            Fitted { row, label, note: wrap(&row.note, NOTE.size, room) }
        };
        Rows { rows: rows.iter().map(fit).collect(), span, sides: [left, right] }
    }

    pub fn height(&self) -> f64 {
        self.rows.iter().map(Fitted::height).sum::<f64>().max(LINE + PADDING)
    }

    /// Each row and the position of its middle.
    fn placed(&self, top: f64) -> impl Iterator<Item = (&Fitted<'a>, f64)> {
        self.rows.iter().scan(top, |next, fitted| {
            *next += fitted.height();
            Some((fitted, *next - fitted.height() / 2.0))
        })
    }

    pub fn paint(&self, canvas: &Canvas, frame: &Frame, scene: &Scene) {
        let vertical = |value, colour| {
            let x = frame.across(value);
            canvas.line(&[[x, frame.top], [x, frame.bottom]], colour, 1.0);
        };
        frame.ticks(scene).iter().for_each(|tick| vertical(tick.value, GRID));
        if frame.x.contains(0.0) {
            vertical(0.0, GREY);
        }
        scene.marks.iter().for_each(|mark| frame.paint_mark(canvas, mark));

        for (number, (fitted, y)) in self.placed(frame.top).enumerate() {
            let [top, bottom] = [-0.5, 0.5].map(|side| y + side * fitted.height());
            if fitted.row.ends.is_none() {
                canvas.rectangle([frame.left, top], [frame.right, bottom], WHITE.mix(1.0));
            }
            // Stripes lead the eye from a label to its figures.
            if number % 2 == 1 {
                let [left, right] = [self.span[0] - 4.0, self.span[1] + 4.0];
                canvas.rectangle([left, top], [right, bottom], GREY.mix(0.06));
            }
            let write = |lines: &[String], x, font, align| {
                for (number, line) in lines.iter().enumerate() {
                    let shift = number as f64 - (lines.len() - 1) as f64 / 2.0;
                    canvas.text(line, [x, y + LINE * shift], font, align);
                }
            };
            write(&fitted.label, self.span[0], LABEL, HPos::Left);
            let Some(ends) = fitted.row.ends else {
                write(&fitted.note, frame.left, NOTE, HPos::Left);
                continue;
            };
            write(&fitted.note, self.span[1], NOTE, HPos::Right);
            canvas.line(&ends.map(|end| [frame.across(end), y]), BLUE, 2.0);
            let x = frame.across(fitted.row.estimate);
            canvas.rectangle([x - 3.5, y - 3.5], [x + 3.5, y + 3.5], BLUE.mix(1.0));
        }
    }
}
