//! Copies between ordinary host memory and the device, through two pinned buffers. Threads fill or empty one while the
//! other is on the bus, which is several times as fast as the driver's own staging.

use std::ptr::null_mut;

use cudarc::driver::result;

use super::context::Stream;
use super::driver::During;
use crate::backend::cpu::Executor;
use crate::error::Result;

const PIECE: usize = 16 << 20;
/// What one thread copies at a time, and about how fast.
const SHARE: usize = 256 << 10;
const THREAD_BYTES_A_SECOND: f64 = 6e9;
const BUS_BYTES_A_SECOND: f64 = 27e9;
/// Threads that have slept through a kernel are slow to wake, so up to this much is copied without them.
const MOST_ALONE: usize = 2 << 20;
const SECONDS_TO_SHARE: f64 = 400e-6;

/// About how long a copy of this size takes.
pub fn transfer_seconds(bytes: usize, executor: &Executor) -> f64 {
    let alone = bytes as f64 / THREAD_BYTES_A_SECOND;
    let shared = (alone / executor.threads as f64).max(bytes as f64 / BUS_BYTES_A_SECOND);
    if bytes <= MOST_ALONE { alone } else { SECONDS_TO_SHARE + shared }
}

/// The context frees the buffers. No copy is under way between calls.
pub struct Staging(*mut u8);

impl Default for Staging {
    fn default() -> Self {
        Self(null_mut())
    }
}

fn copy_all(executor: &Executor, mut copies: Vec<(&[u8], &mut [u8])>) -> Result<()> {
    let bytes: usize = copies.iter().map(|(from, _)| from.len()).sum();
    let at_once = (copies.len() * SHARE / bytes.max(1)).max(1);
    let seconds = if bytes <= MOST_ALONE { 0.0 } else { bytes as f64 / THREAD_BYTES_A_SECOND };
    executor.each(seconds, copies.chunks_mut(at_once), |copies| {
        copies.iter_mut().for_each(|(from, to)| to.copy_from_slice(from))
    })
}

pub fn copy_on_threads(executor: &Executor, from: &[u8], to: &mut [u8]) -> Result<()> {
    // A thread that first touches a huge page has all of it to itself.
    copy_all(executor, from.chunks(8 * SHARE).zip(to.chunks_mut(8 * SHARE)).collect())
}

impl Staging {
    fn buffers(&mut self) -> Result<[&mut [u8]; 2]> {
        // SAFETY: the memory is zeroed within its size before it is viewed, and lives as long as the context.
        let (first, second) = unsafe {
            if self.0.is_null() {
                self.0 = result::malloc_host(2 * PIECE, 0).during("allocating pinned memory")?.cast();
                self.0.write_bytes(0, 2 * PIECE);
            }
            std::slice::from_raw_parts_mut(self.0, 2 * PIECE).split_at_mut(PIECE)
        };
        Ok([first, second])
    }

    /// Lays the parts end to end at `address`.
    ///
    /// # Safety
    /// The device must have memory for them there.
    pub unsafe fn upload<'a>(
        &mut self,
        stream: &Stream,
        executor: &Executor,
        mut address: u64,
        parts: impl Iterator<Item = &'a [u8]>,
    ) -> Result<()> {
        let (mut shares, mut buffers) = (parts.flat_map(|part| part.chunks(SHARE)).peekable(), self.buffers()?);
        while shares.peek().is_some() {
            let (mut unused, mut copies) = (&mut *buffers[0], Vec::new());
            while let Some(share) = shares.next_if(|share| share.len() <= unused.len()) {
                copies.push((share, unused.split_off_mut(..share.len()).expect("it fits")));
            }
            let bytes = PIECE - unused.len();
            copy_all(executor, copies)?;
            stream.wait(executor.interrupt)?;
            // SAFETY: the caller's promise, and this buffer is next written after another wait.
            unsafe { result::memcpy_htod_async(address, &buffers[0][..bytes], stream.raw) }
                .during("copying to the GPU")?;
            address += bytes as u64;
            buffers.swap(0, 1);
        }
        stream.wait(executor.interrupt)
    }

    /// Fills each part from its offset after `address`. The offsets must rise, and the parts must not overlap.
    ///
    /// # Safety
    /// The device must have memory from `address` to the end of the last part.
    pub unsafe fn download<'a>(
        &mut self,
        stream: &Stream,
        executor: &Executor,
        address: u64,
        parts: impl Iterator<Item = (usize, &'a mut [u8])>,
    ) -> Result<()> {
        let mut shares =
            parts.flat_map(|(offset, part)| (offset..).step_by(SHARE).zip(part.chunks_mut(SHARE))).peekable();
        let (mut buffers, mut arrived) = (self.buffers()?, Vec::<(usize, &mut [u8])>::new());
        loop {
            let (start, mut coming) = (shares.peek().map_or(0, |share| share.0), Vec::new());
            while let Some((offset, share)) = shares.next_if(|(offset, share)| offset + share.len() <= start + PIECE) {
                coming.push((offset - start, share));
            }
            if let Some((offset, last)) = coming.last() {
                let buffer = &mut buffers[0][..offset + last.len()];
                // SAFETY: the caller's promise, and this buffer is read only after the wait.
                unsafe { result::memcpy_dtoh_async(buffer, address + start as u64, stream.raw) }
                    .during("copying from the GPU")?;
            }
            let copies = arrived.into_iter().map(|(offset, share)| (&buffers[1][offset..][..share.len()], share));
            copy_all(executor, copies.collect())?;
            if coming.is_empty() {
                return Ok(());
            }
            stream.wait(executor.interrupt)?;
            arrived = coming;
            buffers.swap(0, 1);
        }
    }
}
