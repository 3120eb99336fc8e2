//! Runs a user's model: one upload, its setup, its repetitions, and the merging of their groups.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::Gpu;
use super::arguments::Merge;
use super::kernel::{Function, Kernel};
use super::shape::{MAX_SETS_A_LAUNCH, Shape, WARP};
use crate::backend::compile::{Compile, Program};
use crate::backend::job::{Cancel, Deliver, Fault, Job, Needs, Workload};
use crate::backend::summary::{GROUP, RUN, Summary};
use crate::backend::{Interrupt, Launch, RunFacts, interrupted};
use crate::error::{Result, Status};

/// A pass keeps every repetition's outputs, in up to this much memory and an eighth of the device's.
const MAX_SCRATCH_BYTES: u64 = 4 << 30;
/// 64 MiB of them.
const MAX_TOTALS_A_PASS: usize = 4 << 20;
const MAX_TABLE_BYTES: usize = 256 << 20;
const MAX_WORDS_WITHOUT_A_COPY: usize = 4096;
/// A model that has not stopped this long after an interrupt is in a loop that neither draws nor records.
const TIME_TO_STOP: Duration = Duration::from_millis(200);
const MERGE_BLOCK_SIZE: u32 = 64;

impl Gpu {
    /// Compiles and loads now what `run_job` would.
    pub fn prepare(&mut self, program: &Program, mode: Compile) -> Result<RunFacts> {
        Ok(RunFacts::of(&self.builds.get(&self.compiler, program, mode)?))
    }

    pub fn needs_of(&mut self, program: &Program, mode: Compile) -> Result<Needs> {
        Ok(self.builds.get(&self.compiler, program, mode)?.code.needs)
    }

    pub fn run_job(
        &mut self,
        workload: &Workload,
        launch: &Launch,
        interrupt: Interrupt,
        deliver: Deliver,
    ) -> Result<RunFacts> {
        let build = self.builds.get(&self.compiler, workload.program, workload.compile)?;
        let started = Instant::now();
        let run = if build.code.needs.sites > 0 { Self::run_lattice } else { Self::run_model };
        let shape = run(self, &build.code, workload, launch, interrupt, deliver).inspect_err(|error| {
            if error.status == Status::Interrupted {
                self.cancel.set(true);
                let since = Instant::now();
                // Any failure shows again in `Gpu::enter`.
                let _ = self.main.wait(&|| since.elapsed() > TIME_TO_STOP);
                self.is_stuck = self.main.is_busy();
            }
        })?;
        self.builds.note_run(workload.program, build.variant, started.elapsed());
        self.describe_run(&shape, RunFacts::of(&build))
    }

    /// Queues the upload for these parameter sets. The job's faults are cleared, and it lacks its scratch.
    pub(super) fn upload_job(&mut self, workload: &Workload, sets: &Range<usize>) -> Result<Job> {
        let no_faults = vec![0; sets.len()];
        let arrays = [
            bytemuck::cast_slice(workload.constants.bytes()),
            workload.parameters_of(sets),
            &workload.seeds[sets.clone()],
            &no_faults,
            &[0],
        ];
        let [constants, parameters, seeds, faults, last_look] =
            self.buffers.upload(&self.main, arrays.map(bytemuck::cast_slice))?;
        let cancel = Cancel { flag: self.cancel.address, last_look };
        Ok(Job {
            parameters,
            seeds,
            faults,
            cancel,
            sets: sets.len() as u32,
            ..workload.job_at(constants).starting_at(sets.start)
        })
    }

    /// # Safety
    /// The job's buffers must have the sizes that it states, and stay until the main stream is done.
    pub(super) unsafe fn set_up(&self, kernel: &Kernel, job: Job) -> Result<()> {
        let Some(setup) = kernel.setup else { return Ok(()) };
        // SAFETY: the kernel takes one job; the rest is the caller's promise.
        unsafe { setup.launch(&self.main, [job.sets.div_ceil(WARP), 1], WARP, 0, &[job]) }
    }

    fn run_model(
        &mut self,
        kernel: &Kernel,
        workload: &Workload,
        launch: &Launch,
        interrupt: Interrupt,
        deliver: Deliver,
    ) -> Result<Shape> {
        let (values, merge) = (workload.values(), self.function(&Program::MERGE)?);
        let row_bytes = values * size_of::<Summary>();
        let group_bytes = values * GROUP as usize * workload.real_bytes;
        let capacity = MAX_SCRATCH_BYTES.min(self.description.memory / 8) as usize;
        let most_tables = MAX_TABLE_BYTES / kernel.needs.table_bytes.max(1) as usize;
        let most_sets = MAX_SETS_A_LAUNCH.min(MAX_TOTALS_A_PASS / values).min(most_tables);
        let plan = workload.plan(capacity / (group_bytes + 2 * row_bytes), most_sets);
        let mut shape = self.shape(kernel.run, 0, launch, plan.sets, plan.repetitions)?;
        let [values_at, summaries, runs, tables] = self.buffers.reserve_scratch([
            plan.groups() * group_bytes,
            plan.groups() * row_bytes,
            plan.sets * plan.repetitions.div_ceil(RUN) as usize * row_bytes,
            plan.sets * kernel.needs.table_bytes as usize,
        ])?;

        for sets in plan.set_ranges() {
            // The results are the faults, padded to 16 bytes, and then the totals.
            let (count, fault_words) = (sets.len(), sets.len().next_multiple_of(2));
            let result_words = fault_words + count * row_bytes / 8;
            let job = Job { tables, values: values_at, summaries, ..self.upload_job(workload, &sets)? };
            let on_device = self.buffers.reserve_results(result_words)?;
            let needs_a_copy = result_words > MAX_WORDS_WITHOUT_A_COPY;
            let results = if needs_a_copy { on_device } else { self.buffers.mapped_results() };
            // SAFETY: the buffers stay until the results have come, or `Gpu::enter` has waited after an error.
            unsafe { self.set_up(kernel, job)? };
            for job in plan.passes(job) {
                if job.repetitions_before > 0 || sets.start > 0 {
                    self.main.wait(interrupt)?;
                    if interrupt() {
                        return Err(interrupted());
                    }
                }
                // SAFETY: as for the setup.
                unsafe {
                    let blocks = job.repetitions.div_ceil(shape.block_size);
                    let starting_at = |first_set| Job { first_set, ..job };
                    self.launch_sets(&mut shape, count, |count| [blocks, count], starting_at)?
                };
                let mut step = Merge {
                    parts: summaries,
                    wholes: results + 8 * fault_words as u64,
                    faults: job.faults,
                    reported_faults: results,
                    sets: job.sets,
                    values: values as u32,
                    repetitions: job.repetitions,
                    part_size: GROUP,
                    whole_size: job.repetitions,
                    before: job.repetitions_before,
                };
                if workload.job.repetitions > RUN {
                    self.merge(merge, Merge { wholes: runs, whole_size: RUN, before: 0, ..step })?;
                    (step.parts, step.part_size) = (runs, RUN);
                }
                self.merge(merge, step)?;
            }
            let words = match needs_a_copy {
                true => self.buffers.download(&self.main, result_words, interrupt)?,
                false => self.buffers.wait_for_results(&self.main, result_words, interrupt)?,
            };
            let (faults, totals) = words.split_at(fault_words);
            for ((set, &fault), totals) in sets.zip(faults).zip(bytemuck::cast_slice(totals).chunks(values)) {
                deliver(set, Fault::from_word(fault).map_or(Ok(totals), Err))?;
            }
        }
        Ok(shape)
    }

    fn merge(&self, kernel: Function, step: Merge) -> Result<()> {
        let threads = step.sets * step.repetitions.div_ceil(step.whole_size) * step.values;
        // SAFETY: the kernel takes one `Merge`, and both its arrays were reserved for the largest pass.
        unsafe { kernel.launch(&self.main, [threads.div_ceil(MERGE_BLOCK_SIZE), 1], MERGE_BLOCK_SIZE, 0, &[step]) }
    }
}
