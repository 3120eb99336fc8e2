//! Device memory with pinned mirrors, kept between calls. The context frees what is left.

use std::ptr::null_mut;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use cudarc::driver::{result, sys};

use super::context::Stream;
use super::driver::During;
use crate::backend::Interrupt;
use crate::error::Result;

/// More scratch than this is given back when a call ends.
pub(super) const SCRATCH_KEPT: usize = 2 << 30;

/// A model's constants stay on the device from this size on, and the second is the most that stays in all.
const RESIDENT_BYTES: [usize; 2] = [32 << 10, 256 << 20];
const MAX_RESIDENTS: usize = 64;

/// Memory that is no longer used. Freeing it waits for all the device's work.
enum Outgrown {
    Device(sys::CUdeviceptr),
    Host(*mut u64),
}

struct Resident {
    digest: u128,
    address: sys::CUdeviceptr,
    bytes: usize,
}

/// The same number of 64-bit words on the device and in pinned host memory.
#[derive(Default)]
struct Mirrored {
    device: sys::CUdeviceptr,
    host: *mut u64,
    /// The host's words, as a kernel reaches them.
    mapped: sys::CUdeviceptr,
    words: usize,
}

impl Mirrored {
    /// Growing drops the contents. No copy or kernel may be under way.
    fn reserve(&mut self, words: usize, outgrown: &mut Vec<Outgrown>) -> Result<()> {
        if words <= self.words {
            return Ok(());
        }
        let (words, doing) = (words.next_power_of_two(), "allocating memory");
        let old = std::mem::take(self);
        if old.words > 0 {
            outgrown.extend([Outgrown::Device(old.device), Outgrown::Host(old.host)]);
        }
        // SAFETY: the host memory is zeroed within its size, so that it can be viewed as a slice.
        unsafe {
            let device = result::malloc_sync(8 * words).during(doing)?;
            let host = result::malloc_host(8 * words, sys::CU_MEMHOSTALLOC_DEVICEMAP)
                .inspect_err(|_| _ = result::free_sync(device))
                .during(doing)?
                .cast::<u64>();
            host.write_bytes(0, words);
            let mut mapped = 0;
            sys::cuMemHostGetDevicePointer_v2(&mut mapped, host.cast(), 0).during(doing)?;
            *self = Self { device, host, mapped, words };
        }
        Ok(())
    }

    fn host(&mut self, words: usize) -> &mut [u64] {
        assert!(0 < words && words <= self.words);
        // SAFETY: the memory is ours, initialised and at least this long.
        unsafe { std::slice::from_raw_parts_mut(self.host, words) }
    }
}

/// What goes to the kernels, what they keep, and what comes back. Every use ends by waiting.
#[derive(Default)]
pub struct Buffers {
    input: Mirrored,
    results: Mirrored,
    scratch: sys::CUdeviceptr,
    scratch_bytes: usize,
    /// Whose values the scratch holds from an earlier call, if anyone's.
    pub scratch_holder: Option<Ticket>,
    /// The one that was used last comes last.
    residents: Vec<Resident>,
    outgrown: Vec<Outgrown>,
    /// Whether other streams may be at work, for which freeing would wait.
    pub puts_off_freeing: bool,
}

/// Lets its holder find out whether what it left on the device is still there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Ticket(u64);

impl Ticket {
    pub fn fresh() -> Self {
        static LAST: AtomicU64 = AtomicU64::new(0);
        Self(LAST.fetch_add(1, Ordering::Relaxed))
    }
}

/// The offsets of arrays that lie end to end on boundaries of `alignment` bytes, and their whole size.
fn lay_out<const N: usize>(sizes: [usize; N], alignment: usize) -> ([usize; N], usize) {
    let mut end = 0;
    let offsets = sizes.map(|size| {
        let start = end;
        end += size.next_multiple_of(alignment);
        start
    });
    (offsets, end)
}

impl Buffers {
    /// No copy or kernel may be under way.
    pub fn free_outgrown(&mut self) -> Result<()> {
        // SAFETY: each pointer is freed once, by the call that matches its allocation.
        let free = |memory| unsafe {
            match memory {
                Outgrown::Device(address) => result::free_sync(address),
                Outgrown::Host(pointer) => result::free_host(pointer.cast()),
            }
        };
        self.outgrown.drain(..).try_for_each(free).during("freeing memory")
    }

    fn free_if_alone(&mut self) -> Result<()> {
        if self.puts_off_freeing { Ok(()) } else { self.free_outgrown() }
    }

    /// The address of constants that are worth keeping between calls. It queues their copy if they are not there.
    pub fn resident(&mut self, stream: &Stream, digest: u128, constants: &[u8]) -> Result<Option<u64>> {
        let bytes = constants.len();
        if bytes < RESIDENT_BYTES[0] {
            return Ok(None);
        } else if let Some(at) = self.residents.iter().position(|resident| resident.digest == digest) {
            self.residents[at..].rotate_left(1);
            return Ok(self.residents.last().map(|resident| resident.address));
        }
        let held = |residents: &[Resident]| residents.iter().map(|resident| resident.bytes).sum::<usize>();
        while self.residents.len() >= MAX_RESIDENTS || held(&self.residents) > RESIDENT_BYTES[1].saturating_sub(bytes) {
            self.outgrown.push(Outgrown::Device(self.residents.remove(0).address));
        }
        self.free_if_alone()?;
        // SAFETY: the memory has the size of the constants, and the driver has read pageable memory when it returns.
        let address = unsafe {
            let address = result::malloc_sync(bytes).during(&format!("allocating {} MiB", bytes >> 20))?;
            let copied = result::memcpy_htod_async(address, constants, stream.raw).during("copying to the GPU");
            copied.inspect_err(|_| self.outgrown.push(Outgrown::Device(address))).map(|()| address)?
        };
        self.residents.push(Resident { digest, address, bytes });
        Ok(Some(address))
    }

    /// Returns their address on the device.
    pub fn reserve_results(&mut self, words: usize) -> Result<u64> {
        self.results.reserve(words, &mut self.outgrown)?;
        self.free_if_alone()?;
        Ok(self.results.device)
    }

    /// The address at which a kernel writes results straight into host memory, for `wait_for_results`. For a few
    /// words that is quicker than a copy.
    pub fn mapped_results(&self) -> u64 {
        self.results.mapped
    }

    /// The addresses of arrays of these sizes, on the device alone. No kernel may be under way.
    pub fn reserve_scratch<const N: usize>(&mut self, sizes: [usize; N]) -> Result<[u64; N]> {
        let (offsets, bytes) = lay_out(sizes, 256);
        self.scratch_holder = None;
        if bytes > self.scratch_bytes {
            let bytes = bytes.next_multiple_of(2 << 20);
            self.trim_scratch(0)?;
            // SAFETY: the memory is only given to kernels and copies.
            self.scratch = unsafe { result::malloc_sync(bytes) }.during(&format!("allocating {} MiB", bytes >> 20))?;
            self.scratch_bytes = bytes;
        }
        Ok(offsets.map(|offset| self.scratch + offset as u64))
    }

    pub fn holds(&self, ticket: Ticket, bytes: usize) -> bool {
        self.scratch_holder == Some(ticket) && bytes.next_multiple_of(256) <= self.scratch_bytes
    }

    /// Frees the scratch if it is larger than this. No kernel may be under way.
    pub fn trim_scratch(&mut self, bytes: usize) -> Result<()> {
        if self.scratch_bytes > bytes {
            self.scratch_bytes = 0;
            self.outgrown.push(Outgrown::Device(self.scratch));
        }
        self.free_if_alone()
    }

    /// Queues one copy of these arrays, and returns their addresses on the device, each on a 16-byte boundary.
    pub fn upload<const N: usize>(&mut self, stream: &Stream, arrays: [&[u8]; N]) -> Result<[u64; N]> {
        let (offsets, bytes) = lay_out(arrays.map(<[u8]>::len), 16);
        self.input.reserve(bytes / 8, &mut self.outgrown)?;
        self.free_if_alone()?;
        let device = self.input.device;
        let host: &mut [u8] = bytemuck::cast_slice_mut(self.input.host(bytes / 8));
        offsets.iter().zip(arrays).for_each(|(&offset, array)| host[offset..][..array.len()].copy_from_slice(array));
        // SAFETY: both sides hold `bytes`, and neither changes before `download` has waited.
        unsafe { result::memcpy_htod_async(device, host, stream.raw) }.during("copying to the GPU")?;
        Ok(offsets.map(|offset| device + offset as u64))
    }

    pub fn clear_results(&mut self, stream: &Stream, words: usize) -> Result<()> {
        assert!(words <= self.results.words);
        // SAFETY: the size was just checked.
        unsafe { result::memset_d8_async(self.results.device, 0, 8 * words, stream.raw) }.during("clearing GPU memory")
    }

    /// Clears the start of the scratch.
    pub fn clear_scratch(&mut self, stream: &Stream, bytes: usize) -> Result<()> {
        assert!(bytes <= self.scratch_bytes);
        // SAFETY: the size was just checked.
        unsafe { result::memset_d8_async(self.scratch, 0, bytes, stream.raw) }.during("clearing GPU memory")
    }

    /// Waits for the stream's work and returns the results.
    pub fn download(&mut self, stream: &Stream, words: usize, interrupt: Interrupt) -> Result<&[u64]> {
        let device = self.results.device;
        // SAFETY: both sides hold `words`, and the host side is read only after the wait.
        unsafe { result::memcpy_dtoh_async(self.results.host(words), device, stream.raw) }
            .during("copying from the GPU")?;
        self.wait_for_results(stream, words, interrupt)
    }

    pub fn wait_for_results(&mut self, stream: &Stream, words: usize, interrupt: Interrupt) -> Result<&[u64]> {
        stream.wait(interrupt)?;
        Ok(self.downloaded(words))
    }

    /// The results that were last waited for.
    pub fn downloaded(&mut self, words: usize) -> &[u64] {
        self.results.host(words)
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
