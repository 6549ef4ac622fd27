//! What the kernels add up, and how those sums become measures.

pub(crate) mod by_unit;
mod cancellation;
pub(crate) mod indexed;
pub(crate) mod ranked;
pub(crate) mod set;
pub(crate) mod subsets;
pub(crate) mod sums;
pub(crate) mod table;
pub(crate) mod ties;
pub(crate) mod weights;
