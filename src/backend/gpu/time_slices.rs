//! Runs a kernel that is written against kernels/batch.cuh: in short time slices until it is done, then the averaging.

use bytemuck::cast_slice;

use super::Gpu;
use super::arguments::{Averaging, KernelBatch, Progress, TimeSlice};
use super::shape::WARP;
use super::slice_plan::SlicePlan;
use crate::backend::compile::Program;
use crate::backend::{Interrupt, interrupted};
use crate::error::Result;

/// Results up to this size are copied after every time slice, so that the last one needs no second wait.
const MAX_WORDS_TO_COPY_EARLY: usize = 1 << 15;

/// What a pass found, for each parameter set.
pub(super) struct Outcome<'a> {
    pub faults: &'a [u64],
    pub progress: &'a [Progress],
    /// Outputs x channels.
    pub means: &'a [f64],
    pub spreads: &'a [f64],
}

impl KernelBatch {
    /// The address of a word for each parameter set, which is 0 unless the kernel writes it.
    pub(super) fn faults(&self) -> u64 {
        self.time_slice + size_of::<TimeSlice>() as u64
    }
}

impl Gpu {
    /// Queues the clearing of a pass's results. The batch lacks its model and its sampling.
    pub(super) fn begin_pass(&mut self, plan: &SlicePlan, sets: usize) -> Result<KernelBatch> {
        let [faults_end, progress_end, means_end, end] = plan.counts.result_ends(sets);
        let results = self.buffers.reserve_results(end)?;
        let [thread_slots, halfway_slots] = plan.slots_each.map(|each| sets as u32 * each);
        self.buffers.clear_results(&self.main, end)?;
        self.buffers.clear_scratch(&self.main, 4 * (thread_slots + halfway_slots) as usize)?;
        Ok(KernelBatch {
            tallies: results + 8 * progress_end as u64,
            square_tallies: plan.counts.degrees.map_or(0, |_| results + 8 * means_end as u64),
            progress: results + 8 * faults_end as u64,
            time_slice: results,
            marks: plan.marks,
            saved: plan.saved,
            saved_words: plan.saved_words,
            slice_nanoseconds: plan.length.as_nanos() as u64,
            repetitions: plan.counts.repetitions,
            outputs: plan.counts.outputs,
            first_halfway_slot: if halfway_slots > 0 { thread_slots } else { 0 },
            lanes: plan.lanes,
            ..KernelBatch::default()
        })
    }

    /// # Safety
    /// `argument` must give the kernel's only one. All that it adds to `begin_pass`'s batch must stay until this
    /// returns, or `Gpu::enter` has waited after an error.
    pub(super) unsafe fn finish_pass<T>(
        &mut self,
        plan: &mut SlicePlan,
        sets: usize,
        batch: KernelBatch,
        argument: impl Fn(KernelBatch) -> T,
        interrupt: Interrupt,
    ) -> Result<Outcome<'_>> {
        let (counts, blocks_each, average) = (plan.counts, plan.blocks_each, self.function(&Program::AVERAGE)?);
        let [faults_end, progress_end, means_end, end] = counts.result_ends(sets);
        let averaging = [Averaging {
            tallies: batch.tallies,
            square_tallies: batch.square_tallies,
            time_slice: batch.time_slice,
            full_count: counts.sites.into(),
            degrees: counts.degrees.unwrap_or(1).into(),
            outputs: counts.outputs,
            repetitions: counts.repetitions,
        }];
        let first_copy = if end <= MAX_WORDS_TO_COPY_EARLY { end } else { TimeSlice::WORDS };
        let step = u64::from(plan.shape.launch.is_consecutive);
        loop {
            let starting_at = |first_set| {
                let first_repetition = batch.first_repetition + step * u64::from(first_set);
                argument(KernelBatch { first_set, first_repetition, ..batch })
            };
            // SAFETY: the caller's promise. The averaging kernel takes one `Averaging`, and stays within the tallies.
            unsafe {
                self.launch_sets(&mut plan.shape, sets, |count| [count, blocks_each], starting_at)?;
                average.launch(
                    &self.main,
                    [sets as u32, counts.channels],
                    counts.outputs.min(8 * WARP).next_multiple_of(WARP),
                    0,
                    &averaging,
                )?;
            }
            let words = self.buffers.download(&self.main, first_copy, interrupt)?;
            let is_unfinished = cast_slice::<_, TimeSlice>(&words[..TimeSlice::WORDS])[0].is_unfinished != 0;
            if interrupt() {
                return Err(interrupted());
            }
            if !is_unfinished {
                break;
            }
            self.buffers.clear_results(&self.main, TimeSlice::WORDS)?;
        }
        let words = if first_copy < end {
            self.buffers.download(&self.main, end, interrupt)?
        } else {
            self.buffers.downloaded(end)
        };
        Ok(Outcome {
            faults: &words[TimeSlice::WORDS..][..sets],
            progress: cast_slice(&words[faults_end..progress_end]),
            means: cast_slice(&words[progress_end..means_end]),
            spreads: cast_slice(&words[means_end..]),
        })
    }
}
