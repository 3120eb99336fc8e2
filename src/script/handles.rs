//! Machines that a script holds by a number, which is never reused.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};

use super::argument::Argument;
use crate::backend::lock;
use crate::error::{Result, Status};

/// The last number given out, and the machines.
pub struct Handles<T>(Mutex<(u64, BTreeMap<u64, T>)>);

impl<T> Handles<T> {
    pub const fn new() -> Self {
        Self(Mutex::new((0, BTreeMap::new())))
    }

    fn lock(&self) -> MutexGuard<'_, (u64, BTreeMap<u64, T>)> {
        // Only the host's thread comes here, so no fork can find this locked.
        lock(&self.0)
    }

    pub fn insert(&self, machine: T) -> u64 {
        let (last, machines) = &mut *self.lock();
        *last += 1;
        machines.insert(*last, machine);
        *last
    }

    pub fn with<R>(&self, handle: &Argument, work: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
        let number = handle.whole_number(Status::BadValue)?;
        work(
            self.lock()
                .1
                .get_mut(&number)
                .ok_or_else(|| handle.refuse(Status::CallOrder, "that of a run under way"))?,
        )
    }

    pub fn remove(&self, handle: &Argument) -> Result<Option<T>> {
        let number = handle.whole_number(Status::BadValue)?;
        Ok(self.lock().1.remove(&number))
    }
}
