//! The plotters SVG backend, addressed in fractions of a pixel.

use plotters::coord::Shift;
use plotters::element::{DashedPathElement, Drawable, PointCollection};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::scene::Key;

/// Plotters rounds to whole units, which makes curves jagged if a unit is a pixel.
const UNITS_PER_PIXEL: f64 = 10.0;
/// Plotters divides font sizes by this.
const FONT_SCALE: f64 = 1.24;
const FONT: &str = "Helvetica, Arial, sans-serif";

pub type Point = [f64; 2];

#[derive(Clone, Copy)]
pub struct Font {
    pub size: f64,
    pub colour: RGBColor,
    pub style: FontStyle,
}

pub struct Canvas<'a>(DrawingArea<SVGBackend<'a>, Shift>);

/// The document that `paint` makes on a white page of this size.
pub fn document(size: Point, paint: impl FnOnce(&Canvas)) -> String {
    let (mut svg, (width, height)) = (String::new(), units(size));
    {
        let backend = SVGBackend::with_string(&mut svg, (width as u32, height as u32));
        let canvas = Canvas(backend.into_drawing_area());
        canvas.rectangle([0.0; 2], size, WHITE.mix(1.0));
        paint(&canvas);
    }
    // The view box stays in units, and so scales the drawing down to the size in pixels.
    let in_pixels = format!(r#"width="{}" height="{}""#, size[0], size[1]);
    svg.replacen(&format!(r#"width="{width}" height="{height}""#), &in_pixels, 1)
}

fn length(pixels: f64) -> i32 {
    (pixels * UNITS_PER_PIXEL).round() as i32
}

fn units([x, y]: Point) -> (i32, i32) {
    (length(x), length(y))
}

impl<'a> Canvas<'a> {
    fn draw<E: Drawable<SVGBackend<'a>>>(&self, element: &E)
    where
        for<'e> &'e E: PointCollection<'e, (i32, i32)>,
    {
        self.0.draw(element).expect("writing to a string cannot fail");
    }

    pub fn rectangle(&self, top_left: Point, bottom_right: Point, colour: RGBAColor) {
        self.draw(&Rectangle::new([top_left, bottom_right].map(units), colour.filled()));
    }

    pub fn line(&self, points: &[Point], colour: RGBColor, thickness: f64) {
        let points = Vec::from_iter(points.iter().copied().map(units));
        self.draw(&PathElement::new(points, colour.stroke_width(length(thickness) as u32)));
    }

    /// Fills the polygon, or strokes the path, through `points`.
    pub fn path(&self, points: &[Point], key: Key) {
        const THICKNESS: f64 = 2.0;
        let in_units = Vec::from_iter(points.iter().copied().map(units));
        match key {
            Key::Fill { colour, opacity } => {
                self.draw(&Polygon::new(in_units, colour.mix(opacity)))
            }
            Key::Line { colour, is_dashed: false } => self.line(points, colour, THICKNESS),
            Key::Line { colour, is_dashed: true } => {
                let style = colour.stroke_width(length(THICKNESS) as u32);
                self.draw(&DashedPathElement::new(in_units, length(7.0), length(4.0), style));
            }
        }
    }

    /// Text whose vertical middle is at `at`.
    pub fn text(&self, text: &str, at: Point, font: Font, align: HPos) {
        self.draw(&Text::new(text.to_owned(), units(at), font.aligned(align)));
    }

    /// Centred text that reads from bottom to top.
    pub fn upright_text(&self, text: &str, at: Point, font: Font) {
        let style = font.aligned(HPos::Center).transform(FontTransform::Rotate270);
        self.draw(&Text::new(text.to_owned(), units(at), style));
    }
}

impl Font {
    fn aligned(self, align: HPos) -> TextStyle<'static> {
        let font = FontDesc::new(FONT.into(), self.size * UNITS_PER_PIXEL * FONT_SCALE, self.style);
        font.color(&self.colour).pos(Pos::new(align, VPos::Center))
    }
}
