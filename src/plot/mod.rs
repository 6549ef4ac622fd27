//! Results as SVG figures.
//!
//! `bars` and `densities` turn a result into a `scene` in the data's units. `render` lays that out
//! with `axis` and `text`, and paints it on a `canvas`.

mod axis;
mod bars;
mod canvas;
mod densities;
pub(crate) mod figure;
mod render;
mod scene;
mod text;
