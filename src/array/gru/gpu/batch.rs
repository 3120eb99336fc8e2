//! Where a batch's sequences lie on the device.

use super::arguments::Place;
use crate::array::gru::Sequences;

/// Sequences that go through the network together, longest first.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    pub places: &'a [Place],
    /// That of the places on the device.
    pub address: u64,
}

impl<'a> Batch<'a> {
    /// Appends a batch's places. `rows_of` gives a sequence's first row in the data on the device, and in the targets.
    pub fn place(places: &mut Vec<Place>, x: &Sequences, numbers: &[u32], mut rows_of: impl FnMut(u32) -> [usize; 2]) {
        let mut row = 0;
        places.extend(numbers.iter().map(|&number| {
            let ([source, target], steps) = (rows_of(number).map(|row| row as u64), x.rows(number).len() as u32);
            row += steps;
            Place { source, target, row: row - steps, steps, number, unused: 0 }
        }));
    }

    /// Of places that lie at `address`.
    pub fn each(places: &'a [Place], address: u64, size: usize) -> impl Iterator<Item = Self> {
        places
            .chunks(size)
            .zip((address..).step_by(size * size_of::<Place>()))
            .map(|(places, address)| Self { places, address })
    }

    pub fn rows(&self) -> usize {
        self.places.last().map_or(0, |last| (last.row + last.steps) as usize)
    }

    pub fn steps(&self) -> u32 {
        self.places[0].steps
    }

    /// The sequences that have this step.
    pub fn having(&self, step: u32) -> usize {
        self.places.partition_point(|place| place.steps > step)
    }
}
