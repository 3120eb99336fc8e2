//! Noticing Ctrl-C deep inside work that has no way to return early.
//!
//! `watching` names the interrupt for a thread. Long loops call `check_interrupt`, which unwinds to there. What they
//! were changing is then half done, so a machine that must be able to go on, as C's must, is never watched.

use std::cell::Cell;
use std::panic::resume_unwind;
use std::time::{Duration, Instant};

use crate::error::{Error, Result, Status, catch_panic};

pub const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// Between two looks at the clock: well under a millisecond.
const OPERATIONS_A_LOOK: usize = 1 << 16;

/// Polled on the calling thread during long work; true stops it.
pub type Interrupt<'a> = &'a dyn Fn() -> bool;

/// For callers that cannot be interrupted.
pub const NEVER: Interrupt<'static> = &|| false;

pub fn interrupted() -> Error {
    Status::Interrupted.error("The work was interrupted.")
}

thread_local! {
    static WATCHED: Cell<Interrupt<'static>> = const { Cell::new(NEVER) };
    static OPERATIONS: Cell<usize> = const { Cell::new(0) };
    static LAST_POLL: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// Runs `work` under a panic guard, with this interrupt for `check_interrupt` and `is_pending`.
pub fn watching<T>(interrupt: Interrupt, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let earlier = WATCHED.get();
    // The interrupt may itself be `is_pending`, which must then mean the one that was watched before.
    let poll = || {
        let own = WATCHED.replace(earlier);
        let is_set = interrupt();
        WATCHED.set(own);
        is_set
    };
    // SAFETY: the reference leaves the cell before this call ends, as nothing unwinds past the guard, and no reader
    // keeps it.
    WATCHED.set(unsafe { std::mem::transmute::<Interrupt, Interrupt<'static>>(&poll) });
    let outcome = catch_panic(work);
    WATCHED.set(earlier);
    outcome
}

pub fn is_pending() -> bool {
    WATCHED.get()()
}

/// Reports about so many arithmetic operations, and leaves the watched work if it has been interrupted.
#[inline]
pub fn check_interrupt(operations: usize) {
    let total = OPERATIONS.get().saturating_add(operations);
    OPERATIONS.set(total);
    if total >= OPERATIONS_A_LOOK {
        poll_if_due();
    }
}

#[cold]
fn poll_if_due() {
    OPERATIONS.set(0);
    if LAST_POLL.get().is_none_or(|last| last.elapsed() >= POLL_INTERVAL) {
        LAST_POLL.set(Some(Instant::now()));
        if is_pending() {
            resume_unwind(Box::new(interrupted()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_loop_that_checks_ends_only_while_it_is_watched() {
        let endless = || -> Result<()> {
            loop {
                check_interrupt(100);
            }
        };
        assert_eq!(watching(&|| true, endless).unwrap_err().status, Status::Interrupted);
        assert!(!is_pending() && !watching(&|| true, || watching(NEVER, || Ok(is_pending()))).unwrap());
        assert!(watching(&|| true, || watching(&is_pending, || Ok(is_pending()))).unwrap());
    }
}
