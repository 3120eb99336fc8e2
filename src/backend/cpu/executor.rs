//! Shares items of work among threads, or does them on the calling thread where waking others would take longer.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Pool;
use super::lanes::Instructions;
use crate::backend::{Interrupt, Launch, interrupted, lock};
use crate::error::Result;
use crate::interrupt::watching;

/// About what waking the pool and waiting for it take.
const SECONDS_TO_WAKE: f64 = 80e-6;

/// Gives an error once the work is to end early.
pub type Stop<'a> = &'a dyn Fn() -> Result<()>;

#[derive(Clone, Copy)]
pub struct Executor<'a> {
    pub threads: usize,
    pub instructions: Instructions,
    pub interrupt: Interrupt<'a>,
}

impl<'a> Executor<'a> {
    pub fn new(launch: &Launch, interrupt: Interrupt<'a>) -> Result<Self> {
        launch.check()?;
        let instructions = launch.instructions.map_or_else(Instructions::allowed, Ok)?.min(Instructions::available());
        Ok(Self { threads: launch.cpu_threads(), instructions, interrupt })
    }

    pub fn poll(&self) -> Result<()> {
        if (self.interrupt)() { Err(interrupted()) } else { Ok(()) }
    }

    /// For work that would take one thread this long.
    pub fn threads_for(&self, seconds: f64) -> usize {
        if seconds < 2.0 * SECONDS_TO_WAKE { 1 } else { self.threads.min((3.0 * seconds / SECONDS_TO_WAKE) as usize) }
    }

    /// How long such work takes the executor.
    pub fn seconds_for(&self, seconds: f64) -> f64 {
        match self.threads_for(seconds) {
            1 => seconds,
            threads => SECONDS_TO_WAKE + seconds / (0.8 * threads as f64),
        }
    }

    /// Runs `job` on each item, with a `Scratch` for each thread. `seconds` is a guess at one thread's time for all.
    /// A job that can be long should call its `Stop` now and then.
    pub fn each_with<Item, Scratch: Default>(
        &self,
        seconds: f64,
        items: impl Iterator<Item = Item> + Send,
        job: impl Fn(&mut Scratch, Item, Stop) -> Result<()> + Sync,
    ) -> Result<()> {
        let threads = self.threads_for(seconds).min(items.size_hint().1.unwrap_or(usize::MAX));
        let items = Mutex::new(items);
        let next = || lock(&items).next();
        self.on_threads(threads, &|stop| {
            let mut scratch = Scratch::default();
            while let Some(item) = next() {
                stop()?;
                job(&mut scratch, item, stop)?;
            }
            Ok(())
        })
    }

    /// Runs `work` once on each thread, and gives the first error. It is not generic, so it is compiled once.
    fn on_threads(&self, threads: usize, work: &(dyn Fn(Stop) -> Result<()> + Sync)) -> Result<()> {
        self.poll()?;
        if threads <= 1 {
            return work(&|| self.poll());
        }
        let (failure, failed) = (Mutex::new(None), AtomicBool::new(false));
        Pool::shared(self.threads)?.run_interruptibly(threads, self.interrupt, &|cancel| {
            let is_over = || cancel.load(Ordering::Relaxed) || failed.load(Ordering::Relaxed);
            let stop = || if is_over() { Err(interrupted()) } else { Ok(()) };
            if let Err(error) = watching(&is_over, || work(&stop)) {
                lock(&failure).get_or_insert(error);
                failed.store(true, Ordering::Relaxed);
            }
        })?;
        lock(&failure).take().map_or(Ok(()), Err)
    }

    /// The same for short jobs that need no scratch and cannot fail.
    pub fn each<Item>(
        &self,
        seconds: f64,
        items: impl Iterator<Item = Item> + Send,
        job: impl Fn(Item) + Sync,
    ) -> Result<()> {
        self.each_with(seconds, items, |(), item, _| {
            job(item);
            Ok(())
        })
    }
}
