//! Runs a user's model: one upload, its setup, and its repetitions in short launches.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::Gpu;
use super::arguments::TimeSlice;
use super::kernel::Kernel;
use super::shape::{MAX_SETS_A_LAUNCH, Shape, WARP};
use crate::backend::compile::{Compile, Program};
use crate::backend::cpu::Executor;
use crate::backend::job::{Cancel, Job, Needs, Results, Slicing, Workload};
use crate::backend::summary::{GROUP, RUN, Summary};
use crate::backend::{Interrupt, Launch, RunFacts, interrupted};
use crate::error::{Result, Status};

/// A pass keeps every repetition's outputs, in up to this much memory and an eighth of the device's.
const MAX_SCRATCH_BYTES: u64 = 4 << 30;
/// 64 MiB of them.
const MAX_TOTALS_A_PASS: usize = 4 << 20;
const MAX_TABLE_BYTES: usize = 256 << 20;
/// With so many parameter sets for each multiprocessor, a warp for each would not all run at once.
const SETS_TO_PACK: usize = 64;
/// A model that has not stopped this long after an interrupt is in a loop that neither draws nor records.
const TIME_TO_STOP: Duration = Duration::from_millis(200);

impl Gpu {
    /// Compiles and loads now what `run_job` would.
    pub fn prepare(&mut self, program: &Program, mode: Compile) -> Result<RunFacts> {
        Ok(RunFacts::of(&self.build(program, mode)?))
    }

    pub fn needs_of(&mut self, program: &Program, mode: Compile) -> Result<Needs> {
        Ok(self.build(program, mode)?.code.needs)
    }

    pub fn run_job(
        &mut self,
        workload: &Workload,
        launch: &Launch,
        interrupt: Interrupt,
        results: &mut Results,
    ) -> Result<RunFacts> {
        let mut build = self.build(workload.program, workload.compile)?;
        let has_many_sets =
            workload.seeds.len() >= SETS_TO_PACK * self.description.multiprocessors as usize && workload.job.cells == 0;
        let has_room = 2 * workload.job.repetitions <= WARP && build.code.needs.sites == 0 && launch.streams.is_none();
        let program = &Program { packs_sets: has_many_sets && has_room, ..workload.program.clone() };
        let workload = &Workload { program, ..*workload };
        if program.packs_sets {
            build = self.build(program, workload.compile)?;
        }
        let started = Instant::now();
        let run = if build.code.needs.sites > 0 { Self::run_lattice } else { Self::run_model };
        let shape = run(self, &build.code, workload, launch, interrupt, results).inspect_err(|error| {
            if error.status == Status::Interrupted {
                self.cancel.set(true);
                let since = Instant::now();
                // Any failure shows again in `Gpu::enter`.
                let _ = self.main.wait(&|| since.elapsed() > TIME_TO_STOP);
                self.is_stuck = self.main.is_busy();
            }
        })?;
        self.builds().note_run(program, build.variant, started.elapsed());
        self.describe_run(&shape, RunFacts::of(&build))
    }

    /// Queues the upload for these parameter sets. The job's faults are cleared, and it lacks its scratch.
    pub(super) fn upload_job(&mut self, workload: &Workload, sets: &Range<usize>) -> Result<Job> {
        let no_faults = vec![0; sets.len()];
        let resident = self.buffers.resident(&self.main, workload.constants.digest, workload.constants.bytes())?;
        let arrays = [
            if resident.is_some() { &[] } else { bytemuck::cast_slice(workload.constants.bytes()) },
            workload.parameters_of(sets),
            &workload.seeds[sets.clone()],
            &no_faults,
            &[0],
            &[0; TimeSlice::WORDS],
        ];
        let [constants, parameters, seeds, faults, last_look, clock] =
            self.buffers.upload(&self.main, arrays.map(bytemuck::cast_slice))?;
        let cancel = Cancel { flag: self.cancel.address, last_look };
        Ok(Job {
            parameters,
            seeds,
            faults,
            cancel,
            slicing: Slicing { clock, ..Slicing::default() },
            sets: sets.len() as u32,
            ..workload.job_at(resident.unwrap_or(constants)).starting_at(sets.start)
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
        results: &mut Results,
    ) -> Result<Shape> {
        let (values, packs_sets) = (workload.values(), workload.program.packs_sets);
        let sets_a_warp = if packs_sets { (WARP / workload.job.repetitions) as usize } else { 1 };
        let (row_bytes, warp_bytes) =
            (values * size_of::<Summary>(), workload.recorded() * GROUP as usize * workload.real_bytes);
        let sharers = if launch.overlaps { Launch::MAX_OVERLAPPING } else { 1 };
        let capacity = MAX_SCRATCH_BYTES.min(self.description.memory / 8) as usize / sharers;
        let most_tables = MAX_TABLE_BYTES / kernel.needs.table_bytes.max(1) as usize;
        let most_sets = (MAX_SETS_A_LAUNCH * sets_a_warp).min(MAX_TOTALS_A_PASS / values).min(most_tables);
        let plan = workload.plan(capacity / (warp_bytes / sets_a_warp + 3 * row_bytes), most_sets);
        let warps = plan.groups().div_ceil(sets_a_warp);
        let mut shape = match packs_sets {
            true => self.shape(kernel.run, 0, launch, 1, WARP * warps as u32)?,
            false => self.shape(kernel.run, 0, launch, plan.sets, plan.repetitions)?,
        };
        let block_size = shape.block_size;
        let merged_bytes = if workload.job.repetitions > GROUP { plan.sets * row_bytes } else { 0 };
        let [values_at, summaries, runs, totals, tables, is_pending] = self.buffers.reserve_scratch([
            warps * warp_bytes,
            plan.groups() * row_bytes,
            plan.repetitions.div_ceil(RUN) as usize * merged_bytes,
            merged_bytes,
            plan.sets * kernel.needs.table_bytes as usize,
            warps,
        ])?;

        for sets in plan.set_ranges() {
            let mut job = Job { tables, values: values_at, summaries, ..self.upload_job(workload, &sets)? };
            job.slicing = Slicing { is_pending, nanoseconds: launch.time_slice().as_nanos() as u64, ..job.slicing };
            let outcome = self.reserve_outcome(workload, sets.len(), !results.variance.is_empty())?;
            // SAFETY: the buffers stay until the results have come, or `Gpu::enter` has waited after an error.
            unsafe { self.set_up(kernel, job)? };
            for mut job in plan.passes(job) {
                loop {
                    let grid = |count: u32| match packs_sets {
                        true => [(WARP * count.div_ceil(sets_a_warp as u32)).div_ceil(block_size), 1],
                        false => [job.repetitions.div_ceil(block_size), count],
                    };
                    // SAFETY: as for the setup.
                    let is_finished = unsafe {
                        self.launch_sets(&mut shape, sets.len(), grid, |first_set| Job { first_set, ..job })?;
                        let totals = self.merge_groups(workload, &job, [runs, totals])?;
                        self.finish(&outcome, &job, totals, interrupt)?
                    };
                    if interrupt() {
                        return Err(interrupted());
                    } else if is_finished {
                        break;
                    }
                    job.slicing.is_resumed = 1;
                }
            }
            self.hand_over(&outcome, sets.start, &Executor::new(launch, interrupt)?, results)?;
        }
        Ok(shape)
    }
}
