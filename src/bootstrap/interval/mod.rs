//! From replicates to intervals: the named methods, and what the default adds to them.

pub(crate) mod choose;
pub(crate) mod evidence;
pub(crate) mod guard;
pub(crate) mod method;
pub(crate) mod named;
pub(crate) mod range;
pub(crate) mod refusal;
pub(crate) mod series;
pub(crate) mod unseen;
