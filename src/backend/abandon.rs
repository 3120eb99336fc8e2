//! Runs long work that cannot poll for Ctrl-C, such as NVRTC's, on a thread that an interrupt can leave behind.

use std::sync::Mutex;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread::{Builder, JoinHandle};

use super::sync::{ProcessLocal, lock};
use crate::error::{Result, Status, catch_panic};
use crate::interrupt::{POLL_INTERVAL, interrupted, is_pending};

/// NVRTC recurses deeply.
const STACK_BYTES: usize = 16 << 20;

/// Threads that an interrupt left behind.
static ABANDONED: ProcessLocal<Mutex<Vec<JoinHandle<()>>>> = ProcessLocal::new();

/// Runs `work` on a thread of its own. On an interrupt this returns at once, and the work's result is dropped.
pub fn abandonable<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let (sender, outcome) = channel();
    let thread = Builder::new()
        .name("swarmfit".into())
        .stack_size(STACK_BYTES)
        .spawn(move || drop(sender.send(catch_panic(work))))
        .map_err(|error| Status::HostMemory.error(format!("A thread could not be started: {error}.")))?;
    loop {
        match outcome.recv_timeout(POLL_INTERVAL) {
            Err(RecvTimeoutError::Timeout) if !is_pending() => {}
            Err(_) => {
                let mut abandoned = lock(ABANDONED.get());
                abandoned.retain(|thread| !thread.is_finished());
                abandoned.push(thread);
                return Err(interrupted());
            }
            Ok(outcome) => {
                let _ = thread.join();
                return outcome;
            }
        }
    }
}

/// They must end before the libraries that they run in are torn down.
pub(super) fn wait_for_abandoned_threads() {
    let threads = std::mem::take(&mut *lock(ABANDONED.get()));
    threads.into_iter().for_each(|thread| drop(thread.join()));
}
