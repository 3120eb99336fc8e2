//! Device memory with pinned mirrors, kept between calls. The context frees what is left.

use std::ptr::null_mut;
use std::sync::atomic::{AtomicU32, Ordering};

use cudarc::driver::{result, sys};

use super::context::Stream;
use super::driver::During;
use crate::backend::Interrupt;
use crate::error::Result;

/// The same number of 64-bit words on the device and in pinned host memory.
#[derive(Default)]
struct Mirrored {
    device: sys::CUdeviceptr,
    host: *mut u64,
    words: usize,
}

impl Mirrored {
    /// Growing drops the contents. No copy or kernel may be under way.
    fn reserve(&mut self, words: usize) -> Result<()> {
        if words <= self.words {
            return Ok(());
        }
        let (words, doing) = (words.next_power_of_two(), "allocating memory");
        let old = std::mem::take(self);
        // SAFETY: each pointer is freed once, by the call that matches its allocation, and the new
        // host memory is zeroed within its size so that it can be viewed as a slice.
        unsafe {
            if old.words > 0 {
                result::free_sync(old.device).during(doing)?;
                result::free_host(old.host.cast()).during(doing)?;
            }
            let device = result::malloc_sync(8 * words).during(doing)?;
            let host = result::malloc_host(8 * words, 0)
                .inspect_err(|_| _ = result::free_sync(device))
                .during(doing)?
                .cast::<u64>();
            host.write_bytes(0, words);
            *self = Self { device, host, words };
        }
        Ok(())
    }

    fn host(&mut self, words: usize) -> &mut [u64] {
        assert!(0 < words && words <= self.words);
        // SAFETY: the memory is ours, initialised and at least this long.
        unsafe { std::slice::from_raw_parts_mut(self.host, words) }
    }
}

/// What goes to the kernels and what comes back. Every use ends with `download`, which waits.
#[derive(Default)]
pub struct Buffers {
    input: Mirrored,
    results: Mirrored,
}

impl Buffers {
    pub fn reserve(&mut self, input_words: usize, result_words: usize) -> Result<()> {
        self.input.reserve(input_words)?;
        self.results.reserve(result_words)
    }

    pub fn result_address(&self) -> u64 {
        self.results.device
    }

    /// Queues a copy of the words that `fill` writes, and returns their address on the device.
    pub fn upload(&mut self, stream: &Stream, words: usize, fill: impl FnOnce(&mut [u64])) -> Result<u64> {
        let device = self.input.device;
        let host = self.input.host(words);
        fill(host);
        // SAFETY: both sides hold `words`, and neither changes before `download` has waited.
        unsafe { result::memcpy_htod_async(device, host, stream.raw) }.during("copying to the GPU")?;
        Ok(device)
    }

    pub fn clear_results(&mut self, stream: &Stream, words: usize) -> Result<()> {
        assert!(words <= self.results.words);
        // SAFETY: the size was just checked.
        unsafe { result::memset_d8_async(self.results.device, 0, 8 * words, stream.raw) }.during("clearing GPU memory")
    }

    /// Waits for the stream's work and returns the results.
    pub fn download(&mut self, stream: &Stream, words: usize, interrupt: Interrupt) -> Result<&[u64]> {
        let device = self.results.device;
        // SAFETY: both sides hold `words`, and the host side is read only after the wait.
        unsafe { result::memcpy_dtoh_async(self.results.host(words), device, stream.raw) }
            .during("copying from the GPU")?;
        stream.wait(interrupt)?;
        Ok(self.results.host(words))
    }
}

/// A word of host memory that running kernels read. Setting it needs no free stream.
pub struct CancelFlag {
    host: *mut u32,
    pub address: u64,
}

impl CancelFlag {
    pub fn new() -> Result<Self> {
        let (mut host, mut address, doing) = (null_mut(), 0, "mapping host memory");
        // SAFETY: the out-pointers are to locals, and the allocation holds one word.
        unsafe {
            sys::cuMemHostAlloc(&mut host, 4, sys::CU_MEMHOSTALLOC_DEVICEMAP).during(doing)?;
            sys::cuMemHostGetDevicePointer_v2(&mut address, host, 0).during(doing)?;
        }
        Ok(Self { host: host.cast(), address })
    }

    pub fn set(&self, cancelled: bool) {
        // SAFETY: the word is aligned and lives as long as the context.
        unsafe { AtomicU32::from_ptr(self.host) }.store(cancelled.into(), Ordering::SeqCst);
    }
}
