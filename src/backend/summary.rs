//! Means and spreads of real values, merged in one fixed order. kernels/merge.cu does the same on the GPU.
//!
//! Groups of repetitions merge in index order into runs, and runs in index order into the total.

use bytemuck::{Pod, Zeroable};

/// Repetitions in a group, and in a run.
pub const GROUP: u32 = 32;
pub const RUN: u32 = 32 * GROUP;

/// Mirrors kernels/summary.cuh.
#[repr(C, align(16))]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Summary {
    pub mean: f64,
    /// The sum of squared distances from the mean.
    pub spread: f64,
}

/// Each of `wholes`, of `before` repetitions, takes in its part, of `count`.
fn absorb(wholes: &mut [Summary], before: u32, parts: &[Summary], count: u32) {
    let share = f64::from(count) / (f64::from(before) + f64::from(count));
    for (whole, part) in wholes.iter_mut().zip(parts) {
        let distance = part.mean - whole.mean;
        whole.mean += distance * share;
        whole.spread += part.spread + distance * (distance * (f64::from(before) * share));
    }
}

/// Adds the groups of `repetitions` to `totals`, which hold `before` repetitions in whole runs.
pub fn merge_groups(totals: &mut [Summary], before: u32, groups: &[Summary], repetitions: u32) {
    let mut run = vec![Summary::default(); totals.len()];
    for (first, group) in (0..repetitions).step_by(GROUP as usize).zip(groups.chunks(totals.len())) {
        let end = repetitions.min(first + GROUP);
        absorb(&mut run, first % RUN, group, end - first);
        if end.is_multiple_of(RUN) || end == repetitions {
            let run_start = first / RUN * RUN;
            absorb(totals, before + run_start, &run, end - run_start);
            run.fill(Summary::default());
        }
    }
}
