//! Runs a kernel that is written against kernels/batch.cuh: in short shifts until it is done, then its averaging.

use super::Gpu;
use super::shape::WARP;
use super::shift_plan::Shifts;
use crate::backend::compile::Program;
use crate::backend::{Interrupt, interrupted};
use crate::error::Result;

/// Results up to this size are copied after every shift, which buffer_pool the last a second wait.
const MAX_WORDS_TO_COPY_EARLY: usize = 1 << 15;

/// The kernel's argument. Mirrors `Batch` in kernels/batch.cuh; the first ten are addresses.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct KernelBatch {
    pub constants: u64,
    pub tables: u64,
    pub seeds: u64,
    pub order: u64,
    pub tallies: u64,
    pub square_tallies: u64,
    pub progress: u64,
    pub shift: u64,
    pub marks: u64,
    pub saved: u64,
    pub first_repetition: u64,
    pub work_limit: u64,
    pub shift_nanoseconds: u64,
    pub repetitions: u32,
    pub outputs: u32,
    pub table_words: u32,
    pub first_set: u32,
    pub saved_words: u32,
    pub first_halfway_slot: u32,
    pub lanes: u32,
}

/// Mirrors kernels/average.cu.
#[repr(C)]
struct Averaging {
    tallies: u64,
    square_tallies: u64,
    shift: u64,
    full_count: f64,
    degrees: f64,
    outputs: u32,
    repetitions: u32,
}

/// What a pass found, for each parameter set.
pub(super) struct Outcome<'a> {
    pub faults: &'a [u64],
    /// The first of each pair is the work.
    pub progress: &'a [[u64; 2]],
    /// Outputs x channels.
    pub means: &'a [f64],
    pub spreads: &'a [f64],
}

impl KernelBatch {
    /// The address of a word for each parameter set, which is 0 unless the kernel writes it.
    pub(super) fn faults(&self) -> u64 {
        self.shift + 16
    }
}

impl Gpu {
    /// Queues the clearing of a pass's results. The batch lacks its model and its sampling.
    pub(super) fn begin_pass(&mut self, shifts: &Shifts, sets: usize) -> Result<KernelBatch> {
        let [faults_end, progress_end, means_end, end] = shifts.counts.result_ends(sets);
        let results = self.buffers.reserve_results(end)?;
        let threads = sets as u32 * shifts.blocks_each * shifts.shape.block_size;
        let halfway_slots = u32::from(shifts.is_staggered) * sets as u32 * shifts.counts.repetitions;
        self.buffers.clear_results(&self.main, end)?;
        self.buffers.clear_scratch(&self.main, 4 * (threads + halfway_slots) as usize)?;
        Ok(KernelBatch {
            tallies: results + 8 * progress_end as u64,
            square_tallies: shifts.counts.degrees.map_or(0, |_| results + 8 * means_end as u64),
            progress: results + 8 * faults_end as u64,
            shift: results,
            marks: shifts.marks,
            saved: shifts.saved,
            saved_words: shifts.saved_words,
            shift_nanoseconds: shifts.length.as_nanos() as u64,
            repetitions: shifts.counts.repetitions,
            outputs: shifts.counts.outputs,
            first_halfway_slot: if shifts.is_staggered { threads } else { 0 },
            lanes: shifts.lanes,
            ..KernelBatch::default()
        })
    }

    /// # Safety
    /// `argument` must give the kernel's only one. All that it adds to `begin_pass`'s batch must stay until this
    /// returns, or `Gpu::enter` has waited after an error.
    pub(super) unsafe fn finish_pass<T>(
        &mut self,
        shifts: &mut Shifts,
        sets: usize,
        batch: KernelBatch,
        argument: impl Fn(KernelBatch) -> T,
        interrupt: Interrupt,
    ) -> Result<Outcome<'_>> {
        let (counts, blocks_each, average) = (shifts.counts, shifts.blocks_each, self.function(&Program::AVERAGE)?);
        let [faults_end, progress_end, means_end, end] = counts.result_ends(sets);
        let averaging = [Averaging {
            tallies: batch.tallies,
            square_tallies: batch.square_tallies,
            shift: batch.shift,
            full_count: counts.sites.into(),
            degrees: counts.degrees.unwrap_or(1).into(),
            outputs: counts.outputs,
            repetitions: counts.repetitions,
        }];
        let first_copy = if end <= MAX_WORDS_TO_COPY_EARLY { end } else { 2 };
        loop {
            let starting_at = |first_set| argument(KernelBatch { first_set, ..batch });
            // SAFETY: the caller's promise. The averaging kernel takes one `Averaging`, and stays within the tallies.
            unsafe {
                self.launch_sets(&mut shifts.shape, sets, |count| [count, blocks_each], starting_at)?;
                average.launch(
                    &self.main,
                    [sets as u32, counts.channels],
                    counts.outputs.min(8 * WARP).next_multiple_of(WARP),
                    0,
                    &averaging,
                )?;
            }
            let is_unfinished = self.buffers.download(&self.main, first_copy, interrupt)?[1] != 0;
            if interrupt() {
                return Err(interrupted());
            }
            if !is_unfinished {
                break;
            }
            self.buffers.clear_results(&self.main, 2)?;
        }
        let words = if first_copy < end {
            self.buffers.download(&self.main, end, interrupt)?
        } else {
            self.buffers.downloaded(end)
        };
        Ok(Outcome {
            faults: &words[2..][..sets],
            progress: words[faults_end..progress_end].as_chunks().0,
            means: bytemuck::cast_slice(&words[progress_end..means_end]),
            spreads: bytemuck::cast_slice(&words[means_end..]),
        })
    }
}
