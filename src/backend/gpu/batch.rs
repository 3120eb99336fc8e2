//! Runs an ensemble: one upload, the particles' kernels, the averaging kernel, one download.

use std::time::Instant;

use bytemuck::cast_slice;

use super::Gpu;
use super::shape::{MAX_PARTICLES_A_LAUNCH, WARP};
use crate::backend::compile::{Compile, Program};
use crate::backend::job::Cancel;
use crate::backend::{Ensemble, Interrupt, Launch, Moments, RunFacts};
use crate::error::Result;

/// A larger batch goes in several passes, so that memory stays bounded.
const MAX_WORDS_A_PASS: usize = 8 << 20;

/// A kernel written against kernels/batch.cuh, with its data.
pub struct CountKernel<'a> {
    pub program: Program,
    pub compile: Compile,
    /// The same for all particles.
    pub constants: &'a [u32],
    /// The same number of words for each particle.
    pub tables: &'a [u32],
    /// Of shared memory for each thread, in this variant of the build.
    pub workspace_words: &'a dyn Fn(Compile) -> u32,
}

/// The kernel's argument. Mirrors `Batch` in kernels/batch.cuh; the first five are addresses.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct KernelBatch {
    pub constants: u64,
    pub tables: u64,
    pub seeds: u64,
    pub tallies: u64,
    pub work: u64,
    pub cancel: Cancel,
    pub first_repetition: u64,
    pub work_limit: u64,
    pub repetitions: u32,
    pub outputs: u32,
    pub table_words: u32,
    pub first_particle: u32,
}

impl Gpu {
    pub fn run(
        &mut self,
        kernel: &CountKernel,
        ensemble: &Ensemble,
        launch: &Launch,
        interrupt: Interrupt,
        moments: Moments,
    ) -> Result<RunFacts> {
        let build = self.builds.get(&self.compiler, &kernel.program, kernel.compile)?;
        let (average, started) = (self.function(&Program::AVERAGE)?, Instant::now());
        let mut shape = self.shape(
            build.code.run,
            (kernel.workspace_words)(build.variant),
            launch,
            ensemble.seeds.len(),
            ensemble.repetitions,
        )?;
        let (outputs, table_words) = (ensemble.outputs, kernel.tables.len() / ensemble.seeds.len());
        let pass_size = (MAX_WORDS_A_PASS / (2 * outputs + 1).max(table_words)).clamp(1, MAX_PARTICLES_A_LAUNCH);

        for (pass, seeds) in ensemble.seeds.chunks(pass_size).enumerate() {
            let (first, particles) = (pass * pass_size, seeds.len());
            let tables = &kernel.tables[first * table_words..][..particles * table_words];
            let batch = self.stage(kernel.constants, tables, &Ensemble { seeds, ..*ensemble })?;
            let starting_at = |first_particle| KernelBatch { first_particle, ..batch };
            // SAFETY: count kernels take one `Batch`, which `stage` filled with buffers of the sizes that it
            // states. They stay until the download has waited, or `Gpu::enter` has after an error.
            unsafe { self.launch_particles(&mut shape, particles, batch.repetitions, starting_at)? };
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
        self.builds.note_run(&kernel.program, &build, started.elapsed());
        self.describe_run(&shape, RunFacts::of(&build))
    }

    /// Queues the upload and the clearing of the tallies on the main stream.
    fn stage(&mut self, constants: &[u32], tables: &[u32], ensemble: &Ensemble) -> Result<KernelBatch> {
        let particles = ensemble.seeds.len();
        let (tally_words, table_words) = (2 * particles * ensemble.outputs, (tables.len() / particles) as u32);
        let [constants, tables, seeds, last_look] = self
            .buffers
            .upload(&self.main, [cast_slice(constants), cast_slice(tables), cast_slice(ensemble.seeds), &[0; 8]])?;
        let results = self.buffers.reserve_results(tally_words + particles)?;
        self.buffers.clear_results(&self.main, tally_words + particles)?;
        Ok(KernelBatch {
            constants,
            tables,
            seeds,
            tallies: results,
            work: results + 8 * tally_words as u64,
            cancel: Cancel { flag: self.cancel.address, last_look },
            first_repetition: ensemble.first_repetition,
            work_limit: ensemble.work_limit,
            repetitions: ensemble.repetitions,
            outputs: ensemble.outputs as u32,
            table_words,
            first_particle: 0,
        })
    }
}
