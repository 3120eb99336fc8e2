//! Launches a kernel over parameter sets and repetitions: picks the block size, and spreads the sets over streams.

use std::ops::Range;

use super::Gpu;
use super::context::{Stopwatch, Stream};
use super::kernel::Function;
use crate::backend::{Interval, Launch, RunFacts};
use crate::error::Result;

pub const WARP: u32 = 32;
/// The limit of a grid's second dimension.
pub const MAX_SETS_A_LAUNCH: usize = 65_535;
/// Small blocks spread a small batch over all multiprocessors, and wait for few slow repetitions.
const BLOCK_SIZES: [u32; 3] = [64, 128, 256];

/// A kernel with its launch shape.
pub struct Shape {
    function: Function,
    pub block_size: u32,
    shared_bytes: u32,
    pub launch: Launch,
    /// With `Launch::inspect`: each launch's stream, and its start and end.
    stopwatches: Vec<(usize, [Stopwatch; 2])>,
}

impl Shape {
    /// Whether one launch runs all parameter sets.
    pub(super) fn is_fused(&self) -> bool {
        self.launch.streams.is_none()
    }

    /// On a multiprocessor.
    pub(super) fn resident_threads(&self) -> Result<u32> {
        self.function.resident_threads(self.block_size, self.shared_bytes)
    }
}

impl Gpu {
    /// A block that would not fit is made smaller, which changes no result.
    pub(super) fn shape(
        &self,
        function: Function,
        workspace_words: u32,
        launch: &Launch,
        sets: usize,
        repetitions: u32,
    ) -> Result<Shape> {
        let shared_bytes_a_thread = 4 * workspace_words;
        let fitting = function.shared_memory_left.checked_div(shared_bytes_a_thread).unwrap_or(u32::MAX);
        let most = (fitting.min(function.max_block_size) / WARP * WARP).max(WARP);
        let resident = |size: u32| function.resident_threads(size, size * shared_bytes_a_thread);
        let mut block_size = match launch.block_size {
            Some(size) => size as u32,
            None => BLOCK_SIZES[0].min(repetitions),
        }
        .next_multiple_of(WARP)
        .min(most);
        // A larger block pays only where the batch could fill the device, and the smaller cannot.
        let threads_each = sets as u64 * u64::from(repetitions) / u64::from(self.description.multiprocessors);
        let largest = most.min(repetitions);
        if launch.block_size.is_none() && threads_each > 256 && BLOCK_SIZES[1] <= largest {
            let mut now = resident(block_size)?;
            for &larger in BLOCK_SIZES[1..].iter().filter(|&&size| size <= largest) {
                if u64::from(now) >= threads_each {
                    break;
                }
                let with_larger = resident(larger)?;
                if 4 * with_larger > 5 * now {
                    (block_size, now) = (larger, with_larger);
                }
            }
        }
        let shared_bytes = block_size * shared_bytes_a_thread;
        Ok(Shape { function, block_size, shared_bytes, launch: *launch, stopwatches: Vec::new() })
    }

    /// Queues all the parameter sets after the main stream's work, which then waits for them. `grid` gives the blocks
    /// for so many parameter sets, and `argument` the kernel's argument for a launch that starts at a parameter set.
    ///
    /// Streams share CUDA_DEVICE_MAX_CONNECTIONS hardware queues, 8 by default, and an entry that
    /// waits holds up its whole queue. So nothing that waits for a kernel is queued before the last
    /// launch, and the streams overlap whatever that variable says.
    ///
    /// # Safety
    /// The argument must be the kernel's only one, and all that it points to must stay until the main stream is done.
    pub(super) unsafe fn launch_sets<T>(
        &mut self,
        shape: &mut Shape,
        sets: usize,
        grid: impl Fn(u32) -> [u32; 2],
        argument: impl Fn(u32) -> T,
    ) -> Result<()> {
        let Shape { function, block_size, shared_bytes, launch, .. } = *shape;
        let queue = |stream: &Stream, sets: Range<usize>| {
            let grid = grid(sets.len() as u32);
            // SAFETY: the caller's promise.
            unsafe { function.launch(stream, grid, block_size, shared_bytes, &[argument(sets.start as u32)]) }
        };
        let Some(streams) = launch.streams.map(|streams| sets.min(streams as usize)) else {
            return queue(&self.main, 0..sets);
        };
        while self.set_streams.len() < streams {
            self.set_streams.push(Stream::new()?);
        }
        let streams = &self.set_streams[..streams];
        self.main.mark()?;
        streams.iter().try_for_each(|stream| stream.follow(&self.main))?;
        // A wave has one parameter set for each stream.
        for first in (0..sets).step_by(streams.len()) {
            let mut starts = Vec::new();
            for (set, stream) in (first..sets).zip(streams) {
                starts.extend(launch.inspect.then(|| Stopwatch::on(stream)).transpose()?);
                queue(stream, set..set + 1)?;
            }
            for (index, start) in starts.into_iter().enumerate() {
                shape.stopwatches.push((index, [start, Stopwatch::on(&streams[index])?]));
            }
        }
        streams.iter().try_for_each(Stream::mark)?;
        streams.iter().try_for_each(|stream| self.main.follow(stream))
    }

    /// Adds the shape to the facts of a batch that has ended.
    pub(super) fn describe_run(&self, shape: &Shape, facts: RunFacts) -> Result<RunFacts> {
        let mut facts = RunFacts { block_size: shape.block_size, registers: shape.function.registers, ..facts };
        if shape.launch.inspect {
            let resident = shape.resident_threads()?;
            facts.occupancy = f64::from(resident) / f64::from(self.description.threads_a_multiprocessor);
        }
        for (stream, [start, end]) in &shape.stopwatches {
            let origin = &shape.stopwatches[0].1[0];
            let (start, end) = (start.seconds_since(origin)?, end.seconds_since(origin)?);
            facts.timeline.push(Interval { stream: *stream as u64, start, end });
        }
        Ok(facts)
    }
}
