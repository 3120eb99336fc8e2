//! The classic method on the CPU: the twin of kernels/filament/fixed_step.cu, with the same bits.
//!
//! The table holds rate * step * 2^32, so a random word compares with it directly.

use super::chain::{Chain, Table, has_calcium};
use crate::backend::cpu::{Recorder, Stopped};
use crate::model::schedule::Schedule;
use crate::rng;

/// Random blocks made at a time, for the vector units. Each serves one group for one step.
const BLOCKS: usize = 32;

#[inline(always)]
pub fn run(
    table: &Table,
    schedule: &Schedule,
    seed: u64,
    subsequence: u64,
    recorder: &mut Recorder,
) -> Result<(), Stopped> {
    let mut chain = Chain::draw(table, seed, subsequence);
    recorder.record(0, chain.force);
    // A word above this changes nothing. The margin covers the rounding of words and of calcium.
    let reach: [u32; 256] = std::array::from_fn(|class| {
        let binding = if has_calcium(class as u8) { 0.0 } else { table.on * schedule.peak };
        (1.001 * (table.exits[class].total + binding)).ceil() as u32
    });
    let (mut words, mut lane, mut next_block) = ([[0; BLOCKS]; 4], BLOCKS, table.groups() as u64);
    for span in &schedule.spans {
        let mut changes = 0;
        for steps_left in (1..=span.end).rev() {
            for group in 0..table.groups() {
                if lane == BLOCKS {
                    words = rng::blocks::<BLOCKS>(seed, subsequence, next_block);
                    (lane, next_block) = (0, next_block + BLOCKS as u64);
                }
                for (place, row) in words.iter().enumerate() {
                    let class = chain.class(4 * group + place);
                    if row[lane] > reach[usize::from(class)] {
                        continue;
                    }
                    let (x, ways) = (row[lane] as f32, &table.exits[usize::from(class)]);
                    let mut step = ways.pick(x);
                    if step == 0 && !has_calcium(class) {
                        step = (x - ways.total < table.on * span.input(steps_left as f32 - 0.5)).into();
                    }
                    chain.change(4 * group + place, step);
                    changes += u32::from(step != 0);
                }
                lane += 1;
            }
        }
        recorder.record(span.output, chain.force);
        recorder.spend(changes)?;
    }
    recorder.spend(0)
}
