//! Runs an ensemble: one upload, the particles' kernels, the averaging kernel, one download.

use std::ops::Range;

use super::context::{Function, Stream};
use super::{Gpu, Program};
use crate::backend::{Ensemble, Interrupt, Launch, Moments};
use crate::error::Result;

const WARP: u32 = 32;
const DEFAULT_BLOCK_SIZE: u32 = 64;
/// A larger batch goes in several passes, so that memory stays bounded.
const MAX_WORDS_A_PASS: usize = 8 << 20;
/// The limit of a grid's second dimension.
const MAX_PARTICLES_A_PASS: usize = 65_535;

/// A kernel written against kernels/batch.cuh, with its data.
pub struct CountKernel<'a> {
    pub program: Program,
    /// The same for all particles. They start on a 16-byte boundary.
    pub constants: &'a [u32],
    /// The same number of words for each particle.
    pub tables: &'a [u32],
    pub shared_bytes_a_thread: u32,
}

/// The kernel's argument. Mirrors `Batch` in kernels/batch.cuh; the first six are addresses.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct KernelBatch {
    pub constants: u64,
    pub tables: u64,
    pub seeds: u64,
    pub tallies: u64,
    pub work: u64,
    pub cancel: u64,
    pub first_repetition: u64,
    pub work_limit: u64,
    pub repetitions: u32,
    pub outputs: u32,
    pub table_words: u32,
    pub first_particle: u32,
}

/// A kernel with its launch shape.
struct Shaped {
    function: Function,
    block_size: u32,
    shared_bytes: u32,
}

impl Shaped {
    /// A block that would not fit in shared memory is made smaller, which changes no result.
    fn new(function: Function, kernel: &CountKernel, launch: &Launch) -> Self {
        let asked = launch.block_size.map_or(DEFAULT_BLOCK_SIZE, |size| size as u32);
        let most = function.shared_memory_left / kernel.shared_bytes_a_thread / WARP * WARP;
        let block_size = asked.next_multiple_of(WARP).min(most);
        Self { function, block_size, shared_bytes: block_size * kernel.shared_bytes_a_thread }
    }

    fn launch(&self, stream: &Stream, batch: KernelBatch, particles: Range<usize>) -> Result<()> {
        let grid = [batch.repetitions.div_ceil(self.block_size), particles.len() as u32];
        let batch = KernelBatch { first_particle: particles.start as u32, ..batch };
        // SAFETY: count kernels take one `Batch`, which `stage` filled with buffers of the sizes that it
        // states. They stay until the download has waited, or `Gpu::enter` has after an error.
        unsafe { self.function.launch(stream, grid, self.block_size, self.shared_bytes, &[batch]) }
    }
}

impl Gpu {
    pub fn run(
        &mut self,
        kernel: &CountKernel,
        ensemble: &Ensemble,
        launch: &Launch,
        interrupt: Interrupt,
        moments: Moments,
    ) -> Result<()> {
        let shaped = Shaped::new(self.function(&kernel.program)?, kernel, launch);
        let average = self.function(&Program::AVERAGE)?;
        let (outputs, table_words) = (ensemble.outputs, kernel.tables.len() / ensemble.seeds.len());
        let pass_size = (MAX_WORDS_A_PASS / (2 * outputs + 1).max(table_words)).clamp(1, MAX_PARTICLES_A_PASS);

        for (pass, seeds) in ensemble.seeds.chunks(pass_size).enumerate() {
            let (first, particles) = (pass * pass_size, seeds.len());
            let tables = &kernel.tables[first * table_words..][..particles * table_words];
            let batch = self.stage(kernel.constants, tables, &Ensemble { seeds, ..*ensemble })?;
            match launch.streams {
                Some(streams) => self.launch_on_streams(&shaped, batch, particles, particles.min(streams as usize))?,
                None => shaped.launch(&self.main, batch, 0..particles)?,
            }
            let arguments = [batch.tallies, outputs as u64, ensemble.repetitions.into(), ensemble.full_count.into()];
            // SAFETY: the kernel takes these four 64-bit arguments and stays within the tallies.
            unsafe { average.launch(&self.main, [particles as u32, 1], WARP, 0, &arguments)? };

            let results = self.buffers.download(&self.main, particles * (2 * outputs + 1), interrupt)?;
            let (averages, work) = results.split_at(2 * particles * outputs);
            let destinations = moments.mean[first * outputs..].iter_mut().zip(&mut moments.variance[first * outputs..]);
            for ((mean, variance), pair) in destinations.zip(averages.chunks_exact(2)) {
                (*mean, *variance) = (f64::from_bits(pair[0]), f64::from_bits(pair[1]));
            }
            moments.work[first..][..particles].copy_from_slice(work);
        }
        Ok(())
    }

    /// Queues the upload and the clearing of the tallies on the main stream.
    fn stage(&mut self, constants: &[u32], tables: &[u32], ensemble: &Ensemble) -> Result<KernelBatch> {
        let particles = ensemble.seeds.len();
        let tables_at = constants.len().div_ceil(2);
        let seeds_at = tables_at + tables.len().div_ceil(2);
        let tally_words = 2 * particles * ensemble.outputs;
        self.buffers.reserve(seeds_at + particles, tally_words + particles)?;
        let input = self.buffers.upload(&self.main, seeds_at + particles, |words| {
            pack(constants, words);
            pack(tables, &mut words[tables_at..]);
            words[seeds_at..].copy_from_slice(ensemble.seeds);
        })?;
        self.buffers.clear_results(&self.main, tally_words + particles)?;
        let results = self.buffers.result_address();
        Ok(KernelBatch {
            constants: input,
            tables: input + 8 * tables_at as u64,
            seeds: input + 8 * seeds_at as u64,
            tallies: results,
            work: results + 8 * tally_words as u64,
            cancel: self.cancel.address,
            first_repetition: ensemble.first_repetition,
            work_limit: ensemble.work_limit,
            repetitions: ensemble.repetitions,
            outputs: ensemble.outputs as u32,
            table_words: (tables.len() / particles) as u32,
            first_particle: 0,
        })
    }

    /// Gives each particle its own launch, and the main stream waits for them all.
    ///
    /// Streams share CUDA_DEVICE_MAX_CONNECTIONS hardware queues, 8 by default, and an entry that
    /// waits holds up its whole queue. So nothing that waits for a kernel is queued before the last
    /// launch, and the streams overlap whatever that variable says.
    fn launch_on_streams(
        &mut self,
        shaped: &Shaped,
        batch: KernelBatch,
        particles: usize,
        streams: usize,
    ) -> Result<()> {
        while self.particle_streams.len() < streams {
            self.particle_streams.push(Stream::new()?);
        }
        let streams = &self.particle_streams[..streams];
        self.main.mark()?;
        streams.iter().try_for_each(|stream| stream.follow(&self.main))?;
        for (particle, stream) in (0..particles).zip(streams.iter().cycle()) {
            shaped.launch(stream, batch, particle..particle + 1)?;
        }
        streams.iter().try_for_each(Stream::mark)?;
        streams.iter().try_for_each(|stream| self.main.follow(stream))
    }
}

/// Two 32-bit words into each 64-bit one, in the GPU's little-endian order.
fn pack(halves: &[u32], words: &mut [u64]) {
    for (word, pair) in words.iter_mut().zip(halves.chunks(2)) {
        *word = u64::from(pair[0]) | u64::from(pair.get(1).copied().unwrap_or(0)) << 32;
    }
}
