//! The manual: one topic a page.

#[doc = include_str!("guarantees.md")]
pub mod guarantees {}
