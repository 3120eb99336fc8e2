//! Locks that outlive a panic, and state that a forked child does not share with its parent.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Ignores poisoning, since the host goes on after a panic.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A static of which each process has its own value, made on first use.
///
/// A forked child has none of its parent's threads, may have inherited held locks and cannot use its CUDA context. So
/// it leaves the parent's value alone and makes a new one.
pub struct ProcessLocal<T> {
    /// The id of the process that made the value, and the value.
    current: AtomicPtr<(u32, T)>,
    /// Threads may share this only if they may share a `T`.
    shared: PhantomData<T>,
}

impl<T: Default> ProcessLocal<T> {
    pub const fn new() -> Self {
        Self { current: AtomicPtr::new(std::ptr::null_mut()), shared: PhantomData }
    }

    pub fn get(&'static self) -> &'static T {
        let process = std::process::id();
        loop {
            let current = self.current.load(Ordering::Acquire);
            // SAFETY: only leaked boxes are stored, and none is ever freed.
            if let Some((_, value)) = unsafe { current.as_ref() }.filter(|(owner, _)| *owner == process) {
                return value;
            }
            let fresh = Box::into_raw(Box::new((process, T::default())));
            // If another thread wins, the next pass returns its value.
            if self.current.compare_exchange(current, fresh, Ordering::AcqRel, Ordering::Acquire).is_err() {
                // SAFETY: the box was never stored.
                drop(unsafe { Box::from_raw(fresh) });
            }
        }
    }
}
