//! Shares an ensemble's repetitions among threads and adds up their counts.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::Pool;
use crate::backend::{Ensemble, Interrupt, Moments, lock};
use crate::error::Result;

/// The repetitions should end now: their parameter set exceeded the work limit, or the user interrupted.
pub struct Stopped;

/// What the threads know of a parameter set. It has a cache line of its own, since its neighbours have other threads.
#[repr(align(128))]
#[derive(Default)]
struct Progress {
    /// Repetitions handed out. It may run past their number.
    taken: AtomicU64,
    work: AtomicU64,
}

/// One thread's part in a parameter set: where it takes repetitions, and what it reports to.
pub struct Share<'a> {
    ensemble: &'a Ensemble<'a>,
    first_repetition: u64,
    progress: &'a Progress,
    cancel: &'a AtomicBool,
    /// For each output, how the sums of counts and of squares changed since the previous one.
    tallies: &'a mut [[i64; 2]],
}

impl Share<'_> {
    /// That of a repetition that no thread has had.
    pub fn next_subsequence(&self) -> Option<u64> {
        let index = self.progress.taken.fetch_add(1, Relaxed);
        (index < self.ensemble.repetitions.into()).then(|| self.first_repetition + index)
    }

    /// From `output` on, a repetition's count is `count`. `recorded` is its last such count, and starts as 0.
    #[inline(always)]
    pub fn record(&mut self, output: u32, recorded: &mut u32, count: u32) {
        let (before, count) = (i64::from(std::mem::replace(recorded, count)), i64::from(count));
        let tally = &mut self.tallies[output as usize];
        tally[0] += count - before;
        tally[1] += count * count - before * before;
    }

    /// Adds to the parameter set's work. The sum only grows, so a parameter set fails exactly when its
    /// complete sum would exceed the limit, in whatever order the threads run.
    pub fn spend(&self, changes: u32) -> std::result::Result<(), Stopped> {
        let work = self.progress.work.fetch_add(changes.into(), Relaxed) + u64::from(changes);
        if work > self.ensemble.work_limit || self.cancel.load(Relaxed) { Err(Stopped) } else { Ok(()) }
    }
}

/// Runs the whole ensemble. `drain(set, share)` runs repetitions until the share has no more, and must call
/// `spend` every few milliseconds and at its end.
pub fn run(
    ensemble: &Ensemble,
    threads: usize,
    interrupt: Interrupt,
    moments: Moments,
    drain: impl Fn(usize, &mut Share) -> std::result::Result<(), Stopped> + Sync,
) -> Result<()> {
    let (sets, tickets) = (ensemble.seeds.len(), AtomicUsize::new(0));
    let progress: Vec<Progress> = ensemble.seeds.iter().map(|_| Progress::default()).collect();
    let is_open = |&set: &usize| {
        let Progress { taken, work } = &progress[set];
        taken.load(Relaxed) < ensemble.repetitions.into() && work.load(Relaxed) <= ensemble.work_limit
    };
    // A thread has a parameter set to itself while there are new ones. Then it joins one that has repetitions left.
    let next_set = || match tickets.fetch_add(1, Relaxed) {
        ticket if ticket < sets => Some(ticket),
        ticket => (ticket..ticket + sets).map(|index| index % sets).find(is_open),
    };

    // Doubles hold these integer sums exactly, so the results can gather them, in any order.
    moments.mean.fill(0.0);
    moments.variance.fill(0.0);
    let rows = moments.mean.chunks_mut(ensemble.outputs).zip(moments.variance.chunks_mut(ensemble.outputs));
    let rows: Vec<_> = rows.map(Mutex::new).collect();

    Pool::shared(threads)?.run_interruptibly(threads, interrupt, &|cancel| {
        let mut tallies = vec![[0; 2]; ensemble.outputs];
        while let Some(set) = next_set().filter(|_| !cancel.load(Relaxed)) {
            let first_repetition = ensemble.first_repetition + u64::from(ensemble.is_consecutive) * set as u64;
            // A stop shows in the parameter set's work or in `cancel`.
            let _ = drain(
                set,
                &mut Share { ensemble, first_repetition, progress: &progress[set], cancel, tallies: &mut tallies },
            );
            let (counts, squares) = &mut *lock(&rows[set]);
            for ((count, square), tally) in counts.iter_mut().zip(squares.iter_mut()).zip(&mut tallies) {
                *count += tally[0] as f64;
                *square += tally[1] as f64;
                *tally = [0; 2];
            }
        }
    })?;

    for row in rows {
        let (means, variances) = row.into_inner().unwrap_or_else(PoisonError::into_inner);
        let (mut count, mut square) = (0.0, 0.0);
        for (mean, variance) in means.iter_mut().zip(variances) {
            count += *mean;
            square += *variance;
            (*mean, *variance) =
                if ensemble.gives_sums { (count, square) } else { ensemble.moments(count as u64, square as u64) };
        }
    }
    for (total, Progress { work, .. }) in moments.work.iter_mut().zip(progress) {
        *total = work.into_inner();
    }
    Ok(())
}
