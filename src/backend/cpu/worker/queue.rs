//! Shares the groups of one pass among workers, and decides what a worker's death means.
//!
//! Timing decides only who runs what. A parameter set fails for the fault of its first group that has one, and a
//! crash is a group's fault only if it happens when that group is the first thing that a new process runs.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use super::binary::Pace;
use super::launcher::Launcher;
use super::process::{KillSwitch, Worker};
use super::task::{Inputs, Task};
use crate::backend::cpu::Pool;
use crate::backend::job::{Fault, Job};
use crate::backend::summary::{GROUP, Summary};
use crate::backend::{Interrupt, interrupted, lock};
use crate::error::{Error, Result, catch_panic};
use crate::interrupt::POLL_INTERVAL;

/// Several times what it takes to wake a worker and to hear from it.
const SHORTEST_TASK_SECONDS: f64 = 200e-6;
/// A task should last this many times as long as the setup that it may have to repeat.
const TASK_OVER_SETUP: f64 = 4.0;
/// The parameters of groups that come back unbegun were sent in vain, so a task has at most this many words of them.
const MAX_PARAMETER_WORDS: usize = 16 << 10;

/// A thread's task, for as long as its worker has it.
struct Running {
    first_group: usize,
    since: Instant,
    worker: Option<KillSwitch>,
    was_killed: bool,
}

struct State<'a> {
    /// The last is taken first.
    waiting: Vec<Task<'a>>,
    /// For each thread.
    running: Vec<Option<Running>>,
    /// For each parameter set: its first group that is known to have a fault.
    faults: Vec<Option<(usize, Fault)>>,
    pace: Pace,
    /// Replies come in large pieces, which do not show where a worker died. After a death they come group by group.
    has_seen_a_death: bool,
    error: Option<Error>,
}

pub struct Pass<'a> {
    inputs: Inputs<'a>,
    launcher: &'a Launcher<'a>,
    threads: usize,
    state: Mutex<State<'a>>,
    has_changed: Condvar,
}

impl<'a> Pass<'a> {
    /// `summaries` gets those of all groups, set after set.
    pub fn new(
        launcher: &'a Launcher,
        job: Job,
        (parameters, seeds, first_set_id): (&'a [u64], &'a [u64], u64),
        summaries: &'a mut [Summary],
        threads: usize,
        pace: Pace,
    ) -> Self {
        let inputs = Inputs { job, parameters, seeds, first_set_id };
        let groups = 0..seeds.len() * inputs.groups_each();
        // Waking a thread for less than a task would only cost time. A pace of 0 is not known yet.
        let seconds =
            seeds.len() as f64 * (pace.seconds_a_repetition * f64::from(job.repetitions) + pace.setup_seconds);
        let tasks = if seconds > 0.0 { (seconds / SHORTEST_TASK_SECONDS).ceil() as usize } else { threads };
        let threads = threads.min(groups.len()).min(tasks);
        let state = State {
            waiting: vec![Task { groups, summaries }],
            running: Vec::new(),
            faults: vec![None; seeds.len()],
            pace,
            has_seen_a_death: false,
            error: None,
        };
        Self { inputs, launcher, threads, state: Mutex::new(state), has_changed: Condvar::new() }
    }

    /// Returns each parameter set's fault, if any, and the model's pace.
    pub fn run(self, pool: &Pool, interrupt: Interrupt) -> Result<(Vec<Option<Fault>>, Pace)> {
        let supervise = || {
            if interrupt() {
                self.stop(interrupted());
            }
            self.kill_needless_workers();
            false
        };
        pool.run_interruptibly(self.threads, &supervise, &|_| {
            if let Err(error) = catch_panic(|| self.drive_a_worker()) {
                self.stop(error);
            }
        })?;
        let State { faults, pace, error, .. } = self.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        match error.or_else(|| interrupt().then(interrupted)) {
            Some(error) => Err(error),
            None => Ok((faults.into_iter().map(|fault| Some(fault?.1)).collect(), pace)),
        }
    }

    /// One thread's part.
    fn drive_a_worker(&self) -> Result<()> {
        let thread = {
            let mut state = lock(&self.state);
            state.running.push(None);
            state.running.len() - 1
        };
        let (mut worker, mut unfinished) = (None, None);
        while let Some(mut task) = self.next_task(thread, unfinished.take()) {
            self.run_task(thread, &mut task, &mut worker)?;
            unfinished = Some(task);
        }
        worker.into_iter().for_each(|worker| self.launcher.keep(worker));
        Ok(())
    }

    /// Runs at least the task's first group, unless the pass no longer needs it.
    fn run_task(&self, thread: usize, task: &mut Task, kept: &mut Option<Worker>) -> Result<()> {
        let supervise = |worker: KillSwitch| {
            let mut state = lock(&self.state);
            let is_stopped = state.error.is_some();
            let running = state.running[thread].as_mut().expect("a task");
            running.worker = Some(worker);
            if is_stopped || running.was_killed {
                running.kill();
            }
        };
        let mut next_worker = kept.take().map_or_else(|| self.launcher.any_worker(&supervise), Ok);
        loop {
            let mut worker = match next_worker {
                Err(_) if self.release(thread) => return Ok(()),
                other => other?,
            };
            supervise(worker.kill_switch());
            let (first, is_fresh, started) = (task.groups.start, worker.is_fresh(), Instant::now());
            let flushes = lock(&self.state).has_seen_a_death;
            let fail = |group, fault| self.fail(group, fault);
            let outcome = task.run_on((&mut worker, self.launcher.key()), &self.inputs, flushes, &fail);
            if self.release(thread) {
                return Ok(());
            }
            if let Ok(setup_seconds) = outcome {
                let repetitions = (task.groups.start - first).max(1) * self.inputs.job.repetitions.min(GROUP) as usize;
                let seconds_a_repetition = started.elapsed().as_secs_f64() / repetitions as f64;
                let pace = &mut lock(&self.state).pace;
                let setup_seconds = if setup_seconds > 0.0 { setup_seconds } else { pace.setup_seconds };
                (*pace, *kept) = (Pace { seconds_a_repetition, setup_seconds }, Some(worker));
                return Ok(());
            }
            lock(&self.state).has_seen_a_death = true;
            if task.groups.is_empty() {
                return Ok(());
            } else if is_fresh && flushes && task.groups.start == first {
                self.fail(first, Fault::Crash);
                return Ok(());
            }
            drop(worker);
            next_worker = self.launcher.fresh_worker(&supervise);
        }
    }

    /// Takes the thread's worker out of the supervisor's reach, and says whether that had killed it.
    fn release(&self, thread: usize) -> bool {
        let mut state = lock(&self.state);
        let running = state.running[thread].as_mut().expect("a task");
        running.worker = None;
        running.was_killed
    }

    fn fail(&self, group: usize, fault: Fault) {
        let known = &mut lock(&self.state).faults[group / self.inputs.groups_each()];
        if known.is_none_or(|(first, _)| group < first) {
            *known = Some((group, fault));
        }
    }

    /// Whether this group's set has failed here or earlier.
    fn is_needless(&self, faults: &[Option<(usize, Fault)>], group: usize) -> bool {
        faults[group / self.inputs.groups_each()].is_some_and(|(first, _)| first <= group)
    }

    /// Takes back what the thread did not finish. Waits while others may still hand something back.
    fn next_task(&self, thread: usize, unfinished: Option<Task<'a>>) -> Option<Task<'a>> {
        let mut state = lock(&self.state);
        state.running[thread] = None;
        state.waiting.extend(unfinished);
        self.has_changed.notify_all();
        while state.error.is_none() {
            if let Some(task) = self.cut_task(&mut state) {
                let (first_group, since) = (task.groups.start, Instant::now());
                state.running[thread] = Some(Running { first_group, since, worker: None, was_killed: false });
                return Some(task);
            } else if state.running.iter().all(Option::is_none) {
                break;
            }
            state = self.has_changed.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        None
    }

    fn cut_task(&self, state: &mut MutexGuard<State<'a>>) -> Option<Task<'a>> {
        let left: usize = state.waiting.iter().map(|task| task.groups.len()).sum();
        let mut source = loop {
            let mut task = state.waiting.pop()?;
            while !task.groups.is_empty() && self.is_needless(&state.faults, task.groups.start) {
                task.skip_set(&self.inputs);
            }
            if !task.groups.is_empty() {
                break task;
            }
        };
        let (groups_each, start) = (self.inputs.groups_each(), source.groups.start);
        let count = self.task_size(left, state.pace);
        // A task that ends where a parameter set does saves the next task from repeating that set's setup.
        let end = if count >= groups_each { (start + count).next_multiple_of(groups_each) } else { start + count };
        let task = source.split_off_before(end);
        state.waiting.push(source);
        Some(task)
    }

    /// In groups. Tasks shrink as the work runs out, so that all workers end together (guided self-scheduling).
    fn task_size(&self, groups_left: usize, pace: Pace) -> usize {
        let Inputs { job, parameters, seeds, .. } = self.inputs;
        let groups_each = self.inputs.groups_each();
        let groups_in = |seconds: f64| match pace.seconds_a_repetition * f64::from(job.repetitions.min(GROUP)) {
            0.0 => 0,
            seconds_a_group => (seconds / seconds_a_group) as usize,
        };
        let least =
            groups_in(SHORTEST_TASK_SECONDS).max(groups_in(TASK_OVER_SETUP * pace.setup_seconds).min(groups_each));
        let most = (MAX_PARAMETER_WORDS * seeds.len() / parameters.len()).max(1) * groups_each;
        (groups_left / (2 * self.threads)).max(least).clamp(1, most)
    }

    /// A group may loop for ever where one thread would have stopped at an earlier fault, and never have begun it.
    fn kill_needless_workers(&self) {
        let State { running, faults, .. } = &mut *lock(&self.state);
        let slow = running.iter_mut().flatten().filter(|running| running.since.elapsed() >= POLL_INTERVAL);
        let follows_a_fault = |group: usize| {
            faults[group / self.inputs.groups_each()].is_some_and(|(first_at_fault, _)| first_at_fault < group)
        };
        slow.filter(|running| follows_a_fault(running.first_group)).for_each(Running::kill);
    }

    /// The first error is the one to report.
    fn stop(&self, error: Error) {
        let mut state = lock(&self.state);
        state.error.get_or_insert(error);
        state.running.iter_mut().flatten().for_each(Running::kill);
        self.has_changed.notify_all();
    }
}

impl Running {
    fn kill(&mut self) {
        self.was_killed = true;
        self.worker.iter().for_each(KillSwitch::kill);
    }
}
