//! Thin owners of the driver's handles.
//!
//! cudarc's safe layer leaves its context current, and reports errors from `Drop` in later calls.
//! A guest in MATLAB can afford neither, so these use its raw layer. Streams live as long as their
//! context, and all calls but `Context`'s own need it to be current.

use std::ptr::null_mut;
use std::time::{Duration, Instant};

use cudarc::driver::{result, sys};

use super::driver::During;
use crate::backend::{Interrupt, interrupted};
use crate::error::Result;

/// A private context. The primary one belongs to gpuArray, and `gpuDevice` would wipe it.
pub struct Context(sys::CUcontext);

/// Puts the thread's earlier context back when dropped.
pub struct Current(());

impl Context {
    pub fn new(device: sys::CUdevice) -> Result<Self> {
        let mut context = null_mut();
        // SAFETY: the pointer is to a local.
        unsafe { sys::cuCtxCreate_v2(&mut context, sys::CUctx_flags::CU_CTX_MAP_HOST as u32, device) }
            .during("creating a context")?;
        drop(Current(())); // Creation made it current.
        Ok(Self(context))
    }

    pub fn enter(&self) -> Result<Current> {
        // SAFETY: the context lives until `drop`.
        unsafe { sys::cuCtxPushCurrent_v2(self.0) }.during("entering the context")?;
        Ok(Current(()))
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: nothing uses the context after this. A failure means that it is already gone.
        let _ = unsafe { sys::cuCtxDestroy_v2(self.0) };
    }
}

impl Drop for Current {
    fn drop(&mut self) {
        // SAFETY: this undoes our own push, and the pointer is to a local.
        let _ = unsafe { sys::cuCtxPopCurrent_v2(&mut null_mut()) };
    }
}

pub struct Stream {
    pub raw: sys::CUstream,
    mark: sys::CUevent,
}

impl Stream {
    pub fn new() -> Result<Self> {
        let raw = result::stream::create(result::stream::StreamKind::NonBlocking).during("creating a stream")?;
        let mark = result::event::create(sys::CUevent_flags::CU_EVENT_DISABLE_TIMING).during("creating an event")?;
        Ok(Self { raw, mark })
    }

    /// Marks the work queued so far, for `follow`.
    pub fn mark(&self) -> Result<()> {
        // SAFETY: both handles live as long as the context.
        unsafe { result::event::record(self.mark, self.raw) }.during("ordering streams")
    }

    /// Later work on this stream waits for the other's last mark.
    pub fn follow(&self, other: &Self) -> Result<()> {
        // SAFETY: both handles live as long as the context.
        unsafe { result::stream::wait_event(self.raw, other.mark, sys::CUevent_wait_flags::CU_EVENT_WAIT_DEFAULT) }
            .during("ordering streams")
    }

    pub fn is_busy(&self) -> bool {
        // SAFETY: the stream lives as long as the context.
        unsafe { sys::cuStreamQuery(self.raw) == sys::CUresult::CUDA_ERROR_NOT_READY }
    }

    /// Waits for the stream. It spins at first, since a nap would show in a short batch.
    pub fn wait(&self, interrupt: Interrupt) -> Result<()> {
        // SAFETY: the stream lives as long as the context.
        Self::wait_until(interrupt, || unsafe { sys::cuStreamQuery(self.raw) })
    }

    /// Waits for the work before the last mark, while that after it keeps the device busy.
    pub fn wait_for_mark(&self, interrupt: Interrupt) -> Result<()> {
        // SAFETY: the event lives as long as the context.
        Self::wait_until(interrupt, || unsafe { sys::cuEventQuery(self.mark) })
    }

    fn wait_until(interrupt: Interrupt, query: impl Fn() -> sys::CUresult) -> Result<()> {
        const SPIN: Duration = Duration::from_millis(50);
        const NAP: Duration = Duration::from_micros(100);
        let start = Instant::now();
        loop {
            match query() {
                sys::CUresult::CUDA_ERROR_NOT_READY => {}
                outcome => return outcome.during("running a kernel"),
            }
            if start.elapsed() > SPIN {
                if interrupt() {
                    return Err(interrupted());
                }
                std::thread::sleep(NAP);
            }
            // More threads may be waiting than there are cores.
            std::thread::yield_now();
        }
    }
}

/// The moment at which a stream reaches a point.
pub struct Stopwatch(sys::CUevent);

impl Stopwatch {
    pub fn on(stream: &Stream) -> Result<Self> {
        let stopwatch = Self(result::event::create(sys::CUevent_flags::CU_EVENT_DEFAULT).during("creating an event")?);
        // SAFETY: both handles are live.
        unsafe { result::event::record(stopwatch.0, stream.raw) }.during("timing a stream")?;
        Ok(stopwatch)
    }

    /// Both must have been reached.
    pub fn seconds_since(&self, earlier: &Self) -> Result<f64> {
        let mut milliseconds = 0.0;
        // SAFETY: both handles are live, and the pointer is to a local.
        unsafe { sys::cuEventElapsedTime(&mut milliseconds, earlier.0, self.0) }.during("timing a stream")?;
        Ok(f64::from(milliseconds) / 1e3)
    }
}

impl Drop for Stopwatch {
    fn drop(&mut self) {
        // SAFETY: nothing uses the event after this. The driver waits for one that is pending.
        let _ = unsafe { result::event::destroy(self.0) };
    }
}
