//! Runs a user's model on the CPU, in passes whose summaries fit in memory.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use super::Pool;
use super::worker::{Launcher, Pass};
use crate::backend::job::{Results, Workload};
use crate::backend::summary::{GROUP, Summary, merge_groups};
use crate::backend::{Interrupt, Launch, RunFacts, Runtime, lock};
use crate::error::Result;
use crate::memory::try_filled;

/// 32 MiB of them.
const SUMMARIES_A_PASS: usize = 2 << 20;

/// Numbers for this many parameter sets that no other call has had. None is 0.
fn fresh_set_ids(count: usize) -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(count as u64, Ordering::Relaxed)
}

pub fn run_job(workload: &Workload, launch: &Launch, interrupt: Interrupt, results: &mut Results) -> Result<RunFacts> {
    let runtime = Runtime::get();
    let build = runtime.host_builds().get(workload.program, workload.compile)?;
    let (values, threads, started) = (workload.values(), launch.cpu_threads(), Instant::now());
    let plan = workload.plan((SUMMARIES_A_PASS / values).max(4 * threads), usize::MAX);
    let mut groups = try_filled(Summary::default(), plan.groups() * values)?;
    let mut totals = try_filled(Summary::default(), values)?;
    let (pool, pace) = (Pool::shared(threads)?, &build.code.model.pace);
    let launcher = Launcher::new(&build.code, workload.constants, runtime.idle_workers());

    for sets in plan.set_ranges() {
        let inputs = (workload.parameters_of(&sets), &workload.seeds[sets.clone()], fresh_set_ids(sets.len()));
        // There are several passes only for a single set, whose totals then carry over.
        for job in plan.passes(workload.job.starting_at(sets.start)) {
            let each = job.repetitions.div_ceil(GROUP) as usize * values;
            let groups = &mut groups[..sets.len() * each];
            let last_pace = *lock(pace);
            let (faults, new_pace) =
                Pass::new(&launcher, job, inputs, groups, threads, last_pace).run(&pool, interrupt)?;
            *lock(pace) = new_pace;
            let is_last = job.repetitions_before + job.repetitions == workload.job.repetitions;
            for ((set, groups), &fault) in sets.clone().zip(groups.chunks(each)).zip(&faults) {
                match fault {
                    Some(fault) => results.fail(set, fault)?,
                    None if workload.job.repetitions <= GROUP => results.store(&workload.job, set, groups)?,
                    None => {
                        if job.repetitions_before == 0 {
                            totals.fill(Summary::default());
                        }
                        merge_groups(&mut totals, job.repetitions_before, groups, job.repetitions);
                        if is_last {
                            results.store(&workload.job, set, &totals)?;
                        }
                    }
                }
            }
            if faults[0].is_some() {
                break;
            }
        }
    }
    runtime.host_builds().note_run(workload.program, build.variant, started.elapsed());
    Ok(RunFacts::of(&build))
}
