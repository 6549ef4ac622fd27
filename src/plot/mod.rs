//! Results as SVG figures.
//!
//! `bars`, `densities` and `forest` turn results into a `scene` in the data's units. `render` lays
//! that out with `axis`, `text` and `rows`, and paints it in a `frame` on a `canvas`.

mod axis;
mod bars;
mod canvas;
mod densities;
pub(crate) mod figure;
mod forest;
mod frame;
mod render;
mod rows;
mod scene;
mod text;
