//! Our own threads. Rayon's global pool could never be stopped, nor replaced after a fork.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::thread::{Builder, JoinHandle};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::backend::sync::{ProcessLocal, lock};
use crate::backend::{Interrupt, interrupted};
use crate::error::{Result, Status};
use crate::interrupt::POLL_INTERVAL;

static SHARED: ProcessLocal<Mutex<Option<Arc<Pool>>>> = ProcessLocal::new();

pub struct Pool {
    // Fields drop in order: the pool tells its threads to end, and then they are joined.
    rayon: ThreadPool,
    _threads: Threads,
}

struct Threads(Vec<JoinHandle<()>>);

impl Drop for Threads {
    fn drop(&mut self) {
        for thread in self.0.drain(..) {
            let _ = thread.join();
        }
    }
}

impl Pool {
    /// The process's pool, with at least `threads` threads.
    pub fn shared(threads: usize) -> Result<Arc<Self>> {
        let mut slot = lock(SHARED.get());
        match &*slot {
            Some(pool) if pool.threads() >= threads => Ok(pool.clone()),
            _ => Ok(slot.insert(Arc::new(Self::new(threads)?)).clone()),
        }
    }

    /// Its threads end once the calls that use it have returned.
    pub fn release_shared() {
        lock(SHARED.get()).take();
    }

    fn new(threads: usize) -> Result<Self> {
        let mut handles = Threads(Vec::new());
        let rayon = ThreadPoolBuilder::new()
            .num_threads(threads)
            .spawn_handler(|thread| {
                handles.0.push(Builder::new().name("swarmfit".into()).spawn(|| thread.run())?);
                Ok(())
            })
            .build()
            .map_err(|error| {
                Status::HostMemory.error(format!("{threads} threads could not be started ({error}). Lower Threads."))
            })?;
        Ok(Self { rayon, _threads: handles })
    }

    fn threads(&self) -> usize {
        self.rayon.current_num_threads()
    }

    /// Runs `worker` on `threads` threads, while this one polls `interrupt`. A worker should return
    /// soon after its argument turns true.
    pub fn run_interruptibly(
        &self,
        threads: usize,
        interrupt: Interrupt,
        worker: &(dyn Fn(&AtomicBool) + Sync),
    ) -> Result<()> {
        let cancel = AtomicBool::new(false);
        self.rayon.in_place_scope(|scope| {
            // Nothing is sent: the channel closes when the last worker drops its end.
            let (running, all_done) = channel::<()>();
            for running in std::iter::repeat_n(running, threads) {
                let cancel = &cancel;
                scope.spawn(move |_| {
                    worker(cancel);
                    drop(running);
                });
            }
            while all_done.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                if interrupt() {
                    cancel.store(true, Ordering::Relaxed);
                }
            }
        });
        if cancel.into_inner() { Err(interrupted()) } else { Ok(()) }
    }
}
