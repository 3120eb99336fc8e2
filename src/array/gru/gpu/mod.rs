//! The GRU on the GPU. All memory is laid out before the first launch, and the host only queues work.

mod arguments;
mod pass;
mod predict;
mod product;
mod recurrence;
mod train;

pub use predict::predict;
pub use recurrence::waits_a_step;
pub use train::GpuEngine;

use arguments::Place;

use super::{Sequences, Shape};
use crate::backend::compile::{Precision, Program};
use crate::backend::gpu::Grid;

const THREADS: u32 = 256;
/// What a launch costs the queue even if it has little to do: a few microseconds.
const WORK_A_LAUNCH: f64 = 2e7;

fn sizes(precision: Precision) -> Vec<(&'static str, u32)> {
    vec![("BYTES", precision.bytes() as u32)]
}

/// The kernels that a network needs, which tests also compile without a card.
pub fn programs(shape: &Shape, precision: Precision) -> [Program; 3] {
    [pass::program(precision), product::program(precision), recurrence::program(shape, precision)]
}

fn grid_of(blocks: [usize; 2], threads: u32, work: usize) -> Grid {
    Grid { blocks, threads, shared_bytes: 0, work: WORK_A_LAUNCH + work as f64 }
}

/// A thread for each item.
fn grid_over(items: usize) -> Grid {
    grid_of([items.div_ceil(THREADS as usize), 1], THREADS, 200 * items)
}

/// Hands out arrays end to end. A layout is made twice: from 0 to find its size, and then from its address.
struct Arena {
    next: u64,
    real: usize,
}

impl Arena {
    /// It is null if empty.
    fn bytes(&mut self, bytes: usize) -> u64 {
        let address = self.next;
        self.next += bytes.next_multiple_of(256) as u64;
        if bytes == 0 { 0 } else { address }
    }

    fn reals(&mut self, count: usize) -> u64 {
        self.bytes(count * self.real)
    }
}

/// Sequences that go through the network together, longest first.
#[derive(Clone, Copy)]
struct Batch<'a> {
    places: &'a [Place],
    /// That of the places on the card.
    address: u64,
}

impl<'a> Batch<'a> {
    /// Appends a batch's places. `rows_of` gives a sequence's first row in the data on the card, and in the targets.
    fn place(places: &mut Vec<Place>, x: &Sequences, numbers: &[u32], mut rows_of: impl FnMut(u32) -> [usize; 2]) {
        let mut row = 0;
        places.extend(numbers.iter().map(|&number| {
            let ([source, target], steps) = (rows_of(number).map(|row| row as u64), x.rows(number).len() as u32);
            row += steps;
            Place { source, target, row: row - steps, steps, number, unused: 0 }
        }));
    }

    /// Of places that lie at `address`.
    fn each(places: &'a [Place], address: u64, size: usize) -> impl Iterator<Item = Self> {
        places
            .chunks(size)
            .zip((address..).step_by(size * size_of::<Place>()))
            .map(|(places, address)| Self { places, address })
    }

    fn rows(&self) -> usize {
        self.places.last().map_or(0, |last| (last.row + last.steps) as usize)
    }

    fn steps(&self) -> u32 {
        self.places[0].steps
    }

    /// The sequences that have this step.
    fn having(&self, step: u32) -> usize {
        self.places.partition_point(|place| place.steps > step)
    }
}
