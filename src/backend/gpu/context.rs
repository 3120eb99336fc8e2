//! Thin owners of the driver's handles.
//!
//! cudarc's safe layer leaves its context current, and reports errors from `Drop` in later calls.
//! A guest in MATLAB can afford neither, so these use its raw layer. Streams, events and modules
//! live as long as their context, and all calls but `Context`'s own need it to be current.

use std::ffi::{CStr, c_void};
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

/// Waits for all the current context's work.
pub fn synchronize() -> Result<()> {
    result::ctx::synchronize().during("waiting for the GPU")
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

    /// Waits for the stream. It spins at first, since a nap would show in a short batch.
    pub fn wait(&self, interrupt: Interrupt) -> Result<()> {
        const SPIN: Duration = Duration::from_millis(20);
        const NAP: Duration = Duration::from_micros(100);
        let start = Instant::now();
        loop {
            // SAFETY: the stream lives as long as the context.
            match unsafe { sys::cuStreamQuery(self.raw) } {
                sys::CUresult::CUDA_ERROR_NOT_READY => {}
                outcome => return outcome.during("running a kernel"),
            }
            if start.elapsed() > SPIN {
                if interrupt() {
                    return Err(interrupted());
                }
                std::thread::sleep(NAP);
            }
        }
    }
}

#[derive(Clone, Copy)]
pub struct Function {
    raw: sys::CUfunction,
    /// The bytes of shared memory that a launch may ask for.
    pub shared_memory_left: u32,
}

impl Function {
    /// `code` is a cubin, or PTX that ends in a NUL, as NVRTC wrote it.
    pub fn load(code: &[u8], entry: &CStr) -> Result<Self> {
        let doing = "loading a kernel";
        let limit = sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        // SAFETY: the image is complete, and each handle comes from the call before.
        unsafe {
            let module = result::module::load_data(code.as_ptr().cast()).during(doing)?;
            let raw = result::module::get_function(module, entry.into()).during(doing)?;
            Ok(Self {
                raw,
                shared_memory_left: result::function::get_function_attribute(raw, limit).during(doing)? as u32,
            })
        }
    }

    /// # Safety
    /// `arguments` must match the kernel's, and all that it touches must stay valid until it ends.
    pub unsafe fn launch<T>(
        &self,
        stream: &Stream,
        grid: [u32; 2],
        block: u32,
        shared_bytes: u32,
        arguments: &[T],
    ) -> Result<()> {
        let mut pointers: Vec<*mut c_void> =
            arguments.iter().map(|argument| std::ptr::from_ref(argument).cast_mut().cast()).collect();
        // SAFETY: the driver copies the arguments before it returns; the rest is the caller's promise.
        unsafe {
            result::launch_kernel(
                self.raw,
                (grid[0], grid[1], 1),
                (block, 1, 1),
                shared_bytes,
                stream.raw,
                &mut pointers,
            )
        }
        .during("launching a kernel")
    }
}
