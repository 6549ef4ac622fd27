//! The manual: one topic a page. Start at the [front page](crate).

#[doc = include_str!("recipes.md")]
pub mod recipes {}

#[doc = include_str!("methods.md")]
pub mod methods {}

#[doc = include_str!("decisions.md")]
pub mod decisions {}

#[doc = include_str!("guarantees.md")]
pub mod guarantees {}

#[doc = include_str!("own_traits.md")]
pub mod own_traits {}

#[doc = include_str!("from_scipy_or_r.md")]
pub mod from_scipy_or_r {}

#[doc = include_str!("logs.md")]
pub mod logs {}

#[doc = include_str!("storing.md")]
pub mod storing {}

#[doc = include_str!("source_map.md")]
pub mod source_map {}

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
mod readme {}
