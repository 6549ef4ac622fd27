//! Buffers that outlive a call, for methods that have nowhere else to keep one.

use std::any::{Any, TypeId};
use std::cell::RefCell;

thread_local! {
    static SPARE: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) };
}

/// Larger buffers are freed: filling one costs far more than allocating it, and a thread should
/// not hold on to a copy of a big data set.
const MAX_KEPT_BYTES: usize = 1 << 24;

/// Lends an empty vector whose allocation this thread reuses. Calls may nest.
pub(crate) fn with_buffer<T: 'static, R>(work: impl FnOnce(&mut Vec<T>) -> R) -> R {
    work(Loan::new().0.as_mut().expect("a loan holds its buffer"))
}

/// Kept apart from [`with_buffer`], so that it is compiled once for each type and not for each call.
#[expect(clippy::box_collection, reason = "the box is reused too")]
struct Loan<T: 'static>(Option<Box<Vec<T>>>);

impl<T> Loan<T> {
    fn new() -> Self {
        let spare = take(TypeId::of::<Vec<T>>()).and_then(|spare| spare.downcast().ok());
        Loan(Some(spare.unwrap_or_default()))
    }
}

impl<T> Drop for Loan<T> {
    fn drop(&mut self) {
        if let Some(mut buffer) = self.0.take()
            && buffer.capacity() * size_of::<T>() <= MAX_KEPT_BYTES
        {
            buffer.clear();
            keep(buffer);
        }
    }
}

fn take(kind: TypeId) -> Option<Box<dyn Any>> {
    SPARE.with_borrow_mut(|spare| {
        let found = spare.iter().rposition(|buffer| (**buffer).type_id() == kind)?;
        Some(spare.swap_remove(found))
    })
}

fn keep(buffer: Box<dyn Any>) {
    SPARE.with_borrow_mut(|spare| spare.push(buffer));
}
