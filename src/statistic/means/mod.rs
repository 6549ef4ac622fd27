//! Statistics that are functions of means of several columns.

pub(crate) mod from_means;
pub(crate) mod least_squares;
pub(crate) mod of_means;
