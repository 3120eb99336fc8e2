//! Runs a user's lattice: its setup as for any model, and its repetitions as for a built-in one.

use super::arguments::LatticeJob;
use super::kernel::Kernel;
use super::shape::Shape;
use super::slice_plan::{Counts, Sharing, Tables};
use super::{Gpu, KernelBatch};
use crate::backend::job::{Fault, Job, Results, Workload};
use crate::backend::{Interrupt, Launch, Summary};
use crate::error::Result;

impl Gpu {
    pub(super) fn run_lattice(
        &mut self,
        kernel: &Kernel,
        workload: &Workload,
        launch: &Launch,
        interrupt: Interrupt,
        results: &mut Results,
    ) -> Result<Shape> {
        let (Job { repetitions, outputs, channels, .. }, all) = (workload.job, workload.seeds.len());
        // A fault ends its thread, which must leave no earlier repetition undone.
        let sharing = Sharing::Lanes;
        let counts = Counts { sites: kernel.needs.sites, repetitions, outputs, channels, degrees: Some(1), sharing };
        let tables = Tables::Made(kernel.needs.table_bytes as usize);
        let mut plan = self.plan_time_slices(kernel.run, counts, launch, all, tables)?;
        let mut totals = Vec::new();

        for first in (0..all).step_by(plan.sets) {
            let sets = first..all.min(first + plan.sets);
            let batch = self.begin_pass(&plan, sets.len())?;
            let job = Job { tables: plan.tables, faults: batch.faults(), ..self.upload_job(workload, &sets)? };
            // SAFETY: the job's tables and faults are those of this pass.
            unsafe { self.set_up(kernel, job)? };
            let batch = KernelBatch {
                constants: job.schedule,
                tables: job.tables,
                seeds: job.seeds,
                first_repetition: job.first_repetition,
                work_limit: u64::MAX,
                table_words: kernel.needs.table_bytes / 4,
                ..batch
            };
            // SAFETY: the kernel takes these two, and the upload stays until the next. A lattice with other
            // channels than the tallies have fails in its setup, and then records nothing.
            let outcome = unsafe {
                self.finish_pass(&mut plan, sets.len(), batch, |batch| LatticeJob { batch, job }, interrupt)?
            };
            let [means, spreads] = [outcome.means, outcome.spreads].map(|values| values.chunks(workload.values() - 1));
            for (index, (means, spreads)) in means.zip(spreads).enumerate() {
                totals.clear();
                totals.extend(means.iter().zip(spreads).map(|(&mean, &spread)| Summary { mean, spread }));
                totals
                    .push(Summary { mean: outcome.progress[index].work as f64 / f64::from(repetitions), spread: 0.0 });
                match Fault::from_word(outcome.faults[index]) {
                    Some(fault) => results.fail(first + index, fault)?,
                    None => results.store(&workload.job, first + index, &totals)?,
                }
            }
        }
        Ok(plan.shape)
    }
}
