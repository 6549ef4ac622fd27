//! What a figure shows, in the units of the data.

use plotters::style::RGBColor;

use crate::beta_binomial::posterior::BetaBinomial;

pub const INK: RGBColor = RGBColor(0x1f, 0x29, 0x37);
pub const GREY: RGBColor = RGBColor(0x5b, 0x65, 0x73);
pub const PALE: RGBColor = RGBColor(0xbe, 0xc6, 0xd1);
pub const SKY: RGBColor = RGBColor(0x58, 0x9f, 0xdd);
pub const BLUE: RGBColor = RGBColor(0x1f, 0x6f, 0xb8);
pub const ORANGE: RGBColor = RGBColor(0xd9, 0x5f, 0x0e);
pub const CRIMSON: RGBColor = RGBColor(0xb8, 0x10, 0x48);

#[derive(Clone, Default)]
pub struct Scene {
    /// A line or two under the title.
    pub caption: String,
    /// The part of the horizontal axis that must be shown.
    pub range: [f64; 2],
    /// The part of the axis that has a meaning, and so may have ticks.
    pub domain: [f64; 2],
    /// Whether ticks must be whole numbers.
    pub is_whole: bool,
    /// The greatest height that must be shown.
    pub peak: f64,
    /// From back to front.
    pub shapes: Vec<Shape>,
    pub marks: Vec<Mark>,
    pub legend: Vec<(Key, String)>,
    /// The rows of a forest plot, from the top. They take the place of the vertical axis.
    pub rows: Option<Vec<Row>>,
}

#[derive(Clone)]
pub struct Row {
    pub label: String,
    pub estimate: f64,
    /// `None` if the interval was refused.
    pub ends: Option<[f64; 2]>,
    /// The figures, or the reason for the refusal.
    pub note: String,
}

#[derive(Clone)]
pub enum Shape {
    /// A faint stripe of full height.
    Band { span: [f64; 2], colour: RGBColor },
    /// The part of the bar that lies within `shaded` is drawn in `colour`.
    Bar { span: [f64; 2], height: f64, shaded: [f64; 2], colour: RGBColor },
    /// A density over `span`, filled or outlined.
    Density { of: BetaBinomial, span: [f64; 2], key: Key },
}

/// How something is drawn, in the picture and in the legend.
#[derive(Clone, Copy)]
pub enum Key {
    Fill { colour: RGBColor, opacity: f64 },
    Line { colour: RGBColor, is_dashed: bool },
}

impl Key {
    pub fn solid(colour: RGBColor) -> Key {
        Key::Fill { colour, opacity: 1.0 }
    }
}

/// A vertical line, which the legend explains.
#[derive(Clone)]
pub struct Mark {
    pub value: f64,
    pub colour: RGBColor,
    pub is_dashed: bool,
    pub label: String,
}

impl Mark {
    pub fn new(value: f64, label: String) -> Mark {
        Mark { value, colour: INK, is_dashed: false, label }
    }

    pub fn key(&self) -> Key {
        Key::Line { colour: self.colour, is_dashed: self.is_dashed }
    }
}

/// The least range that holds all of `ranges`.
pub fn hull(ranges: impl IntoIterator<Item = [f64; 2]>) -> Option<[f64; 2]> {
    ranges.into_iter().reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

/// The part that two ranges share. If there is none, its ends are out of order.
pub fn overlap(a: [f64; 2], b: [f64; 2]) -> [f64; 2] {
    [a[0].max(b[0]), a[1].min(b[1])]
}

/// The level of the intervals that are shaded unless another is given.
pub const LEVEL: f64 = 0.95;
