//! How the crate keeps parts of its public traits to itself.
//!
//! Users implement `Estimator`, `NullModel` and `Data`, so those traits cannot be sealed whole.
//! Each has hidden methods with a default, which built-in types override to reach the fast paths.
//! Such a method takes an argument whose type is `pub` but lies in a private module: a `Plan`, or
//! else a [`Seal`]. Users cannot name that type, so they can neither override the method nor call
//! it, and it may change in any release.
//!
//! Traits that only appear as bounds, such as `Samples`, are sealed the same way: they are `pub` in
//! a private module, and the crate's root does not export them.

/// An argument that users cannot name.
#[derive(Debug, Clone, Copy)]
pub struct Seal;
