mod count;
pub use count::Count;
