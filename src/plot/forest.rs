//! The scene of a forest plot.

use super::scene::{LEVEL, Row, Scene, hull};
use crate::bootstrap::replicates::Replicates;
use crate::print::Rounded;

pub fn forest<'a>(results: impl Iterator<Item = (String, &'a Replicates)>) -> Scene {
    let rows = Vec::from_iter(results.map(|(label, result)| row(label, result)));
    let shown = rows.iter().filter_map(|row| Some([row.ends?, [row.estimate; 2]])).flatten();
    let (range, caption) = (
        hull(shown),
        match rows.len() {
            0 => "There are no results.",
            1 => "The estimate and its 95% interval.",
            _ => "Each estimate has its own 95% interval, not adjusted for the others.",
        },
    );
    // With no interval to measure, the axis has no ticks.
    let domain = range.map_or([1.0, 0.0], |_| [f64::NEG_INFINITY, f64::INFINITY]);
    let range = range.unwrap_or([1.0; 2]);
    Scene { caption: caption.into(), range, domain, rows: Some(rows), ..Scene::default() }
}

fn row(label: String, result: &Replicates) -> Row {
    let estimate = result.estimate();
    match result.interval(LEVEL) {
        Ok(interval) => {
            let ends = [interval.low(), interval.high()];
            // Three digits of the half-width are as many as a column of figures can carry.
            let scale = 10.0 * (ends[1] / 2.0 - ends[0] / 2.0);
            let [middle, low, high] =
                [estimate, ends[0], ends[1]].map(|value| Rounded::new(value, scale, None));
            Row { label, estimate, ends: Some(ends), note: format!("{middle} ({low} to {high})") }
        }
        Err(cause) => {
            let note = format!("{}, no interval: {cause}", Rounded::alone(estimate));
            Row { label, estimate, ends: None, note }
        }
    }
}
