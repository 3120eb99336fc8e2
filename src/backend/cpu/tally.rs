//! Shares an ensemble's repetitions among threads and adds up their counts.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::cores;
use crate::backend::{Ensemble, Interrupt, Moments, Runtime};
use crate::error::Result;

/// The most repetitions that a thread takes at a time: few enough to keep the threads level.
const MAX_SHARE: u64 = 32;

/// The repetition should end now: its particle passed the work limit, or the user interrupted.
pub struct Stopped;

/// What a repetition reports to.
pub struct Recorder<'a> {
    /// For each output, how the sums of counts and of squares changed since the previous one.
    tallies: Vec<[i64; 2]>,
    recorded: i64,
    work: &'a AtomicU64,
    work_limit: u64,
    cancel: &'a AtomicBool,
}

impl Recorder<'_> {
    /// From `output` on, this repetition's count is `count`.
    #[inline(always)]
    pub fn record(&mut self, output: u32, count: u32) {
        let count = i64::from(count);
        let tally = &mut self.tallies[output as usize];
        tally[0] += count - self.recorded;
        tally[1] += count * count - self.recorded * self.recorded;
        self.recorded = count;
    }

    /// Adds to the particle's work. The sum only grows, so a particle fails exactly when its
    /// complete sum would pass the limit, whatever the schedule.
    pub fn spend(&self, changes: u32) -> std::result::Result<(), Stopped> {
        let work = self.work.fetch_add(changes.into(), Relaxed) + u64::from(changes);
        if work > self.work_limit || self.cancel.load(Relaxed) { Err(Stopped) } else { Ok(()) }
    }
}

/// Runs `repetition(particle, subsequence, recorder)` for the whole ensemble. A repetition must call
/// `spend` every few milliseconds and at its end.
pub fn run(
    ensemble: &Ensemble,
    threads: Option<u64>,
    interrupt: Interrupt,
    moments: Moments,
    repetition: impl Fn(usize, u64, &mut Recorder) -> std::result::Result<(), Stopped> + Sync,
) -> Result<()> {
    let threads = threads.map_or_else(cores, |threads| threads as usize);
    let (particles, repetitions) = (ensemble.seeds.len() as u64, u64::from(ensemble.repetitions));
    let share = (particles * repetitions / (8 * threads as u64)).clamp(1, MAX_SHARE);
    let shares_a_particle = repetitions.div_ceil(share);
    let next_share = AtomicU64::new(0);
    let work: Vec<AtomicU64> = ensemble.seeds.iter().map(|_| AtomicU64::new(0)).collect();

    // Doubles hold these integer sums exactly, so the results can gather them, in any order.
    moments.mean.fill(0.0);
    moments.variance.fill(0.0);
    let rows = moments.mean.chunks_mut(ensemble.outputs).zip(moments.variance.chunks_mut(ensemble.outputs));
    let rows: Vec<_> = rows.map(Mutex::new).collect();

    Runtime::get().pool(threads)?.run_interruptibly(threads, interrupt, |cancel| {
        let mut tallies = vec![[0; 2]; ensemble.outputs];
        while !cancel.load(Relaxed) {
            let taken = next_share.fetch_add(1, Relaxed);
            let (particle, first) = ((taken / shares_a_particle) as usize, taken % shares_a_particle * share);
            let Some(work) = work.get(particle) else { break };
            if work.load(Relaxed) > ensemble.work_limit {
                next_share.fetch_max((particle as u64 + 1) * shares_a_particle, Relaxed);
                continue;
            }
            let mut recorder = Recorder { tallies, recorded: 0, work, work_limit: ensemble.work_limit, cancel };
            // A stop shows in `work` or in `cancel`.
            let _ = (first..repetitions.min(first + share)).try_for_each(|index| {
                recorder.recorded = 0;
                repetition(particle, ensemble.first_repetition + index, &mut recorder)
            });
            tallies = recorder.tallies;
            let (counts, squares) = &mut *rows[particle].lock().unwrap_or_else(PoisonError::into_inner);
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
            (*mean, *variance) = ensemble.moments(count as u64, square as u64);
        }
    }
    for (total, work) in moments.work.iter_mut().zip(work) {
        *total = work.into_inner();
    }
    Ok(())
}
