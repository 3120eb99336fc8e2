//! Merges the groups of a user's model into totals, and brings those to the host.

use bytemuck::{cast_slice, cast_slice_mut};

use super::Gpu;
use super::arguments::{Finish, Merge};
use super::shape::WARP;
use super::staging::copy_on_threads;
use crate::backend::Interrupt;
use crate::backend::compile::Program;
use crate::backend::cpu::Executor;
use crate::backend::job::{Fault, Job, Results, Workload};
use crate::backend::summary::{GROUP, RUN};
use crate::error::Result;

/// Up to so many, the device writes the results straight into host memory.
const MAX_WORDS_WITHOUT_A_COPY: usize = 4096;
const MERGE_BLOCK_SIZE: u32 = 64;

/// The results of one pass: a word that is 1 while work is left, and then each parameter set's fault, work, means and
/// variances.
pub(super) struct Outcome {
    address: u64,
    /// In words: where each of those four starts, and the end.
    starts: [usize; 5],
    per_degree: f64,
}

impl Outcome {
    fn words(&self) -> usize {
        self.starts[4]
    }

    fn needs_a_copy(&self) -> bool {
        self.words() > MAX_WORDS_WITHOUT_A_COPY
    }
}

impl Gpu {
    pub(super) fn reserve_outcome(&mut self, workload: &Workload, sets: usize, has_variances: bool) -> Result<Outcome> {
        let (means, first) = (sets * (workload.values() - 1), 1 + 2 * sets);
        let starts = [1, 1 + sets, first, first + means, first + means + usize::from(has_variances) * means];
        let outcome = Outcome {
            address: self.buffers.reserve_results(starts[4])?,
            starts,
            per_degree: workload.job.per_degree(),
        };
        Ok(if outcome.needs_a_copy() { outcome } else { Outcome { address: self.buffers.mapped_results(), ..outcome } })
    }

    /// Queues the merging of a pass's groups, and gives the address of the totals.
    ///
    /// # Safety
    /// The job's summaries, `runs` and `totals` must have been reserved for it, and stay until the main stream is done.
    pub(super) unsafe fn merge_groups(&self, workload: &Workload, job: &Job, [runs, totals]: [u64; 2]) -> Result<u64> {
        if workload.job.repetitions <= GROUP {
            return Ok(job.summaries);
        }
        let kernel = self.function(&Program::MERGE)?;
        let merge = |step: Merge| {
            let threads = step.sets * step.repetitions.div_ceil(step.whole_size) * step.values;
            // SAFETY: the kernel takes one `Merge`; the rest is the caller's promise.
            unsafe { kernel.launch(&self.main, [threads.div_ceil(MERGE_BLOCK_SIZE), 1], MERGE_BLOCK_SIZE, 0, &[step]) }
        };
        let mut step = Merge {
            parts: job.summaries,
            wholes: totals,
            time_slice: job.slicing.clock,
            sets: job.sets,
            values: workload.values() as u32,
            repetitions: job.repetitions,
            part_size: GROUP,
            whole_size: job.repetitions,
            before: job.repetitions_before,
        };
        if workload.job.repetitions > RUN {
            merge(Merge { wholes: runs, whole_size: RUN, before: 0, ..step })?;
            (step.parts, step.part_size) = (runs, RUN);
        }
        merge(step).map(|()| totals)
    }

    /// Waits for the outcome of a launch, and says whether that left no work.
    ///
    /// # Safety
    /// `totals` must be those of the job, and the outcome must have been reserved for it.
    pub(super) unsafe fn finish(
        &mut self,
        outcome: &Outcome,
        job: &Job,
        totals: u64,
        interrupt: Interrupt,
    ) -> Result<bool> {
        let [reported_faults, work, means, variances, end] =
            outcome.starts.map(|word| outcome.address + 8 * word as u64);
        let finish = Finish {
            totals,
            faults: job.faults,
            time_slice: job.slicing.clock,
            is_unfinished: outcome.address,
            reported_faults,
            work,
            means,
            variances: if variances < end { variances } else { 0 },
            per_degree: outcome.per_degree,
            outputs: job.shape()[0],
            channels: job.shape()[1],
        };
        let threads = (finish.outputs * finish.channels).min(8 * WARP).next_multiple_of(WARP);
        // SAFETY: the kernel takes one `Finish`; the rest is the caller's promise.
        unsafe { self.function(&Program::FINISH)?.launch(&self.main, [job.sets, 1], threads, 0, &[finish])? };
        let words = match outcome.needs_a_copy() {
            true => self.buffers.download(&self.main, outcome.words(), interrupt)?,
            false => self.buffers.wait_for_results(&self.main, outcome.words(), interrupt)?,
        };
        Ok(words[0] == 0)
    }

    /// Copies the outcome that was last waited for to the results of the parameter sets from `first` on.
    pub(super) fn hand_over(
        &mut self,
        outcome: &Outcome,
        first: usize,
        executor: &Executor,
        results: &mut Results,
    ) -> Result<()> {
        let words = self.buffers.downloaded(outcome.words());
        let [faults, work, means, variances] =
            [0, 1, 2, 3].map(|at| &words[outcome.starts[at]..outcome.starts[at + 1]]);
        for (from, to) in [(work, &mut *results.work), (means, results.mean), (variances, results.variance)] {
            let to = &mut to[first * (from.len() / faults.len())..][..from.len()];
            copy_on_threads(executor, cast_slice(from), cast_slice_mut(to))?;
        }
        let mut failed = (first..).zip(faults).filter_map(|(set, &word)| Some((set, Fault::from_word(word)?)));
        failed.try_for_each(|(set, fault)| results.fail(set, fault))
    }
}
