//! Inputs and habits that could lose precision, hang, abort or fail to compile.

mod habits;
mod precision;
mod studentized;
mod work;
