//! Runs an ensemble of a built-in model, whose tables the host has made.

use std::time::Instant;

use bytemuck::cast_slice;

use super::slice_plan::{Counts, Sharing, Tables};
use super::{Gpu, KernelBatch};
use crate::backend::compile::{Compile, Program};
use crate::backend::{Ensemble, Interrupt, Launch, Moments, RunFacts};
use crate::error::Result;

/// A kernel that takes a `KernelBatch`, with its data.
pub struct CountKernel<'a> {
    pub program: Program,
    pub compile: Compile,
    pub sharing: Sharing,
    /// The same for all parameter sets.
    pub constants: &'a [u32],
    /// The same number of words for each parameter set.
    pub tables: &'a [u32],
    /// Of each parameter set, in any unit. It decides only which begin first.
    pub expected_work: &'a [f32],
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
        let (build, started) = (self.build(&kernel.program, kernel.compile)?, Instant::now());
        let Ensemble { seeds, first_repetition, repetitions, outputs, full_count: sites, work_limit, .. } = *ensemble;
        let degrees = (!launch.means_only).then_some(repetitions - 1);
        let counts =
            Counts { sites, repetitions, outputs: outputs as u32, channels: 1, degrees, sharing: kernel.sharing };
        let table_words = kernel.tables.len() / seeds.len();
        let mut plan =
            self.plan_time_slices(build.code.run, counts, launch, seeds.len(), Tables::Uploaded(4 * table_words))?;

        for first in (0..seeds.len()).step_by(plan.sets) {
            let sets = plan.sets.min(seeds.len() - first);
            let tables = &kernel.tables[first * table_words..][..sets * table_words];
            let order = plan.order_of_blocks(&kernel.expected_work[first..][..sets]);
            let seeds = &seeds[first..][..sets];
            let arrays = [cast_slice(kernel.constants), cast_slice(tables), cast_slice(seeds), cast_slice(&order)];
            let [constants, tables, seeds, order_at] = self.buffers.upload(&self.main, arrays)?;
            let (table_words, batch) = (table_words as u32, self.begin_pass(&plan, sets)?);
            let order = if order.is_empty() { 0 } else { order_at };
            let first_repetition = first_repetition + u64::from(ensemble.is_consecutive) * first as u64;
            let batch =
                KernelBatch { constants, tables, seeds, order, first_repetition, work_limit, table_words, ..batch };
            // SAFETY: the kernel takes one batch, and the upload stays until the next.
            let outcome = unsafe { self.finish_pass(&mut plan, sets, batch, |batch| batch, interrupt)? };

            moments.mean[first * outputs..][..outcome.means.len()].copy_from_slice(outcome.means);
            moments.variance[first * outputs..][..outcome.spreads.len()].copy_from_slice(outcome.spreads);
            moments.work[first..].iter_mut().zip(outcome.progress).for_each(|(work, progress)| *work = progress.work);
        }
        self.builds().note_run(&kernel.program, build.variant, started.elapsed());
        self.describe_run(&plan.shape, RunFacts::of(&build))
    }
}
