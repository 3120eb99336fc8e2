//! The device as an array routine uses it: scratch memory, launches on one stream, and copies.

use std::ffi::CStr;
use std::ops::Range;
use std::time::Instant;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use cudarc::driver::sys::CUpointer_attribute as Attribute;
use cudarc::driver::{result, sys};

use super::cublas::Cublas;
use super::driver::During;
use super::memory::SCRATCH_KEPT;
use super::{Arithmetic, Function, Gpu, GpuDescription, Product, Ticket};
use crate::backend::Runtime;
use crate::backend::compile::Program;
use crate::backend::cpu::Executor;
use crate::error::{Result, Status};

#[derive(Clone, Copy)]
pub struct Grid {
    pub blocks: [usize; 2],
    pub threads: u32,
    pub shared_bytes: usize,
    /// Terms of a distance, or other work of about two instructions each.
    pub work: f64,
}

impl Grid {
    pub fn of_blocks(blocks: usize, threads: u32) -> Self {
        Self { blocks: [blocks, 1], threads, shared_bytes: 0, work: 0.0 }
    }

    /// A thread for each item.
    pub fn covering(items: usize, threads: u32) -> Self {
        Self::of_blocks(items.div_ceil(threads as usize), threads)
    }

    pub fn with_work(self, work: f64) -> Self {
        Self { work, ..self }
    }
}

pub struct Workspace<'a> {
    gpu: &'a mut Gpu,
    pub executor: Executor<'a>,
    /// The memory that copies may touch: the scratch, and the caller's arrays.
    scratch: Range<u64>,
    admitted: Vec<Range<u64>>,
    queued_work: f64,
    pub transfer_seconds: f64,
    /// Whether the scratch stays after this call however large it is, since another call will follow.
    pub keeps_scratch: bool,
}

impl Workspace<'_> {
    /// Runs `work`, and waits for all that it queued.
    pub fn with<T>(executor: Executor, work: impl FnOnce(&mut Workspace) -> Result<T>) -> Result<T> {
        Runtime::get().with_gpu(|gpu| {
            let mut workspace = Workspace {
                gpu,
                executor,
                scratch: 0..0,
                admitted: Vec::new(),
                queued_work: 0.0,
                transfer_seconds: 0.0,
                keeps_scratch: false,
            };
            let outcome = work(&mut workspace)?;
            workspace.wait()?;
            if !workspace.keeps_scratch {
                workspace.gpu.buffers.trim_scratch(SCRATCH_KEPT)?;
            }
            Ok(outcome)
        })
    }

    pub fn device(&self) -> &GpuDescription {
        self.gpu.description()
    }

    /// The most work for one launch, and for the queue: some 20 ms, so that an interrupt need not wait long.
    pub fn work_at_once<T>(&self) -> f64 {
        0.02 * self.device().terms_a_second(size_of::<T>())
    }

    pub fn functions<const N: usize>(&mut self, program: &Program, names: [&CStr; N]) -> Result<[Function; N]> {
        let kernel = self.gpu.builds().exactly(&self.gpu.compiler, program)?.code;
        let mut functions = [kernel.run; N];
        for (function, name) in functions.iter_mut().zip(names) {
            *function = kernel.entry(name)?;
        }
        Ok(functions)
    }

    /// The addresses of arrays of these sizes. They replace those of any earlier call.
    pub fn reserve<const N: usize>(&mut self, sizes: [usize; N]) -> Result<[u64; N]> {
        self.wait()?;
        self.scratch = 0..0;
        let addresses = self.gpu.buffers.reserve_scratch(sizes)?;
        self.scratch = addresses[0]..addresses[N - 1] + sizes[N - 1] as u64;
        Ok(addresses)
    }

    /// One array, and whether it still holds what it did when this ticket was last given to `leave`.
    pub fn reclaim(&mut self, ticket: Option<Ticket>, bytes: usize) -> Result<(u64, bool)> {
        let is_intact = ticket.is_some_and(|ticket| self.gpu.buffers.holds(ticket, bytes));
        self.reserve([bytes]).map(|[address]| (address, is_intact))
    }

    pub fn leave(&mut self, ticket: Option<Ticket>) {
        self.gpu.buffers.scratch_holder = ticket;
    }

    /// Of a byte that is set once a failed or interrupted call waits for its kernels to end.
    pub fn cancel_address(&self) -> u64 {
        self.gpu.cancel.address
    }

    /// Checks that a caller's array lies within one allocation that our kernels can reach.
    pub fn admit(&mut self, name: &str, address: u64, bytes: usize, alignment: usize) -> Result<()> {
        let ask = |attribute| {
            let mut answer = 0u64;
            // SAFETY: each of these attributes has at most 64 bits, and the driver checks the address.
            let outcome = unsafe { sys::cuPointerGetAttribute((&raw mut answer).cast(), attribute, address) };
            outcome.result().ok().map(|()| answer)
        };
        let refuse = |got: String| {
            let expected = format!("an aligned pointer to {bytes} bytes on the first GPU");
            Err(Status::BadValue.expected(name, expected, got))
        };
        let facts = [
            Attribute::CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
            Attribute::CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
            Attribute::CU_POINTER_ATTRIBUTE_RANGE_SIZE,
        ];
        match facts.map(ask) {
            _ if bytes == 0 => return Ok(()),
            _ if !address.is_multiple_of(alignment as u64) => return refuse("one that is not aligned".into()),
            [Some(0), Some(start), Some(size)] if start + size - address >= bytes as u64 => {}
            [Some(0), Some(start), Some(size)] => return refuse(format!("{} bytes", start + size - address)),
            _ => return refuse("a pointer to other memory".into()),
        }
        self.admitted.push(address..address + bytes as u64);
        Ok(())
    }

    fn assert_ours(&self, address: u64, bytes: usize) {
        let holds = |range: &Range<u64>| range.start <= address && address + bytes as u64 <= range.end;
        assert!(bytes == 0 || holds(&self.scratch) || self.admitted.iter().any(holds), "a copy leaves its array");
    }

    pub fn wait(&mut self) -> Result<()> {
        self.queued_work = 0.0;
        self.gpu.main.wait(self.executor.interrupt)?;
        self.executor.poll()
    }

    /// Keeps the host from running far ahead of the device, and never leaves the device idle.
    fn queue(&mut self, work: f64) -> Result<()> {
        if self.queued_work > self.work_at_once::<f64>() {
            self.queued_work = 0.0;
            self.gpu.main.wait_for_mark(self.executor.interrupt)?;
            self.gpu.main.mark()?;
            self.executor.poll()?;
        }
        self.queued_work += work;
        Ok(())
    }

    /// Loads it on first use.
    pub fn has_cublas(&mut self) -> Result<bool> {
        if self.gpu.cublas.is_none() {
            self.gpu.cublas = Some(Cublas::find(&self.gpu.main)?);
            self.executor.poll()?;
        }
        Ok(matches!(self.gpu.cublas, Some(Some(_))))
    }

    /// # Safety
    /// The product must describe reserved or admitted memory, with sizes that fit 31 bits.
    pub unsafe fn multiply_by_cublas(&mut self, product: &Product, arithmetic: Arithmetic, work: f64) -> Result<()> {
        self.queue(work)?;
        let cublas = self.gpu.cublas.as_ref().and_then(Option::as_ref).expect("`has_cublas` was true");
        // SAFETY: the caller's promise. `reserve` and `with` wait before any memory is freed.
        unsafe { cublas.multiply(product, arithmetic) }
    }

    pub fn copy(&mut self, from: u64, to: u64, bytes: usize) -> Result<()> {
        [from, to].into_iter().for_each(|address| self.assert_ours(address, bytes));
        // SAFETY: the ranges were just checked.
        unsafe { result::memcpy_dtod_async(to, from, bytes, self.gpu.main.raw) }.during("copying on the GPU")
    }

    /// # Safety
    /// `argument` must have the layout of the kernel's one argument, and describe memory that suits the kernel.
    pub unsafe fn launch<A: Copy>(&mut self, function: Function, grid: Grid, argument: A) -> Result<()> {
        self.queue(grid.work)?;
        let blocks = grid.blocks.map(|count| count as u32);
        // SAFETY: the caller's promise. `reserve` and `with` wait before any memory is freed.
        unsafe { function.launch(&self.gpu.main, blocks, grid.threads, grid.shared_bytes as u32, &[argument]) }
    }

    pub fn fill(&mut self, address: u64, byte: u8, bytes: usize) -> Result<()> {
        self.assert_ours(address, bytes);
        // SAFETY: the range was just checked.
        unsafe { result::memset_d8_async(address, byte, bytes, self.gpu.main.raw) }.during("clearing GPU memory")
    }

    fn timed(&mut self, copy: impl FnOnce(&mut Gpu, &Executor) -> Result<()>) -> Result<()> {
        self.wait()?;
        let started = Instant::now();
        copy(self.gpu, &self.executor)?;
        self.transfer_seconds += started.elapsed().as_secs_f64();
        Ok(())
    }

    /// Lays the parts end to end.
    pub fn upload_parts<'a, T: Pod>(
        &mut self,
        address: u64,
        parts: impl Iterator<Item = &'a [T]> + Clone,
    ) -> Result<()> {
        self.assert_ours(address, parts.clone().map(size_of_val).sum());
        // SAFETY: the range was just checked.
        self.timed(|gpu, executor| unsafe { gpu.staging.upload(&gpu.main, executor, address, parts.map(cast_slice)) })
    }

    pub fn upload<T: Pod>(&mut self, address: u64, values: &[T]) -> Result<()> {
        self.upload_parts(address, std::iter::once(values))
    }

    /// The device holds a column of `stride` values for each part, which gets its last values.
    pub fn download_columns<T: Pod>(&mut self, address: u64, stride: usize, parts: &mut [&mut [T]]) -> Result<()> {
        self.assert_ours(address, parts.len() * stride * size_of::<T>());
        assert!(parts.iter().all(|part| part.len() <= stride));
        let parts =
            (1..).zip(parts).map(|(end, part)| ((end * stride - part.len()) * size_of::<T>(), cast_slice_mut(part)));
        // SAFETY: the range was just checked.
        self.timed(|gpu, executor| unsafe { gpu.staging.download(&gpu.main, executor, address, parts) })
    }

    pub fn download<T: Pod>(&mut self, address: u64, values: &mut [T]) -> Result<()> {
        self.download_columns(address, values.len(), &mut [values])
    }

    /// A few words that steer a loop. They follow the queued work with one wait, and do not count as a transfer.
    pub fn peek<T: Pod>(&mut self, address: u64, values: &mut [T]) -> Result<()> {
        self.assert_ours(address, size_of_val(values));
        self.queued_work = 0.0;
        let (gpu, parts) = (&mut *self.gpu, std::iter::once((0, cast_slice_mut(values))));
        // SAFETY: the range was just checked.
        unsafe { gpu.staging.download(&gpu.main, &self.executor, address, parts) }
    }
}
