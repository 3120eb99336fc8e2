//! Plans a batch of a counting kernel: its passes, its threads, and the slots in which they suspend repetitions.

use std::time::Duration;

use super::Gpu;
use super::arguments::TimeSlice;
use super::kernel::Function;
use super::shape::{Shape, WARP};
use crate::backend::Launch;
use crate::error::Result;

/// A larger batch goes in several passes, so that memory stays bounded.
const MAX_WORDS_A_PASS: usize = 8 << 20;
/// Each thread of a pass has a slot for a suspended repetition. Together the slots have at most this many words.
const MAX_SAVED_WORDS: usize = 32 << 20;
/// A batch is staggered if it has more repetitions than the device has lanes, but not more than so many times that.
const MOST_WAVES_TO_STAGGER: u64 = 12;
/// A parameter set has this many threads, if it has the repetitions, so that a slow one does not hold up its pass.
const LEAST_THREADS_EACH: u32 = 256;
const SCHEDULERS_A_MULTIPROCESSOR: u32 = 4;
const CONSECUTIVE_STREAMS: u64 = 64;
const LEAST_LANES: u32 = 4;
/// Of a slot's words, those that come before its chain.
const OWN_SAVED_WORDS: u32 = 7;

/// The bytes of each parameter set's table, and where it comes from.
#[derive(Clone, Copy)]
pub(super) enum Tables {
    Uploaded(usize),
    Made(usize),
}

/// What a kernel counts, for each parameter set.
#[derive(Clone, Copy)]
pub(super) struct Counts {
    /// An output is a count over these.
    pub sites: u32,
    pub repetitions: u32,
    pub outputs: u32,
    pub channels: u32,
    /// A spread is the sum of squared distances from the mean, over this. Without it there are none.
    pub degrees: Option<u32>,
    pub sharing: Sharing,
}

/// How a kernel's threads can share a parameter set's repetitions. See kernels/lattice/time_slice.cuh.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// A block runs its repetitions in step.
    Blocks,
    /// Each lane takes its own, and ends them in the order that it took them.
    Lanes,
    /// It may also leave one halfway.
    Halves,
}

/// A kernel that is ready for passes of up to `sets`.
pub(super) struct SlicePlan {
    pub shape: Shape,
    pub sets: usize,
    /// The address of each parameter set's table, where the device makes them.
    pub tables: u64,
    pub counts: Counts,
    pub blocks_each: u32,
    /// How many lanes of each warp take repetitions.
    pub lanes: u32,
    /// The slots of one parameter set: one for each thread and, in a staggered batch, one for each repetition.
    pub slots_each: [u32; 2],
    /// The addresses of the slots' two parts.
    pub marks: u64,
    pub saved: u64,
    pub saved_words: u32,
    pub length: Duration,
}

impl Counts {
    /// The results are a `TimeSlice`, and then the four arrays of an `Outcome`. This is where each ends.
    pub fn result_ends(&self, sets: usize) -> [usize; 4] {
        let faults = TimeSlice::WORDS + sets.next_multiple_of(2);
        let progress = faults + 2 * sets;
        let values = sets * self.outputs as usize * self.channels as usize;
        [faults, progress, progress + values, progress + values + self.degrees.map_or(0, |_| values)]
    }
}

impl SlicePlan {
    /// The parameter sets of a fused launch's blocks, in the order in which those start. If it is empty, the sets take
    /// turns.
    ///
    /// A parameter set's next block starts when its threads have the most work each. So the slowest parameter sets get
    /// all their threads at once, and are spread evenly over the multiprocessors.
    pub fn order_of_blocks(&self, expected_work: &[f32]) -> Vec<u32> {
        if !self.shape.is_fused() || expected_work.iter().all(|&work| work == expected_work[0]) {
            return Vec::new();
        }
        // A float's high bits sort as it does, and a quarter of an octave is as good as the forecast.
        let rank = |work: f32, block: u32| 1023 - ((work / (block + 1) as f32).to_bits() >> 21).min(1023) as usize;
        let blocks = || {
            (0..self.blocks_each)
                .flat_map(|block| (0..).zip(expected_work).map(move |(set, &work)| (set, rank(work, block))))
        };
        let mut starts = [0; 1025];
        blocks().for_each(|(_, rank)| starts[rank + 1] += 1);
        (1..starts.len()).for_each(|rank| starts[rank] += starts[rank - 1]);
        let mut order = vec![0; starts[1024]];
        for (set, rank) in blocks() {
            order[starts[rank]] = set;
            starts[rank] += 1;
        }
        order
    }
}

impl Gpu {
    pub(super) fn plan_time_slices(
        &mut self,
        function: Function,
        counts: Counts,
        launch: &Launch,
        sets: usize,
        tables: Tables,
    ) -> Result<SlicePlan> {
        // As `Chain` in kernels/lattice/chain.cuh needs at most, and its scratch words.
        let chain_words = counts.sites.next_multiple_of(8) + 2;
        // A launch has one first repetition, so consecutive parameter sets each need their own.
        let launch = &Launch {
            streams: if launch.is_consecutive { Some(CONSECUTIVE_STREAMS) } else { launch.streams },
            ..*launch
        };
        let shape = self.shape(function, chain_words + 16, launch, sets, counts.repetitions)?;
        let saved_words = OWN_SAVED_WORDS + counts.channels + chain_words;
        let most_slots = MAX_SAVED_WORDS / saved_words as usize;

        // A small batch is spread over all schedulers, so that a lane seldom waits for what another needs.
        let schedulers = SCHEDULERS_A_MULTIPROCESSOR * self.description.multiprocessors;
        let lanes = match counts.sharing {
            Sharing::Blocks => WARP,
            _ => counts.repetitions.div_ceil((schedulers as usize / sets).max(1) as u32).clamp(LEAST_LANES, WARP),
        };
        let blocks_for =
            |repetitions: u32| counts.repetitions.min(repetitions).div_ceil(shape.block_size / WARP * lanes);
        let (Tables::Uploaded(table_bytes) | Tables::Made(table_bytes)) = tables;
        let sets = sets
            .min(MAX_WORDS_A_PASS / counts.result_ends(1)[3].max(table_bytes / 8))
            .min(most_slots / (blocks_for(LEAST_THREADS_EACH) * shape.block_size) as usize)
            .max(1);
        let blocks_each = blocks_for((most_slots / sets) as u32);

        let repetitions = sets as u64 * u64::from(counts.repetitions);
        let device_lanes = u64::from(shape.resident_threads()? * self.description.multiprocessors);
        let waves = device_lanes..=(MOST_WAVES_TO_STAGGER * device_lanes).min(most_slots as u64);
        let is_staggered = counts.sharing == Sharing::Halves && waves.contains(&repetitions);
        let slots_each = [blocks_each * shape.block_size, u32::from(is_staggered) * counts.repetitions];
        let slots = sets * slots_each.iter().sum::<u32>() as usize;
        let made_bytes = if matches!(tables, Tables::Made(_)) { sets * table_bytes } else { 0 };
        let [marks, saved, tables] =
            self.buffers.reserve_scratch([4 * slots, 4 * slots * saved_words as usize, made_bytes])?;
        let length = launch.time_slice();
        Ok(SlicePlan { shape, sets, tables, counts, blocks_each, lanes, slots_each, marks, saved, saved_words, length })
    }
}
