//! The classic method on the CPU: the twin of kernels/filament/fixed_step.cu, with the same bits.
//!
//! The table holds rate * step * 2^32, so a random word compares with it directly.

use super::chain::{Chain, Table, has_calcium};
use crate::backend::cpu::{Share, Stopped};
use crate::model::base::schedule::Schedule;
use crate::rng;

/// Random blocks made at a time, for the vector units. Each serves one group for one step.
const BLOCKS: usize = 32;

/// Runs repetitions of one parameter set until its share has no more.
#[inline(always)]
pub fn drain(table: &Table, schedule: &Schedule, seed: u64, share: &mut Share) -> Result<(), Stopped> {
    // A word above this changes nothing. The margin covers the rounding of words and of calcium.
    let reach: [u32; 256] =
        std::array::from_fn(|class| (1.001 * table.bound_of(class as u8, schedule.peak)).ceil() as u32);
    while let Some(subsequence) = share.next_subsequence() {
        run(table, &reach, schedule, seed, subsequence, share)?;
    }
    Ok(())
}

#[inline(always)]
fn run(
    table: &Table,
    reach: &[u32; 256],
    schedule: &Schedule,
    seed: u64,
    subsequence: u64,
    share: &mut Share,
) -> Result<(), Stopped> {
    let (mut chain, mut recorded) = (Chain::draw(table, seed, subsequence), 0);
    share.record(0, &mut recorded, chain.force);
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
                    let x = row[lane] as f32;
                    let mut step = table.pick(class, x);
                    if step == 0 && !has_calcium(class) {
                        step =
                            (x < table.on.mul_add(span.input(steps_left as f32 - 0.5), table.total_of(class))).into();
                    }
                    chain.change(4 * group + place, step);
                    changes += u32::from(step != 0);
                }
                lane += 1;
            }
        }
        share.record(span.output, &mut recorded, chain.force);
        share.spend(changes)?;
    }
    share.spend(0)
}
