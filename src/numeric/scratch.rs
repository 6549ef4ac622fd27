//! Buffers that outlive a call, for methods that have nowhere else to keep one.

use std::any::Any;
use std::cell::RefCell;

thread_local! {
    static SPARE: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) };
}

/// Larger buffers are freed: filling one costs far more than allocating it, and a thread should
/// not hold on to a copy of a big data set.
const MAX_KEPT_BYTES: usize = 1 << 24;

/// Lends an empty vector whose allocation this thread reuses. Calls may nest.
pub(crate) fn with_buffer<T: 'static, R>(work: impl FnOnce(&mut Vec<T>) -> R) -> R {
    let spare = SPARE.with_borrow_mut(|spare| {
        let found = spare.iter().rposition(|buffer| buffer.is::<Vec<T>>())?;
        spare.swap_remove(found).downcast::<Vec<T>>().ok()
    });
    let mut buffer = spare.unwrap_or_default();
    let result = work(&mut buffer);
    if buffer.capacity() * size_of::<T>() <= MAX_KEPT_BYTES {
        buffer.clear();
        SPARE.with_borrow_mut(|spare| spare.push(buffer));
    }
    result
}
